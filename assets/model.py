"""The one form that every file is read into, and the figures that `cost` works out from it.

Counts are there at once. Arrays and pixels come from a `load` function when asked for, so measuring imports no NumPy.
Parts are shared and compare by identity, and nobody changes one after its reader has returned. Space is in metres, with
Y up, anticlockwise front faces, and V running down.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ..geometry.transforms import IDENTITY, Box, Matrix, Point
from ..report.diagnostic import Diagnostic
from .gaps import lower_bounds
from .image import Image, Texture, distinct_images

if TYPE_CHECKING:
    from . import arrays as decoded
    from .notes import Notes
    from .pictures import Pictures

Role = Literal["", "scene", "autoload", "layout"]  # An autoload is a scene that is loaded in every level.

_TRI = attrgetter("tri")


def deferred(function: str, *arguments: Any) -> Callable[..., Any]:
    """A function of this package, named as `module:function`, with its first arguments. The call imports it."""
    return partial(_call, function, *arguments)


def _call(function: str, *arguments: Any) -> Any:
    return _imported(function)(*arguments)


@cache
def _imported(function: str) -> Callable[..., Any]:
    module, _, name = function.partition(":")
    return getattr(import_module(f".{module}", __package__), name)


@dataclass(eq=False, slots=True, repr=False)
class Material:
    """A material, and the textures that it uses."""

    name: str = ""
    textures: Sequence[Texture] = ()  # All that it samples.
    load: Callable[[Notes, Pictures], decoded.Material] | None = None
    next_pass: Material | None = None  # Draws the surface again. A chain of them has no loop.
    is_default: bool = False  # How its format draws a face that has none, so it does not count toward `materials`.
    source: Any = None  # What the file says of it, in the format's own terms.


@dataclass(eq=False, slots=True, repr=False)
class Submesh:
    """What one draw call draws."""

    tri: int
    material: Material | None = None
    # The flag says that only the shape is wanted, so normals, UVs and colours may be left out. It gives None if
    # nothing is drawn. With no function, the vertices cannot be had, and whoever asks for them gets an error.
    load: Callable[[Notes, bool], decoded.Vertices | None] | None = None
    variants: Sequence[Material] = ()  # Kept in memory, to be swapped in.
    morphs: bool = False  # Whether it has morph targets.
    source: Any = None
    load_targets: Callable[[Notes], Sequence[decoded.MorphTarget]] | None = None  # For the rows of `load`.
    named_variants: Mapping[str, Material | None] | None = None  # By each name in its file. None keeps its own.

    def variant(self, name: str) -> Material | None:
        return (self.named_variants or {}).get(name)


@dataclass(eq=False, slots=True, repr=False)
class Mesh:
    """Submeshes that are placed together."""

    name: str  # One with no name is never called the heaviest.
    submeshes: Sequence[Submesh]
    bounds: Box | None = None
    file: str = ""  # That holds it, as reports spell it.
    is_sprite: bool = False  # A quad that an engine makes, which does not count toward `meshes`.
    variant_of: Mesh | None = None  # It counts as that mesh, from which it differs in morph weights or scale.

    @property
    def tri(self) -> int:
        return sum(map(_TRI, self.submeshes))


# In its node's space. A function is given how much the world scales each of the node's axes, and may raise `Fault`.
Collider = Mesh | Callable[[Point], Mesh]


@dataclass(frozen=True, slots=True)
class Repeated:
    """A collider in many places, as in a grid. Each copy is a solid of its own."""

    collider: Collider
    copies: Instances


@dataclass(eq=False, slots=True, repr=False)
class Instances:
    """Copies of a mesh that are drawn together, in place of the one."""

    count: int
    matrices: Sequence[Matrix] | None = None  # In the node's space, if they are few enough to be at hand,
    load: Callable[[], decoded.Array] | None = None  # or else as an array of shape (count, 4, 4).
    batches: int = 1  # Draw calls for each submesh.


@dataclass(eq=False, slots=True, repr=False)
class Skin:
    """The joints that deform a mesh."""

    joints: Sequence[int]  # Into `Model.nodes`. A model that numbers no nodes is decoded at rest, with no skin.
    rest: Sequence[Matrix]  # Where each joint stands, in the space of the draw. With none, the mesh is as it was bound.
    load: Callable[[], decoded.Array] | None = None  # The inverse bind matrices, of shape (joints, 4, 4).


@dataclass(eq=False, slots=True, repr=False)
class Draw:
    """A mesh as one node draws it."""

    mesh: Mesh
    materials: Sequence[Material | None] = ()  # By submesh, in place of its own.
    overlay: Material | None = None  # Draws every submesh again.
    instances: Instances | None = None
    skin: Skin | None = None
    bounds: Box | None = None  # In place of the mesh's: as it is posed, and around instances that have no `matrices`.
    top_level: bool = False  # It stands in the model's space, whatever its node's transform, as a glTF skin does.
    is_2d: bool = False  # It has a cost, and neither bounds nor shape.

    def material(self, index: int) -> Material | None:
        """Of a submesh's first pass."""
        override = self.materials[index] if index < len(self.materials) else None
        return override or self.mesh.submeshes[index].material

    def all_materials(self) -> Iterator[Material]:
        """With its variants and further passes."""
        firsts = [self.overlay]
        for index, submesh in enumerate(self.mesh.submeshes):
            firsts += self.material(index), *submesh.variants
        for material in firsts:
            while material:
                yield material
                material = material.next_pass


