"""The objects of a file and how they are connected: all that Assimp's Python binding does not pass on."""

from collections import defaultdict
from collections.abc import Iterable

from .records import Array, Record

_NUMBER_BYTES = 4
_MATRICES = (b"TransformLink", b"TransformAssociateModel")  # A joint needs only `Transform`.


class Objects:
    def __init__(self, root: Record) -> None:
        self.records = {each.values[0]: each for each in root.child(b"Objects").children if each.values}
        self._attached: defaultdict[object, list[object]] = defaultdict(list)
        for link in root.child(b"Connections").children:
            if len(link.values) >= 3 and link.values[1] in self.records:
                self._attached[link.values[2]].append(link.values[1])
        self.nodes = self._reached([0], b"Model")  # 0 is the scene.
        self.mesh_nodes = [node for node in self.nodes if any(map(self._has_faces, self.attached([node], b"Geometry")))]
        self.materials = self.attached(self.mesh_nodes, b"Material")

    def attached(self, owners: Iterable[object], name: bytes, kind: bytes | None = None) -> list[object]:
        """The distinct objects of one name, and perhaps one kind, that are attached to any of `owners`."""
        found = dict.fromkeys(key for owner in owners for key in self._attached.get(owner, ()))
        records = ((key, self.records[key]) for key in found)
        return [key for key, record in records if record.name == name and kind in (None, record.values[-1])]

    def named(self, name: bytes) -> list[Record]:
        return [record for record in self.records.values() if record.name == name]

    def textures(self) -> list[object]:
        layered = self._reached(self.materials, b"LayeredTexture")
        return self.attached([*self.materials, *layered], b"Texture")

    def skinned_nodes(self) -> int:
        return sum(bool(self.attached(self.attached([node], b"Geometry"), b"Deformer")) for node in self.mesh_nodes)

    def bones(self) -> int:
        return len(self.attached(self._deformers(), b"Model"))

    def lights(self) -> int:
        return sum(bool(self.attached([node], b"NodeAttribute", b"Light")) for node in self.nodes)

    def motion_bytes(self) -> int:
        """Of skin weights, morph targets and animation keys."""
        deformers = self._deformers()
        owners = [self.records[key] for key in (*deformers, *self.attached(deformers, b"Geometry"))]
        fields = [field for owner in owners for field in owner.children if field.name not in _MATRICES]
        fields += [
            curve.child(name) for curve in self.named(b"AnimationCurve") for name in (b"KeyTime", b"KeyValueFloat")
        ]
        return _NUMBER_BYTES * sum(
            value.length for field in fields for value in field.values if isinstance(value, Array)
        )

    def _has_faces(self, key: object) -> bool:
        return self.records[key].child(b"PolygonVertexIndex").values not in ([], [Array(0)])

    def _deformers(self) -> list[object]:
        return self._reached(self.attached(self.mesh_nodes, b"Geometry"), b"Deformer")

    def _reached(self, owners: list[object], name: bytes) -> list[object]:
        reached: dict[object, None] = {}
        while owners := [key for key in self.attached(owners, name) if key not in reached]:
            reached |= dict.fromkeys(owners)
        return list(reached)
