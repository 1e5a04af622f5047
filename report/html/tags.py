"""Builds markup. Every plain string is escaped, so a name from a user's file can only ever be text."""

import json
import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any, NamedTuple, TypeAlias

from ..text.spans import visible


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
    return Html(f"<{name}{opening}>" + ("" if name in ("input", "link", "meta") else f"{joined(content)}</{name}>"))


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
