"""Seeded rooms that pass, and the same rooms broken by moving one or two objects."""

import copy
import math
import random
from dataclasses import dataclass
from pathlib import Path

import yaml

from magicengine.checkers.layout.check import load_layout
from magicengine.checkers.layout.judge import judge, placement_faults
from magicengine.checkers.run import Run
from magicengine.project.source import DiskSource, OverlaySource

# Size, whether it stands against a wall, and whether somebody must get to its front.
FURNITURE = {
    "bed": ((1.4, 0.55, 2.0), True, True),
    "wardrobe": ((1.2, 2.0, 0.6), True, True),
    "sofa": ((1.9, 0.85, 0.9), True, True),
    "desk": ((1.3, 0.75, 0.65), True, True),
    "shelves": ((0.9, 1.8, 0.35), True, True),
    "dresser": ((1.0, 0.85, 0.45), True, False),
    "cabinet": ((0.5, 0.6, 0.4), True, False),
    "table": ((1.3, 0.75, 0.8), False, False),
    "armchair": ((0.8, 0.9, 0.8), False, True),
    "chair": ((0.45, 0.9, 0.45), False, True),
    "plant": ((0.4, 1.3, 0.4), False, False),
    "trunk": ((0.8, 0.45, 0.45), False, False),
}
TOPS = ("desk", "dresser", "cabinet", "table")


@dataclass(frozen=True)
class Style:
    area_each: float = 1.7  # Square metres of floor for an object.
    rules: tuple = ("adult",)
    door: float = 0.9
    is_askew: bool = False  # The room is turned, mirrored and scaled, has a slanted wall, and objects stand anyhow.
    is_tied: bool = False  # It has zones, and constraints on distance and facing.
    has_annex: bool = False  # The way in is through a second room.
    is_swapped: bool = False  # Two objects change places.
    is_subtle: bool = False  # The breaking move only blocks a route or a slot, and touches nothing.


STYLES = {
    "furnished": Style(),
    "cramped": Style(area_each=0.75),
    "askew": Style(is_askew=True),
    "tied": Style(is_tied=True),
    "blocked": Style(has_annex=True, is_subtle=True),
    "swapped": Style(area_each=1.1, is_swapped=True),
    "wheelchair": Style(area_each=2.2, rules=("adult", "wheelchair"), door=1.0),
}


@dataclass(frozen=True)
class Broken:
    layout: dict
    moved: list
    distance: float  # Of the breaking moves together, in the world.


def as_yaml(layout):
    return yaml.dump(layout, Dumper=yaml.CSafeDumper, sort_keys=False, default_flow_style=None, width=200)


def loaded(layout):
    path = Path("/rooms/room.yaml").absolute()
    run = Run(OverlaySource(DiskSource(path.parent), {path: as_yaml(layout).encode()}))
    return load_layout(run, run.catalog.load(path))


def verdict(layout):
    """`misplaced` if anything is where it may not be, `blocked` if only routes and slots fail, or `passes`."""
    world, agents = loaded(layout)
    if placement_faults(world, agents[0]):
        return "misplaced"
    found = (each for rules in agents for each in judge(world, rules, with_paths=False).diagnostics)
    return "blocked" if any(each.severity == "error" for each in found) else "passes"


def broken_room(seed, style=STYLES["furnished"]):
    """Moving the same objects back is always a repair."""
    rng = random.Random(seed)
    while True:
        whole = furnished_room(rng, style)
        fixed = {name for name, entry in whole["placements"].items() if entry.get("fixed")}
        loose = [name for name, entry in whole["placements"].items() if fixed.isdisjoint((name, entry["parent"]))]
        rng.shuffle(loose)
        moved = _swapped(whole, loose) if style.is_swapped else _scattered(rng, whole, loose, style)
        layout = whole | {"placements": whole["placements"] | moved}
        if verdict(layout) != "passes":
            before, after = (loaded(each)[0].matrices for each in (whole, layout))
            return Broken(layout, list(moved), sum(math.dist(before[n][3::4], after[n][3::4]) for n in moved))


