kind: sound
description: A goose's honk, a nasal train of pulses that breaks upward.
tags: [goose, bird, outdoors]
seconds: 0.35
variants: 3
loudness: -19
character: {centroid: [900, 2200]}
signals: {size: {wander: 0}}
layers:
  voice:
    type: resonator
    rate: {base: [[0, 270], [0.05, 300], [0.08, 410], [0.3, 370]], size: 1.12}
    regular: 0.98
    hz: [[0, 850], [0.08, 1150], [0.3, 1000]]
    level: [[0, -30], [0.03, -4], [0.09, 0], [0.22, -3], [0.31, -70]]
    decay: 0.006
    partials: [{ratio: 1}, {ratio: 1.9, level: -4}, {ratio: 2.8, level: -10}]
