"""What a plan shows, as glTF in the level's own coordinates. Each thing is a named node, which a viewer can hide."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from PIL import ImageColor

from ....assets.arrays import Array
from ....assets.export.formats import standalone
from ....assets.gltf.references import Json
from ....geometry.color import from_srgb
from ...layout.plot import styles
from ...layout.plot.drawing import Style
from ..judgement import Judgement
from ..meshes import Meshes, welded
from .findings import LEGS, findings_of, gate_style, measurement, point_style, region_style

_LIFT = 0.02  # So that floors do not flicker in the level's own.
_SHADED = 4.0  # The least depth at which a floor is darkest.
_UNLIT = "KHR_materials_unlit"
_COLOURS = {
    styles.REACHED: ("#8fdcb4", 1),
    styles.TRAP: ("#e5646c", 1),
    styles.OUT_OF_REACH: ("#f2a33c", 0.35),  # A roof is one, and must hide nothing.
    styles.POINT: ("#4d8fe8", 1),
    styles.OPEN_GATE: (styles.GREEN, 0.6),
    styles.SHUT_GATE: (styles.AMBER, 0.8),
}
_GHOST = "#8d96a5", 0.15
_OCTAHEDRON = np.array([np.diag((x, y, z))[:: x * y * z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)


def overlay_of(judgements: Sequence[Judgement], *, is_binary: bool) -> bytes:
    overlay = _Overlay()
    overlay.gltf.declare(_UNLIT)
    roots = [overlay.add_level(each) for each in judgements]
    return standalone(overlay.with_roots(roots), is_binary=is_binary)


class _Overlay(Meshes):
    def __init__(self) -> None:
        super().__init__()
        self._materials: dict[tuple[str, float], int] = {}
        self._lifts: dict[str, float] = {}

    def add_level(self, judgement: Judgement) -> int | None:
        """The agents of one level are a little apart, and only the first has its geometry."""
        is_first = judgement.file not in self._lifts
        lift = self._lifts[judgement.file] = self._lifts.get(judgement.file, 0) + _LIFT
        size = judgement.rules.agent.height / 10
        gates = (self._shape(name, each, gate_style(opens)[0]) for name, (each, opens) in judgement.gates.items())
        points = (
            self._shape(name, _OCTAHEDRON * 1.4 * size, point_style(judgement, name)[0], translation=list(at))
            for name, at in judgement.points.items()
        )
        children = [
            self._node("geometry", judgement.ground.solids.triangles, _GHOST) if is_first else None,
            self.add_group("floors", self._floors(judgement, lift)),
            self.add_group("gates", gates),
            self.add_group("points", points),
            self.add_group("routes", self._routes(judgement, size, lift)),
            self.add_group("faults", self._faults(judgement, size)),
        ]
        return self.add_group(f"{judgement.name} for {judgement.rules.name}", children)

    def _floors(self, judgement: Judgement, lift: float) -> Iterator[int | None]:
        vertices, faces, regions = judgement.ground.mesh()
        kinds: dict[tuple[Style, str], list[int]] = {}
        for region in np.unique(regions).tolist():
            kinds.setdefault(region_style(judgement, region), []).append(region)
        for (style, meaning), own in kinds.items():
            corners, triangles = welded(vertices[faces[np.isin(regions, own)]] + (0, lift, 0))
            # The lower is the darker, or one storey could not be told from the next.
            depths = (corners[:, 1].max() - corners[:, [1, 1, 1]]) / max(np.ptp(corners[:, 1]), _SHADED)
            yield self.add_mesh(meaning, corners, triangles, self._material(_COLOURS[style]), 1 - 0.6 * depths)

    def _routes(self, judgement: Judgement, size: float, lift: float) -> Iterator[int | None]:
        raised = np.array([0, size / 2 + lift, 0])
        for route in (route for route in judgement.routes if route.legs):
            tubes: dict[str, list[Array]] = {}
            for leg in route.legs:
                tubes.setdefault(leg.kind, []).append(_tube(leg.points + raised, size / 4))
            kinds = [self._shape(kind, np.concatenate(each), LEGS[kind]) for kind, each in tubes.items()]
            yield self.add_group(f"{route.start} to {route.end}", kinds)

    def _faults(self, judgement: Judgement, size: float) -> Iterator[int | None]:
        """Each is a pin that stands higher than the agent, with its message in `extras`."""
        for finding in (each for each in findings_of(judgement) if "at" in each.faults[0].data):
            fault = finding.faults[0]
            at, top = np.array(fault.data["at"]), np.array([0, 16 * size, 0])
            parts = [_tube(np.array([0 * top, top]), size / 5), _OCTAHEDRON * 1.6 * size + top]
            if span := fault.data.get("span"):
                parts.append(_tube(np.array(span) - at + (0, size / 2, 0), size / 4))
            extras = {"code": fault.code, "messages": [each.message for each in finding.faults]}
            name = f"{finding.number} {measurement(fault) or fault.code}"
            yield self._node(name, np.concatenate(parts), (finding.colour, 1), translation=at.tolist(), extras=extras)

    def _shape(self, name: str, triangles: Array, style: Style, **fields: Any) -> int | None:
        paint = _COLOURS.get(style, (style.fill or style.stroke or styles.INK, 1))
        return self._node(name, triangles, paint, **fields)

    def _node(self, name: str, triangles: Array, paint: tuple[str, float], **fields: Any) -> int | None:
        if not len(triangles):
            return None
        return self.add_mesh(name, *welded(triangles), self._material(paint), **fields)

    def _material(self, paint: tuple[str, float]) -> int:
        if paint not in self._materials:
            self._materials[paint] = self.gltf.add("materials", _unlit(*paint))
        return self._materials[paint]


def _unlit(colour: str, alpha: float) -> Json:
    factor = [*from_srgb(np.array(ImageColor.getrgb(colour)) / 255).round(4).tolist(), alpha]
    return {
        "pbrMetallicRoughness": {"baseColorFactor": factor, "metallicFactor": 0},
        "alphaMode": "BLEND" if alpha < 1 else "OPAQUE",
        "doubleSided": True,
        "extensions": {_UNLIT: {}},
    }


def _tube(points: Array, radius: float) -> Array:
    """Viewers draw a line one pixel wide, so each step of it is a thin prism."""
    steps = np.diff(points, axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    starts, steps, lengths = (each[lengths > 1e-6] for each in (points[:-1], steps, lengths))
    side = np.cross(steps, np.eye(3)[np.abs(steps).argmin(axis=1)])
    side /= np.linalg.norm(side, axis=1)[:, None]
    up = np.cross(steps, side) / lengths[:, None]
    ring = [starts + radius * way for way in (side, up, -side, -up)]
    quads = [(a, b, b + steps, a + steps) for a, b in zip(ring, [*ring[1:], ring[0]], strict=True)]
    return np.concatenate([np.stack(corners, axis=1) for a, b, c, d in quads for corners in ((a, b, c), (a, c, d))])
