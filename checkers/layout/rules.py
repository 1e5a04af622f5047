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
    "A floor or an area must be a polygon that does not cross itself, and a room must stand upright. Doors and "
    "windows must lie on a wall of their room, to 2 cm, and points inside theirs. Rooms that are `open` to each other "
    "must have walls that run within 0.5 m.",
    unjudged=True,
)
OUT_OF_BOUNDS = Rule(
    "layout/out-of-bounds",
    "An object passes a wall, floor or ceiling",
    "An object belongs to the room above it in its chain of parents, or else to the room that it stands in, together "
    "with the rooms that are `open` to that one. Move it, or if it is set into the wall on purpose, give it `embed`.",
)
COLLISION = Rule(
    "layout/collision",
    "Two objects pass into each other",
    "Bodies are compared in 3D, so a stool may stand under a table top. Floor coverings up to 5 cm high never "
    "collide. If the overlap is meant, as with a chair under a box-shaped table, list one in the other's `overlaps`.",
)
DOOR_SWING = Rule(
    "layout/door-swing",
    "An object stands where a door's leaf sweeps",
    "The leaf turns a quarter circle about its `hinge`, and needs all of it. Move the object, or change `hinge` or "
    "`swing`.",
)
DOOR_CLEARANCE = Rule(
    "layout/door-clearance",
    "An object stands in the space kept free at a door",
    "The space is as wide as the door, and runs `clearance` into the door's room.",
)
WINDOW_CLEARANCE = Rule(
    "layout/window-clearance",
    "An object stands in the space kept free at a window",
    "The space is as wide and as high as the window, and runs `clearance` into its room. What stays under the sill "
    "is allowed, and so is a curtain with `solid: false`.",
)
DOOR_WIDTH = Rule(
    "layout/door-width",
    "A door is narrower than the rules allow",
    "`door_width` holds for every door. To exempt one, such as a cupboard's, give it `agents` that leave these out.",
)
ANCHOR = Rule(
    "layout/anchor",
    "An object is off its wall, floor, ceiling or support",
    "It must come within the rules' `anchor_gap`, 2 cm by default, of everything in its `anchor`.",
)
ZONE = Rule(
    "layout/zone",
    "An object is outside its zone, or in one that is kept clear",
    "Its whole outline must lie in its `zone`, which it may inherit from a parent. A zone with `clear: true` takes no "
    "other solid object, floor coverings aside.",
)
DISTANCE = Rule(
    "layout/distance",
    "Two objects are too near each other, or too far apart",
    "The distance is the shortest between their outlines in plan.",
)
FACING = Rule(
    "layout/facing",
    "An object is turned away from what it should face",
    "The angle is between its front, which is its own +Z, and the line from its middle to the other's.",
)
STAIRS = Rule(
    "layout/stairs",
    "Stairs or a ramp are too narrow, high, steep or low overhead",
    "`data.measure` says which: `width`, `rise`, `slope` or `headroom`. The limits are the rules' `stairs` and "
    "`ramps`. Headroom is measured from the slope up to ceilings, floors, walls and objects over the middle of the "
    "flight. No route takes a flight that has a fault.",
)
UNREACHABLE = Rule(
    "layout/unreachable",
    "No route is as wide as the agent",
    "Every way between the two ends passes a gap at most this wide, and the two things named make that gap on the "
    "widest way. Nothing needs to collide for that. `me check --plot` shows it, and `me repair` proposes a move.",
)
TURNING_SPACE = Rule(
    "layout/turning-space",
    "A room has nowhere to turn round",
    "Each room where a route ends needs a free circle of the rules' `turning` diameter that the agent can reach.",
)
NO_STANCE = Rule(
    "layout/no-stance",
    "A slot has no room for the agent",
    "No place within the slot's `tolerance` or `area` keeps the agent's radius clear, on the slot's own floor and "
    "side of every wall. This is proven, not sampled. Clear the place, or allow more `tolerance`.",
)
OUT_OF_REACH = Rule(
    "layout/out-of-reach",
    "A slot's touch point is too far away, or hidden",
    "Reach is measured from the agent's axis, between the floor and the top of its head. The line of sight runs from "
    "its eye. The slot's own object hides nothing, nor does one that it is meant to overlap.",
)
EXHAUSTED = Rule(
    "layout/exhausted",
    "No sampled place in a slot's area would do",
    "The area has room for the agent, but the touch point was too far or hidden from every place that was tried. "
    "That proves nothing about the places between them. If you know one that works, make it the slot's `foot`.",
)
NO_ENTRY = Rule(
    "layout/no-entry",
    "Slots have no routes, because the layout has no entry",
    "Each slot was checked for room and reach only. Add a door that leads outside, or name a point as `entry`.",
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
    "In plan it has over 10,000 loose edges or 2,000 convex pieces, as foliage does, so the cells of a grid that it "
    "touches stand in for it. That errs toward a blocked way. Collisions still use its triangles. Give the placement a "
    "`size`, or use a simpler model.",
    severity="warning",
)
