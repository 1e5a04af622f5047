"""`me convert LEVEL OUT.glb`: where each agent can stand, as a navmesh for other engines.

It is the cautious agent's ground with every gate open, so it is already shrunk by the agent's radius.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...assets.arrays import Array
from ...assets.export.formats import standalone
from ...assets.fault import Fault, printable
from ...project.conversion import Job
from ...project.outputs import NAVMESH, OBJ_NAVMESH
from ...project.rules import FORMAT, LEFT_OUT, WHICH, WRITTEN
from ...report.diagnostic import Diagnostic, Place
from ...report.words import byte_size, counted, decimal
from ...scene.level.ground import grounds
from ...scene.level.moves import Move
from ...scene.level.rules import UNDECIDED
from ...scene.level.short_edges import without_short_edges
from ...scene.level.stitch import plan_areas, stitched
from ...specs.layout_rules import Rules
from ..layout.plane import tidied
from ..run import Run
from .check import load_level
from .course import Course
from .meshes import Meshes, welded
from .reach import Reach
from .rules import NO_FLOOR

VERSION = 1  # Of what `extras` holds.
_ASIDE, _RISE = 0.05, 0.03  # How far simplifying may move it, as shares of the agent's radius and height.


class Navmesh(NamedTuple):
    rules: Rules
    vertices: Array
    faces: Array
    links: list[Move]
    left_out: float  # Square metres of floor that no point leads to.

    @property
    def name(self) -> str:
        """Godot imports a mesh with this ending as a navigation region."""
        return f"{self.rules.name}-navmesh"


def _convert(ending: str, job: Job) -> Iterator[Diagnostic]:
    if job.sizes or job.house is not None:
        raise WHICH.error(job.place, "`--sizes` and `--house` have no use here: they are for houses")
    path = job.wanted / f"{job.stem}-navmesh{ending}" if job.into_folder else job.wanted
    output = job.output(path, OBJ_NAVMESH if ending == ".obj" else NAVMESH)
    run = Run(job.source)
    if (spec := run.catalog.load(job.given)).kind != "level":
        raise FORMAT.error(job.place, f"{job.place.file} is a {spec.kind}, not a level")
    course, agents = load_level(run, spec)
    output.check_apart_from([*course.files, *run.library.consulted])
    output.check()
    navmeshes = [navmesh_of(course, rules) for rules in agents]
    content = _obj(navmeshes) if ending == ".obj" else _gltf(course, navmeshes, is_binary=ending == ".glb")
    output.write(content)
    for each in (each for each in navmeshes if each.left_out >= 0.05):
        message = f"left out {decimal(each.left_out, 1)} m² of floor that {each.rules.name} cannot reach from any point"
        advice = "Such floor is often a roof, or the inside of a solid. To keep some, put a point on it."
        yield LEFT_OUT.at(job.place, message, data={"area": round(each.left_out, 3)}, help=advice, severity="note")
    triangles, links = sum(len(each.faces) for each in navmeshes), sum(len(each.links) for each in navmeshes)
    made = f"{counted(len(navmeshes), 'navmesh', 'navmeshes')} with {counted(triangles, 'triangle')}"
    message = f"wrote {made} and {counted(links, 'link')} from {job.place.file}, in {byte_size(len(content))}"
    data = {"navmeshes": len(navmeshes), "triangles": triangles, "links": links}
    yield WRITTEN.at(Place(output.name), message, subjects=[output.name], data=data)


def navmesh_of(course: Course, rules: Rules) -> Navmesh:
    """With an `entry`, it has only the floors that the level's points lead to. Raises `InputError`."""
    level, place = course.level, course.level.table.place("geometry")
    spots = [spot for each in course.spots.values() for spot in each]
    try:
        solids = course.solids.without([owner for gate in course.gates.values() for owner in gate.owners])
        reach = Reach(grounds(solids, rules.agent, [spot.at for spot in spots])[0])
        vertices, faces, regions = stitched(reach.ground)
        kept = sorted(reach.reached_from(spots)) if level.entry else np.unique(regions).tolist()
        links = [move for region in kept for move in reach.moves.from_region(region)]
    except Fault as fault:
        raise UNDECIDED.error(place, f"{level.name} {fault.predicate} (for {rules.name})", help=fault.help) from fault
    is_kept = np.isin(regions, kept)
    if not is_kept.any():
        where = f"at any point of {level.name}" if len(faces) else f"in {level.name}"
        raise NO_FLOOR.error(place, f"{rules.name} has nowhere to stand {where}", help=course.scenery.hint(rules.agent))
    left_out, radius = float(plan_areas(vertices[faces[~is_kept]]).sum()), rules.agent.radius
    faces = faces[is_kept & (faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    faces = without_short_edges(vertices, faces, radius, _ASIDE * radius, _RISE * rules.agent.height)
    vertices, faces = welded(vertices[faces])
    return Navmesh(rules, vertices, faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)], links, left_out)


def _gltf(course: Course, navmeshes: list[Navmesh], *, is_binary: bool) -> bytes:
    meshes = Meshes()
    nodes = [meshes.add_mesh(each.name, each.vertices, each.faces, extras=_extras(course, each)) for each in navmeshes]
    return standalone(meshes.with_roots(nodes), is_binary=is_binary)


def _extras(course: Course, navmesh: Navmesh) -> dict[str, Any]:
    agent, gates = navmesh.rules.agent, []
    for name, gate in course.gates.items():
        corners = course.solids.triangles[np.isin(course.solids.owners, list(gate.owners))].reshape(-1, 3)
        low, high = tidied(corners.min(axis=0).tolist()), tidied(corners.max(axis=0).tolist())
        gates.append({"name": name, "min": low, "max": high, "needs": [spot.name for spot in gate.needs]})
    return {
        "version": VERSION,
        "agent": {key: getattr(agent, key) for key in ("radius", "height", "step", "slope")},
        "links": [{"kind": m.kind, "from": tidied(m.start.at), "to": tidied(m.end.at)} for m in navmesh.links],
        "gates": gates,
    }


def _obj(navmeshes: list[Navmesh]) -> bytes:
    """Links are comments: a loader would take lines for part of the mesh, or turn the whole object into lines."""
    lines, first = [], 1
    for each in navmeshes:
        lines.append(f"o {'_'.join(printable(each.name).split())}")
        lines += (f"v {x} {y} {z}" for x, y, z in each.vertices.astype(str).tolist())
        lines += (f"f {a} {b} {c}" for a, b, c in (each.faces + first).tolist())
        ends = ((move.kind, *tidied(move.start.at), *tidied(move.end.at)) for move in each.links)
        lines += (" ".join(map(str, ("#", *link))) for link in ends)
        first += len(each.vertices)
    return "".join(f"{line}\n" for line in lines).encode()


to_glb = partial(_convert, ".glb")
to_gltf = partial(_convert, ".gltf")
to_obj = partial(_convert, ".obj")
