"""The rules of layouts."""

from ...report.diagnostic import Rule

SINGULAR_TRANSFORM = Rule(
    "layout/singular-transform",
    "A transform cannot be inverted",
    "A scale of zero, or a matrix whose columns lie in one plane, flattens everything under it, and nothing can be "
    "measured there. To make a thin object, give it a small `size`.",
    unjudged=True,
)
BAD_GEOMETRY = Rule(
    "layout/bad-geometry",
    "The building cannot be made as written",
    "A floor or an area must be a polygon that does not cross itself, and a room must stand upright. A door or a "
    "window must lie within 2 cm of a wall of its room, and a point must lie inside its room. Two rooms that are "
    "`open` to each other must have walls within 0.5 m of each other. A flight needs room to turn.",
    unjudged=True,
)
NEEDS_LEVEL = Rule(
    "layout/needs-level",
    "A placed model is really a level",
    "In a layout, the agent keeps to the flat floor of its room, and models are only in its way. This model has "
    "floors of its own, so the routes would be wrong. `data.reason` says which: floors that the agent would `climb` "
    "onto, floors `below` the room's, a `hole` in ground that replaces the room's floor, or a whole level `above` "
    "it. Check the model with `kind: level`. If it is only an obstacle, give the placement a `size`.",
    unjudged=True,
)
OUT_OF_BOUNDS = Rule(
    "layout/out-of-bounds",
    "An object sticks through a wall, floor or ceiling",
    "An object must stay inside its room, or the rooms that are `open` to that room. Its room is the nearest room "
    "among its parents, or else the room that it stands in. Move the object. If it is set into the wall on "
    "purpose, give it `embed`.",
)
COLLISION = Rule(
    "layout/collision",
    "Two objects intersect",
    "Objects are compared in 3D, so a stool may stand under a table top. Floor coverings up to 5 cm high never "
    "collide. If the overlap is intended, as with a chair under a box-shaped table, list one object in the "
    "other's `overlaps`.",
)
DOOR_SWING = Rule(
    "layout/door-swing",
    "An object is in the way of an opening door",
    "The door turns a quarter circle about its `hinge`, and that whole area must be clear. Move the object, or "
    "change the door's `hinge` or `swing`.",
)
DOOR_CLEARANCE = Rule(
    "layout/door-clearance",
    "An object stands in the space kept free at a door",
    "The free space is as wide as the door, and extends `clearance` metres into the door's room.",
)
WINDOW_CLEARANCE = Rule(
    "layout/window-clearance",
    "An object stands in the space kept free at a window",
    "The free space is as wide and as high as the window, and extends `clearance` metres into the room. Objects "
    "lower than the sill are allowed, and so is a curtain with `solid: false`.",
)
DOOR_WIDTH = Rule(
    "layout/door-width",
    "A door is narrower than the rules allow",
    "`door_width` applies to every door. To exempt a door, such as a cupboard door, give it an `agents` list that "
    "leaves this agent out.",
)
ANCHOR = Rule(
    "layout/anchor",
    "An object does not touch the wall, floor, ceiling or object that it is anchored to",
    "An object must be within `anchor_gap` of everything in its `anchor`. The layout's rules set `anchor_gap`, "
    "which is 2 cm by default.",
)
ZONE = Rule(
    "layout/zone",
    "An object is outside its zone, or inside a zone that must stay clear",
    "An object's whole outline must lie in its `zone`, which it may inherit from a parent. A zone with `clear: "
    "true` may hold only its own objects, floor coverings and objects that are not solid.",
)
DISTANCE = Rule(
    "layout/distance",
    "Two objects are too near each other, or too far apart",
    "One of the layout's `constraints` is broken. The distance is the shortest between the two objects' outlines, "
    "seen from above.",
)
FACING = Rule(
    "layout/facing",
    "An object is turned away from what it should face",
    "One of the layout's `constraints` is broken. The angle is measured between the object's front (its local +Z) "
    "and the line from its centre to the centre of the other object.",
)
STAIRS = Rule(
    "layout/stairs",
    "Stairs or a ramp are too narrow, too tall or too steep, or lack headroom",
    "`data.measure` says which: `width`, `rise`, `slope` or `headroom`. The limits come from `stairs` and `ramps` "
    "in the layout's rules. Headroom is measured along the middle of the flight, from the slope up to any "
    "ceiling, floor, wall or object, or a spiral's next turn. Routes do not use a flight that has a fault.",
)
UNREACHABLE = Rule(
    "layout/unreachable",
    "No route is wide enough for the agent",
    "Every route between the two ends has a gap that is too narrow. The message gives the gap on the widest "
    "route, and names the two things that form it. They can block a route without touching each other. `me check "
    "--plot` draws the gap, and `me repair` proposes a move.",
)
TURNING_SPACE = Rule(
    "layout/turning-space",
    "A room has nowhere to turn round",
    "Each room where a route ends needs a free circle that the agent can reach. `turning` in the layout's rules "
    "gives its diameter.",
)
NO_STANCE = Rule(
    "layout/no-stance",
    "The agent has no room to stand at a slot",
    "The agent needs a clear circle of its own radius within the slot's `tolerance` or `area`, on the slot's "
    "floor and not behind a wall. No such place exists: this is proven, not sampled. Clear some space, or allow "
    "more `tolerance`.",
)
OUT_OF_REACH = Rule(
    "layout/out-of-reach",
    "A slot's touch point is too far away, or hidden",
    "Reach is measured from the agent's vertical axis, anywhere between the floor and the top of its head. The "
    "line of sight starts at the agent's eye. Sight is never blocked by the slot's own object, or by an object "
    "that it is allowed to overlap.",
)
EXHAUSTED = Rule(
    "layout/exhausted",
    "No tested place in a slot's area can reach the touch point",
    "The area has room for the agent, but the touch point was too far away or hidden from every place that was "
    "tried. A place between those might still work. If you know such a place, make it the slot's `foot`.",
)
NO_ENTRY = Rule(
    "layout/no-entry",
    "Slots have no routes, because the layout has no entry",
    "Each slot was checked only for standing room and reach. Add a door that leads outside, or name a point as "
    "`entry`.",
    severity="warning",
)
ROOMS_OVERLAP = Rule(
    "layout/rooms-overlap",
    "Two floors overlap at one level",
    "Every edge of a floor is a wall, so each room's walls run through the other. Trim one floor. A room that lies "
    "wholly inside another is allowed.",
    severity="warning",
)
COARSE_SHAPE = Rule(
    "layout/coarse-shape",
    "A model is too intricate to outline exactly",
    "Seen from above, the model has over 10,000 loose edges or 2,000 convex pieces, as foliage does. Its outline "
    "is replaced by the grid cells that it touches, so a route may be reported as blocked when it is not. "
    "Collisions still use the model's triangles. Give the placement a `size`, or use a simpler model.",
    severity="warning",
)
