Damage:
  - '2*3+4'
