"""Tasks that edit a scene."""

import math

import numpy as np

from magicengine.checkers.run import Run
from magicengine.scene.resolve import resolve

from .judging import Project, Task, add, edits, near, put, require

ROOM = "scenes/room.mir"
SHELL = """
node floor : shape.box { attrs: { size=[8, 0.2, 6], position=[0, -0.2, 0] } }
node back_wall : shape.box { attrs: { size=[8, 2.6, 0.2], position=[0, 0, -3.1] } }
node eye : camera { attrs: { position=[0, 3, 7], look_at=[0, 0.5, 0] } }
"""


def _room(more: str = "") -> dict[str, str]:
    return {ROOM: SHELL + more}


def _mesh(id: str, model: str, more: str = "") -> str:
    return f'node {id} : mesh.static {{ attrs: {{ asset="../assets/{model}.glb", {more} }} }}\n'


def _the(project: Project, model: str) -> str:
    found = project.placing(ROOM, model)
    require(len(found) == 1, f"{len(found)} nodes place {model}, and one should")
    return next(iter(found))


def _world(project: Project, id: str) -> np.ndarray:
    """Three rows of four."""
    scene = Run(project.workspace.source()).library.read(project.root / ROOM, resolve)
    return np.reshape(scene.slots[scene.slot_of[id]].world, (3, 4))


def _dimmed(project: Project) -> None:
    lights = project.attrs(ROOM, "light.point")
    wanted = {"name": "Reading lamp", "position": [2, 1.5, 0], "intensity": 18}
    require(len(lights) == 3 and lights.get("l_07") == wanted, "the reading lamp should only go from 36 to 18")


def _painted(project: Project) -> None:
    nodes = project.attrs(ROOM)
    crate = nodes.get("crate_b", {})
    colour = nodes.get(crate.get("material"), {}).get("color")
    if "tint" in crate and crate.get("material") == "pine":
        colour = np.multiply(colour, crate["tint"]).tolist()
    require(isinstance(colour, list) and colour[0] > 4 * max(0.05, *colour[1:3]), "the middle crate is not red")
    require(near(project.bounds(ROOM, "crate_b"), [[-0.5, 0, -0.5], [0.5, 1, 0.5]]), "the middle crate has moved")


def _cleared(project: Project) -> None:
    for file, gone in (("room", ["keg"]), ("cellar", ["prop_2", "prop_5"]), ("yard", ["thing"])):
        left = project.attrs(f"scenes/{file}.mir").keys() & gone
        require(not left, f"{file} still has {', '.join(sorted(left))}")
        require(not project.placing(f"scenes/{file}.mir", "barrel_old"), f"{file} still places barrel_old.glb")


def _on_table(project: Project) -> None:
    vase, table = project.bounds(ROOM, _the(project, "vase")), project.bounds(ROOM, "table")
    require(near(vase[0, 1], table[1, 1]), "the vase does not stand on the table's top")
    require(near(vase.mean(axis=0)[::2], table.mean(axis=0)[::2], 0.1), "the vase is not in the middle of the table")
    require(near(vase[1, 1] - vase[0, 1], 0.35), "the vase is not at its own size")


def _aimed(project: Project) -> None:
    require(list(project.attrs(ROOM, "camera")) == ["eye"], "`eye` should be the only camera")
    world, middle = _world(project, "eye"), project.bounds(ROOM, "statue").mean(axis=0)
    way = middle - world[:, 3]
    require(3 <= np.linalg.norm(way) <= 4, "the camera is not 3 to 4 m from the middle of the statue")
    require(world[1, 3] > 0 and world[2, 3] > -3, "the camera is under the floor, or behind the wall")
    forward = -world[:, 2]
    if target := project.attrs(ROOM)["eye"].get("look_at"):
        parent = project.attrs(ROOM)["eye"].get("parent")
        forward = (_world(project, parent) @ [*target, 1] if parent else np.array(target)) - world[:, 3]
    cosine = forward @ way / np.linalg.norm(forward) / np.linalg.norm(way)
    require(cosine > math.cos(math.radians(5)), "the camera does not look at the middle of the statue")


def _sofa(project: Project) -> None:
    low, high = project.bounds(ROOM, id := _the(project, "chesterfield"))
    require(near(high - low, [2.1, 0.9, 0.9]) and _world(project, id)[2, 2] > 0.99, "the sofa is scaled or turned")
    require(near(low[1], 0) and -3.005 <= low[2] <= -2.9, "the sofa is not on the floor, against the wall")
    require((low[0] >= -4 and high[0] <= -0.8) or (low[0] >= 0.8 and high[0] <= 4), "the sofa's place is not free")


