"""The tree that Godot's importer makes of a model, since scenes change its nodes by their paths."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from ...geometry.transforms import IDENTITY, Matrix, inverse, multiply, scaling
from ..colliders import convex
from ..gltf.document import Document
from ..model import Draw, Instances, Model, Node
from .colliders import generated_collider
from .draws import IMPORTED_LIGHT, Properties, furnish, set_children
from .fields import Fields, Resource
from .meshes import joined, moved

NAME_SUFFIX = re.compile(
    r"[-_$](noimp|colonly|convcolonly|navmesh|occonly|col|convcol|occ|rigid|vehicle|wheel)(?=[\d\s_]*+$)", re.IGNORECASE
)
_BODIES = {"rigid": "RigidBody3D", "vehicle": "VehicleBody3D", "wheel": "VehicleWheel3D"}
_NOT_DRAWN = ("colonly", "convcolonly", "navmesh", "occonly")
_DYNAMIC, _AREA = 1, 2  # By `physics/body_type`.
_SKELETON = "Skeleton3D"


@dataclass(eq=False)
class _Draft:
    name: str
    matrix: Matrix = IDENTITY
    kind: str = "Node3D"
    own: Node | None = None  # The model's node, whose light and camera it takes.
    draw: Draw | None = None
    is_unread: bool = False
    suffix: str = ""
    physics: Fields | None = None  # Its import settings, if they generate a collider.
    values: dict[str, Any] = field(default_factory=dict)
    children: list["_Draft"] = field(default_factory=list)
    skeleton: "_Draft | None" = None

    def skeleton_below(self) -> "_Draft":
        if self.skeleton is None:
            self.skeleton = _Draft(_SKELETON, kind=_SKELETON)
            self.children.append(self.skeleton)
        return self.skeleton


def imported_root(model: Model, params: Fields, imported: Callable[[Draw], Draw]) -> Node:
    tree = _Tree(model, params.count("gltf/naming_version", 2))
    for node in tree.order[1:]:
        tree.attach(node, [imported(draw) for draw in node.draws])
    root, document = tree.drafts[tree.order[0]], gltf_document(model)
    if document and "GODOT_single_root" in document.root.array("extensionsUsed") and len(root.children) == 1:
        root = root.children[0]
    if root.kind == "Node3D" and (kind := str(params.values.get("nodes/root_type"))).endswith(("Body3D", "Area3D")):
        root.kind = kind
    return _finished(model, _kept(root, params), params)


class _Tree:
    """Joints become bones of one Skeleton3D, which also adopts the meshes that they move."""

    def __init__(self, model: Model, naming_version: int) -> None:
        top = model.root
        if top.draws or top.matrix != IDENTITY:
            top = Node(children=[top])
        self.order = [top]  # Parents first.
        self.drafts = {top: _Draft(model.path.stem)}
        self._model = model
        self._parents: dict[Node, Node] = {}
        self._world = {top: IDENTITY}
        for node in self.order:
            for child in node.children:
                matrix = _at_pivot(child, node)
                self.drafts[child] = _Draft(model.path.stem, matrix, is_unread=child.is_unread)
                self._parents[child], self._world[child] = node, multiply(self._world[node], matrix)
            self.order += node.children
        listed = _listed_joints(model, self.order) & self._parents.keys()
        self._joints = _with_those_between(listed, self.order, self._parents)
        for node, name in _names(model, self.order[1:], naming_version, self._joints).items():
            if node in self.drafts:
                self.drafts[node].name = name
        self._skeletons: dict[Node, tuple[_Draft, Matrix]] = {}  # That of each joint, and where it stands.
        self._make_skeletons(listed)

    def _make_skeletons(self, listed: set[Node]) -> None:
        numbers = {node: number for number, node in enumerate(self._model.nodes)}
        for node in filter(self._joints.__contains__, self.order):
            draft, parent = self.drafts[node], self._parents[node]
            if parent in self._joints:
                self._skeletons[node] = self._skeletons[parent]
                draft.matrix = multiply(self.drafts[parent].matrix, draft.matrix)
            else:
                self._skeletons[node] = self.drafts[parent].skeleton_below(), self._world[parent]
            # Between an FBX's joints may be helpers that Godot does not make.
            if node in listed or gltf_document(self._model):
                self._skeletons[node][0].values[f"bones/{numbers[node]}/name"] = draft.name

    def attach(self, node: Node, draws: list[Draw]) -> None:
        draft, holder, space = self.drafts[node], self.drafts[self._parents[node]], self._world[node]
        if node in self._joints:  # What hangs from a bone is held by an attachment of that name.
            holds = draws or node.is_unread or node.light or node.camera or not self._joints.issuperset(node.children)
            if not holds:
                return
            holder = self._skeletons[node][0]
        if draws:
            draw = draws[0] if len(draws) == 1 else joined(self._model.name, draws)
            if skeleton := self._skeleton_of(draw):
                if node.children or node in self._joints:
                    holder.children.append(draft)
                    draft = _Draft(draft.name)
                draft.matrix, (holder, space) = IDENTITY, skeleton
            if node.draws[0].top_level:
                draw = moved(draw, inverse(space) or IDENTITY)
            elif node.pivot:  # As an instance, its box goes through one matrix, and so stays tight.
                draw = replace(draw, instances=Instances(1, [node.pivot[1]]))
            draft.kind, draft.draw = "MeshInstance3D", draw
        if node.light or node.camera:
            fitting = draft
            if draws:
                draft.children.append(fitting := _Draft(draft.name))
            fitting.kind, fitting.own = IMPORTED_LIGHT if node.light else "Node3D", node
        holder.children.append(draft)

    def _skeleton_of(self, draw: Draw) -> tuple[_Draft, Matrix] | None:
        return self._skeletons.get(self._model.nodes[draw.skin.joints[0]]) if draw.skin and draw.skin.joints else None


def _at_pivot(node: Node, parent: Node) -> Matrix:
    """Godot's nodes stand at their pivots, so the rest of a matrix outlasts a transform that a scene gives."""
    matrix = node.pivot[0] if node.pivot else node.matrix
    return multiply(parent.pivot[1], matrix) if parent.pivot else matrix


