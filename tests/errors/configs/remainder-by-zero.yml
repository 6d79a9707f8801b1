Damage:
  - '7%0'
