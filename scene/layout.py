"""A layout as a `Model`: its rooms and groups are nodes, and each placement holds the model of its asset."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from ..assets.fault import Fault
from ..assets.formats import is_content
from ..assets.gaps import MODEL, SIZE, gap, lower_bounds
from ..assets.model import Model, Node
from ..assets.reading import Reading
from ..assets.rules import SIZE_ONLY, UNREAD_PLACEMENT, UNSUPPORTED
from ..geometry.transforms import IDENTITY, Matrix, compose, from_columns, multiply, scaling, yawed
from ..report.diagnostic import Diagnostic, InputError
from ..specs.catalog import Spec
from ..specs.layout import Layout, Placement, RoomSpec, Transform
from ..specs.layout_reader import read_layout
from .formats import is_layout, is_scene, line_of
from .rules import PLACEMENT_CYCLE


def world_matrices(layout: Layout) -> dict[str, Matrix]:
    """Parent * translation * rotation * scale of every node. A placement's `units` are no part of it."""
    world: dict[str, Matrix] = {}
    for name, node in layout.nodes.items():
        world[name] = multiply(IDENTITY if node.parent is None else world[node.parent], local_matrix(node.transform))
    return world


def local_matrix(transform: Transform) -> Matrix:
    if transform.matrix is not None:
        return from_columns(transform.matrix)
    if transform.rotation is not None:
        return compose(transform.position, transform.rotation, transform.scale)
    return yawed(transform.position, transform.yaw, transform.scale)


def read_layout_model(reading: Reading, spec: Spec) -> Model:
    if spec.kind != "layout":
        return reading.model()
    layout, source = read_layout(spec), reading.files.source
    models: dict[Path, Model] = {}  # By identity, in the order of the file.
    for placement in sorted(layout.placements, key=lambda placement: placement.span.start_mark.index):
        if placement.asset and source.identity(placement.asset) not in models:
            models[source.identity(placement.asset)] = _placed_model(reading, placement, placement.asset)
    worlds, children = world_matrices(layout), defaultdict[str | None, list[Node]](list)
    for each in layout.nodes.values():
        what = "room" if isinstance(each, RoomSpec) else "box" if isinstance(each, Placement) else "group"
        node = Node(each.name, worlds[each.name], children[each.name], what=what, line=each.place.line, top_level=True)
        if isinstance(each, Placement):
            unit = each.unit if each.asset else 1
            if each.asset:
                node.model, node.what = models[source.identity(each.asset)], source.name(each.asset)
                node.matrix = multiply(node.matrix, scaling(unit))
            if each.size:
                x, y, z = (side / unit for side in each.size)
                node.bounds = (-x / 2, 0.0, -z / 2), (x / 2, y, z / 2)
        children[each.parent].append(node)
    root = Node(reading.file.path.name, children=children[None])
    return reading.model(root, uses=list(models.values()), role="layout", source=layout)


def _placed_model(reading: Reading, placement: Placement, path: Path) -> Model:
    """What is wrong with a file as a whole is told at its first placement."""
    name, place = reading.files.source.name(path), placement.table.place("asset")
    try:
        model = reading.library.model(path) if is_content(path) else reading.library.read(path, _read_unknown)
    except InputError as error:
        faults = [gap(_at_placement(fault, placement), MODEL | SIZE, name) for fault in error.diagnostics]
        return Model(path, name, Node(), {}, warnings=faults, is_unread=True)
    if is_scene(path):
        from .references import left_behind  # These bring NumPy, which a layout of models does without.
        from .to_model import as_placed

        model = as_placed(reading.library, path)
        return replace(model, warnings=[*model.warnings, *left_behind(model, placement.name, place)])
    if not any(warning.code == SIZE_ONLY.code for warning in model.warnings):
        return model
    message = f"`{placement.name}` places {name}, which cannot be read, so only its size is counted"
    finding = UNREAD_PLACEMENT.at(place, message, subjects=[placement.name, name], help="Export it as .glb or .obj.")
    return replace(model, warnings=[gap(finding, lower_bounds(model.warnings), name)])


def _read_unknown(reading: Reading) -> Model:
    if is_layout(reading.file):
        advice = "Place its objects here, under a group."
        raise Fault(UNSUPPORTED, "is a layout, and one layout cannot place another", advice)
    return reading.size_only("model", MODEL)


def _at_placement(fault: Diagnostic, placement: Placement) -> Diagnostic:
    if fault.code == PLACEMENT_CYCLE.code:  # It names every file already.
        return replace(fault, _place=placement.table.place("asset"))
    message = f"`{placement.name}` cannot be placed: {fault.message}{line_of(fault)}"
    subjects = placement.name, *fault.subjects
    return replace(fault, message=message, subjects=subjects, _place=placement.table.place("asset"))
