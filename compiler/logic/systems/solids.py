"""Solids and the frames of bodies, for a scene whose code meets them."""

from . import Build, Call, System

_MOST_COPIED = 2048  # Faces of spawned copies, around one character or along one stretch of a ray.


def system_of(build: Build) -> System | None:
    if "solid branches" not in build.reached and "body actors" not in build.reached:
        return None
    from ....scene.growth import lives_of
    from ..baked_solids import BODY_WORDS, FACE_WORDS, FRAME_WORDS, SHAPE_WORDS, baked_solids

    scene, graph = build.scene, build.behaviour.graph
    baked, lives = baked_solids(scene, build.behaviour), lives_of(scene.module)
    starts = {id: {"shape": [row]} for row, id in enumerate(baked.shapes, 1)}
    sensors = [id for id in baked.shapes if id not in baked.moving]
    for id in baked.owners:
        if id and not (scene.collision and id in scene.collision.loose):
            for above in graph.upward(id):
                starts.setdefault(above, {})["holds_solid"] = [1]

    def records(id: str) -> int:
        return 1 + lives.get(id, 0)

    slots = 1 + sum(map(records, baked.shapes))
    copied = sum(count * lives.get(id, 0) for id, count in baked.moving.items())
    near = len(baked.faces) + min(copied, _MOST_COPIED)
    moving = [
        Call("start", "frames.place_new"),
        Call("started", "frames.place_new"),
        Call("input", "frames.note_departures"),
        Call("after motion", "frames.place_solids"),
    ]
    return System(
        fields={"shape": [0], "holds_solid": [0]},
        starts=starts,
        # The second list follows the first in memory, so they are also one.
        lists={"body actors": baked.moving, "sensing actors": sensors},
        cells={"bodies": [0] * (BODY_WORDS * slots), "frames": [0] * (2 * FRAME_WORDS * slots)},
        tables={
            "solid faces": baked.faces,
            "solid branches": baked.branches,
            "solid owners": [f"@{id}" if id else 0 for id in baked.owners],
            "body shapes": [0] * SHAPE_WORDS + [word for row in baked.shapes.values() for word in row],
        },
        scratch={"near faces": FACE_WORDS * near, "near count": 1, "near moving count": 1},
        symbols={
            "still branch count": baked.still_branches,
            "moving solid count": sum(map(records, baked.moving)),
            "body actors end": "sensing actors end",
        },
        calls=moving if baked.shapes else [],
    )
