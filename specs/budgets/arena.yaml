kind: budget
version: 1
description: A split for a few detailed characters on a small stage.
defaults: {borrow: 25%, lend: 100%}
accounts:
  characters:
    description: Fighters and what they carry.
    share: 45%
    lend: 0  # Kept for the costliest line-up.
  stage:
    description: The arena and its backdrop.
    share: 25%
  effects:
    description: Hits, spells and particles.
    share: 20%
  ui:
    description: Menus, the HUD and fonts.
    share: 10%
    lend: 0  # A menu can open at any moment, so its share stays free.
source:
  - checked: 2026-12-25
    note: MagicEngine's own starting point, not a vendor's figures or a measurement of shipped games.
