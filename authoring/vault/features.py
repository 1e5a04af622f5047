"""The normaliser of feature packages. One is tried in a folder by itself, so that it is known to need nothing else."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ...checkers.content.files import is_private
from ...checkers.contracts.licences import is_work
from ...checkers.features import costed
from ...checkers.gates.baseline import baseline_path
from ...checkers.gates.check import GateRequest, gate
from ...checkers.run import Run
from ...project.editing import write_file
from ...project.globs import Glob
from ...project.source import DiskSource, relative
from ...project.vault import PROVENANCE, provenance_of
from ...report.diagnostic import Diagnostic, InputError, Place
from ...report.words import byte_size
from ...specs.document import as_typed
from ...specs.feature import read_feature
from ...specs.vault import COSTS
from .details import Details, recorded_origin
from .rules import REFUSED
from .store import Normalised

SPEC = "feature.yaml"
MOST_FILES, MOST_BYTES = 1000, 64 << 20


def is_feature(run: Run, path: Path) -> bool:
    """One that is broken may be."""
    with suppress(InputError):
        return path.name == SPEC and run.catalog.load(path).kind == "feature"
    return True


def feature_files(run: Run, path: Path) -> list[Path]:
    """A model, an image or a sound that came from a vault keeps the record of its own licence."""
    found = run.finder.find(Glob(path.parent, "**"), is_private)
    files = [path, *(each for each in found if each != path and each.suffix not in (PROVENANCE, ".pyc"))]
    files += [provenance_of(each) for each in files if is_work(each) and recorded_origin(run.source, each)]
    if len(files) > MOST_FILES or sum(map(run.source.size, files)) > MOST_BYTES:
        name = run.source.name(path)
        message = f"the folder of {name} has over {MOST_FILES:,} files, or over {byte_size(MOST_BYTES)}"
        raise REFUSED.error(Place(name), message, subjects=[name], help="Give the feature a folder of its own.")
    return files


def normalised_feature(run: Run, path: Path, details: Details) -> Normalised:
    """Its files are stored as they are, as the entry's `originals`."""
    spec = run.catalog.load(path)
    feature = read_feature(spec)
    cost, findings = costed(run, feature)
    _refuse(run, path, findings.diagnostics, "is not what it declares")
    with TemporaryDirectory(prefix="me-feature-") as scratch:
        for each in feature_files(run, path):
            write_file(Path(scratch, each.relative_to(feature.folder)), run.source.read(each), run.source.name(each))
        tried = Path(scratch, feature.gate.relative_to(feature.folder))
        baseline_path(tried).unlink(missing_ok=True)  # A failure that is known is still no pass.
        report = gate(Run(DiskSource(Path(scratch))), [tried], GateRequest())
    _refuse(run, path, [_moved(run, feature.folder, each) for each in report.diagnostics], "does not pass its gate")
    made = Normalised("feature")
    interface = {key: {id: as_typed(text) for id, text in getattr(feature, key).items()} for key in ("takes", "gives")}
    made.fields = {
        "files": {"main": made.keep(run.source.read(path), path.suffix)},
        "cost": {key: cost[key] for key in COSTS},
        "description": " ".join(as_typed(spec.table.get("description", "")).split()),
        "properties": {"scene": relative(feature.folder, feature.scene), **interface},
    }
    return made


def _moved(run: Run, folder: Path, fault: Diagnostic) -> Diagnostic:
    """From the copy that was tried, to the file that its author can edit."""
    if not (fault._place and fault.file):
        return fault
    return replace(fault, _place=replace(fault._place, file=run.source.name(folder / fault.file)))


def _refuse(run: Run, path: Path, found: list[Diagnostic], predicate: str) -> None:
    if errors := [each for each in found if each.severity == "error"]:
        name = run.source.name(path)
        raise InputError(
            *errors, REFUSED.at(Place(name), f"{name} was not added, since it {predicate}", subjects=[name])
        )
