# An example server. It uses every value routine of ModDamage's wiki page.
Aliases:
  Material:
    sword: ['WOOD_SWORD', 'STONE_SWORD', 'IRON_SWORD', 'GOLD_SWORD', 'DIAMOND_SWORD']

Damage:
  # Fists are unreliable; a stick always has the same spread.
  - 'if attacker.wielding.AIR': 'roll'
  - 'elif attacker.wielding.STICK': 'roll(4)'
  # Swords add a little, and one swing in eight or so is a triple.
  - 'elif attacker.wielding._sword':
      - '+roll.2'
      - 'if chance.12': 'mult.3'
  - 'if attacker.hasitem.BLAZE_ROD*2': '+div.4'
  - 'if attacker.type.magma_cube': '(attacker_health / 4)'
  - 'if target.type.human and damage_type.is.fall': 'divide.2'
  - 'if !target.type.player': '+1'
  # Players shrug off a point or so, and sometimes more.
  - 'if target.type.player':
      - '-range(0,1)'
      - 'chance.20': '-2'

Spawn:
  - 'switch.entity.type':
      - 'zombie': 'range(12,24,4)'
      - 'skeleton': 'range(14,18)'
      - 'animal':
          - '8'
          - '+roll.4'
