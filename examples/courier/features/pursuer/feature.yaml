kind: feature
description: An enemy or a guard that waits at its post, chases whoever comes near by the shortest way, and goes back.
scene: pursuer.mir
takes:
  prey: The node that it is after.
  reach: How near its post the prey must be, in metres.
  speed: Metres a second.
gives:
  body: The character, which becomes the placement. Put a model in it.
  noticed: True for a step, half a second before it gives chase.
  caught: True for the step in which it reaches its prey. It then rests for two seconds.
  is_chasing: Whether it is after its prey.
  is_returning: Whether it is on its way back.
  is_at_ease: Whether it is at its post, with nobody near.
budget: {tri: 0, draw: 0, size: 300KB}
gate: gate.yaml