@dataclass(eq=False, slots=True, repr=False)
class Node:
    """Nodes may have one and the same `children`. Placing those again takes one step, however much is below them."""

    name: str = ""
    matrix: Matrix = IDENTITY  # In its parent's space.
    children: Sequence[Node] = ()
    draws: Sequence[Draw] = ()
    model: Model | None = None  # Another file, placed here whole.
    what: str = ""  # For reports: its mesh, its class, or the file that it places.
    line: int | None = None  # In the file that it is written in.
    visible: bool = True  # If not, it and its children are in memory, and are not drawn.
    starts_hidden: bool = False  # It and its children are not shown. They count as drawn, since a game may show them.
    top_level: bool = False  # Its matrix is in the model's space.
    detached: bool = False  # It neither moves nor hides with its parent.
    copies: int = 1  # How many of it can be alive at once. Each child has its own number.
    is_template: bool = False  # Only its copies are ever shown, so it and its children have a cost and no shape.
    bones: int = 0  # Of the skeletons that it holds.
    bounds: Box | None = None  # Stands for those of its `draws` and its `model`.
    textures: Sequence[Texture] = ()  # What it loads besides the textures of its materials.
    is_unread: bool = False  # It draws something that is missing from `draws`, so the model has no known shape.
    colliders: Sequence[Collider | Repeated] = ()  # What it stops things with, drawn or not. A trigger is none.
    stand_ins: Sequence[Mesh] | None = None  # In the model's space. They are solid in place of its draws and its model.
    unread_solid: str = ""  # Why it may stop things with more than that, as in "has a PlaneCollider, which has no end".
    is_passable: bool = False  # It and all below it stop nobody: a character, a loose body, or something switched off.
    light: Callable[[Notes], decoded.Light | None] | None = None
    camera: Callable[[Notes], decoded.Camera | None] | None = None
    pose: Callable[[Notes], decoded.Pose | None] | None = None  # `matrix` in parts, if the file gives it that way.
    # `matrix` as a product, if editors move the node by another point than the origin of its draws and children.
    pivot: tuple[Matrix, Matrix] | None = None  # Where that point stands, and where the origin stands from there.
    source: Any = None


