"""`me vault`."""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .arguments import add_repeated, command

if TYPE_CHECKING:
    from ..checkers.run import Run
    from ..project.vault import Vault
    from ..report.findings import Findings


def add_commands(commands: Any) -> None:
    summary = "keep usable content, find it, and take it into a project"
    group = commands.add_parser("vault", help=summary, description=f"{summary.capitalize()}.", allow_abbrev=False)
    vault = group.add_subparsers(title="commands", metavar="COMMAND", required=True)

    parser = vault_command(vault, "add", "vault:add", "normalise content and store it")
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files, or folders of them")
    parser.add_argument("--licence", "--license", default="", metavar="SPDX", help="such as CC0-1.0")
    parser.add_argument("--source", default="", metavar="TEXT", help="where it came from, such as a page's address")
    parser.add_argument("--author", default="", metavar="TEXT", help="whom the credits name")
    parser.add_argument("--name", default="", help="the entry's name; the default is the file's")
    parser.add_argument("--prefix", default="", metavar="TEXT", help="put this before each name")
    parser.add_argument("--description", default="", metavar="TEXT", help="what it is, in a sentence")
    add_repeated(parser, "--tag", "TAG", "what it is, for searches and grammars; may be repeated", dest="tags")
    parser.add_argument("--replace", action="store_true", help="replace an entry that has the same name")
    models = parser.add_argument_group("models")
    models.add_argument("--unit", choices=["m", "cm", "mm", "in", "ft"], default="", help="what one unit of it is")
    models.add_argument("--up", choices=["x", "y", "z"], default="", help="the axis that points up; the default is y")
    models.add_argument("--pivot", choices=["base", "keep"], default="", help="the default is the middle of its base")
    models.add_argument("--winding", choices=["mend", "keep"], default="", help="keep faces that point inward")

    vault_command(vault, "list", "vault:list_entries", "list the entries")

    parser = vault_command(vault, "remove", "vault:remove", "delete entries, with the files that only they need")
    parser.add_argument("names", nargs="+", metavar="NAME", help="the entries")


def vault_command(commands: Any, name: str, handler: str, summary: str) -> argparse.ArgumentParser:
    parser = command(commands, name, handler, summary, reports=True)
    parser.add_argument("--vault", metavar="DIR", help="the default is $ME_VAULT, or else the project's vault/")
    return parser


def add(args: argparse.Namespace) -> int:
    from ..authoring.vault.add import add
    from ..authoring.vault.details import Details
    from .judge import given_paths

    keys = ("licence", "source", "author", "name", "prefix", "description", "unit", "up", "pivot", "winding")
    details = Details(**{key: getattr(args, key) for key in keys}, tags=tuple(args.tags))
    return _emit(args, lambda run, vault: add(run, vault, given_paths(args.paths), details, args.replace))


def list_entries(args: argparse.Namespace) -> int:
    from ..authoring.vault.store import listed

    return _emit(args, lambda run, vault: listed(vault))


def remove(args: argparse.Namespace) -> int:
    from ..authoring.vault.store import remove

    return _emit(args, lambda run, vault: remove(vault, args.names))


def _emit(args: argparse.Namespace, job: "Callable[[Run, Vault], Findings]") -> int:
    from ..checkers.run import Settings
    from ..project.vault import vault_of
    from .judge import start
    from .output import emit

    run = start(Settings(strict=args.strict, force=args.force))
    return emit(run.report_of(job(run, vault_of(run.source, args.vault))), args, summary=False)
