Damage:
  - 'while damage < 5': '+1'
