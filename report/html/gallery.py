"""The gallery of a vault: one page that holds every thumbnail, and filters with no server."""

import shlex
from base64 import b64encode
from collections.abc import Sequence

from ..vault import EntryResult
from ..words import bare, counted, decimal, listed
from .page import document
from .tags import Content, Html, name_of, tag


def render(cards: Sequence[tuple[EntryResult, bytes | None]]) -> str:
    """Each entry is with its thumbnail, as a PNG."""
    entries = [entry for entry, _ in cards]
    controls = tag(
        "form.controls",
        tag("input", id="words", type="search", placeholder="Name, tag or source", aria_label="Search"),
        _choice("type", "Any kind", [entry.type for entry in entries]),
        _choice("licence", "Any licence", [entry.licence for entry in entries]),
        tag("input", id="tri", type="number", min=0, placeholder="Most triangles", aria_label="Most triangles"),
        tag("output.quiet", counted(len(cards), "entry", "entries"), id="count"),
    )
    top = tag("nav.top", tag("div", tag("b", "MagicEngine"), "Vault"))
    main = tag("main", controls, tag("ul.gallery", (_card(*card) for card in cards)))
    return document("Vault", ("page.css", "gallery.css"), ("dom.js", "gallery.js"), (top, main))


def _choice(id: str, anything: str, values: Sequence[str]) -> Html:
    options = (tag("option", value, value=value) for value in sorted(set(values)))
    return tag("select", tag("option", anything, value=""), options, id=id, aria_label=id.capitalize())


def _card(entry: EntryResult, png: bytes | None) -> Html:
    picture = tag("div.picture.quiet", entry.type)
    if png:
        picture = tag("img.picture", src=f"data:image/png;base64,{b64encode(png).decode()}", alt="")
    figures = [counted(entry.cost["tri"], "triangle")] if entry.cost.get("tri") else []
    if entry.extent:
        figures.append(f"{' × '.join(decimal(side, 2) for side in entry.extent)} m")
    return tag(
        "li.card",
        picture,
        tag("h3", entry.name),
        (tag("div.quiet", figure) for figure in figures),
        entry.description and tag("p", entry.description),
        tag("div.tags", tag("span.pill.note", entry.licence), (tag("span.pill", each) for each in entry.tags)),
        tag("details", tag("summary.quiet", "More"), _facts(entry)),
        data_words=" ".join([entry.name, *entry.tags, entry.description, entry.source]),
        data_type=entry.type,
        data_licence=entry.licence,
        data_tri=entry.cost.get("tri", 0),
    )


def _facts(entry: EntryResult) -> Content:
    facts = {name_of(key): bare(key, entry.cost[key]) for key in ("draw", "tex", "size") if entry.cost.get(key)}
    facts |= {
        "LODs": listed([f"{tri:,}" for tri in entry.lods]),
        "Collider": entry.collider or "",
        "Clips": listed(entry.clips),
        "Source": entry.source,
        "Changes": "; ".join(entry.changes),
    }
    rows = ((tag("dt.quiet", title), tag("dd", value)) for title, value in facts.items() if value)
    name = f"{'-- ' if entry.name.startswith('-') else ''}{shlex.quote(entry.name)}"
    return tag("dl", rows), tag("code", f"me vault use {name}")
