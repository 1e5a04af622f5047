kind: level
name: rooftops
geometry: [scenes/rooftops.mir]
rules: courier-body
points:
  start: {node: hero}
  letters: {node: "letters/letter_?"}
  postbox: {node: goal, tolerance: 1}
entry: start
exits: [postbox]
pathways:
  - {from: start, to: letters}
  - {from: start, to: postbox}
