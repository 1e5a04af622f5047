"""The way from a layout to a level: its spec, and beside it an OBJ file of its building and its objects."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import shapely

from ...checkers.layout.check import agents_of
from ...checkers.layout.importers.convert import spec_text
from ...checkers.layout.navigator import Navigator
from ...checkers.layout.plane import flat, lifted, points_of
from ...checkers.layout.rooms import Room
from ...checkers.layout.slots import Slot, slot_of
from ...checkers.layout.walking.obstacles import LEEWAY, places
from ...checkers.layout.world import World, world_of
from ...checkers.run import Run, Settings
from ...project.conversion import Job, Notes
from ...project.outputs import LEVEL, LEVEL_GEOMETRY, check_together
from ...project.root import root_of
from ...project.rules import LEFT_OUT, TOO_LARGE, WRITTEN
from ...report.diagnostic import Diagnostic, Place
from ...report.words import counted, listed
from ...scene.level.scenery import MAX_TRIANGLES
from ...specs.layout import Agents
from ...specs.layout_reader import read_layout
from ...specs.layout_rules import Rules
from .convert import layout_spec, refuse_house_flags
from .layout_solids import obj_text, solids_of

Entry = dict[str, Any]

_ELBOW_ROOM = 0.01  # A level decides nothing that turns on less than 5 mm.
_LEVELS_SLOPE = 45


def layout_to_level(job: Job) -> Iterator[Diagnostic]:
    refuse_house_flags(job)
    path = job.wanted / f"{job.stem}.yaml" if job.into_folder else job.wanted
    output, geometry = job.output(path, LEVEL), job.output(path.with_suffix(".obj"), LEVEL_GEOMETRY)
    run = Run(job.source, Settings())
    spec = layout_spec(job, run.catalog)
    agents, world = agents_of(run, spec, ()), world_of(read_layout(spec), run.library.triangles)
    check_together([output, geometry], [*run.library.consulted, *filter(None, (b.spec.asset for b in world.listed))])
    if sum(len(body.model.triangles) for body in world.listed if body.model and body.spec.solid) > MAX_TRIANGLES:
        message = f"{job.place.file} places more than the {MAX_TRIANGLES:,} triangles that a level may have"
        raise TOO_LARGE.error(job.place, message, help="Give its detailed placements a `size`.")
    notes = _left_out(world, agents)
    solids = solids_of(world, [rules.agent for rules in agents])
    level = {"geometry": [geometry.path.relative_to(root_of(path, job.source.cwd)).as_posix()]}
    level |= {"rules": [_rules(world, rules) for rules in agents], **_course(world, agents, notes)}
    geometry.write(obj_text(solids))
    output.write(spec_text("level", level, job.given.name, decimals=6))
    yield from notes.diagnostics(job.place)
    counts = {"triangle": sum(map(len, solids.values())), "point": len(level["points"])}
    counts["pathway"] = len(level["pathways"])
    holds = listed([counted(count, noun) for noun, count in counts.items()])
    yield WRITTEN.at(
        Place(output.name),
        f"wrote {holds} from {job.place.file}, with the geometry in {geometry.name}",
        subjects=[output.name, geometry.name],
        data={f"{noun}s": count for noun, count in counts.items()},
    )


def _rules(world: World, rules: Rules) -> Entry:
    """In full, so that the level stands alone. Its ramps are its only slopes, so their limit becomes the agent's."""
    agent = rules.agent
    has_ramps = any(flight.spec.is_ramp for flight in world.house.flights.values())
    slope = rules.ramps.slope if has_ramps and agent.slope == _LEVELS_SLOPE else agent.slope
    keys = {"radius": agent.radius, "height": agent.height, "step": agent.step, "slope": slope}
    keys |= {"drop": agent.drop or None, "footing": None if agent.footing == agent.radius else agent.footing}
    jump = {"height": agent.jump_height, "distance": agent.jump_distance} if agent.jump_height else None
    return {"name": rules.name, "agent": keys | {"jump": jump}}


