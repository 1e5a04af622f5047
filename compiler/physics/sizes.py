"""What the physics module adds to a package. A check counts these figures, since it may not fetch the module."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...scene.model import Scene
    from ...specs.target import Target

# A little over the true sizes, as tests/engine/physics/test_module.py holds them.
DEFLATED_BYTES = 880_000
BROTLI_BYTES = 650_000


def module_size(target: Target) -> int:
    return BROTLI_BYTES if target.host else DEFLATED_BYTES


def physics_bytes(scene: Scene, target: Target | None) -> int:
    is_used = scene.has_behaviour and any(node.op == "logic.rigid_body" for node in scene.module.nodes.values())
    return module_size(target) if target and is_used else 0
