Damage:
  - '_nothing'
