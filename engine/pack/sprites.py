"""The rows of a scene's sprites and text, and what their shaders are given. See docs/guides/sprites.md."""

from enum import IntEnum

import numpy as np

MOST_PAGES = 16  # Each is bound to a texture unit of its own, so that one draw can read them all.
PAGE_LEVELS = 3
GLYPH_SPREAD = 4  # The texels outside a glyph's edge at which its value is 0, and inside at which it is 1.
IN_WORLD = -1  # In place of an anchor. Anchors count the screen's 3 by 3 points, row by row from the bottom left.
UNSET = "0"  # What a variable with no value shows.
CENTER = 4  # The anchor that an interface is painted from.
ROUNDED_CELL = 1  # Only in a scene with an interface. Cell 0 is plain.
PAINTED_WORDS = 11  # Of an interface's quad in a game's memory: cell, x, y, width, height, radius, ring and colour.


class Ink(IntEnum):
    """How a cell is read."""

    PLAIN = 0
    LINEAR = 1
    NEAREST = 2
    GLYPH = 3  # In its page's red. The next three numbers are for its green, blue and alpha.
    ROUNDED = 7  # A quad's `rect` is then the radius of its corners, the width of its ring or 0, its width and height.
    SOFT = 8  # These two are for particles alone.
    STAR = 9


# `rect` is left, top, width and height in its page's texels. `box` is left, bottom, width and height: in ems from the
# pen for a glyph, and the unit square for any other.
CELL = np.dtype([("rect", "<f4", 4), ("box", "<f4", 4), ("page", "<f4"), ("ink", "<f4")])
SPRITE = np.dtype(
    [
        ("node", "<u4"),
        ("anchor", "<i4"),
        ("text", "<i4"),  # One of the scene's `texts`, or -1.
        ("first", "<u4"),  # The cell of its first frame. The others follow.
        ("frames", "<u4"),
        ("frame", "<u4"),
        ("offset", "<f4", 2),  # With `size`, it takes a cell's box into the node's space.
        ("size", "<f4", 2),
        ("color", "<f4", 4),
        ("alpha", "<f4"),  # Multiplies that of its colour. It is 1 until it is painted.
    ]
)
QUAD = np.dtype(
    [
        ("corner", "<f4", 3),  # The bottom left.
        ("anchor", "<f4"),
        ("across", "<f4", 3),
        ("page", "<f4"),
        ("up", "<f4", 3),
        ("ink", "<f4"),
        ("rect", "<f4", 4),
        ("color", "<f4", 4),
    ]
)
