Damage:
  - 5
