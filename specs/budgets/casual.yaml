kind: budget
version: 1
description: A split for a puzzle, card or mini game with much interface.
defaults: {borrow: 25%, lend: 100%}
accounts:
  ui:
    description: Menus, the HUD and fonts.
    share: 40%
    lend: 0  # A menu can open at any moment, so its share stays free.
  gameplay:
    description: Pieces, cards and characters.
    share: 30%
  scene:
    description: The board and its backdrop.
    share: 20%
  effects:
    description: Particles and rewards.
    share: 10%
source:
  - checked: 2026-12-25
    note: MagicEngine's own starting point, not a vendor's figures or a measurement of shipped games.
