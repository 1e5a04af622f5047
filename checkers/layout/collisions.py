"""Objects against each other, their rooms, and the space that doors and windows need; and rooms against each other."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from ...report.diagnostic import Diagnostic, Rule
from ...specs.layout_rules import Rules
from .house import Space
from .plane import (
    HAIR,
    Point2,
    Segment,
    Shape,
    along,
    between,
    heading,
    lifted,
    metres,
    normal,
    opposite,
    overhang,
    points_of,
    stepped,
    strip,
    tidied,
    tidy,
)
from .rooms import Opening, Room, share_a_level
from .rules import (
    COARSE_SHAPE,
    COLLISION,
    DOOR_CLEARANCE,
    DOOR_SWING,
    DOOR_WIDTH,
    OUT_OF_BOUNDS,
    ROOMS_OVERLAP,
    WINDOW_CLEARANCE,
)
from .walking.obstacles import LEEWAY
from .world import FLOOR_COVERING, Body, World

MOST_COLLISIONS = 1000  # A heap of n objects has n²/2, and nobody reads past the first few.
_DOOR_HEIGHT = 2.1  # Of a leaf, where the door gives no `height`.


def collision_faults(world: World, rules: Rules) -> Iterator[Diagnostic]:
    found = 0
    for one, other, depth in _overlapping_boxes(world, rules.tolerance + HAIR):
        if world.may_overlap(one, other):
            continue
        if one.model or other.model:
            from ...geometry.meshes.contact import penetration

            depth = min(depth, penetration(one.triangles, other.triangles, rules.tolerance))
        if depth > rules.tolerance + HAIR:
            common = shapely.intersection(one.outline, other.outline)
            at = lifted(points_of((one.outline if common.is_empty else common).centroid)[0], world.room_of(one).y)
            yield COLLISION.at(
                one.spec.place,
                f"`{one.name}` and `{other.name}` pass {metres(depth)} into each other",
                subjects=[one.name, other.name],
                data={"depth": tidy(depth), "at": tidied(at)},
                help=f"Move them apart, or if it is meant, give `{one.name}` `overlaps: [{other.name}]`.",
            )
            if (found := found + 1) == MOST_COLLISIONS:
                return


def _overlapping_boxes(world: World, tolerance: float) -> Iterator[tuple[Body, Body, float]]:
    bodies = world.listed
    if not bodies:
        return
    is_obstacle = np.array([world.is_obstacle(body) for body in bodies])
    bottoms, tops = np.array([(body.bottom, body.top) for body in bodies]).T
    matrices, boxes = np.array([b.matrix for b in bodies]).reshape(-1, 3, 4), np.array([b.box for b in bodies], float)
    axes, halves = matrices[:, :, :3].transpose(0, 2, 1), (boxes[:, 1] - boxes[:, 0]) / 2
    centres = np.einsum("nij,ni->nj", axes, boxes.mean(axis=1)) + matrices[:, :, 3]
    for start in range(0, len(bodies), 256):  # In slices, so that a heap of objects cannot fill the memory.
        a, b = world.tree.query(world.footprints[start : start + 256])
        a += start
        near = (a < b) & is_obstacle[a] & is_obstacle[b] & (bottoms[a] < tops[b]) & (bottoms[b] < tops[a])
        order = np.lexsort((b[near], a[near]))
        for pairs in np.array_split(np.stack([a[near][order], b[near][order]]), len(order) // 20_000 + 1, axis=1):
            depths = _depths(axes[pairs], halves[pairs], centres[pairs[1]] - centres[pairs[0]])
            for index in np.flatnonzero(depths > tolerance):
                yield bodies[pairs[0, index]], bodies[pairs[1, index]], float(depths[index])


def _depths(axes: np.ndarray, halves: np.ndarray, apart: np.ndarray) -> np.ndarray:
    """The shortest move that parts each pair of boxes, sheared or not: the least overlap along a separating axis."""
    edges = np.concatenate(list(axes), axis=1)
    first, second = np.triu_indices(6, 1)
    normals = np.cross(edges[:, first], edges[:, second])
    lengths, sizes = np.linalg.norm(normals, axis=2), np.linalg.norm(edges, axis=2)
    is_axis = lengths > 1e-9 * sizes[:, first] * sizes[:, second]
    normals /= np.where(is_axis, lengths, 1)[..., None]
    reach = np.abs(normals @ edges.transpose(0, 2, 1)) @ np.concatenate(list(halves), axis=1)[..., None]
    return np.where(is_axis, (reach - np.abs(normals @ apart[..., None]))[..., 0], np.inf).min(axis=1)


def coarse_shapes(world: World) -> Iterator[Diagnostic]:
    """One for each model. They are sliced as they are needed, so this is known only after the other checks."""
    for model, body in {body.model: body for body in reversed(world.listed)}.items():
        if model and model.coarseness:
            message = f"the model of `{body.name}` is too intricate to outline exactly, so its gaps may seem narrower"
            advice = f"Cells of {metres(model.coarseness)} stand in for it. To choose its shape, give it a `size`."
            yield COARSE_SHAPE.at(body.spec.table.place("asset"), message, subjects=[body.name], help=advice)


class _Excess(NamedTuple):
    amount: float
    at: Point2
    surface: str
    room: Room


def bounds_faults(world: World, rules: Rules) -> Iterator[Diagnostic]:
    members: dict[Space, list[int]] = defaultdict(list)
    for index, body in enumerate(world.listed):
        members[world.house.spaces[world.room_of(body)]].append(index)
    for space, indices in members.items():
        shapely.prepare(padded := shapely.buffer(space.floor, rules.tolerance))
        partitions, touched = _partitions(world, space), defaultdict(list)
        if partitions:
            walls = shapely.STRtree(shapely.linestrings([wall for _, wall in partitions]))
            for member, wall in sorted(walls.query(world.footprints[indices]).T.tolist()):
                touched[indices[member]].append(partitions[wall])
        for index, is_inside in zip(indices, shapely.covers(padded, world.footprints[indices]), strict=True):
            body = world.listed[index]
            excesses = list(_past_floor_or_ceiling(world, body, space, rules))
            excesses += _past_partitions(body, touched.get(index, []), rules)
            if not is_inside:
                excesses.append(_Excess(*overhang(body.outline, space.floor), "a wall", world.room_of(body)))
            worst = max(excesses, key=lambda excess: excess.amount)
            if worst.amount > max(rules.tolerance, body.spec.embed) + HAIR:
                yield _out_of_bounds(body, worst)


def _past_floor_or_ceiling(world: World, body: Body, space: Space, rules: Rules) -> Iterator[_Excess]:
    rooms = [world.room_of(body)]
    if space.rooms[1:]:
        core = shapely.buffer(body.outline, -max(rules.tolerance, body.spec.embed))
        under = world.house.rooms_near(body.outline if core.is_empty else core)
        rooms = [room for room in under if world.house.spaces[room] is space] or rooms
    at = body.matrix[3], body.matrix[11]
    for room in rooms:
        yield _Excess(room.y - body.bottom, at, "the floor", room)
        yield _Excess(body.top - room.ceiling, at, "the ceiling", room)


def _partitions(world: World, space: Space) -> list[tuple[Room, Segment]]:
    """The walls with this floor on both sides: of a room within it, or between rooms that are open only to a third."""
    rooms = [*(space.rooms if space.rooms[2:] else ()), *world.house.rooms_within(space)]

    def is_inner(wall: Segment) -> bool:
        sides = [stepped(between(*wall), normal(heading(*wall)), side) for side in (-0.01, 0.01)]
        return bool(shapely.contains_xy(space.floor, sides).all())

    return [(room, wall) for room in rooms for wall in world.house.walls[room] if is_inner(wall)]


def _past_partitions(body: Body, partitions: list[tuple[Room, Segment]], rules: Rules) -> Iterator[_Excess]:
    for room, wall in partitions:
        is_level = body.top > room.y + rules.tolerance and body.bottom < room.ceiling - rules.tolerance
        if is_level and (crossed := shapely.intersection(body.outline, shapely.LineString(wall))).length > 0:
            offsets = [along(point, wall[0], normal(heading(*wall))) for point in points_of(body.outline)]
            amount = min(max(offsets), -min(offsets), crossed.length)
            yield _Excess(amount, points_of(crossed.centroid)[0], "a wall", room)


def _out_of_bounds(body: Body, excess: _Excess) -> Diagnostic:
    amount, at, surface, room = excess
    advice = f"Move it, or if it is set in on purpose, give it `embed: {np.ceil(amount * 1000 - 1e-6) / 1000:g}`."
    size = np.ptp(body.corners, axis=0).max()
    space = max(room.ceiling - room.y, *np.ptp(points_of(room.floor), axis=0))
    if size > 3 * space and size / 1000 < space:
        unit, name = ("cm", "centimetres") if size / 100 < space else ("mm", "millimetres")
        cure = f"Give it `units: {unit}`." if body.model else "`size` is in metres."
        advice = f"It is {metres(size)} across, so it was probably made in {name}. {cure}"
    return OUT_OF_BOUNDS.at(
        body.spec.place,
        f"`{body.name}` passes {surface} of `{room.name}` by {metres(amount)}",
        subjects=[body.name, room.name],
        data={"overhang": tidy(amount), "surface": surface.split()[1], "at": tidied(lifted(at, room.y))},
        help=advice,
    )


def overlapping_rooms(world: World) -> Iterator[Diagnostic]:
    for room in world.house.rooms.values():
        for other in world.house.rooms_near(room.floor):
            if room.name < other.name and share_a_level(room, other):
                common = shapely.intersection(room.floor, other.floor)
                smaller, larger = sorted((room.floor.area, other.floor.area))
                is_nested = common.area > smaller - 1e-6 and smaller < larger - 1e-6
                if not is_nested and not shapely.buffer(common, -0.03).is_empty:
                    message = f"the floors of `{room.name}` and `{other.name}` overlap by {common.area:.2f} m²"
                    yield ROOMS_OVERLAP.at(other.spec.place, message, subjects=[room.name, other.name])


def opening_faults(world: World, rules: Rules) -> Iterator[Diagnostic]:
    for door in world.house.doors.values():
        band = door_band(door, rules.tolerance)
        if door.spec.swing != "none":
            yield from _in_sweep(world, door, band, rules.tolerance)
        yield from _in_clearance(world, door, band, rules.tolerance, DOOR_CLEARANCE)
        if door.width < rules.door_width - LEEWAY and rules.covers(door.spec.agents):
            yield DOOR_WIDTH.at(
                door.spec.place,
                f"`{door.name}` is {metres(door.width)} wide, and {rules.name} needs {metres(rules.door_width)}",
                subjects=[door.name],
                data={"width": tidy(door.width), "needed": rules.door_width, "agent": rules.name}
                | {"at": tidied(lifted(between(*door.edge), door.bottom))},
            )
    for window in world.house.windows.values():
        band = window.bottom + rules.tolerance, window.top - rules.tolerance
        yield from _in_clearance(world, window, band, rules.tolerance, WINDOW_CLEARANCE)


def door_band(door: Opening, tolerance: float) -> tuple[float, float]:
    """The heights between which it needs space."""
    top = door.top if door.spec.height is not None else min(door.top, door.bottom + _DOOR_HEIGHT)
    return door.bottom + FLOOR_COVERING + LEEWAY, top - tolerance


def leaf_of(door: Opening) -> tuple[Point2, Point2]:
    """Its hinge, and the way that it points when open."""
    return door.edge[door.spec.hinge == "to"], door.inward if door.spec.swing == "in" else opposite(door.inward)


def _in_sweep(world: World, door: Opening, band: tuple[float, float], tolerance: float) -> Iterator[Diagnostic]:
    hinge, direction = leaf_of(door)
    square = strip(door.edge, direction, door.width, tolerance)
    square = _this_side_of_walls(world, door, square, tolerance) if door.spec.swing == "in" else square
    for body, part in _standing_in(world, square, band):
        nearest = points_of(shapely.shortest_line(part, shapely.Point(hinge)))[0]
        if (depth := door.width - math.dist(nearest, hinge)) > tolerance + HAIR:
            message = f"`{body.name}` stands {metres(depth)} inside the sweep of `{door.name}`"
            advice = "Move it, or hinge the door on its other side."
            yield _fault(DOOR_SWING, body, door, message, depth, nearest, advice)


def _in_clearance(
    world: World, opening: Opening, band: tuple[float, float], tolerance: float, rule: Rule
) -> Iterator[Diagnostic]:
    if not (clearance := opening.spec.clearance):
        return
    kept = strip(opening.edge, opening.inward, clearance, tolerance + HAIR)
    for body, part in _standing_in(world, _this_side_of_walls(world, opening, kept, tolerance), band):
        nearest = min(points_of(part), key=lambda point: along(point, opening.edge[0], opening.inward))
        free = along(nearest, opening.edge[0], opening.inward)
        free = 0 if free < tolerance + LEEWAY else free
        message = f"`{body.name}` stands {metres(free)} from `{opening.name}`, which keeps {metres(clearance)} free"
        yield _fault(rule, body, opening, message, clearance - free, nearest, None)


def _this_side_of_walls(world: World, opening: Opening, shape: Shape, tolerance: float) -> Shape:
    return shapely.intersection(shape, shapely.buffer(world.house.spaces[opening.room].floor, -tolerance - HAIR))


def _standing_in(world: World, area: Shape, band: tuple[float, float]) -> Iterator[tuple[Body, Shape]]:
    for body in world.bodies_near(area):
        if body.spec.solid and not (part := shapely.intersection(body.shape(*band), area)).is_empty:
            yield body, part


def _fault(
    rule: Rule, body: Body, opening: Opening, message: str, depth: float, at: Point2, advice: str | None
) -> Diagnostic:
    data = {"depth": tidy(depth), "at": tidied(lifted(at, opening.room.y))}
    return rule.at(body.spec.place, message, subjects=[body.name, opening.name], data=data, help=advice)
