Damage:
  - *2
