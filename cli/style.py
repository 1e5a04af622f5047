"""`me style`."""

import argparse
from functools import partial
from typing import Any

from .arguments import add_repeated, add_targets, command


def add_commands(commands: Any) -> None:
    summary = "measure a look from pictures, and hold scenes to it"
    group = commands.add_parser("style", help=summary, description=f"{summary.capitalize()}.", allow_abbrev=False)
    style = group.add_subparsers(title="commands", metavar="COMMAND", required=True)

    parser = command(style, "measure", "style:measure", "write a style from reference pictures", reports=True)
    parser.add_argument("paths", nargs="+", metavar="PATH", help="pictures, or scenes that already look right")
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="such as specs/look.yaml")
    add_repeated(parser, "--scenes", "GLOB", "the scenes that are held to it; may be repeated")
    add_targets(parser, "the device that a scene is drawn for")

    parser = command(style, "check", "style:check", "score frames against a style", reports=True)
    parser.add_argument("paths", nargs="*", metavar="PATH", help="scenes or pictures; the default is each style's own")
    parser.add_argument("--style", metavar="NAME_OR_FILE", help="the default is each style that names the scene")
    parser.add_argument("-o", "--output", metavar="FILE", help="a .png that shows where the frames differ")
    add_targets(parser, "the device that a scene is drawn for")
    advice = parser.add_argument_group("advice")
    advice.add_argument("--model", metavar="PROVIDER@NAME@VERSION", help="also send the frames to this vision model")
    advice.add_argument("--endpoint", metavar="URL", help="the model's server; the default is the provider's own")


def measure(args: argparse.Namespace) -> int:
    from ..authoring.style.commands import measure
    from ..checkers.run import Settings
    from .judge import given_paths, start
    from .output import emit

    run = start(Settings(targets=tuple(args.targets), strict=args.strict, force=args.force, cache=True))
    findings = measure(run, given_paths(args.paths), given_paths([args.output])[0], args.scenes)
    return emit(run.report_of(findings), args, summary=False)


def check(args: argparse.Namespace) -> int:
    from ..authoring.style.commands import check
    from ..checkers.run import Settings
    from ..workflows.opinion import with_opinions
    from .judge import given_paths, start
    from .output import emit

    run = start(Settings(targets=tuple(args.targets), strict=args.strict, force=args.force, cache=True))
    sheet = given_paths([args.output])[0] if args.output else None
    judge = partial(check, run, given_paths(args.paths), args.style, sheet)
    findings = with_opinions(run, judge, args.model, args.endpoint) if args.model else judge()
    return emit(run.report_of(findings), args)
