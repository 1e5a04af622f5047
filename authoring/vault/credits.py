"""`me vault credits`: the attributions that a project's shipped content needs."""

from pathlib import Path

from ...checkers.content.files import is_private, readable
from ...checkers.contracts.contract import files_of
from ...checkers.contracts.games import game_of_spec
from ...checkers.contracts.licences import is_work, origin_of
from ...checkers.run import Run
from ...project.globs import Glob
from ...project.recordings import frozen_sounds
from ...project.vault import PROVENANCE
from ...report.findings import Findings
from ...report.vault import CreditResult
from ...specs.contract import read_contract
from ...specs.licences import needs_credit
from ...specs.provenance import Provenance
from .rules import NO_CREDITS


def credits(run: Run) -> Findings:
    """Where it cannot be told whether a file ships, it is credited."""
    root, source = run.project or run.source.cwd, run.source
    shipped, findings = _shipped(run, root)
    records = run.finder.find(Glob(root, f"**/*{PROVENANCE}"), is_private)
    taken = [path for record in records if source.is_file(path := record.with_suffix(""))]
    files = {source.identity(path) for path in (*taken, *frozen_sounds(source, root))}
    if shipped is not None and not findings.diagnostics:
        files = shipped | {path for path in files if not is_work(path)}
    groups = dict[tuple[str, str, str], dict[str, Provenance]]()
    for path in sorted(files):
        with findings.guard():
            if origin := origin_of(source, path):
                groups.setdefault((origin.source, origin.author, origin.licence), {})[source.name(path)] = origin
    for (where, author, licence), members in sorted(groups.items()):
        names = tuple(sorted({each.name for each in members.values()}))
        is_modified = any(each.changes for each in members.values())
        credit = CreditResult(where, author, licence, needs_credit(licence), is_modified, names, tuple(members))
        findings.results.append(credit)
    if not groups:
        findings.diagnostics.append(NO_CREDITS.at(None, "nothing that ships is from a vault, or is a recording"))
    return findings


def _shipped(run: Run, root: Path) -> tuple[set[Path] | None, Findings]:
    """All that the contracts cover and the games load. None if no spec names any content."""
    specs, findings = run.project_specs(root)
    found = list[set[Path]]()
    for spec in specs:
        with findings.guard():
            if spec.kind == "contract" and not (contract := read_contract(spec)).is_preset:
                found.append(files_of(run, contract, root))
            elif spec.kind == "game":
                found.append({run.source.identity(path) for path in game_of_spec(run, spec)[0].scenes.values()})
    if not any(found):
        return None, findings
    files = set[Path]().union(*found)
    scenes = [path for path in sorted(files) if not is_work(path)]
    assets = readable(run, scenes, run.library)
    if len(assets) < len(scenes):  # What a broken scene would load is not known.
        return None, findings
    return files.union(*(asset.files for asset in assets.values())), findings
