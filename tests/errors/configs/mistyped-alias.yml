Aliases:
  Material:
    axe: [IRON_AXE]
Damage:
  - 'if attacker.wielding._axes': '1'
