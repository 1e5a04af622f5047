"""Builds markup, and the small things that several sections show.

Every plain string is escaped, so a name from a user's file can only ever be text.
"""

import json
import re
from collections.abc import Iterable, Sequence, Sized
from html import escape
from typing import Any, NamedTuple, TypeAlias

from ..text.spans import visible
from ..words import bare, counted, signed

MOST_ROWS = 100
_NAMES = {
    "tri": "Triangles",
    "draw": "Draw calls",
    "tex": "Texture memory",
    "mem": "Memory",
    "size": "Size on disk",
    "ms": "Frame time",
    "texture_size": "Texture side",
}


class Html(str):
    """Markup that is safe as it is."""


Content: TypeAlias = "str | Iterable[Content] | None"


class Section(NamedTuple):
    id: str
    title: str
    body: Content


def joined(content: Content) -> Html:
    if isinstance(content, Html):
        return content
    return Html(escape(visible(content)) if isinstance(content, str) else "".join(map(joined, content or ())))


def tag(selector: str, *content: Content, **attributes: str | float | None) -> Html:
    """`tag("td.figure.over", …)` has two classes. `aria_label` becomes `aria-label`, and False leaves one out."""
    name, *classes = selector.split(".")
    values = {"class": " ".join(filter(None, classes)) or None, **attributes}
    given = ((key, "" if v is True else str(v)) for key, v in values.items() if v is not None and v is not False)
    opening = "".join(f' {key.replace("_", "-")}="{joined(value)}"' for key, value in given)
    return Html(
        f"<{name}{opening}>" + ("" if name in ("img", "input", "link", "meta") else f"{joined(content)}</{name}>")
    )


def prose(text: str) -> Html:
    """What stands between backticks is code."""
    return joined(tag("code", part) if index % 2 else part for index, part in enumerate(re.split("`([^`]+)`", text)))


def table(kind: str, titles: Sequence[str], rows: Iterable[Html]) -> Html:
    """A wide one scrolls by itself, and so must be reachable by keyboard."""
    head = tag("thead", tag("tr", (tag("th", title, scope="col") for title in titles)))
    return tag("div.scrolls", tag(f"table.{kind}", head, tag("tbody", rows)), tabindex=0)


def data(id: str, value: Any) -> Html:
    """For a script to read. With no `<` in it, nothing in it can end the element."""
    text = json.dumps(value, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    return tag("script", Html(text), type="application/json", id=id)


def table_row(title: Content, cells: Iterable[Content]) -> Html:
    return tag("tr", tag("th", title, scope="row"), (tag("td", cell) for cell in cells))


def name_of(resource: str) -> str:
    return _NAMES.get(resource) or resource.replace("_", " ").capitalize()


def figure(resource: str, amount: float, at_least: bool) -> Content:
    if not at_least:
        return bare(resource, amount)
    return tag("abbr.bound", f"≥ {bare(resource, amount)}", title="At least: part of it could not be measured")


def tone_of(use: float, limit: float) -> str:
    return "bad" if use > limit else "near" if use > 0.9 * limit else "good"


def percent(use: float, limit: float) -> str:
    """Rounded away from the limit, so that 100% is never shown for a use that is over it."""
    if not limit or use < 0:
        return ""
    return f"{-(-100 * use // limit) if use > limit else 100 * use // limit:,.0f}%"


def gauge(
    use: float, limit: float, base: float | None = None, tone: str | None = None, *, at_least: bool = False
) -> Html:
    """What is over the limit is darker, and a notch marks the base. It is SVG, as the page allows no inline style.

    Beyond a lower bound it is hatched, since that room may be taken too.
    """
    scale = max(use, limit, base or 0) or 1

    def at(amount: float) -> str:
        return f"{100 * max(0, amount) / scale:.2f}%"

    marks = [tag("rect.fill", width=at(min(use, limit)), height="100%")]
    if use > limit:
        marks.append(tag("rect.beyond", x=at(limit), width=at(use - limit), height="100%"))
    if base is not None and base != use:
        marks.append(tag("line.notch", x1=at(base), x2=at(base), y1=0, y2="100%"))
    tone = tone or tone_of(use, limit)
    if at_least and tone != "bad":
        tone = "near.open"
    return tag(f"svg.gauge.{tone}", marks, aria_hidden="true")


def change(resource: str, use: float | None, base: float | None) -> Content:
    if use is None or base is None or use == base:
        return None
    title = f"{bare(resource, base)} at the base"
    return tag(f"span.change.{'up' if use > base else 'down'}", signed(resource, use - base), title=title)


def card(name: str, where: str, verdict: tuple[str, str] | None, *body: Content) -> Html:
    """`verdict` is a tone and its words."""
    title = tag("h3", name, " ", tag("span.quiet", where))
    return tag("article.card", tag("header", title, verdict and tag(f"span.pill.{verdict[0]}", verdict[1])), body)


def left_out(rows: Sized, noun: str) -> Content:
    more = len(rows) - MOST_ROWS
    return tag("p.quiet", f"And {counted(more, f'more {noun}')}, which the JSON report lists.") if more > 0 else None
