Damage:
  - 'div.roll(1)'
