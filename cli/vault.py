"""`me vault`."""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .arguments import add_repeated, command, whole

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

    parser = vault_command(vault, "search", "vault:search", "find the entries that are alike, and can be used")
    parser.add_argument("words", nargs="*", metavar="WORD", help="what it is, in any language")
    parser.add_argument("--like", metavar="FILE", help="a model or a picture that it should look like")
    parser.add_argument("--by-words", action="store_true", help="do not search by meaning")
    parser.add_argument("--top", type=whole, default=10, metavar="N", help="the most matches; the default is 10")
    usable = parser.add_argument_group("limits")
    add_repeated(usable, "--max", "MEASURE=LIMIT", "such as tri=600; may be repeated", type=_limit, dest="limits")
    usable.add_argument("--as-is", action="store_true", help="leave out what is within the limits only once fitted")
    usable.add_argument("--max-error", metavar="PART", help="the most that a fit's change may lose; the default is 4%%")
    usable.add_argument("--size", type=_size, metavar="X,Y,Z", help="a box that it must fit in, in metres")
    usable.add_argument("--type", metavar="KIND", help="such as model, material or sound")
    add_repeated(usable, "--tag", "TAG", "a tag that it must have; may be repeated", dest="tags")
    add_repeated(usable, "--licence", "SPDX", "a licence that will do; may be repeated", dest="licences")

    parser = vault_command(vault, "use", "vault:use", "copy entries into the project, fitted, with their provenance")
    parser.add_argument("names", nargs="+", metavar="NAME", help="the entries")
    parser.add_argument("-o", "--output", metavar="DIR", help="the default is assets/vault/, or specs/ for a spec")
    parser.add_argument("--lod", type=whole, default=0, metavar="N", help="start from this level of detail")
    parser.add_argument("--collider", action="store_true", help="also write its collider")
    fitting = parser.add_argument_group("fitting")
    add_repeated(fitting, "--max", "MEASURE=LIMIT", "such as tri=600; may be repeated", type=_limit, dest="limits")
    fitting.add_argument("--contract", metavar="NAME_OR_FILE", help="fit to this contract instead of the project's")
    fitting.add_argument(
        "--max-error", metavar="PART", help="the most that any one change may lose; the default is 4%%"
    )
    fitting.add_argument("--as-is", action="store_true", help="neither fit nor check it")

    command(vault, "credits", "vault:credits", "list the attributions that the shipped content needs", reports=True)

    parser = vault_command(vault, "gallery", "vault:gallery", "write a page that shows the entries")
    parser.add_argument("-o", "--output", default="gallery.html", metavar="FILE", help="the default is gallery.html")
    add_repeated(parser, "--tag", "TAG", "show only the entries that have it; may be repeated", dest="tags")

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


def _limit(text: str) -> tuple[str, str]:
    from ..specs.measures import MEASURES
    from ..specs.quantities import QuantityError

    measure, _, amount = text.partition("=")
    if measure not in MEASURES:
        raise argparse.ArgumentTypeError(f"{text!r} is not a measure and a limit, such as tri=600 or tex=1MB")
    try:
        MEASURES[measure].dimension.limit(amount)
    except QuantityError as error:
        raise argparse.ArgumentTypeError(f"in {text!r}, {error}") from None
    return measure, amount


def _size(text: str) -> list[float]:
    try:
        return [float(side) for side in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not three lengths in metres, such as 2,1,0.9") from None


def search(args: argparse.Namespace) -> int:
    from ..authoring.vault.search.search import Query, search
    from ..workflows.fit import error_bound
    from .judge import given_paths

    same = {key: getattr(args, key) for key in ("size", "as_is", "type", "tags", "licences", "by_words", "top")}
    like = given_paths([args.like])[0] if args.like else None
    query = Query(" ".join(args.words), like, dict(args.limits), max_error=error_bound(args.max_error), **same)
    return _emit(args, lambda run, vault: search(run, vault, query))


def use(args: argparse.Namespace) -> int:
    from ..authoring.vault.take import Wanted, take
    from ..workflows.fit import error_bound
    from .judge import given_paths

    folder = given_paths([args.output])[0] if args.output else None
    wanted = Wanted(folder, dict(args.limits), error_bound(args.max_error), args.lod, args.collider, args.as_is)
    return _emit(args, lambda run, vault: take(run, vault, args.names, wanted))


def credits(args: argparse.Namespace) -> int:
    from ..authoring.vault.credits import credits

    return _emit(args, lambda run, vault: credits(run))


def gallery(args: argparse.Namespace) -> int:
    from ..authoring.vault.gallery import gallery
    from .judge import given_paths

    return _emit(args, lambda run, vault: gallery(run, vault, given_paths([args.output])[0], args.tags))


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

    run = start(Settings(vars(args).get("contract"), strict=args.strict, force=args.force))
    return emit(run.report_of(job(run, vault_of(run.source, vars(args).get("vault")))), args, summary=False)
