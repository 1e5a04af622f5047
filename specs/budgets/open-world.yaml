kind: budget
version: 1
description: A split for a game that spends most on its surroundings.
defaults: {borrow: 25%, lend: 100%}
accounts:
  terrain:
    description: Ground, water and sky.
    share: 25%
  structures:
    description: Buildings, roads and props.
    share: 25%
  foliage:
    description: Trees, grass and other scatter.
    share: 20%
    priority: -1  # Lends first, being the easiest to thin out.
  characters:
    description: Players, creatures and vehicles.
    share: 15%
  effects:
    description: Weather and particles.
    share: 10%
  ui:
    description: Menus, the HUD and fonts.
    share: 5%
    lend: 0  # A menu can open at any moment, so its share stays free.
source:
  - checked: 2026-12-25
    note: MagicEngine's own starting point, not a vendor's figures or a measurement of shipped games.
