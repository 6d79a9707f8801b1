Damage:
  - 'target.region.spawn': '0'
