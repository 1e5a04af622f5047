"""Which of a scene's solids its behaviour can change."""

from ..model import Scene
from .check import actor_ids


def carriers(scene: Scene) -> dict[str, str | None]:
    """For each solid node, the nearest node at or above it that logic can move, hide or copy. None if it is still."""
    changed, nodes, found = actor_ids(scene), scene.module.nodes, dict[str | None, str | None]({None: None})
    for id in scene.slot_of:
        found[id] = id if id in changed else found[nodes[id].attrs.get("parent")]
    return {id: found[id] for id in (scene.collision.solids.names if scene.collision else ())}
