"""What a person says of a file that is to be an entry: by flags, and in a sidecar beside it."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...project.source import Source
from ...project.vault import SIDECAR
from ...report.diagnostic import Place
from ...report.words import suggestion
from ...scene.sound.recordings import sha256_of
from ...specs.catalog import read_record
from ...specs.document import as_typed, read_text
from ...specs.licences import LicenceError, canonical
from ...specs.provenance import Provenance, read_provenance
from ...specs.schema import schema_for
from ...specs.vault import plain, texts
from .rules import NO_PROVENANCE, REFUSED

_TEXTS = ("name", "description", "licence", "source", "author", "unit", "up", "pivot", "winding")
_LONGEST = {"name": 200, "description": 2000, "source": 2000, "author": 500, "tag": 200}


@dataclass(frozen=True)
class Details:
    """Empty text is not stated."""

    licence: str = ""
    source: str = ""
    author: str = ""
    name: str = ""
    prefix: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    unit: str = ""
    up: str = ""
    pivot: str = ""
    winding: str = ""
    properties: Mapping[str, Any] = field(default_factory=dict)

    @property
    def settings(self) -> dict[str, str]:
        """Those that change what a model becomes."""
        return {key: value for key in ("unit", "up", "pivot", "winding") if (value := getattr(self, key))}


def details_of(source: Source, path: Path, flags: Details, stem: str) -> Details:
    """A sidecar speaks of one file, so it wins over the flags, which speak of all. Tags add up."""
    details, name = flags, source.name(path)
    if source.is_file(sidecar := path.with_name(path.stem + SIDECAR)):
        table = read_record("vault-sidecar", read_text(source, sidecar), "Give it keys such as `tags`, or delete it.")
        stated = {key: as_typed(table[key]) for key in _TEXTS if key in table}
        tags, properties = (*texts(table, "tags"), *flags.tags), plain(table.get("properties", {}))
        details = replace(flags, **stated, tags=tags, properties={**flags.properties, **properties})
    for key, example in (("licence", "CC0-1.0"), ("source", '"where it came from"')):
        if not getattr(details, key).strip():
            raise NO_PROVENANCE.error(Place(name), f"{name} has no {key}", help=f"Add `--{key} {example}`.")
    for key, value in details.settings.items():
        if value not in (choices := schema_for("vault-sidecar")["properties"][key]["enum"]):
            raise REFUSED.error(
                Place(name), f"the `{key}` of {name} cannot be `{value}`", help=suggestion(value, choices)
            )
    try:
        licence = canonical(details.licence)
    except LicenceError as error:
        raise NO_PROVENANCE.error(Place(name), f"the licence of {name} {error}", help=error.help) from None
    return replace(
        details,
        licence=licence,
        name=_one_line(name, "name", details.prefix + (flags.name or details.name or stem)) or path.name,
        source=_one_line(name, "source", details.source),
        author=_one_line(name, "author", details.author),
        description=_one_line(name, "description", details.description),
        tags=tuple(dict.fromkeys(filter(None, (_one_line(name, "tag", tag) for tag in details.tags)))),
    )


def recorded_origin(source: Source, path: Path) -> Provenance | None:
    """Of a copy from a vault that has not changed since. Raises `InputError`."""
    origin = read_provenance(source, path)
    return origin if origin and origin.sha256 == sha256_of(source, path) else None


def _one_line(file: str, key: str, text: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if len(text) > _LONGEST[key]:
        raise REFUSED.error(Place(file), f"the {key} of {file} is longer than {_LONGEST[key]:,} characters")
    if odd := next((letter for letter in text if unicodedata.category(letter) in ("Cc", "Cs")), None):
        raise REFUSED.error(Place(file), f"the {key} of {file} has U+{ord(odd):04X}, which is not text")
    return text
