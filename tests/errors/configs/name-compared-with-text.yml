Damage:
  - 'if attacker_name == "Al"': '1'
