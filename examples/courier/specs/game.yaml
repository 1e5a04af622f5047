kind: game
name: courier
entry: scenes/title.mir
contract: courier
