Damage:
  - 'if true': []
