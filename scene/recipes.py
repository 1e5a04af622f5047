"""A recipe on disk, and the nodes that its replies give. Each generated node is held to its recipe, with no network.

Stored recipes are read by this too, so what it makes of a reply that it accepts must never change.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..mir.model import Module, Node, Quantity, atom, is_id, shortened
from ..mir.ops import OPS
from ..project.source import Source, absolute
from ..report.diagnostic import Diagnostic, InputError
from ..report.words import byte_size, listed
from ..specs.document import read_text
from ..specs.patch import plain
from ..specs.recipe import FOLDER_SUFFIX, Exchange, Recipe, Request, hash_of, read_recipe
from .rules import BAD_REPLY, DAMAGED_RECIPE, EDITED, MISMATCH, NO_RECIPE

MOST_BYTES, MOST_PARTS, MOST_EDITS, MOST_WEIGHT = 64 << 10, 8, 100, 100
_FENCED = re.compile(r"```(?:json)?[ \t]*\r?\n(.*)```", re.S | re.I)
_EDIT_KEYS = ("add", "op", "attrs", "inputs")
# By role: the op that places its file, the attr that names the file, and which of the request's files that is.
_PLACING = {"layout": ("mesh.static", "asset", "layout"), "grammar": ("scene.instance", "scene", "scene")}
_CONTENT = {
    "layout": ("layout", dict, "an object"),
    "grammar": ("grammar", dict | str, "an object, or the name of a grammar"),
    "behaviour": ("script", str | None, "text, or left out"),
}
Addition = dict[str, Any]
_RESTORE = "Restore it from version control. To change a generated node, edit the scene."
_DISOWN = "To keep the node without its recipe, delete its `provenance`."


class Part(NamedTuple):
    name: str
    purpose: str
    weight: int  # With 0 it has no group, and no share.
    builder: Any = None  # As the reply has it. The first recipes may hold anything there.


def additions(request: Request, reply: str) -> list[Addition]:
    """Raises `InputError`."""
    if request.role == "planner":
        return _groups(request, [part for part in parts_of(reply) if part.weight])
    value, content = _value_of(reply), content_of(request, reply)
    if request.role in _PLACING:
        op, key, file = _PLACING[request.role]
        attrs = {key: request.files.get(file), "position": value.get("position"), "yaw": value.get("yaw")}
        edits = [{"add": f"{request.under}_{request.role}", "op": op, "attrs": attrs}]
        edits += _list_in(value, "edits", MOST_EDITS) if value.get("edits") else []
    else:
        edits = _list_in(value, "edits", MOST_EDITS)
    placed = [_placed(_addition(edit), request.under) for edit in edits]
    if request.role == "behaviour" and content:
        own = request.files.get("script")
        runs = [edit["attrs"].setdefault("file", own) for edit in placed if edit["op"] == "logic.script"]
        if own is None or own not in runs:
            raise _bad("has a `script`, and no `logic.script` without a `file` to run it")
    return placed


def content_of(request: Request, reply: str) -> Any:
    """The layout, the grammar or the script that a reply holds beside its nodes, or None. Raises `InputError`."""
    if request.role not in _CONTENT:
        return None
    key, types, noun = _CONTENT[request.role]
    value = _value_of(reply)
    if not (isinstance(value, dict) and isinstance(value.get(key), types)):
        raise _bad(f"must be an object whose `{key}` is {noun}")
    return value.get(key)


def _groups(request: Request, parts: Sequence[Part]) -> list[Addition]:
    if not parts:
        return []
    shares = {name: split(amount, [part.weight for part in parts]) for name, amount in request.left.items()}
    return [
        _placed({"add": part.name, "op": "group"}, request.under) | {"budget": {k: v[n] for k, v in shares.items()}}
        for n, part in enumerate(parts)
    ]


def split(amount: int, weights: Sequence[int]) -> list[int]:
    """Whole shares that add up to `amount`. What rounding leaves goes to the largest remainders, earliest first."""
    shares, remainders = zip(*(divmod(amount * weight, sum(weights)) for weight in weights), strict=True)
    lucky = sorted(range(len(weights)), key=lambda n: -remainders[n])[: amount - sum(shares)]
    return [share + (n in lucky) for n, share in enumerate(shares)]


def parts_of(reply: str) -> list[Part]:
    parts = [Part(*map(each.get, Part._fields)) for each in _list_in(_value_of(reply), "parts", MOST_PARTS)]
    for n, (name, purpose, weight, _) in enumerate(parts):
        if not (isinstance(name, str) and is_id(name)):
            raise _bad(f"has a part whose `name` is no id, such as `north_wall`: {shortened(json.dumps(name))}")
        if name in (earlier.name for earlier in parts[:n]):
            raise _bad(f"has two parts named `{shortened(name)}`")
        if not isinstance(purpose, str):
            raise _bad(f"gives `{shortened(name)}` no `purpose` in words")
        if type(weight) is not int or not 0 <= weight <= MOST_WEIGHT:
            raise _bad(f"gives `{shortened(name)}` no whole `weight` from 0 to {MOST_WEIGHT}")
    return parts


def _value_of(reply: str) -> Any:
    if len(reply.encode("utf-8", "replace")) > MOST_BYTES:
        raise _bad(f"is over the {byte_size(MOST_BYTES)} that one may have")
    fenced = None if reply.lstrip().startswith("{") else _FENCED.search(reply)
    try:
        value = plain(json.loads(fenced[1] if fenced else reply))
        json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise _bad(f"is not JSON: {error}") from error
    except (ValueError, RecursionError) as error:
        raise _bad("nests too deep, or holds a number or a character that cannot be stored") from error
    return value


def _list_in(value: Any, key: str, most: int) -> list[Any]:
    items = value.get(key) if isinstance(value, dict) else None
    if not (isinstance(items, list) and 1 <= len(items) <= most and all(isinstance(item, dict) for item in items)):
        raise _bad(f"must be an object whose `{key}` is a list of 1 to {most} objects")
    return items


def _addition(edit: Mapping[str, Any]) -> Addition:
    if unknown := [key for key in edit if key not in _EDIT_KEYS]:
        allowed = listed([f"`{key}`" for key in _EDIT_KEYS])
        raise _bad(f"has an edit with `{shortened(unknown[0])}`, and an edit may only have {allowed}")
    if not (isinstance(edit.get("add"), str) and isinstance(edit.get("op"), str)):
        raise _bad("has an edit without a new id in `add` and an `op`")
    if not (isinstance(edit.get("attrs", {}), dict) and isinstance(edit.get("inputs", []), list)):
        raise _bad(f"gives `{shortened(edit['add'])}` `attrs` that are no object, or `inputs` that are no list")
    return dict(edit)


def _placed(edit: Addition, under: str | None) -> Addition:
    """What names no parent stands in its part."""
    attrs = {key: value for key, value in edit.get("attrs", {}).items() if value is not None}
    if under and edit["op"] in OPS and "parent" in OPS[edit["op"]].attrs:
        attrs.setdefault("parent", under)
    return edit | {"attrs": attrs}


def _bad(predicate: str) -> InputError:
    return BAD_REPLY.error(None, f"the reply {predicate}")


@dataclass(frozen=True)
class Made:
    request: Request
    nodes: Mapping[str, Addition]


def is_recipe(path: Path) -> bool:
    return path.suffix == ".json" and path.parent.suffix == FOLDER_SUFFIX and not path.name.startswith(".")


def intact_recipe(source: Source, path: Path) -> Recipe:
    """Raises `InputError`."""
    recipe = read_recipe(read_text(source, path))
    for exchange in recipe.exchanges:
        _verify(exchange, source.name(path))
    table = recipe.table
    assert table is not None
    if table["hash"] != hash_of({key: value for key, value in table.items() if key != "hash"}):
        message = f"{source.name(path)} has changed since it was stored"
        cause = "Each exchange is whole, so one was deleted, added or moved, or a key such as `intent` was edited."
        raise DAMAGED_RECIPE.error(table.key_place("hash"), message, help=f"{cause}\n{_RESTORE}")
    return recipe


def _verify(exchange: Exchange, name: str) -> None:
    assert exchange.table is not None
    for what, actual in (("request", exchange.request.hash), ("response", exchange.response_hash)):
        if exchange.table[f"{what}_hash"] != actual:
            message = f"a {what} in {name} has changed since it was stored"
            raise DAMAGED_RECIPE.error(exchange.table.key_place(what), message, help=_RESTORE)
    try:
        additions(exchange.request, exchange.response)
    except InputError as error:
        raise DAMAGED_RECIPE.error(
            exchange.table.key_place("response"), f"in {name}, {error}", help=_RESTORE
        ) from error


def made_by(recipe: Recipe) -> dict[str, Made]:
    """By the hash of each request."""
    return {each.request.hash: Made(each.request, _as_landed(each)) for each in recipe.exchanges}


def _as_landed(exchange: Exchange) -> dict[str, Addition]:
    return {
        edit["add"]: edit | {"attrs": edit["attrs"] | dict(exchange.copies.get(edit["add"], {}))}
        for edit in additions(exchange.request, exchange.response)
    }


def is_as_written(node: Node, addition: Addition) -> bool:
    """Comments do not count."""
    written = [addition["op"], addition.get("inputs", []), addition["attrs"], addition.get("budget", {})]
    return _meaning([node.op, node.inputs, node.attrs, node.budget]) == _meaning(written)


def _meaning(value: Any) -> Any:
    """The same for a value in JSON and in MIR, where `"2 k"` has become `2k`."""
    if isinstance(value, Mapping):
        return {key: _meaning(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_meaning, value))
    word = atom(value.replace(" ", "")) if isinstance(value, str) and value.isprintable() else None
    return word if isinstance(word, Quantity | int | float) else value


def nodes_by_recipe(module: Module, scene: Path) -> dict[Path, list[Node]]:
    found: dict[Path, list[Node]] = {}
    for node in module.nodes.values():
        if isinstance(spelling := node.provenance.get("recipe"), str):
            found.setdefault(absolute(scene.parent, spelling.replace("\\", "/")), []).append(node)
    return found


def recipe_faults(source: Source, module: Module, scene: Path) -> Iterator[Diagnostic]:
    for path, nodes in nodes_by_recipe(module, scene).items():
        if not (is_recipe(path) and source.is_file(path)):
            cause = "does not exist" if is_recipe(path) else "is no `.json` file in a `.recipes` folder"
            yield NO_RECIPE.at(
                module.place(nodes[0].id, "provenance", "recipe"),
                f"{source.name(path)[:200]}, the recipe of {_named(nodes)}, {cause}",
                subjects=[node.id for node in nodes],
                help=f"Commit recipes with their scene. {_DISOWN}",
            )
            continue
        try:
            made = made_by(intact_recipe(source, path))
        except InputError as error:
            yield from error.diagnostics
        else:
            yield from _node_faults(module, nodes, made, source.name(path))


def _node_faults(module: Module, nodes: Sequence[Node], made: Mapping[str, Made], name: str) -> Iterator[Diagnostic]:
    edited = []
    for node in nodes:
        own = made.get(node.provenance.get("request", ""))
        stored = {"seed": own.request.seed, "model": own.request.model} if own else {}
        key = next((key for key in stored if node.provenance.get(key) != stored[key]), None)
        if own is None or key:
            cause = f"has `{stored[key]}`" if key else "has no such request"
            message = f"the `{key or 'request'}` of `{node.id}` is not that of {name}, which {cause}"
            place = module.place(node.id, "provenance", key or "request")
            yield MISMATCH.at(place, message, subjects=[node.id], help=_DISOWN)
        elif node.id not in own.nodes or not is_as_written(node, own.nodes[node.id]):
            edited.append(node)
    if edited:
        message = f"{_named(edited)} {'has' if len(edited) == 1 else 'have'} been edited since {name} was written"
        yield EDITED.at(module.place(edited[0].id), message, subjects=[node.id for node in edited])


def _named(nodes: Sequence[Node]) -> str:
    return listed([f"`{node.id}`" for node in nodes], most=3)