def gltf_document(model: Model) -> Document | None:
    return model.source if isinstance(model.source, Document) else None


def gltf_name(model: Model, collection: str, index: int) -> str:
    """As it is written, which may be not at all."""
    name = model.source.root.fields[collection][index].get("name") if gltf_document(model) else None
    return name if isinstance(name, str) else ""


def _listed_joints(model: Model, order: list[Node]) -> set[Node]:
    """A skin of glTF's counts even if no mesh uses it."""
    document = gltf_document(model)
    skins = document.skins if document else [draw.skin for node in order for draw in node.draws if draw.skin]
    return {model.nodes[joint] for skin in skins for joint in skin.joints}


def _with_those_between(listed: set[Node], order: list[Node], parents: dict[Node, Node]) -> set[Node]:
    under, over = set(listed), set(listed)
    for node in order:
        if parents.get(node) in under:
            under.add(node)
    for node in reversed(order[1:]):
        if node in over:
            over.add(parents[node])
    return under & over


def _names(model: Model, placed: list[Node], version: int, joints: set[Node]) -> dict[Node, str]:
    """A name that is taken gets a number from 2 up. The first version of the importer let the scene take one."""
    taken, tries, document = {_SKELETON}, Counter[str](), gltf_document(model)

    def unique(wanted: str) -> str:
        name = wanted = re.sub(r'[.:@/"%]', "_", wanted)
        while name in taken:
            tries[wanted] += 1
            name = f"{wanted}{tries[wanted] + 1}"
        taken.add(name)
        return name

    if document and version == 0:
        title = gltf_name(model, "scenes", document.scene) if document.scenes else ""
        unique(title if title and not title.startswith("Scene") else model.path.stem)
    names = {}
    for index, node in enumerate(dict.fromkeys([*model.nodes, *placed])):
        if not (name := gltf_name(model, "nodes", index) if document and index < len(model.nodes) else node.name):
            name = "Mesh" if node.draws else "Node"
            name = unique(name) if version == 0 else name
        names[node] = name if node in joints else unique(name)
    return names


def _kept(root: _Draft, params: Fields) -> list[_Draft]:
    """Parents first, without what the import settings or the suffix `-noimp` skip."""
    options = params.table("_subresources").table("nodes")
    by_suffix = params.flag("nodes/use_name_suffixes", True)
    by_type = by_suffix and params.flag("nodes/use_node_type_suffixes", True)
    order = [(root, "")]
    for draft, path in order:
        kept = []
        for child in draft.children:
            suffix = found[1].lower() if by_suffix and (found := NAME_SUFFIX.search(child.name)) else ""
            if suffix and by_type and not child.suffix:
                child = _with_suffix(child, suffix)
            own = options.table(f"PATH:{path}{child.name}")
            if suffix != "noimp" and not own.flag("import/skip_import"):
                is_new_body = child.draw and own.flag("generate/physics")
                kept.append(_with_physics(child, own) if is_new_body else child)
        draft.children = kept
        order += [(child, f"{path}{child.name}/" if options.values else "") for child in kept]
        if draft.kind == _SKELETON:
            draft.name = _skeleton_name(options.table(f"PATH:{path.removesuffix('/')}"))
    return [draft for draft, _ in order]


