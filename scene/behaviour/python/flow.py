"""What can be told of a Python function from its syntax alone."""

from collections.abc import Iterator

from ..language.syntax import SCENE_PREFIX, Syntax


def walk(syntax: Syntax) -> Iterator[Syntax]:
    yield syntax
    for inner in syntax.parts:
        yield from walk(inner)


def assigned_in(body: Syntax) -> Iterator[Syntax]:
    """Each name, field and item that these statements assign to."""
    for syntax in walk(body):
        if syntax.kind == "declare":
            yield syntax._replace(kind="name", parts=())
        elif syntax.kind in ("assign", "each", "assign all"):
            for target in syntax.parts[: -1 if syntax.kind == "assign all" else 1]:
                yield from unpacked(target)


def unpacked(target: Syntax) -> Iterator[Syntax]:
    if target.kind in ("tuple", "list"):
        for inner in target.parts:
            yield from unpacked(inner)
    else:
        yield target


def names_assigned_in(body: Syntax) -> set[str]:
    names = (each.token.text for each in assigned_in(body) if each.kind == "name")
    return {name for name in names if not name.startswith(SCENE_PREFIX)}


def root_of(target: Syntax) -> str:
    return root_of(target.parts[0]) if target.kind == "field" else target.token.text


def ends(syntax: Syntax) -> bool:
    """Whether what follows it can never run."""
    parts = syntax.parts
    match syntax.kind:
        case "block":
            return any(map(ends, parts))
        case "if":
            return len(parts) == 3 and ends(parts[1]) and ends(parts[2])
        case "match":
            return is_default(parts[-1]) and all(ends(case.parts[0]) for case in parts[1:])
        case "while":
            return parts[0].token.text == "True" and not _breaks(parts[1])
        case "assert":
            return parts[0].token.text == "False"
    return syntax.kind in ("return", "break", "continue")


def is_default(case: Syntax) -> bool:
    return len(case.parts) == 2 and case.parts[1].token.text == "True"


def _breaks(syntax: Syntax) -> bool:
    return syntax.kind == "break" or (syntax.kind not in ("while", "each") and any(map(_breaks, syntax.parts)))


def binds_rows(target: Syntax, source: Syntax) -> bool:
    """Whether it is like `a, b = xs[i], ys[j]`, and means the same as one assignment after another."""
    if not (target.kind == source.kind == "tuple" and len(target.parts) == len(source.parts)):
        return False
    read = {each.token.text for each in walk(source) if each.kind == "name"}
    is_apart = all(each.kind == "name" and each.token.text not in read for each in target.parts)
    return is_apart and any(each.kind == "index" for each in source.parts)
