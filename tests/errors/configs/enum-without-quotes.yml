Damage:
  - 'if damage_type == FALL': '1'
