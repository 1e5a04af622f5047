kind: feature
description: A third-person camera that follows a hero, orbits by drag, keys or stick, and stays out of walls.
scene: camera.mir
takes:
  target: The node that it follows.
  distance: Metres from the target, where no wall is in the way.
  tilt: Degrees that it looks down at first.
gives:
  view: The camera itself.
  look: The axis that turns it.
budget: {tri: 0, draw: 0, size: 100KB}
gate: gate.yaml
