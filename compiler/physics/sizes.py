"""What the physics module adds to a package, and to memory. A check counts these figures, and never fetches it."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...scene.model import Scene
    from ...specs.target import Target

# A little over the true sizes, as tests/engine/physics/test_module.py holds them.
DEFLATED_BYTES = 880_000
BROTLI_BYTES = 650_000
# Measured, in bytes, with the contacts of bodies that touch on all sides, and that cover every triangle.
_EMPTY_MEMORY, _BODY_MEMORY, _TRIANGLE_MEMORY, _CORNER_MEMORY = 3_400_000, 36_000, 640, 300


def module_size(target: Target) -> int:
    return BROTLI_BYTES if target.host else DEFLATED_BYTES


def physics_bytes(scene: Scene, target: Target | None) -> int:
    return module_size(target) if target and scene.collision and scene.collision.loose else 0


def physics_memory(scene: Scene) -> int:
    """The module, and what it holds of a world whose bodies are packed as tightly as they can be."""
    if not (scene.collision and scene.collision.loose):
        return 0
    from ...scene.growth import lives_of
    from .bodies import hull_corners

    collision, lives = scene.collision, lives_of(scene.module)
    bodies = sum(1 + lives.get(id, 0) for id in (*collision.loose, *collision.characters))
    triangles = sum(
        len(each) * (1 + lives.get(id, 0))
        for id, each in collision.triangles_by_node().items()
        if id not in collision.loose
    )
    corners = sum(count * (1 + lives.get(id, 0)) for id, count in hull_corners(scene, collision).items())
    return _EMPTY_MEMORY + _BODY_MEMORY * bodies + _TRIANGLE_MEMORY * triangles + _CORNER_MEMORY * corners
