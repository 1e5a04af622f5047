"""A contract: what content may cost."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

from ..report.diagnostic import Place
from .catalog import Spec
from .document import Table, Word, words
from .measures import MEASURES, PACKAGE_LIMITS, RESOURCES, Headroom, Limit, by_resource, headroom_fraction
from .normalise import Rules, Validator, coercer, limit_rules, normalise
from .quantities import COUNT, fraction, is_percentage
from .waivers import Waiver, read_waivers


@dataclass(frozen=True)
class Growth:
    amount: int | Fraction  # A fraction is of the figure at the base.
    place: Place


@dataclass(frozen=True)
class Terms:
    """What a contract's body, or one of its overrides, sets."""

    each: Mapping[str, Limit] = field(default_factory=dict)
    total: Mapping[str, Limit] = field(default_factory=dict)
    headroom: Headroom = field(default_factory=dict)
    mipmaps: bool | None = None
    textures_as: Word | None = None
    growth: Mapping[str, Growth] = field(default_factory=dict)
    counts_unused: bool = False  # For the whole contract: no override sets it.
    imports_for: str | None = None  # Likewise.
    protect: bool | None = None  # Only an override sets these two.
    weight: float | None = None

    def updated(self, later: "Terms") -> "Terms":
        return Terms(
            {**self.each, **later.each},
            {**self.total, **later.total},
            {**self.headroom, **later.headroom},
            self.mipmaps if later.mipmaps is None else later.mipmaps,
            later.textures_as or self.textures_as,
            {**self.growth, **later.growth},
            self.counts_unused or later.counts_unused,
            later.imports_for or self.imports_for,
            self.protect if later.protect is None else later.protect,
            later.weight or self.weight,
        )


@dataclass(frozen=True)
class Override:
    content: tuple[Word, ...] | None  # None means every file; likewise for targets.
    targets: tuple[Word, ...] | None
    terms: Terms


@dataclass(frozen=True)
class PackageSpec:
    path: Word
    limits: Mapping[str, Limit]
    is_optional: bool = False  # It need not have been built.


@dataclass(frozen=True)
class Sounds:
    """An entry of `sounds`. Its table may set limits in place of the role's."""

    content: tuple[Word, ...]
    role: Word
    table: Table


@dataclass(frozen=True)
class Licences:
    allow: tuple[Word, ...]
    own: tuple[Word, ...]


@dataclass(frozen=True)
class Contract:
    name: str
    root: Path | None
    place: Place
    targets: tuple[Word, ...]
    content: tuple[Word, ...]
    discover: tuple[Word, ...]
    exclude: tuple[Word, ...]
    size_only: tuple[Word, ...]
    levels: Mapping[str, tuple[Word, ...]]
    terms: Terms
    overrides: tuple[Override, ...]
    budget: Word | None
    unchecked: tuple[Word, ...]
    package: PackageSpec | None
    is_preset: bool
    waivers: tuple[Waiver, ...]
    merges_identical: bool
    counts_disabled: bool
    extensions: tuple[Word, ...]
    sounds: tuple[Sounds, ...]
    licences: Licences | None = None

    @property
    def all_content(self) -> list[Word]:
        """A level's files are content too."""
        return [*self.content, *(glob for globs in self.levels.values() for glob in globs)]


class _ContractValidator(Validator):
    def _check_with_not_for_some_files(self, field: str, _: object) -> None:
        if "content" in self.document:
            self._error(field, "covers all the content, so an override with `content` cannot set it")


def _microseconds_a_frame(fps: object) -> int:
    return math.floor(1_000_000 / Fraction(COUNT.exact(fps)))


def _growth(resource: str) -> Any:
    return coercer(
        lambda value: fraction(value) if is_percentage(value) else RESOURCES[resource].dimension.limit(value)
    )


_headroom = coercer(headroom_fraction)
_TERMS: Rules = {
    "each": limit_rules(MEASURES) | {"default_setter": lambda _: {}},
    "total": limit_rules(MEASURES),
    "growth": {"type": "dict", "schema": {resource: {"coerce": _growth(resource)} for resource in RESOURCES}},
    "fps": {"coerce": coercer(_microseconds_a_frame)},
    "headroom": {
        "coerce": lambda value: {resource: _headroom(part) for resource, part in by_resource(value).items()},
        "default_setter": lambda _: {},
    },
}
_OVERRIDE = _TERMS | {key: _TERMS[key] | {"check_with": "not_for_some_files"} for key in ("total", "growth", "fps")}
_RULES = _TERMS | {
    "package": limit_rules(PACKAGE_LIMITS),
    "overrides": {"type": "list", "schema": {"type": "dict", "schema": _OVERRIDE}},
}


def read_contract(spec: Spec) -> Contract:
    table = spec.table
    fields = normalise(table, _RULES, _ContractValidator)
    overrides = (
        Override(
            words(entry, "content") if "content" in entry else None,
            words(entry, "targets") if "targets" in entry else None,
            _terms(entry, normalised),
        )
        for entry, normalised in zip(table.get("overrides", ()), fields.get("overrides", ()), strict=True)
    )
    return Contract(
        name=spec.name,
        root=spec.root,
        place=table.place("kind"),
        targets=words(table, "targets"),
        content=words(table, "content"),
        discover=words(table, "discover"),
        exclude=words(table, "exclude"),
        size_only=words(table, "size_only"),
        levels={name: words(table["levels"], name) for name in sorted(table.get("levels", ()))},
        terms=_terms(table, fields),
        overrides=tuple(overrides),
        budget=next(iter(words(table, "budget")), None),
        unchecked=words(table, "unchecked"),
        package=_package(table["package"], fields["package"]) if "package" in table else None,
        is_preset=table.keys().isdisjoint(("content", "discover", "levels", "package", "sounds")),
        waivers=read_waivers(table),
        counts_disabled=table.get("counts_disabled", False),
        merges_identical=table.get("merges_identical", False),
        extensions=words(table, "extensions"),
        sounds=tuple(Sounds(words(each, "content"), words(each, "role")[0], each) for each in table.get("sounds", ())),
        licences=_licences(table["licences"]) if "licences" in table else None,
    )


def _licences(table: Table) -> Licences:
    return Licences(words(table, "allow"), words(table, "own"))


def _package(table: Table, fields: dict[str, Any]) -> PackageSpec:
    limits = {name: Limit(fields[name], table.place(name)) for name in PACKAGE_LIMITS if name in table}
    return PackageSpec(words(table, "path")[0], limits, table.get("optional", False))


def _terms(table: Table, fields: dict[str, Any]) -> Terms:
    each, total = (
        {name: Limit(amount, table[key].place(name)) for name, amount in fields.get(key, {}).items()}
        for key in ("each", "total")
    )
    if "fps" in fields and fields["fps"] < fields.get("total", {}).get("ms", math.inf):
        total["ms"] = Limit(fields["fps"], table.place("fps"))
    growth = {
        name: Growth(amount, table["growth"].place(name)) for name, amount in sorted(fields.get("growth", {}).items())
    }
    return Terms(
        each=each,
        total=total,
        headroom=fields["headroom"],
        mipmaps=fields.get("mipmaps"),
        textures_as=next(iter(words(table, "textures_as")), None),
        growth=growth,
        counts_unused=table.get("counts_unused", False),
        imports_for=table.get("imports_for"),
        protect=table.get("protect"),
        weight=table.get("weight"),
    )
