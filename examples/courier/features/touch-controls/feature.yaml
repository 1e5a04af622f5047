kind: feature
description: Controls to run and jump, with keys, a gamepad, or a joystick and a button for two thumbs on a touch screen.
scene: controls.mir
gives:
  move: The axis to run by.
  jump: The input to jump on.
budget: {tri: 40, draw: 1, tex: 64KB, size: 200KB}
gate: gate.yaml
