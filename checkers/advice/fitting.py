"""Whether `me fit` is worth trying on the limits that are broken. It decodes nothing, so it promises no success."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from ...assets.formats import is_model
from ...project.source import Source
from ...report.diagnostic import Diagnostic
from ...report.findings import Findings
from ...report.results import AdviceName, AdviceResult
from ...report.words import bare, listed
from ..content.tally import Item, Tally
from ..contracts.on_target import Held
from .tip import engine_of

_OF_IMAGES = ("tex", "texture_size", "mem", "size")
_OF_MESHES = ("tri", "mem", "size")
_JOINED = ("draw", "materials", "meshes", "skinned_nodes", "static_nodes", "textures")
_OVER = ("contract/over", "budget/over", "target/unsupported")


class _Outlook(NamedTuple):
    """For one broken limit."""

    resource: str
    obstacle: str | None = None
    by_settings: bool = False  # Import settings alone may be enough.


def fit_advice(source: Source, findings: Findings, diagnostics: Iterable[Diagnostic]) -> list[AdviceResult]:
    """One piece for the whole check, since a fit writes nothing unless every limit is met."""
    over = [d for d in diagnostics if d.severity == "error" and d.code in _OVER and d.data.get("resource")]
    name: AdviceName = "beyond-fit"
    if resources := _distinct(d.data["resource"] for d in over if not _is_lowered(d.data["resource"])):
        message = f"`me fit` cannot meet these limits: it does not lower {_quoted(resources, 'or')}."
    elif not (outlooks := list(_Outlooks(source, findings).of(over))):
        return []
    elif blocked := [each for each in outlooks if each.obstacle]:
        resources = _distinct(each.resource for each in blocked)
        message = f"`me fit` cannot meet these limits: {blocked[0].obstacle}."
    else:
        resources = _distinct(each.resource for each in outlooks)
        by_settings = all(each.by_settings for each in outlooks)
        name = "fit-settings" if by_settings else "fit-files"
        flag, means = ("--write", "import settings") if by_settings else ("-o FOLDER", "lighter files")
        message = f"`me fit {flag}` is worth trying: {means} can lower {_quoted(resources, 'and')}."
    return [AdviceResult(name, None, None, None, resources, resources[0], 0, True, message)]


def _is_lowered(resource: str) -> bool:
    return resource in (*_OF_IMAGES, *_OF_MESHES, *_JOINED)


def _distinct(resources: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(resources))


def _quoted(resources: Sequence[str], conjunction: str) -> str:
    return listed([f"`{name}`" for name in resources], conjunction)


class _Outlooks:
    def __init__(self, source: Source, findings: Findings) -> None:
        self._findings, self._held = findings, findings.evidence_of(Held)
        self._engine_of = cache(partial(engine_of, source))
        self._by_name = {
            (held.target and held.target.name, item.name): item for held in self._held for item in held.items.values()
        }

    def of(self, over: Iterable[Diagnostic]) -> Iterator[_Outlook]:
        seen = set()  # A budget may have thousands of accounts over.
        for found in over:
            data = found.data
            is_total, of_one_file = data.get("scope") == "total", data.get("scope") == "each"
            subject = found.subjects[:1] if found.code != "budget/over" and not is_total else None
            key = found.code, subject, *map(data.get, ("resource", "scope", "contract", "budget", "target", "level"))
            if key not in seen and (items := self._files_under(found)):
                seen.add(key)
                yield self._outlook(items, data["resource"], data["limit"] if is_total or of_one_file else None)

    def _files_under(self, found: Diagnostic) -> Sequence[Item]:
        """There are none for a scene's own budget, which is the compiler's to meet."""
        data, target = found.data, found.data.get("target")
        if found.code == "budget/over":
            from ..budgets.budget import Billed

            for billed in self._findings.evidence_of(Billed):
                if (billed.case.budget.name, billed.case.key.target) == (data.get("budget"), target):
                    return list(billed.bill.items.values())
            return []
        if data.get("scope") != "total":
            return [self._by_name[target, name] for name in found.subjects if (target, name) in self._by_name]
        for held in self._held:
            if (held.content.contract.name, held.target and held.target.name) == (data.get("contract"), target):
                return held.totals.members.get(data.get("level"), held.totals.shipped)
        return []

    def _outlook(self, items: Sequence[Item], resource: str, limit: int | None) -> _Outlook:
        """With no `limit`, it is not known how much of the use must go."""
        users = [item for item in items if item.figures.get(resource)]
        free = [item for item in users if not (item.asset.is_unread or self._is_protected(item))]
        by_settings = [item for item in free if self._has_settings(item, resource)]
        changing = [*by_settings, *(item for item in free if _has_files_to_change(item, resource))]
        whose = f"the `{resource}` of {items[0].name}" if len(items) == 1 else f"the total `{resource}`"
        if not changing:
            return _Outlook(resource, f"{whose} is in nothing that it may change")
        if limit is not None and (least := _least(users, changing, resource)) > limit:
            return _Outlook(resource, f"{whose} cannot go below {bare(resource, least)}")
        is_enough = bool(by_settings) and (limit is None or _least(users, by_settings, resource) <= limit)
        return _Outlook(resource, by_settings=is_enough)

    def _is_protected(self, item: Item) -> bool:
        path = item.asset.path
        return any(path in held.items and held.terms_for(path).protect for held in self._held)

    def _has_settings(self, item: Item, resource: str) -> bool:
        """Whether an `.import` or `.meta` file decides part of that cost. Cocos Creator's cannot resize an image."""
        if resource == "mem" and item.asset.data_on:
            return True
        if resource not in ("tex", "mem", "texture_size"):
            return False
        engines = ("Godot", "Unity") if resource == "texture_size" else ("Godot", "Unity", "Cocos Creator")
        return any(image.imported and self._engine_of(image.name) in engines for image in item.asset.images)


def _has_files_to_change(item: Item, resource: str) -> bool:
    asset = item.asset
    if resource in _JOINED:  # A scene may name the parts of a model that it places.
        return is_model(asset.path)
    has_model = is_model(asset.path) or any(map(is_model, asset.files))
    if resource in _OF_MESHES and has_model:
        return True
    # A sprite is addressed by its pixels, so it can only be packed tighter.
    is_free_image = len(asset.files) == 1 and not any(image.imported for image in asset.images)
    return resource in _OF_IMAGES and bool(asset.images) and (has_model or is_free_image or resource == "size")


def _least(users: Sequence[Item], changing: Sequence[Item], resource: str) -> int:
    """What is left however much those give. Joining stays within a file, so each keeps one draw."""
    names = {item.name for item in changing}
    least = Tally.of([item for item in users if item.name not in names]).figures()[resource]
    return least + len(names) if resource == "draw" else least
