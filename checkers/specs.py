"""Checks spec files, each by its kind."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..report.diagnostic import Place
from ..specs.budget import read_budget
from ..specs.catalog import Spec
from ..specs.layout_rules import read_rules
from .budgets.alone import check_budget_alone
from .rules import NO_LIMITS
from .run import Run


def check_spec(run: Run, spec: Spec) -> None:
    """A spec that the command line names."""
    if spec.kind == "budget":
        check_budget_alone(run, read_budget(spec))
    elif spec.kind == "layout":
        from .layout.check import check_layout

        check_layout(run, spec)
    elif spec.kind == "layout-rules":
        read_rules(spec)
    elif spec.kind == "target":
        from ..specs.target import read_target
        from .contracts.describe import target_result

        run.results.append(target_result(read_target(spec)))
    else:
        from ..specs.contract import read_contract
        from .contracts.contract import check_contract

        contract = read_contract(spec)
        if contract.is_preset and contract.budget is None:
            advice = f"Add `content`, or name files: `me check FILE… --contract {run.source.name(spec.path)}`."
            run.diagnostics.append(NO_LIMITS.at(contract.place, f"{spec.name} has no content to check", help=advice))
        check_contract(run, contract)


def project_specs(run: Run, root: Path) -> Iterator[Spec]:
    """The project's valid specs. The others are reported."""
    for path in run.catalog.files(root):
        spec = None
        with run.guard():
            spec = run.catalog.load(path)
            run.catalog.refuse_namesakes(spec, root)
        if spec:
            yield spec


def check_project(run: Run, root: Path) -> None:
    from ..specs.contract import read_contract
    from ..specs.target import read_target
    from .contracts.contract import budget_of, check_contract

    start, results = len(run.diagnostics), len(run.results)
    specs = list(project_specs(run, root))
    applied = {path for spec in specs for path in spec.bases}  # A base is checked through what extends it.
    unused_presets = {}
    for spec in specs:
        with run.guard():
            if spec.kind == "target":
                read_target(spec)
            elif spec.kind in ("layout", "layout-rules"):
                check_spec(run, spec)
            elif spec.kind == "contract":
                contract = read_contract(spec)
                if not contract.is_preset:
                    check_contract(run, contract)
                if budget := budget_of(run, contract):
                    if contract.is_preset:
                        unused_presets[budget.path] = contract
                    else:
                        applied.add(budget.path)
    for spec in _budgets(specs, applied):
        with run.guard():
            if preset := unused_presets.get(spec.path):
                message = f"budget {spec.name} was not checked, because {preset.name} has no `content` and is a preset"
                advice = f"Give it `content`, or run `me check --contract {preset.name}`."
                run.diagnostics.append(NO_LIMITS.at(preset.place, message, subjects=[spec.name], help=advice))
            else:
                check_spec(run, spec)
    if len(run.results) == results and len(run.diagnostics) == start:
        place, advice = Place(run.source.name(root / "specs")), "Give a contract `content`, or run `me init`."
        run.diagnostics.append(NO_LIMITS.at(place, "no spec in this project limits anything", help=advice))


def _budgets(specs: Sequence[Spec], applied: set[Path]) -> list[Spec]:
    return [spec for spec in specs if spec.kind == "budget" and spec.path not in applied]
