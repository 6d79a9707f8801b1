Damage:
  - 'if damage + 1 > 5': '1'
