"""How each thing looks. Only what is wrong is red or amber."""

from .drawing import Style

PAPER, INK, QUIET, RULED = "#ffffff", "#272c35", "#6b7280", "#d9dce1"
RED, AMBER, GREEN, BLUE, VIOLET, BROWN = "#d1242f", "#b86a00", "#1f7a4d", "#2563b8", "#7c5cb0", "#5c4a32"

FLOOR = Style("#f8f7f4")
BACKING = Style(FLOOR.fill, opacity=0.85)
WALL = Style(INK)
THIN = Style(stroke=INK)
RULE = Style(stroke=RULED)
OPEN_EDGE = Style(stroke="#b4b9c2", dash=(6, 4))
WINDOW = Style("#e3f1fb", INK, 0.75)
LEAF = Style(stroke=INK, width=2)
SWEEP = Style(stroke=QUIET, width=0.75)
KEPT_FREE = Style("#8d96a5", "#8d96a5", 0.75, (2, 2.5), 0.1)
ZONE = Style(VIOLET, VIOLET, 1, (7, 3), 0.06)
FLIGHT = Style(PAPER, INK, 1)
TREAD = Style(stroke=QUIET, width=0.75)

REACHABLE = Style("#58b889", opacity=0.24)
CUT_OFF = Style("#f2a33c", opacity=0.3)

FURNITURE = Style("#eadfcb", "#7d6a4f", 1)
ON_TOP = Style("#f7f1e5", "#7d6a4f", 0.75)
COVERING = Style("#cdbd9f", "#c9bba1", 0.75, opacity=0.2)
NO_OBSTACLE = Style(stroke="#9a8768", width=0.75, dash=(4, 3))

ROUTE = Style(stroke=BLUE, width=1.75)
STANCE = Style(BLUE, BLUE, 1, opacity=0.13)
POINT = Style(PAPER, BLUE, 1.75)

MOVED = Style(GREEN, GREEN, 1.5, (5, 3), 0.12)
MOVE = Style(stroke=GREEN, width=2)

# Only levels have these.
BELOW = Style("#eaedf2")
MARGIN = Style("#f1f0ea")
SOLID = Style(stroke=INK, width=2.25)
LOW = Style(stroke=INK, width=1.25, dash=(3, 2.5))
STEEP = Style(stroke="#a8875a", width=1.5)
LEDGE = Style(stroke="#9aa1ad")
BRINK = Style(stroke=RED, width=3)
FAINT = Style(stroke="#b4b9c2", width=0.75)
CONTOUR = Style(stroke="#8aab98", width=0.6)
REACHED = Style("#c8e6d4")
OUT_OF_REACH = Style("#fadfb4")
TRAP = Style("#f3babe")
DROP = Style(stroke=VIOLET, width=2, dash=(2, 2.5))
JUMP = Style(stroke=BLUE, width=1.75, dash=(6, 3))
OPEN_GATE = Style(GREEN, GREEN, 2.5, opacity=0.6)
SHUT_GATE = Style(AMBER, AMBER, 2.5, opacity=0.6)
ENTRY = Style(BLUE, PAPER, 1.25)
EXIT = Style(GREEN, PAPER, 1.25)

# How the legend shows a style. Any other is a disc if it is dashed, and otherwise an area.
LINES = (ROUTE, SOLID, LOW, STEEP, LEDGE, BRINK, CONTOUR, DROP, JUMP)
DISCS = (STANCE, POINT, ENTRY, EXIT)
AREAS = (MOVED,)


def faulty(colour: str) -> Style:
    return Style(colour, colour, 1.5, opacity=0.1)


def wanted(colour: str) -> Style:
    """Room that the agent needs, and does not get."""
    return Style(stroke=colour, width=1.25, dash=(4, 3))
