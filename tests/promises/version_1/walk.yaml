kind: level
version: 1
geometry: [scenes/yard.mir]
rules:
  name: cat
  agent: {radius: 0.2, height: 0.5, step: 0.1, slope: 50, footing: 0.05, drop: 2, jump: {height: 1.5, distance: 2}}
points:
  start: {at: [-4, 0.5, 2]}
  key: {at: [4, 0.5, 2], tolerance: 0.5}
  box: {node: crate}
entry: start
exits: [key]
gates:
  lid: {node: crate, needs: [key]}
sealed: true
pathways:
  - {from: start, to: key, agents: [cat]}
waivers:
  - {rule: level/leak, subject: ground, reason: The yard has no fence yet., approver: design}
