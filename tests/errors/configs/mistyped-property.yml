Damage:
  - 'attacker_helth'
