"""A base that is behind its other copy, as `origin/main` is until a push, blames a branch for others' work."""

from dataclasses import replace

from ...project.branch import Base, base_of, changes_since
from ...project.git import Repository
from ...report.diagnostic import Diagnostic, InputError
from .checkout import INDEX, State
from .rules import NO_BASE


def with_stale_base_named(
    repository: Repository, base: Base, state: State, found: list[Diagnostic]
) -> list[Diagnostic]:
    """The refusal stands, but taking such a change out would undo someone else's."""
    if base.name is None:
        return found
    branch = base.name.removeprefix("origin/")
    if branch == base.name:
        twin, cure = f"origin/{branch}", f"Bring `{branch}` up to date"
    else:
        twin, cure = branch, f"Push `{branch}`"
    try:
        other = base_of(repository, twin, NO_BASE, state or "HEAD")
    except InputError:  # There is no other copy.
        return found
    if not repository.ask("rev-list", "-1", *other.merge_bases, "--not", *base.merge_bases):  # It is not ahead.
        return found
    own = changes_since(repository, other, state == INDEX, state)
    advice = f"This change came from `{twin}`, which is ahead of `{base.name}`, so leave it in. {cure}."
    return [
        replace(each, help=advice) if each.data.get("class") and each.subjects[0] not in own else each for each in found
    ]
