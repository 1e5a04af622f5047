# The courier's body. The levels are proved for it, and the game moves by it.
kind: layout-rules
name: courier-body
agent: {radius: 0.35, height: 1.5, step: 0.3, footing: 0.1, drop: 5, jump: {height: 1.2, distance: 3.6}}
