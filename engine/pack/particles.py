"""The rows of a scene's particles, and what their shader is given. See docs/internals/particles.md."""

import numpy as np

_VEC4, _RANGE = ("<f4", 4), ("<f4", 2)

# All that a particle's place and colour follow from, besides its birth. It is whole rows of four numbers.
LOOK = np.dtype(
    [
        ("extent", "<f4", 3),  # Halved.
        ("shape", "<f4"),  # A point, a box, a sphere, a disc or a ring.
        ("axis", "<f4", 3),
        ("drag", "<f4"),
        ("side", "<f4", 3),  # Square to `axis`.
        ("stretch", "<f4"),
        ("gravity", "<f4", 3),
        ("size_variation", "<f4"),
        ("speed", *_RANGE),
        ("spread", *_RANGE),  # Angles are in radians.
        ("life", *_RANGE),
        ("angle", *_RANGE),
        ("spin", *_RANGE),
        ("tumble", *_RANGE),
        ("counts", "<f4", 3),  # Of `sizes`, `colors` and `palette`.
        ("ink", "<f4"),
        ("rect", *_VEC4),  # Of its first frame, as a cell's.
        ("grid", *_RANGE),
        ("page", "<f4"),
        ("aspect", "<f4"),
        ("sizes", *_VEC4),
        ("colors", "<f4", (4, 4)),
        ("palette", "<f4", (6, 4)),
    ]
)
MOST_LOOKS = ((16 << 10) - 16) // LOOK.itemsize  # They share a uniform block, and every device takes one of 16 KiB.
EMITTER = np.dtype(
    [
        ("node", "<i4"),
        ("look", "<u4"),
        ("most", "<u4"),
        ("burst", "<u4"),
        ("rate", "<f4"),
        ("life", "<f4"),  # The longest, in seconds.
        ("emitting", "<u4"),
        ("prewarm", "<u4"),
        ("follows", "<u4"),
        ("adds", "<u4"),
    ]
)
PARTICLE = np.dtype([("matrix", "<f4", (3, 4)), ("age", "<f4"), ("seed", "<f4"), ("look", "<f4"), ("adds", "<f4")])
SEEDS = 1 << 24  # A 32-bit float holds each exactly.
NEAREST = 0.01  # Metres from a camera that states no `near`.
