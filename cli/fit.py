"""`me fit`."""

import argparse
from typing import Any

from ..solver import DEFAULT_EFFORT
from .arguments import add_targets, add_workers, command, whole

_EXIT_STATUS = "Exit status: 0 if the content fits, 1 if nothing fits, 2 if something could not be judged or written."


def add_commands(commands: Any) -> None:
    parser = command(commands, "fit", "fit:fit", "give back files that meet the contract", reports=True)
    parser.epilog = _EXIT_STATUS
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders; the default is the current project")
    parser.add_argument("--contract", metavar="NAME_OR_FILE", help="fit the content to this contract")
    add_targets(parser, "fit for this device instead of the contracts' targets; may be repeated")
    purpose = "the most that any one change may lose, such as 10%%; the default is 4%%"
    parser.add_argument("--max-error", metavar="PART", help=purpose)
    ways = parser.add_mutually_exclusive_group()
    ways.add_argument("-o", "--output", metavar="DIR", help="write all the content here; the default is to propose")
    ways.add_argument(
        "--write", action="store_true", help="change Godot's, Unity's or Cocos's import settings in place"
    )
    parser.add_argument(
        "--effort", type=whole, default=DEFAULT_EFFORT, metavar="N", help="how hard to search for the best changes"
    )
    add_workers(parser)


def fit(args: argparse.Namespace) -> int:
    from pathlib import Path

    from ..checkers.run import Settings
    from ..compiler.jobs.runner import Jobs
    from ..workflows.fit import fit
    from .judge import given_paths
    from .output import emit, job_progress

    settings = Settings(
        args.contract, tuple(args.targets), args.strict, effort=args.effort, cache=not args.no_cache, force=args.force
    )
    output = given_paths([args.output])[0] if args.output is not None else None
    with Jobs(args.jobs or None, args.scheduler, settings.cache) as jobs, job_progress() as progress:
        report = fit(Path.cwd(), settings, jobs, given_paths(args.paths), output, args.write, args.max_error, progress)
    return emit(report, args)
