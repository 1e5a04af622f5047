"""What may be written over: an earlier conversion, or a CODEOWNERS file that git has a copy of."""

from pathlib import Path

from ....project.git import Repository
from ....project.rules import EXISTS
from ....project.source import Source
from ....report.diagnostic import Diagnostic, InputError, Place
from ....report.words import listed
from ....specs.sectors import POLICY_FILES, read_policy
from ....specs.text import read_text
from ..rules import REPLACED
from .teams import names_for, team_of
from .to_codeowners import HEADER

DESCRIPTION = "Converted from CODEOWNERS by `me convert`."


def guard_policy(source: Source, path: Path) -> None:
    name, others = source.name(path), [path.with_name(Path(file).name) for file in POLICY_FILES]
    for other in (other for other in others if path in others and other != path and source.is_file(other)):
        message = f"{source.name(other)} is already the policy, and there cannot be two"
        raise EXISTS.error(Place(source.name(other)), message, help="Write to that file, or move it away.")
    if source.is_file(path) and source.size(path) and (loss := _loss(source, path)):
        advice = "Write to another file and merge the two, or move this one away."
        raise EXISTS.error(Place(name), f"{name} was left alone, because {loss} would be lost", help=advice)


def _loss(source: Source, path: Path) -> str | None:
    try:
        text = read_text(source, path)
        policy = read_policy(text)
    except InputError:
        return "what it holds, which is no valid policy,"
    keys = {*policy.table} - {"kind", "description", "sectors", "shared"}
    keys |= {key for sector in policy.table["sectors"].values() for key in sector} - {"owns", "reviewers"}
    if keys:
        return f"its {listed([f'`{key}`' for key in sorted(keys)])}"
    ours = names_for([team_of(sector.reviewers) for sector in policy.sectors.values()])
    if policy.table.get("description") != DESCRIPTION or {*ours.values()} != {*policy.sectors}:
        return f"its own sectors, {listed(list(policy.sectors))},"
    has_comments = any("#" in line.partition('"')[0] + line.rpartition('"')[2] for line in text.lines)
    return "its comments" if has_comments else None


def guard_codeowners(source: Source, path: Path, repository: Repository | None) -> list[Diagnostic]:
    name = source.name(path)
    if not (source.is_file(path) and source.size(path)) or read_text(source, path).content.startswith(HEADER):
        return []
    relative = repository and repository.relative(source.identity(path))
    if not (repository and relative and repository.blobs("", [relative]) == repository.as_stored([relative]) != {}):
        message = f"{name} was left alone, because `me convert` did not write it and git has no copy of it"
        raise EXISTS.error(Place(name), message, help="Commit it first, or write to another file.")
    advice = "`git diff` shows the change, and `git restore` undoes it."
    return [REPLACED.at(Place(name), f"{name} was written by hand, and is now replaced", subjects=[name], help=advice)]
