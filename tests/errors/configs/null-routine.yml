Damage:
  - '*2'
  -