def _scattered(rng, layout, names, style):
    """One or two objects, each moved to where it breaks the room by itself."""
    wanted, moved = rng.choice((1, 2)), {}
    failing = ("blocked",) if style.is_subtle else ("blocked", "misplaced")
    for name in names:
        tries = (_displaced(rng, layout, name) for _ in range(12 if style.is_subtle else 3))
        if entry := next((each for each in tries if verdict(_with(layout, name, each)) in failing), None):
            moved[name] = entry
        if len(moved) == wanted:
            break
    return moved


def _swapped(layout, names):
    placed = layout["placements"]
    pair = [name for name in names if placed[name]["parent"] == "main"][:2]
    return {a: placed[a] | {"position": placed[b]["position"]} for a, b in zip(pair, pair[::-1], strict=True)}


def furnished_room(rng, style):
    """Objects are tried at random places, and kept if the room still passes."""
    while True:
        wanted = rng.randint(6, 20)
        layout = _bare_room(rng, style, 5 + wanted * style.area_each)
        for attempt in range(40 * wanted if verdict(layout) == "passes" else 0):
            name, entry = _furniture(rng, layout, style, attempt)
            if verdict(more := _with(layout, name, entry)) == "passes":
                layout = more
            if len(layout["placements"]) == wanted:
                return _tied(rng, layout) if style.is_tied else layout


def _with(layout, name, entry):
    return layout | {"placements": layout["placements"] | {name: entry}}


def _bare_room(rng, style, area):
    x = round(math.sqrt(area * rng.uniform(0.75, 1.5)), 1)
    z = round(area / x, 1)
    floor = [[0, 0], [x, 0], [x, z], [0, z]]
    notch = round(0.7 * x, 1), round(0.7 * z, 1)
    if style.is_askew:
        floor[2:3] = [[x, notch[1]], [notch[0], z]]
    elif rng.random() < 0.3:
        floor[2:3] = [[x, notch[1]], [*notch], [notch[0], z]]
    room = {"floor": floor}
    if style.is_askew:
        scale = rng.choice((1, 1.1, 1.2))
        room |= {
            "position": [12.5, 3, -7],
            "yaw": rng.randint(1, 359),
            "scale": [rng.choice((-scale, scale)), 1, scale],
        }
    start, sill = round(rng.uniform(0.2, x - 1.3), 1), round(rng.uniform(0.2, z - 1.4), 1)
    door = {"room": "main", "from": [start, 0], "to": [round(start + style.door, 2), 0], "swing": "in"}
    layout = {
        "kind": "layout",
        "rules": list(style.rules),
        "rooms": {"main": room},
        "doors": {"front": door | {"hinge": rng.choice(("from", "to")), "clearance": rng.choice((0, 0.9))}},
        "windows": {"bay": {"room": "main", "from": [0, sill], "to": [0, round(sill + 1.2, 1)], "clearance": 0.4}},
        "points": {"far": {"room": "main", "at": [round(rng.uniform(0.6, 0.55 * x), 1), round(z - 0.7, 1)]}},
        "pathways": [{"from": "front", "to": "far"}],
        "placements": {},
    }
    if style.has_annex:
        layout["rooms"]["annex"] = {"floor": [[0, -2.1], [x, -2.1], [x, -0.1], [0, -0.1]]}
        layout["doors"]["street"] = {"room": "annex", "from": [0.3, -2.1], "to": [1.3, -2.1], "swing": "out"}
    elif rng.random() < 0.4:
        layout["doors"]["garden"] = {"room": "main", "from": [x, 0.9], "to": [x, round(0.9 + style.door, 2)]}
        layout["pathways"].append({"from": "front", "to": "garden"})
    return layout