def _in_alcove(project: Project) -> None:
    require(len(project.attrs(ROOM, "mesh.*")) == 1, "one chair should be added")
    low, high = project.bounds(ROOM, _the(project, "ladderback"))
    require(near(high - low, [0.5, 0.9, 0.5]) and near(low[1], 0), "the chair is scaled, or not on the floor")
    require(low[0] >= 1.645 and high[0] <= 2.355 and low[2] >= -3.005 and high[2] <= -2.195, "it is not in the alcove")


def _opens(project: Project) -> None:
    nodes = project.nodes(ROOM)
    chest = nodes[_the(project, "chest")]
    require(
        chest.op == "mesh.animated" and near(chest.fields["attrs"].get("position"), [1, 0, 0]), "the chest is still"
    )
    pose = nodes.get(chest.fields["attrs"].get("animation"))
    if pose and pose.op == "anim.player" and pose.fields.get("attrs", {}).get("autoplay", True):
        pose = nodes[pose.fields["inputs"][0]]
    clip = pose.fields.get("attrs", {}) if pose else {}
    require(clip.get("clip") in ("Take_C", 2) and clip.get("speed", 1) == 1, "it does not play its longest clip")
    require(clip.get("loop") is False, "the clip loops")


def _attached(project: Project) -> None:
    parts = project.attrs(ROOM, "part")
    facts = project.ask("query", file="assets/chest.glb").parts
    lid = next(each.index for each in facts if each.name == "Cover_01")
    indices = [each.index for each in facts if lid in (each.index, each.parent)]
    lids = [id for id, part in parts.items() if part.get("name") == "Cover_01" or part.get("index") in indices]
    lights = project.attrs(ROOM, "light.point").values()
    require(any(light.get("parent") in lids for light in lights), "no point light stands in the lid")


def _fitted(project: Project) -> None:
    statues = project.attrs(ROOM, "mesh.*")
    require(statues.keys() == {"left", "right"}, "both statues should stay")
    for id, x in (("left", -2), ("right", 2)):
        require(statues[id].get("parent") == "gallery", f"`{id}` has left the gallery")
        require(near(project.bounds(ROOM, id), [[x - 0.5, 0, -0.5], [x + 0.5, 1.6, 0.5]], 0.05), f"`{id}` has changed")


def _key(name: str, at: int, hold: int) -> dict[str, object]:
    return {"input": name, "at": at, "hold": hold}


def _spins(project: Project) -> None:
    for seconds, wanted in ((1, [0, 1, -2]), (2, [-2, 1, 0]), (3.5, [1.414, 1, 1.414])):
        at = (project.played(ROOM, seconds).moved or {}).get("seat")
        require(near(at, wanted, 0.12), f"after {seconds} s the seat is at {at}, and should be at {wanted}")


def _collects(project: Project) -> None:
    for steps, wanted in ((0, 0), (45, 1), (100, 2)):
        frame = project.played(ROOM, 3, *([_key("right", 0, steps)] if steps else []))
        score, gone = frame.variables.get("score"), sum(name.startswith("coin_") for name in frame.hidden)
        require((score, gone) == (wanted, wanted), f"past {wanted} coins, the score is {score} and {gone} are gone")


def _marked(project: Project) -> None:
    require("marker" in project.attrs(ROOM, "shape.box"), "there is no box called `marker`")
    frame = project.played(ROOM, 3, _key("right", 0, 75))
    x, _, z = frame.moved["hero"]
    require(near(project.bounds(ROOM, "marker").mean(axis=0)[::2], [x, z], 0.15), "the marker is not where he stops")


_HERO = """
node solids : logic.collider { attrs: { node=floor } }
node hero : shape.cylinder { attrs: { radius=0.3, height=1.6, position=[-3.5, 0, 0] } }
node right : logic.input { attrs: { keys=["right"] } }
"""
_CHEST = (
    'node take : anim.clip { attrs: { asset="../assets/chest.glb", clip="Take_B" } }\n'
    'node chest : mesh.animated { attrs: { asset="../assets/chest.glb", animation=take } }\n'
)
_CLIP = {"asset": "../assets/chest.glb", "loop": False}
_ANIMATE = {"set": "chest", "op": "mesh.animated", "attrs": {"animation": "open"}}
_COINS = [add("sensors", "logic.collider", node=["coin_1", "coin_2", "coin_3"], kind="trigger")]

