kind: soundscape
description: Birds in the street's trees, and the clock tower's bell.
layers:
  leaves: {role: bed, tags: [leaves], gain: -9}
  birds: {role: spot, tags: [bird], variants: 3, gain: -6, every: [3, 10], distance: [4, 12]}
  bell: {role: spot, tags: [bell], variants: 1, gain: -6, every: [40, 90], distance: [10, 14]}
