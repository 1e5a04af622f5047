# The knight can fetch the key, open the vault, and always get back to the start.
kind: level
name: keep
geometry: [scenes/mended.mir]
rules:
  name: knight
  agent: {radius: 0.35, height: 1.8, step: 0.25, drop: 4, jump: {height: 0.6, distance: 2.5}}
points:
  start: {node: start}
  lookout: {node: lookout}
  key: {node: key}
  treasure: {node: treasure}
entry: start
gates:
  vault: {node: vault_door, needs: [key]}
sealed: true
pathways:
  - {from: start, to: lookout}
  - {from: start, to: treasure}