def _skeleton_name(options: Fields) -> str:
    """Retargeting, which is how humanoids share their clips, renames it."""
    renamer = "retarget/bone_renamer"
    is_renamed = options.flag(f"{renamer}/rename_bones", True) and options.flag(
        f"{renamer}/unique_node/make_unique", True
    )
    if options.flag("retarget/bone_map") and is_renamed:
        return str(options.values.get(f"{renamer}/unique_node/skeleton_name", "GeneralSkeleton"))
    return _SKELETON


def _with_suffix(draft: _Draft, suffix: str) -> _Draft:
    """A body takes the node's name, place and children, and holds the node. Godot leaves `-rigid` in both names."""
    if suffix == "rigid" and not draft.draw:
        return draft
    draft.name, draft.suffix = draft.name if suffix == "rigid" else NAME_SUFFIX.sub("", draft.name), suffix
    if suffix not in _BODIES:
        return draft
    held = replace(draft, matrix=IDENTITY, children=[])
    return _Draft(draft.name, draft.matrix, _BODIES[suffix], children=[*draft.children, held])


def _with_physics(draft: _Draft, options: Fields) -> _Draft:
    """A dynamic body holds the node, and an area takes its place and stops nothing."""
    body = options.count("physics/body_type")
    if body == _AREA:
        return _Draft(draft.name, draft.matrix, "Area3D", children=draft.children)
    draft.physics = options
    if body != _DYNAMIC:
        draft.children.append(_Draft("StaticBody3D", kind="StaticBody3D"))
        return draft
    held = replace(draft, matrix=IDENTITY, children=[])
    return _Draft(draft.name, draft.matrix, "RigidBody3D", children=[*draft.children, held])


def _finished(model: Model, order: list[_Draft], params: Fields) -> Node:
    """A root scale that is applied goes into meshes and positions, and so outlasts a transform that a scene gives."""
    scale = params.number("nodes/root_scale", 1)
    is_applied = scale != 1 and params.flag("nodes/apply_root_scale", True)
    made: dict[_Draft, Node] = {}
    for draft in reversed(order):
        matrix, draw = draft.matrix, draft.draw
        if is_applied:
            matrix = tuple(value * scale if index % 4 == 3 else value for index, value in enumerate(matrix))
            draw = draw and moved(draw, scaling(scale))
        kind = "Node3D" if draft.suffix in _NOT_DRAWN else draft.kind
        node = made[draft] = Node(draft.name, matrix, what=kind)
        node.source = Properties(kind, has_unsure_names=gltf_document(model) is None)
        if draft.own and kind == draft.kind:
            node.light, node.camera = draft.own.light, draft.own.camera
        if draw and ("col" in draft.suffix or draft.suffix == "rigid"):
            solid = joined(model.name, [draw]).mesh
            node.colliders = [convex(solid) if draft.suffix.startswith(("conv", "rigid")) else solid]
        elif draw and draft.physics:
            solid = generated_collider(joined(model.name, [draw]).mesh, draft.physics, scale if is_applied else 1)
            node.colliders = [solid] if solid else ()
        if draw:
            materials = filter(None, map(draw.material, range(len(draw.mesh.submeshes))))
            textures = tuple(texture for material in materials for texture in material.textures)
            draft.values["mesh"] = Resource("ArrayMesh", textures=textures, draw=draw, is_unread=draft.is_unread)
            draft.values["skin"] = draw.skin and Resource("Skin")
        furnish(node, Fields(draft.values, 1), model.name)
        node.is_unread = draft.is_unread and draft.suffix not in _NOT_DRAWN
        if "col" in draft.suffix and draft.is_unread:
            node.unread_solid = "has a collider that is generated from what cannot be read"
        set_children(node, tuple(made[child] for child in draft.children))
    root = made[order[0]]
    if scale != 1 and not is_applied:
        root.matrix = multiply(scaling(scale), root.matrix)
    return root
