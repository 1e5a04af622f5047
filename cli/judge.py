"""`me check` and `me inspect`."""

import argparse
import glob
import os
from pathlib import Path

from ..checkers.run import Run, Settings
from ..project.source import DiskSource, absolute
from .output import emit, with_progress


def check(args: argparse.Namespace) -> int:
    from ..workflows.check import check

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
    )
    return emit(check(start(settings), _paths(args.paths)), args)


def inspect(args: argparse.Namespace) -> int:
    from ..workflows.inspect import inspect

    settings = Settings(targets=tuple(args.targets), strict=args.strict)
    return emit(inspect(start(settings), _paths(args.paths)), args, summary=False)


def start(settings: Settings) -> Run:
    return Run(DiskSource(Path.cwd()), settings, with_progress)


def _paths(arguments: list[str]) -> list[Path]:
    if os.name == "nt":  # Its shells leave wildcards to the program.
        arguments = [path for given in arguments for path in sorted(glob.glob(given, recursive=True)) or [given]]
    cwd = Path.cwd()
    return [absolute(cwd, path) for path in arguments]