def _course(world: World, agents: Sequence[Rules], notes: Notes) -> Entry:
    """Doors and slots become points, and each slot that is required gets a pathway from the entry."""
    house, known = world.house, {rules.name for rules in agents}
    navigators = [Navigator(world, rules) for rules in agents]
    widest = max(navigators, key=lambda navigator: navigator.rules.agent.radius)
    points = {name: _on_threshold(widest, name) for name in house.doors}
    points |= {name: {"at": lifted(at, room.y), "tolerance": 0} for name, (room, at) in house.points.items()}
    names, rooms = {name: name for name in points}, {name: widest.stop(name).room for name in points}
    asked: list[tuple[str, str, Agents]] = [(each.first, each.second, each.agents) for each in world.layout.pathways]
    for slot in (slot_of(world, body, spec) for body in world.listed for spec in body.spec.slots):
        name = slot.spec.name.replace(".", "_")
        while name in points:
            name += "_"
        names[slot.spec.name], points[name], rooms[name] = name, _stance(slot), slot.room
        if world.entrance and slot.spec.required:
            asked.append((world.entrance, slot.spec.name, slot.spec.agents))
    pathways = [
        {"from": names[start], "to": names[end], "agents": only and sorted(only & known)}
        for start, end, only in asked
        if only is None or only & known
    ]
    used = {world.entrance, *(pathway[end] for pathway in pathways for end in ("from", "to"))}
    for name in [name for name in points if name not in used]:  # In a level, every point must have a standing place.
        if not all(_has_room(navigator, name, rooms[name], points[name]) for navigator in navigators):
            notes.add(
                LEFT_OUT, "no pathway names these points, and an agent has no room at them", name, severity="note"
            )
            del points[name]
    return {"entry": world.entrance, "points": points, "pathways": pathways}


def _has_room(navigator: Navigator, name: str, room: Room, point: Entry) -> bool:
    agent, door = navigator.rules.agent, navigator.world.house.doors.get(name)
    if door and not door.admits(agent.height):
        return False
    at = flat(point["at"])
    end = (navigator.stop(name) if door else navigator.stop_at(name, room, at)).end
    region = shapely.buffer(shapely.Point(at), point["tolerance"] + LEEWAY)
    return bool(places(navigator.storey(room).obstacles, region, at, agent.radius + _ELBOW_ROOM / 2, end))


def _on_threshold(navigator: Navigator, door: str) -> Entry:
    """In the middle, or as near to that as there is room. Any tolerance would reach past what blocks the door."""
    room, end = navigator.stop(door)
    edge, radius = shapely.LineString(navigator.world.house.doors[door].edge), navigator.rules.agent.radius
    free = places(navigator.storey(room).obstacles, edge, end.at, radius + _ELBOW_ROOM, end)
    return {"at": lifted(free[0] if free else end.at, room.y), "tolerance": 0}


def _stance(slot: Slot) -> Entry:
    at, tolerance = slot.target, slot.spec.tolerance
    if slot.spec.area and slot.region.area:
        at, rim = points_of(shapely.maximum_inscribed_circle(slot.region))
        tolerance = math.dist(at, rim)
    return {"at": lifted(at, slot.room.y), "tolerance": tolerance}


def _left_out(world: World, agents: Sequence[Rules]) -> Notes:
    """What could hide a blocked route is a warning."""
    layout, notes = world.layout, Notes()
    for rules in agents:
        if rules.route_width > 2 * rules.agent.radius or rules.door_width or rules.turning:
            notes.add(LEFT_OUT, "a level does not check the `route`, `door_width` or `turning` of", rules.name)
    for name in layout.flights:
        notes.add(LEFT_OUT, "a level does not hold flights to `stairs`, `ramps` or `agents`, but only walks them", name)
    for slot in (slot for body in world.listed for slot in body.spec.slots):
        if slot.area or slot.side or slot.touch:
            notes.add(LEFT_OUT, "a slot becomes a point, with no `area`, `side`, `touch` or `reach`", slot.name)
    for body in (body for body in world.listed if not body.spec.solid):
        notes.add(LEFT_OUT, "objects that are not solid are not in the geometry", body.name, severity="note")
    for key in ("placements", "windows", "zones", "constraints"):
        if layout.table.get(key):
            notes.add(LEFT_OUT, "only the layout has the checks of", f"`{key}`", severity="note")
    if layout.table.get("waivers"):
        notes.add(LEFT_OUT, "a level has other faults, so it does not get the layout's", "`waivers`", severity="note")
    return notes
