kind: feature
description: Pauses the game on a button, a key or an interruption, with a menu to resume or leave.
scene: pause.mir
takes:
  leave: The `scene.link` to leave by.
gives:
  is_paused: Whether the game stands still.
  away: The input that an interruption presses.
  words: Its texts. If the game has a table of its own, that must have `paused`, `resume` and `quit`.
  language: The player's choice among the table's languages, which is saved.
budget: {tri: 200, draw: 1, tex: 128KB, size: 300KB}
gate: gate.yaml
