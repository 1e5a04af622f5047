"""Tasks with layouts, levels and grammars."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import shapely

import magicengine.api as me

from .judging import Project, Task, add, edits, near, put, require

FLAT, STUDIO = "specs/layouts/flat.yaml", "specs/layouts/studio.yaml"
YARD, COURSE = "scenes/yard.mir", "specs/levels/yard.yaml"
PARK, ORCHARD = "scenes/park.mir", "scenes/orchard.mir"

_SIZES = {"bed": [1.4, 0.5, 2], "desk": [1.2, 0.75, 0.6], "shelf": [0.9, 1.8, 0.35]}


def _flat(desk: list[float]) -> str:
    return f"""
        kind: layout
        rooms:
          bedroom: {{floor: [[0, 0], [4.4, 0], [4.4, 3.4], [0, 3.4]]}}
        doors:
          door: {{room: bedroom, from: [0, 1.2], to: [0, 2.1], swing: in}}
        points:
          window: {{room: bedroom, at: [3.9, 2.8]}}
        placements:
          bed: {{parent: bedroom, size: {_SIZES["bed"]}, position: [3.7, 0, 1], fixed: true}}
          desk: {{parent: bedroom, size: {_SIZES["desk"]}, position: {desk}}}
          shelf: {{parent: bedroom, size: {_SIZES["shelf"]}, position: [1.9, 0, 0.175]}}
        pathways:
          - {{from: door, to: window}}
    """


def _furnished(project: Project, sizes: dict[str, list[float]]) -> dict[str, dict]:
    placements = project.spec(FLAT)["placements"]
    for name, size in sizes.items():
        thing = placements.get(name, {})
        require(
            near(thing.get("size"), size) and not thing.keys() & {"scale", "matrix"}, f"there is no {name} of {size}"
        )
        require(
            thing.get("parent") == "bedroom" and near(thing.get("position", [0] * 3)[1], 0), f"{name} is off the floor"
        )
    return placements


def _repaired(project: Project) -> None:
    _furnished(project, _SIZES)


def _wardrobe(project: Project) -> None:
    wardrobe = _furnished(project, _SIZES | {"wardrobe": [1.8, 2.1, 0.6]})["wardrobe"]
    x, _, z = wardrobe.get("position", [0, 0, 0])
    gaps = (z, 3.4 - z) if wardrobe.get("yaw", 0) % 180 == 0 else (x, 4.4 - x)
    require(wardrobe.get("yaw", 0) % 90 == 0 and min(gaps) <= 0.35, "the wardrobe's long side is not against a wall")


def _route_names(spec: dict) -> list[set[str]]:
    return [{each["from"], each["to"]} for each in spec.get("pathways", ()) if "agents" not in each]


def _studio(project: Project) -> None:
    spec = project.spec(STUDIO)
    require(
        spec["kind"] == "layout" and spec.get("rules") in ("wheelchair", ["wheelchair"]), "it is not for `wheelchair`"
    )
    for name, sides in (("living", [4, 5]), ("bath", [2.5, 3])):
        room = spec["rooms"].get(name, {})
        require(room and "scale" not in room, f"there is no room `{name}`")
        box = np.ptp(room["floor"], axis=0)
        require(
            near(sorted(box), sides) and near(shapely.Polygon(room["floor"]).area, box.prod()),
            f"`{name}` is not {sides}",
        )
    require(spec.get("doors", {}).get("front", {}).get("room") == "living", "`living` has no door `front`")
    require(spec.get("points", {}).get("basin", {}).get("room") == "bath", "`bath` has no point `basin`")
    require(
        {"front", "basin"} in _route_names(spec) and not spec.get("open"), "no route leads through a door to `basin`"
    )
    require(not any("agents" in each for each in spec["rooms"].values()), "a room is exempt")


def _yard(height: float) -> str:
    return f"""
        node ground : shape.box {{ attrs: {{ size=[12, 1, 6], position=[0, -1, 0] }} }}
        node ledge : shape.box {{ attrs: {{ size=[2, {height}, 6], position=[5, 0, 0] }} }}
    """


_AGENT = {"radius": 0.3, "height": 1.6, "step": 0.25}
_POINTS = {"start": {"at": [-5, 0, 0]}, "flag": {"at": [5, 0.2, 0]}}


def _level(route: bool) -> list[dict]:
    keys = [{"add": "geometry", "value": [YARD]}, add("rules", agent=_AGENT), add("points", **_POINTS)]
    routes = [{"add": "pathways", "value": [{"from": "start", "to": "flag"}]}] if route else []
    return edits(COURSE, *keys, *routes, create="level")


def _proves(project: Project) -> None:
    spec = project.spec(COURSE)
    require(spec["kind"] == "level" and spec["geometry"] in (YARD, [YARD]), "it is not a level of the yard")
    (rules, *others) = spec["rules"] if isinstance(spec.get("rules"), list) else [spec.get("rules")]
    agent = rules.get("agent", {}) if isinstance(rules, dict) and not others else {}
    require(all(agent.get(key) == _AGENT[key] for key in _AGENT) and not agent.get("jump"), "it has another agent")
    start, flag = (spec.get("points", {}).get(name, {}) for name in _POINTS)
    require(near(start.get("at"), [-5, 0, 0]) and near(flag.get("at"), [5, 0.2, 0], 0.1), "its points are elsewhere")
    is_routed = any((each["from"], each["to"]) == ("start", "flag") for each in spec.get("pathways", ()))
    require(
        is_routed or (spec.get("entry"), spec.get("exits")) in (("start", "flag"), ("start", ["flag"])),
        "it asks for no route",
    )
    require("ignore" not in spec and flag.get("tolerance", 0) <= 1, "it proves too little")


def _climbable(project: Project) -> None:
    """`me check` proves the route, and nothing that was there may change."""
    require(len(project.attrs(YARD)) > 2, "nothing was added")


def _steps(count: int) -> list[dict]:
    boxes = (
        add(f"step_{n}", "shape.box", size=[0.8, 0.2 * n, 2], position=[0.4 + 0.8 * (n - 1), 0, 0])
        for n in range(1, count + 1)
    )
    return edits(YARD, *boxes)


def _grown_again(project: Project, file: str, grammar: str, seed: int) -> bytes:
    """In a copy, since a judge changes nothing."""
    with TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(project.root, Path(scratch, "copy")))
        (copy / file).unlink()
        me.grow(grammar, output=file, seed=seed, cwd=copy)
        return (copy / file).read_bytes() if (copy / file).exists() else b""


def _park(project: Project) -> None:
    require((project.root / PARK).exists(), f"there is no {PARK}")
    require((project.root / PARK).read_bytes() == _grown_again(project, PARK, "park", 7), "it is not seed 7 of `park`")


def _orchard(project: Project) -> None:
    require(project.spec("specs/grammars/orchard.yaml").get("size") == [24, 24], "the grammar's site is not 24 by 24")
    require((project.root / ORCHARD).exists(), f"there is no {ORCHARD}")
    counts = [len(project.placing(ORCHARD, name)) for name in ("bramley", "granite")]
    require(counts == [9, 3] and len(project.attrs(ORCHARD, "mesh.*")) == 12, f"it has {counts} trees and rocks")
    grown = _grown_again(project, ORCHARD, "specs/grammars/orchard.yaml", 2)
    require((project.root / ORCHARD).read_bytes() == grown, "it is not seed 2 of the grammar")


def _orchard_of(trees: int) -> list[dict]:
    field = {
        "ground": "#7fb854",
        "entry": True,
        "place": [{"piece": "tree", "count": trees}, {"piece": "rock", "count": 3}],
    }
    keys = {
        "size": [24, 24],
        "requires": {"tree": ["tree"], "rock": ["rock"]},
        "start": "field",
        "rules": {"field": field},
    }
    grammar = edits(
        "specs/grammars/orchard.yaml", *({"add": key, "value": keys[key]} for key in keys), create="grammar"
    )
    return grammar + edits(ORCHARD, grow={"grammar": "orchard", "seed": 2})


def _studio_for(rules: str) -> list[dict]:
    return edits(
        STUDIO,
        {"add": "rules", "value": rules},
        add("rooms/living", floor=[[0, 0], [5, 0], [5, 4], [0, 4]]),
        add("rooms/bath", floor=[[5, 0], [7.5, 0], [7.5, 3], [5, 3]]),
        add("doors/front", room="living", **{"from": [0, 1], "to": [0, 2.2]}),
        add("doors/inner", room="bath", **{"from": [5, 1], "to": [5, 2.2]}),
        add("points/basin", room="bath", at=[6.3, 1.5]),
        {"add": "pathways", "value": [{"from": "front", "to": "basin"}]},
        create="layout",
    )


_MOVABLE = [f"{FLAT}:placements/desk", f"{FLAT}:placements/shelf"]
_LAWN = "node lawn : shape.plane {}\n"

TASKS = [
    Task(
        "repair-layout",
        2,
        f"{FLAT} fails its rules. Make it pass, keeping all its furniture at its size and on the floor.",
        {FLAT: _flat([0.8, 0, 1.6]), "scenes/lawn.mir": _LAWN},
        _repaired,
        edits(FLAT, repair=True),
        edits(FLAT, {"remove": "placements/desk"}),
        free=_MOVABLE,
    ),
    Task(
        "add-wardrobe",
        2,
        f"Add a placement called `wardrobe` to {FLAT}, 1.8 m wide, 2.1 m high and 0.6 m deep, on the floor with its "
        "back against a wall. You may move the furniture that is not fixed.",
        {FLAT: _flat([1.2, 0, 3.1]), "scenes/lawn.mir": _LAWN},
        _wardrobe,
        edits(
            FLAT,
            add("placements/wardrobe", parent="bedroom", size=[1.8, 2.1, 0.6], position=[0.95, 0, 0.3]),
            put("placements/shelf", position=[2.4, 0, 0.175]),
        ),
        edits(FLAT, add("placements/wardrobe", parent="bedroom", size=[0.9, 2.1, 0.6], position=[0.5, 0, 0.3])),
        free=_MOVABLE,
    ),
    Task(
        "create-layout",
        3,
        f"Create the layout {STUDIO}, judged for the built-in `wheelchair` rules. It has a room `living` of 5 by 4 m "
        "with a door `front` to the outside, and through another door, a room `bath` of 2.5 by 3 m with a point "
        "`basin`. It must prove a route from `front` to `basin`.",
        {"scenes/lawn.mir": _LAWN},
        _studio,
        _studio_for("wheelchair"),
        _studio_for("adult"),
    ),
    Task(
        "create-level",
        3,
        f"Create the level {COURSE}, which proves that in {YARD} a player can get from a point `start` at [-5, 0, 0] "
        "to a point `flag` on the middle of the ledge's top. The player has a radius of 0.3 m and a height of 1.6 m, "
        "steps up 0.25 m, and cannot jump.",
        {YARD: _yard(0.2)},
        _proves,
        _level(route=True),
        _level(route=False),
    ),
    Task(
        "build-stairs",
        3,
        f"The level {COURSE} fails. Add to {YARD} what it takes to pass, and change nothing that is there.",
        {
            YARD: _yard(1.2),
            COURSE: f"""
                kind: level
                geometry: [{YARD}]
                rules:
                  agent: {{radius: 0.3, height: 1.6, step: 0.25}}
                points:
                  start: {{at: [-5, 0, 0]}}
                  flag: {{at: [5, 1.2, 0]}}
                pathways:
                  - {{from: start, to: flag}}
            """,
        },
        _climbable,
        _steps(5),
        edits(YARD, add("ladder", "shape.box", size=[0.1, 0.1, 0.1], position=[-2, 0, 2.5])),
    ),
    Task(
        "grow-park",
        1,
        f"Grow {PARK} from the project's `park` grammar, with seed 7.",
        {
            "scenes/lawn.mir": _LAWN,
            "specs/grammars/park.yaml": """
                kind: grammar
                size: [20, 16]
                requires: {tree: [tree], bench: [sofa]}
                start: park
                rules:
                  park:
                    ground: "#7fb854"
                    entry: true
                    place: [{piece: tree, count: [3, 6]}, {piece: bench, at: wall, count: 2}]
            """,
        },
        _park,
        edits(PARK, grow={"grammar": "park", "seed": 7}),
        edits(PARK, grow={"grammar": "park"}),
        has_vault=True,
    ),
    Task(
        "write-grammar",
        3,
        "Write a grammar, specs/grammars/orchard.yaml, for a grassy site of 24 by 24 m with exactly 9 fruit trees and "
        f"3 boulders from the vault. Then grow {ORCHARD} from it, with seed 2.",
        {"scenes/lawn.mir": _LAWN},
        _orchard,
        _orchard_of(9),
        _orchard_of(2),
        has_vault=True,
    ),
]
