Damage:
  - 'if attacker.type.creper': '1'
