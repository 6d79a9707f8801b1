Damage:
  - 'else': '1'
