"""Holds a feature package to what it declares. Its gate is read here, and run only when the vault takes it."""

from collections.abc import Iterator

from ..mir.parameters import parameters_of
from ..mir.placing import is_shared
from ..mir.reader import read_module
from ..report.diagnostic import Diagnostic
from ..report.findings import Findings
from ..report.words import excess, suggestion
from ..scene.formats import is_scene
from ..scene.resolve import resolve
from ..specs.catalog import is_built_in_file, is_spec_file
from ..specs.feature import Feature
from ..specs.gate import Play, read_gate
from .content.tally import priced_on
from .game.alone import check_scenes_alone
from .rules import FEATURE_GATE, FEATURE_INTERFACE, FEATURE_OUTSIDE, FEATURE_OVER
from .run import Run
from .scene import Fitted


def check_feature(run: Run, feature: Feature) -> Findings:
    return costed(run, feature)[1]


def costed(run: Run, feature: Feature) -> tuple[dict[str, int], Findings]:
    """What its scene costs on tier 0, if that can be built."""
    target = run.target("tier0", None)
    findings, cost = check_scenes_alone(run, [feature.scene], target), {}
    fitted = (each for each in findings.evidence_of(Fitted) if each.fit.constraints.path == feature.scene)
    if own := next(fitted, None):
        cost = dict(priced_on(run.source, {feature.scene: own.asset}, target)[feature.scene].figures)
        findings.diagnostics += [*_excesses(feature, cost), *_interface_faults(run, feature), *_strays(run, feature)]
        with findings.guard():
            findings.diagnostics += _gate_faults(run, feature)
    return cost, findings


def _excesses(feature: Feature, cost: dict[str, int]) -> Iterator[Diagnostic]:
    for resource, limit in feature.budget.items():
        if (use := cost[resource]) > limit:
            message = f"{feature.scene.name} is {excess(resource, use, limit)} over its budget of `{resource}`"
            data = {"resource": resource, "use": use, "limit": limit}
            yield FEATURE_OVER.at(feature.table["budget"].place(resource), message, data=data)


def _interface_faults(run: Run, feature: Feature) -> Iterator[Diagnostic]:
    parameters = parameters_of(read_module(run.source, feature.scene).nodes)
    nodes, file = run.library.read(feature.scene, resolve).module.nodes, feature.scene.name
    for key, stated, real, noun in (
        ("takes", feature.takes, parameters, "parameter"),
        ("gives", feature.gives, nodes, "node"),
    ):
        for id in (id for id in stated if id not in real):
            yield FEATURE_INTERFACE.at(
                stated.key_place(id), f"`{key}` has `{id}`, and {file} has no such {noun}", help=suggestion(id, real)
            )
    undeclared = [("takes", id, "a parameter") for id in parameters if id not in feature.takes]
    undeclared += [
        ("gives", id, "the whole game's") for id, node in nodes.items() if is_shared(node) and id not in feature.gives
    ]
    for key, id, what in undeclared:
        message, advice = (
            f"`{id}` of {file} is {what}, and is not declared",
            f"Add it to `{key}`, and say what it is for.",
        )
        yield FEATURE_INTERFACE.at(feature.table.place("scene"), message, subjects=[str(id)], help=advice)


def _strays(run: Run, feature: Feature) -> Iterator[Diagnostic]:
    links = run.library.read(feature.scene, resolve).links.values()
    for path in dict.fromkeys([*run.library.files_behind(feature.scene), *links]):
        if not (path.is_relative_to(feature.folder) or is_built_in_file(path) or is_spec_file(path)):
            message = f"{feature.scene.name} needs {run.source.name(path)}, which is outside the feature's folder"
            yield FEATURE_OUTSIDE.at(feature.table.place("scene"), message, help="Move it in, or make it a parameter.")


def _gate_faults(run: Run, feature: Feature) -> Iterator[Diagnostic]:
    if (spec := run.catalog.load(feature.gate)).kind != "gate":
        raise FEATURE_GATE.error(feature.table.place("gate"), f"{feature.gate.name} is a {spec.kind}, not a gate")
    for variant in read_gate(spec, run.source).variants:
        played = variant.subject.package if isinstance(variant.subject, Play) else None
        if played is None or not is_scene(played):
            message = f"`{variant.name}` does not play a scene, and a feature's gate may run nothing else"
            yield FEATURE_GATE.at(variant.place, message, help="Give it `package: trial.mir`.")
        elif played != feature.scene and feature.scene not in run.library.read(played, resolve).placed:
            message = f"`{variant.name}` plays {played.name}, which does not place {feature.scene.name}"
            yield FEATURE_GATE.at(variant.place, message, help="Place it there with a `scene.instance`.")
