kind: budget
version: 1
description: A general split for a 3D game.
defaults: {borrow: 25%, lend: 100%}
accounts:
  scene:
    description: Level geometry, props and lighting.
    share: 40%
  materials:
    description: Shared textures, decals and surface effects.
    share: 25%
  gameplay:
    description: Characters, items and their effects.
    share: 25%
  ui:
    description: Menus, the HUD and fonts.
    share: 10%
    lend: 0  # A menu can open at any moment, so its share stays free.
source:
  - checked: 2026-12-25
    note: MagicEngine's own starting point, not a vendor's figures or a measurement of shipped games.
