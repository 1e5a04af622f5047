"""What the default scene of a glTF file costs."""

from collections.abc import Iterable

from ..model import Asset
from ..reading import Reading
from .bounds import scene_bounds
from .buffers import Accessor
from .document import Primitive, read_document
from .scene import default_scene


def measure_gltf(reading: Reading) -> Asset:
    document = read_document(reading)
    scene = default_scene(reading, document)
    drawn = [(node, node.mesh) for node, _ in scene.placed if node.mesh is not None]
    meshes = {index: document.meshes[index].primitives for _, index in drawn}
    primitives = [primitive for mesh in meshes.values() for primitive in mesh]
    materials = sorted({primitive.material for primitive in primitives if primitive.material is not None})
    skins = [document.skins[index] for index in sorted({node.skin for node, _ in drawn if node.skin is not None})]

    for material in materials:
        for image, mipmapped in document.materials[material]:
            if image:
                reading.use_image(*image, mipmapped=mipmapped)

    triangles = {index: sum(primitive.tri for primitive in mesh) for index, mesh in meshes.items()}
    morphing = {index for index, mesh in meshes.items() if any(primitive.targets for primitive in mesh)}
    deformed = sum(node.skin is not None or mesh in morphing for node, mesh in drawn)
    accessors = [
        *(accessor for primitive in primitives for accessor in _accessors(primitive)),
        *(accessor for node, _ in drawn if node.instances for accessor in node.instances.values()),
        *(skin.inverse_binds for skin in skins if skin.inverse_binds),
        *document.keyframes,
    ]
    bounds = scene_bounds(reading, document, scene)
    return reading.asset(
        tri=sum(triangles[mesh] * node.copies for node, mesh in drawn),
        draw=sum(len(meshes[mesh]) for _, mesh in drawn),
        data={accessor.key: accessor.decoded_bytes for accessor in accessors},
        bounds=bounds,
        materials=len(materials),
        meshes=len(meshes),
        skinned_nodes=deformed,
        static_nodes=len(drawn) - deformed,
        bones=len({joint for skin in skins for joint in skin.joints}),
        lights=sum(node.has_light for node, _ in scene.placed),
    )


def _accessors(primitive: Primitive) -> Iterable[Accessor]:
    for attributes in (primitive.attributes, *primitive.targets):
        yield from attributes.values()
    if primitive.indices:
        yield primitive.indices
