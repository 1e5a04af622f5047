"""Checks each `logic.save` and `logic.service`."""

import re
from collections.abc import Iterator

from ....mir.ops.host import SETTINGS
from ....report.diagnostic import Diagnostic
from ...model import Scene
from ..graph import Graph
from ..rules import INVALID
from ..structure import fault

_FORMS = {
    "name": (r"[a-z0-9][a-z0-9_-]{0,63}", "up to 64 small letters, digits, `-` and `_`"),
    "url": (r"https://[^\s/]+\S*", "an address that starts with `https://`"),
    "origin": (r"https?://[^\s/A-Z*]+", "an origin with no path, such as `https://example.com`"),
}
_AXIS_NEEDS = {"touch": ("drag", None), "reach": ("drag", "stick"), "dead_zone": ("stick", None)}


def actors(graph: Graph) -> Iterator[tuple[str, bool]]:
    yield from ()


def faults(scene: Scene, graph: Graph) -> Iterator[Diagnostic]:
    for node in (*graph.all("save"), *graph.all("service")):
        for key, (pattern, noun) in _FORMS.items():
            if key in node.attrs and not re.fullmatch(pattern, node.attrs[key]):
                yield fault(graph, INVALID, node, key, f"needs its `{key}` to be {noun}")
    for node in graph.all("service"):
        kind = node.attrs["kind"]
        used = ("kind", *SETTINGS.get(kind, ()), *(() if kind == "message" else ("timeout",)))
        for key in (key for key in node.attrs if key not in used):
            yield fault(graph, INVALID, node, key, f"has no use for `{key}`, since its `kind` is `{kind}`")
    for node in graph.all("axis"):
        for key, (other, value) in _AXIS_NEEDS.items():
            if key in node.attrs and (other not in node.attrs or value not in (None, node.attrs[other])):
                wanted = f"{other}={value}" if value else other
                yield fault(graph, INVALID, node, key, f"has no use for `{key}` without `{wanted}`")