@dataclass(eq=False, slots=True, repr=False)
class Model:
    """A file of any format. An image or a sound is a model that draws nothing."""

    path: Path
    name: str  # As reports spell it.
    root: Node  # Of the default scene.
    files: Mapping[Path, int]  # Bytes on disk of the file and its side files, by `Source.identity`.
    textures: Sequence[Texture] = ()  # All that it loads, drawn or not.
    warnings: Sequence[Diagnostic] = ()  # With its gaps: what could not be read.
    data: Mapping[Hashable, int] = field(default_factory=dict)  # As in `Asset`, like all from `embedded` on.
    sources: Sequence[Path] = ()  # Those of `files` that it was read from, in the order that it names them.
    uses: Sequence[Model] = ()  # Other files that load with it, drawn or not. Those that nodes place need no listing.
    nodes: Sequence[Node] = ()  # By number, if skins, clips or MIR name them so. None of them is shared.
    clips: Callable[[Notes], tuple[decoded.Clip, ...]] | None = None
    environment: Callable[[Notes], decoded.Environment | None] | None = None
    bounds: Box | None = None  # If the reader knows a tighter box than those of the meshes give.
    has_bounds: bool = True  # False if a part's are unknown.
    merges_images: bool = False  # Identical images are stored once, in it and in all that it loads.
    line_of: Callable[[Node], int | None] | None = None  # In place of `Node.line`, where lines are slow to find.
    held: int | None = None  # About how many bytes of memory this object takes, if not as many as its file has.
    source: Any = None
    embedded: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    stored: Mapping[str, int] = field(default_factory=dict)
    sound: Mapping[str, float] | None = None
    is_unread: bool = False
    role: Role = ""
    spawns: Sequence[str] = ()
    data_on: Mapping[str, Mapping[str, int]] = field(default_factory=dict)

    @property
    def images(self) -> tuple[Image, ...]:
        """Its own, each once."""
        return distinct_images(texture.image for texture in self.textures if texture.image)


@dataclass(frozen=True, slots=True)
class Asset:
    """What a `Model` costs: one file as its default scene draws it.

    Whatever files can share is keyed, so that a total is a union and not a sum.
    """

    path: Path
    files: Mapping[Path, int]  # Bytes on disk of the file and its side files, by `Source.identity`.
    tri: int = 0
    draw: int = 0
    images: tuple[Image, ...] = ()  # Each key once.
    data: Mapping[Hashable, int] = field(default_factory=dict)  # Decoded geometry, skin, animation and sound.
    bounds: tuple[Point, Point] | None = None
    materials: int = 0  # Distinct materials that drawn primitives use.
    meshes: int = 0  # Distinct meshes drawn.
    skinned_nodes: int = 0  # Nodes that draw a mesh with a skin or morph targets.
    static_nodes: int = 0  # All other nodes that draw a mesh.
    bones: int = 0  # Of every skeleton: each placement of a model has its own.
    lights: int = 0
    heaviest_name: str = ""  # Of the mesh that draws the most triangles, where the format tells meshes apart.
    heaviest_tri: int = 0  # In one copy of it.
    heaviest_copies: int = 0
    embedded: Mapping[str, Mapping[str, int]] = field(default_factory=dict)  # By file, the bytes of images inside it.
    stored: Mapping[str, int] = field(default_factory=dict)  # Some of the figures above, over all that the file holds.
    sound: Mapping[str, float] | None = None  # `seconds`, `channels` and `sample_rate`, if the file is one.
    is_unread: bool = False  # Nothing is known of it but its size.
    warnings: tuple[Diagnostic, ...] = ()  # With its gaps, of which a missing or damaged part is an error.
    role: Role = ""
    spawns: Sequence[str] = ()  # The identities of those `files` that it keeps for a script to place.
    # For those keys of `data` whose bytes depend on the platform, the bytes on each. `data` has the most.
    data_on: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    components: Mapping[str, int] = field(default_factory=dict)  # By measure. Empty unless a contract has asked.

    def with_unused(self) -> Asset:
        """As counted by a tool that takes in what the file stores and never draws."""
        return replace(self, **{name: max(count, getattr(self, name)) for name, count in self.stored.items()})

    @property
    def at_least(self) -> tuple[str, ...]:
        """The figures that are only lower bounds."""
        return lower_bounds(self.warnings) if self.warnings else ()