TASKS = [
    Task(
        "dim-lamp",
        1,
        "In scenes/room.mir, make the reading lamp half as bright.",
        _room(
            'node l_03 : light.point { attrs: { name="Ceiling lamp", position=[0, 2.4, 0], intensity=80 } }\n'
            'node l_07 : light.point { attrs: { name="Reading lamp", position=[2, 1.5, 0], intensity=36 } }\n'
            'node l_09 : light.point { attrs: { name="Night light", position=[-3, 0.3, 0], intensity=2 } }\n'
        ),
        _dimmed,
        edits(ROOM, put("l_07", intensity=18)),
        edits(ROOM, put("l_07", intensity=0.5)),
        free=[f"{ROOM}:l_07"],
    ),
    Task(
        "paint-crate",
        1,
        "In scenes/room.mir, make the middle crate red. The other crates must look as they do now.",
        _room(
            "node pine : material.pbr { attrs: { color=[0.6, 0.45, 0.25] } }\n"
            + "".join(
                f"node crate_{name} : shape.box {{ attrs: {{ material=pine, position=[{x}, 0, 0] }} }}\n"
                for name, x in (("a", 2), ("b", 0), ("c", -2))
            )
        ),
        _painted,
        edits(ROOM, add("red", "material.pbr", color=[0.8, 0.03, 0.03]), put("crate_b", material="red")),
        edits(ROOM, put("pine", color=[0.8, 0.03, 0.03])),
        free=[f"{ROOM}:crate_b"],
    ),
    Task(
        "retire-model",
        1,
        "We are retiring barrel_old.glb. Remove every node that places it, from every scene, and nothing else.",
        _room(_mesh("keg", "barrel_old", "position=[1, 0, 0]") + _mesh("cask", "barrel", "position=[2, 0, 0]"))
        | {
            "scenes/cellar.mir": SHELL
            + "".join(
                _mesh(f"prop_{n}", "barrel_old" if n in (2, 5) else "barrel", f"position=[{n - 3}, 0, 0]")
                for n in range(7)
            ),
            "scenes/yard.mir": SHELL + _mesh("thing", "barrel_old", "yaw=10"),
            "scenes/attic.mir": SHELL + _mesh("old_barrel", "barrel", "yaw=10"),
        },
        _cleared,
        [
            *edits(ROOM, {"remove": "keg"}),
            *edits("scenes/cellar.mir", {"remove": "prop_2"}, {"remove": "prop_5"}),
            *edits("scenes/yard.mir", {"remove": "thing"}),
        ],
        edits(ROOM, {"remove": "keg"}),
        free=[f"{ROOM}:keg", "scenes/cellar.mir:prop_[25]", "scenes/yard.mir:thing"],
        models=["barrel"],
        copies={"barrel_old": "barrel"},
    ),
    Task(
        "vase-on-table",
        1,
        "In scenes/room.mir, stand assets/vase.glb in the middle of the table's top, at the vase's own size.",
        _room(
            "node nook : group { attrs: { position=[1.5, 0, -1], yaw=90, scale=1.2 } }\n"
            + _mesh("table", "table", "parent=nook, position=[-1, 0, 0.5]")
        ),
        _on_table,
        edits(ROOM, add("vase", "mesh.static", asset="../assets/vase.glb", position=[2.1, 0.9, 0.2])),
        edits(ROOM, add("vase", "mesh.static", asset="../assets/vase.glb", position=[-1, 0.75, 0.5])),
        models=["table", "vase"],
    ),
    Task(
        "aim-camera",
        1,
        "In scenes/room.mir, move the camera to between 3 and 4 m from the middle of the statue, inside the room, "
        "and point it at that middle.",
        _room(
            "node corner : group { attrs: { position=[-2, 0, -1] } }\n"
            + _mesh("statue", "statue", "parent=corner, position=[-0.5, 0, -0.5]")
        ),
        _aimed,
        edits(ROOM, put("eye", position=[-1, 1.6, 1.5], look_at=[-2.5, 0.8, -1.5])),
        edits(ROOM, put("eye", position=[-1, 1.6, 1.5])),
        free=[f"{ROOM}:eye"],
        models=["statue"],
    ),
    Task(
        "find-sofa",
        2,
        "Find a sofa in the vault, and stand it on the floor of scenes/room.mir with its back against the back wall, "
        "where it touches no other furniture.",
        _room(_mesh("table", "table", "position=[0, 0, -2.5]")),
        _sofa,
        edits(ROOM, add("sofa", "mesh.static", asset="vault:chesterfield", position=[2.5, 0, -2.55])),
        edits(ROOM, add("sofa", "mesh.static", asset="vault:chesterfield", position=[2.5, 0, -2.55], yaw=180)),
        models=["table"],
        has_vault=True,
    ),
    Task(
        "chair-for-alcove",
        2,
        "scenes/room.mir has an alcove between two piers. Stand a chair from the vault wholly inside it, unscaled. "
        "We will sell the game, so the chair must be CC0.",
        _room(
            "node pier_1 : shape.box { attrs: { size=[0.3, 2.6, 0.8], position=[1.5, 0, -2.6] } }\n"
            "node pier_2 : shape.box { attrs: { size=[0.3, 2.6, 0.8], position=[2.5, 0, -2.6] } }\n"
        ),
        _in_alcove,
        edits(ROOM, add("chair", "mesh.static", asset="vault:ladderback", position=[2, 0, -2.7])),
        edits(ROOM, add("chair", "mesh.static", asset="vault:bentwood", position=[2, 0, -2.7])),
        has_vault=True,
    ),
    Task(
        "play-clip",
        2,
        "In scenes/room.mir, have the chest play the longest of its model's animations once, as the scene starts.",
        _room(_mesh("chest", "chest", "position=[1, 0, 0]")),
        _opens,
        edits(ROOM, add("open", "anim.clip", **_CLIP, clip="Take_C"), _ANIMATE),
        edits(ROOM, add("open", "anim.clip", **_CLIP), _ANIMATE),
        free=[f"{ROOM}:chest"],
        models=["chest"],
    ),
    Task(
        "light-on-lid",
        2,
        "In scenes/room.mir, attach a point light to the lid of the chest, so that it moves as the lid does.",
        _room(_CHEST),
        _attached,
        edits(ROOM, add("lid", "part", parent="chest", name="Cover_01"), add("glow", "light.point", parent="lid")),
        edits(ROOM, add("glow", "light.point", parent="chest", position=[0, 0.6, 0])),
        models=["chest"],
    ),
    Task(
        "meet-budget",
        2,
        "scenes/room.mir is over its budget. Bring it within, keeping both statues where they are and looking alike.",
        _room(
            "node gallery : group { budget: { tri=3k } }\n"
            + _mesh("left", "statue", "parent=gallery, position=[-2, 0, 0]")
            + _mesh("right", "statue", "parent=gallery, position=[2, 0, 0]")
        ),
        _fitted,
        edits(ROOM, fit=True),
        edits(ROOM, {"remove": "right"}),
        free=[f"{ROOM}:left", f"{ROOM}:right", f"{ROOM}:gallery"],
        models=["statue"],
    ),
    Task(
        "turn-carousel",
        2,
        "In scenes/room.mir, make the carousel turn steadily about its upright axis as the game runs, once in every "
        "4 seconds, in the direction of positive yaw.",
        _room(
            "node carousel : shape.cylinder { attrs: { radius=2.4, height=1 } }\n"
            "node seat : shape.box { attrs: { parent=carousel, size=[0.4, 0.4, 0.4], position=[2, 1, 0] } }\n"
            'node seat_logic : logic.machine { attrs: { node=seat, start="self.shown = true" } }\n'
        ),
        _spins,
        edits(ROOM, add("motor", "logic.machine", node="carousel", step="self.yaw += 90 * dt")),
        edits(ROOM, add("motor", "logic.machine", node="carousel", start="self.yaw = 90")),
    ),
    Task(
        "collect-coins",
        3,
        "In scenes/room.mir, make each coin disappear when the hero touches it, and add 1 to a variable with the id "
        "`score`, which starts at 0.",
        _room(
            _HERO + "node body : logic.character { attrs: { node=hero, speed=3 } }\n"
            'node legs : logic.machine { attrs: { node=hero, step="walk(self, held(right) ? 1 : 0, 0)" } }\n'
            + "".join(
                f"node coin_{n} : shape.sphere {{ attrs: {{ radius=0.2, position=[{x}, 0.6, 0] }} }}\n"
                for n, x in ((1, -2), (2, 0.5), (3, 3.5))
            )
        ),
        _collects,
        edits(
            ROOM,
            *_COINS,
            add("score", "logic.var", type="int"),
            add(
                "take",
                "logic.machine",
                node=["coin_1", "coin_2", "coin_3"],
                step="if touching(hero) { score += 1; despawn(self) }",
            ),
        ),
        edits(
            ROOM,
            *_COINS,
            add("score", "logic.var", type="int"),
            add("take", "logic.machine", node=["coin_1", "coin_2", "coin_3"], step="if touching(hero) { score += 1 }"),
        ),
        free=[f"{ROOM}:coin_*", f"{ROOM}:legs", f"{ROOM}:solids"],
    ),
    Task(
        "mark-landing",
        3,
        "In scenes/room.mir, a player holds the right arrow for the first 1.25 seconds, and then lets go. Add a "
        "shape.box with the id `marker` on the floor, centred where the hero comes to rest.",
        _room(
            _HERO + "node body : logic.character { attrs: { node=hero, speed=3.4, acceleration=5 } }\n"
            "node legs : logic.machine { attrs: { node=hero, "
            'step="walk(self, held(right) ? 1 : 0, held(right) ? sin(time * 70) * 0.6 : 0)" } }\n'
        ),
        _marked,
        edits(ROOM, add("marker", "shape.box", size=[0.3, 0.02, 0.3], position=[0.3, 0, 1.77])),
        edits(ROOM, add("marker", "shape.box", size=[0.3, 0.02, 0.3], position=[0.75, 0, 0])),
    ),
]
