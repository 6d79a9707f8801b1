Damage:
  - 'Damage * 2'
