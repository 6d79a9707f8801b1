Damage:
  - 'nearby.target.5': { 'set.damage': '+1' }
