"""`me check` and `me inspect`."""

import argparse
import os
import sys
from pathlib import Path

from ..checkers.run import Run, Settings
from ..project.source import DiskSource, absolute
from ..report.diagnostic import InputError
from ..report.model import Report
from .output import emit, with_progress


def check(args: argparse.Namespace) -> int:
    from ..checkers.waivers.review import given_day

    # No check has a matrix large enough to share out, and each idle thread of NumPy's spins for a tenth of a second.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    settings = Settings(
        contract=args.contract,
        targets=tuple(args.targets),
        strict=args.strict,
        prove=args.prove,
        effort=args.effort,
        write_lock=args.write_lock,
        smt2=args.smt2 and absolute(Path.cwd(), args.smt2),
        rules=tuple(args.rules),
        plot=args.plot and absolute(Path.cwd(), args.plot),
        base=args.base,
        staged=args.staged,
        cache=not args.no_cache,
        today=given_day(args.today),
        write_baseline=args.write_baseline,
        traces=tuple(absolute(Path.cwd(), name) for name in args.trace),
        force=args.force,
        placement=args.placement,
    )
    paths = given_paths(args.paths)
    return _watch(settings, paths, args) if args.watch else emit(_checked(settings, paths)[0], args)


def _checked(settings: Settings, paths: list[Path]) -> tuple[Report, Run | None]:
    from ..checkers.check import check
    from ..workflows.start import started

    try:
        with started(Path.cwd(), settings, with_progress) as run:
            return check(run, paths), run
    except InputError as error:
        return Report(error.diagnostics), None


def _watch(settings: Settings, paths: list[Path], args: argparse.Namespace) -> int:
    from ..workflows.watch import reports

    outputs = [settings.plot, settings.smt2, *(absolute(Path.cwd(), name) for name in args.report or ())]
    for report in reports(lambda: _checked(settings, paths), Path.cwd(), paths, outputs):
        if sys.stdout.isatty():
            print("\x1b[2J\x1b[H", end="")
        emit(report, args)
        sys.stdout.flush()
        print("Watching for changes. Ctrl-C stops.", file=sys.stderr, flush=True)
    return 0


def inspect(args: argparse.Namespace) -> int:
    from ..workflows.inspect import inspect

    settings = Settings(targets=tuple(args.targets), strict=args.strict)
    return emit(inspect(start(settings), given_paths(args.paths), args.tree), args, summary=False)


def start(settings: Settings) -> Run:
    return Run(DiskSource(Path.cwd()), settings, with_progress)


def given_paths(arguments: list[str]) -> list[Path]:
    if os.name == "nt":  # Its shells leave wildcards to the program.
        import glob

        arguments = [path for given in arguments for path in sorted(glob.glob(given, recursive=True)) or [given]]
    cwd = Path.cwd()
    return [_as_seen_from(cwd, absolute(cwd, path)) for path in arguments]


def _as_seen_from(cwd: Path, path: Path) -> Path:
    """A shell's `$PWD` may go through a link, where the system's working directory and git's root do not."""
    if path.parts[: len(cwd.parts)] == cwd.parts:  # Far quicker than `is_relative_to`, and a run may name thousands.
        return path
    for folder in (path, *path.parents):
        if cwd.is_relative_to(real := Path(os.path.realpath(folder))):
            return real / path.relative_to(folder)
    return path
