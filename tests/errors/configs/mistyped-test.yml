Damage:
  - 'if attacker.weilding.STICK': '1'
