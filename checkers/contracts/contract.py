"""Checks one contract on each of its targets."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from ...project.globs import Glob
from ...report.diagnostic import Diagnostic, Place
from ...report.findings import Findings
from ...report.words import counted
from ...specs.contract import Contract
from ..budgets.inputs import Claims
from ..content.files import content_under, matcher, matching, readable
from ..run import Run
from ..waivers.apply import judged_in_full
from ..waivers.review import review_contract
from .components import as_judged, unjudged_components
from .on_target import Content, check_on_target
from .rules import UNCHECKED
from .scope import Scenes, library_for, scope_of, sounds_of, with_linked

if TYPE_CHECKING:
    from ...specs.budget import Budget


def budget_of(run: Run, contract: Contract) -> "Budget | None":
    if contract.budget is None:
        return None
    from ...specs.budget import read_budget

    name, folder = contract.budget, contract.root or run.source.cwd
    return read_budget(run.catalog.find("budget", name.text, run.names_root(contract.root), folder, name.place))


def _claims(run: Run, budget: "Budget | None", root: Path) -> tuple[Claims, Findings]:
    if budget is None:
        return {}, Findings()
    from ..budgets.costs import claims_of

    return claims_of(run, budget, budget.root or root)


def files_of(run: Run, contract: Contract, root: Path) -> set[Path]:
    """The identity of every file that the contract's verdict depends on, such as a model's buffers and images."""
    if contract.is_preset:
        return set()
    budget, is_excluded = budget_of(run, contract), matcher(root, contract.exclude)
    claims, _ = _claims(run, budget, root)
    listed = chain(
        matching(run.finder, root, contract.all_content), sounds_of(run, contract, root)[0], *claims.values()
    )
    found = (content_under(run, Glob.anchored(root, pattern.text)) for pattern in contract.discover)
    paths = [path for path in chain(listed, *found) if not is_excluded(path)]
    paths += with_linked(run, root, paths, {}).values()
    assets = readable(run, paths, library_for(run, contract))
    return {*map(run.source.identity, paths), *(file for asset in assets.values() for file in asset.files)}


def check_contract(
    run: Run,
    contract: Contract,
    named: Sequence[Path] | None = None,
    scenes: Scenes | None = None,
    rehearse: bool = True,
) -> Findings:
    """`scenes` are a game's, by name. They are content too, and are loaded one at a time.

    A build needs no rehearsal.
    """
    scenes = scenes or {}
    content, findings = _content(run, contract, named, scenes)
    if contract.package and named is None:
        from .package import built_package

        with findings.guard():
            built, unbuilt = built_package(run, contract.package, content.scope.root)
            content = replace(content, built=built)
            findings += unbuilt
    skipped_package = bool(contract.package or scenes) and content.built is None
    review, bad_waivers = review_contract(run, contract, content.budget, named, skipped_package)
    findings += bad_waivers
    if contract.licences:
        from .licences import check_licences

        shipped = (asset for path, asset in content.scope.assets.items() if path not in content.scope.unused)
        findings += check_licences(run, contract, content.scope.root, (file for each in shipped for file in each.files))
    already_failed = findings.fails(run.settings.strict)
    sounds = Findings()
    if contract.sounds:
        from ..sound.contract import check_sounds

        sounds = check_sounds(run, contract, content.scope.root, content.scope.assets)
        content = replace(content, sound_faults=sounds.diagnostics)
    before = None
    if base := run.base:
        earlier = {name: path for name, path in scenes.items() if base.source.is_file(path)}
        before, _ = _content(base, contract, named and list(filter(base.source.is_file, named)), earlier)
    targets, unknown = run.chosen_targets(content.scope.root, contract.targets)
    findings += unknown
    for target in targets:
        with findings.guard():
            findings += check_on_target(content, before, target, review, already_failed, rehearse)
            findings += judged_in_full(review, findings.diagnostics, target and target.name)
    if sounds.results:
        from ..sound.contract import with_verdicts

        findings += with_verdicts(sounds, findings.diagnostics if targets else sounds.diagnostics)
    findings.diagnostics += _unchecked(contract, content)
    return findings


def _unchecked(contract: Contract, content: Content) -> Iterator[Diagnostic]:
    places = {word.text: word.place for word in contract.unchecked}
    if components := unjudged_components(contract, content.scope.assets):
        places[components[0]] = components[1].place
    if rules := list(places):
        message, first = f"{contract.name} cannot check {counted(len(rules), 'rule')} of its platform", places[rules[0]]
        yield UNCHECKED.at(Place(first.file, first.line), message, data={"rules": rules}, help="\n".join(rules))


def _content(run: Run, contract: Contract, named: Sequence[Path] | None, scenes: Scenes) -> tuple[Content, Findings]:
    budget, claims, findings = None, {}, Findings()
    with findings.guard():
        budget = budget_of(run, contract)
        claims, unmatched = _claims(run, budget, contract.root or run.source.cwd)
        if named is None:
            findings += unmatched
    scope, found = scope_of(run, contract, named, [path for paths in claims.values() for path in paths], scenes)
    findings += found
    return Content(run, as_judged(contract, scope.assets), budget, claims, scope, tuple(findings.diagnostics)), findings