def _furniture(rng, layout, style, attempt):
    placed, floor = layout["placements"], layout["rooms"]["main"]["floor"]
    tops = [name for name in placed if name.split("-")[0] in TOPS]
    if tops and attempt % 25 == 24:
        top = rng.choice(tops)
        lamp = {"size": [0.2, 0.4, 0.2], "anchor": top}
        x, _, z = placed[top]["position"]
        parent, x, z = rng.choice(((top, 0, 0), ("main", x, z)))
        return f"lamp-{len(placed)}", {"parent": parent, "position": [x, placed[top]["size"][1], z]} | lamp
    kind = rng.choice(list(FURNITURE)[: 5 if len(placed) < 3 and attempt < 40 else None])
    size, is_by_wall, is_used = FURNITURE[kind]
    size = [round(length * rng.uniform(0.9, 1.1), 2) for length in size]
    if is_by_wall:
        (x0, z0), (x1, z1) = floor[(side := rng.randrange(len(floor))) - 1], floor[side]
        part, yaw = rng.random(), math.atan2(z0 - z1, x1 - x0)
        out = size[2] / 2 + 0.005
        x, z, yaw = (
            x0 + (x1 - x0) * part + out * math.sin(yaw),
            z0 + (z1 - z0) * part + out * math.cos(yaw),
            math.degrees(yaw),
        )
    else:
        (x, z), yaw = _anywhere(rng, layout), rng.randrange(0, 360, 1 if style.is_askew else 90)
    entry = {"parent": "main", "size": size, "position": [round(x, 3), 0, round(z, 3)]}
    entry |= {"yaw": round(yaw, 2)} if round(yaw, 2) else {}
    entry |= {"anchor": ["wall", "floor"]} if is_by_wall and rng.random() < 0.7 else {}
    entry |= {"fixed": True} if len(placed) % 7 == 1 else {}
    if is_used and rng.random() < 0.7:
        entry["slots"] = {"use": _slot(rng, size)}
    return f"{kind}-{len(placed)}", entry


def _slot(rng, size):
    half, front = round(size[0] / 2, 2), round(size[2] / 2, 2)
    near, far = round(front + 0.45, 2), round(front + 0.8, 2)
    point = {"foot": [0, near], "tolerance": rng.choice((0, 0.1, 0.25))}
    area = {"area": [[-half, front], [half, front], [half, far], [-half, far]], "side": "front"}
    touch = {"touch": [0, min(size[1], 1.2), front], "reach": 0.9}
    return rng.choice((point, point, point | touch, area | touch))


def _anywhere(rng, layout):
    xs, zs = zip(*layout["rooms"]["main"]["floor"], strict=True)
    return rng.uniform(0.2, max(xs) - 0.2), rng.uniform(0.2, max(zs) - 0.2)


def _tied(rng, layout):
    """Zones and constraints that the room keeps as it stands."""
    world, _ = loaded(layout)
    names, layout = list(layout["placements"]), copy.deepcopy(layout) | {"zones": {}, "constraints": []}
    for name in rng.sample([name for name in names if name not in {n.parent for n in world.layout.placements}], 2):
        x0, z0, x1, z1 = (round(bound, 2) for bound in world.bodies[name].outline.buffer(0.5).bounds)
        layout["zones"][f"for-{name}"] = {"room": "main", "area": [[x0, z0], [x1, z0], [x1, z1], [x0, z1]]}
        layout["placements"][name]["zone"] = f"for-{name}"
    for _ in range(len(names) // 2):
        one, other = (world.bodies[name] for name in rng.sample(names, 2))
        apart, (x, _, z) = (
            one.outline.distance(other.outline),
            (b - a for a, b in zip(one.centre, other.centre, strict=True)),
        )
        angle = abs((math.degrees(math.atan2(x, z) - math.atan2(*one.front)) + 180) % 360 - 180)
        limits = [{"max": round(apart + 0.3, 2)}, {"min": round(apart * 0.7, 2)}]
        limit = {"facing": round(angle + 10)} if angle < 45 else rng.choice(limits)
        layout["constraints"].append({"from": one.name, "to": other.name} | limit)
    return layout


def _displaced(rng, layout, name):
    """At least half a metre away, anywhere in the room, and turned four times in ten."""
    entry = copy.deepcopy(layout["placements"][name])
    x, y, z = entry["position"]
    while math.dist((x, z), entry["position"][::2]) < 0.5:
        x, z = _anywhere(rng, layout) if entry["parent"] == "main" else (rng.uniform(-2, 2), rng.uniform(-2, 2))
    entry["position"] = [round(x, 2), y, round(z, 2)]
    if rng.random() < 0.4:
        entry["yaw"] = round(entry.get("yaw", 0) + rng.choice((90, 180, 270, rng.randrange(360)))) % 360
    return entry
