kind: level
name: harbour
geometry: [scenes/harbour.mir]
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
