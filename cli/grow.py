"""`me grow`."""

import argparse
from typing import Any

from .arguments import add_targets, whole
from .vault import vault_command

_EXIT_STATUS = (
    "Exit status: 0 if the scene was written, 1 if it cannot pass, 2 if something could not be read or written."
)


def add_commands(commands: Any) -> None:
    parser = vault_command(commands, "grow", "grow:grow", "grow a scene from a grammar and the vault's pieces")
    parser.epilog = _EXIT_STATUS
    parser.add_argument("grammar", metavar="GRAMMAR", help="its name or its file")
    parser.add_argument("--seed", type=whole, default=1, metavar="N", help="which place to grow; the default is 1")
    parser.add_argument("-o", "--output", required=True, metavar="SCENE", help="a .mir file; edits to it are kept")
    add_targets(parser, "judge it on this device instead of the contract's targets; may be repeated")


def grow(args: argparse.Namespace) -> int:
    from ..authoring.grow.grow import grow
    from ..checkers.run import Settings
    from ..project.vault import vault_of
    from .judge import given_paths, start
    from .output import emit

    run = start(Settings(targets=tuple(args.targets), strict=args.strict, force=args.force))
    findings = grow(run, vault_of(run.source, args.vault), args.grammar, args.seed, given_paths([args.output])[0])
    return emit(run.report_of(findings), args, summary=False)
