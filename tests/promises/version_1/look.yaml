kind: style
version: 1
description: Sand and sea.
scenes: scenes/*.mir
references: [art/beach.png]
palette: {"#e1c8a0": 0.6, "#3c96c8": 0.2}
off_palette: [0, 0.02]
unused_palette: [0, 0.1]
contrast: [0.2, 0.3]
roughness: [0, 0.05]
hardness: [0.9, 1]
tolerance: {contrast: 0.05}
advisory: [hardness]
views: {above: {side: top, time: 0}}
