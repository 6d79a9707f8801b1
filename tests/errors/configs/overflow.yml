Damage:
  - '2000000000*roll(2)'
