"""Tells what was grown from what someone has changed, added or deleted since, and keeps those changes.

The first node of each grown unit records a hash of the unit. The file's first comment lists the units, so that one that
is missing is known to have been deleted.
"""

import hashlib
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ...mir.model import Module, Node
from ...mir.order import id_key, references
from ...mir.printer import node_text
from .nodes import EDGES, FLOOR, ROOT, Units

BY = "me grow"
_UNIT = re.compile(rf".+_[0-9a-f]{{6}}(?=_|$)|(?:{FLOOR}|{EDGES})(?=_|$)")
_LEDGER = " grown v1: "
_HEADER = " Grown by `me grow`. Growing again keeps what you change, add or delete here."


def unit_of(id: str) -> str:
    return match[0] if (match := _UNIT.match(id)) else id


def _digest(nodes: Iterable[Node]) -> str:
    """Of the canonical text, so that `me fmt` is no edit, and a comment is."""
    texts = (node_text(node._replace(provenance={})) for node in sorted(nodes, key=lambda node: id_key(node.id)))
    return hashlib.sha256("".join(texts).encode(errors="replace")).hexdigest()[:12]


def _mark(id: str) -> str:
    return hashlib.sha256(id.encode(errors="replace")).hexdigest()[:8]


@dataclass(frozen=True)
class Edits:
    """What is known from an earlier scene."""

    units: Units = field(default_factory=dict)  # All of them.
    kept: frozenset[str] = frozenset()  # Those that were edited, or written by hand.
    deleted: frozenset[str] = frozenset()  # As marks.
    header: tuple[str, ...] = (_HEADER,)
    footer: tuple[str, ...] = ()

    def is_deleted(self, id: str) -> bool:
        """What others need comes back with them."""
        return _mark(id) in self.deleted and id != ROOT and not id.startswith("paint_")

    def merged(self, grown: Units, seed: int) -> Module:
        fresh = {id: nodes for id, nodes in grown.items() if id not in self.kept and not self.is_deleted(id)}
        nodes = {node.id: node for id, unit in fresh.items() for node in _stamped(unit, seed if id == ROOT else None)}
        pending, taken = sorted(self.kept), set(self.kept)
        for id in pending:
            nodes |= {node.id: node for node in self.units[id]}
            # What a kept node names must stay, even if it would no longer grow.
            for name in (name for node in self.units[id] for name in references(node) if name not in nodes):
                if (other := unit_of(name)) in self.units and other not in taken:
                    for node in fresh.get(other, ()):
                        del nodes[node.id]
                    pending.append(other)
                    taken.add(other)
        lines = textwrap.wrap(" ".join(sorted(map(_mark, grown))), 100)
        return Module(nodes, header=(*self.header, *(_LEDGER + line for line in lines)), footer=self.footer)


def _stamped(nodes: Sequence[Node], seed: int | None) -> list[Node]:
    provenance = {"by": BY, "hash": _digest(nodes)} | ({} if seed is None else {"seed": seed})
    return [nodes[0]._replace(provenance=provenance), *nodes[1:]]


def edits_in(module: Module) -> Edits | None:
    """None if the scene was never grown."""
    units: Units = {}
    for node in module.nodes.values():
        units.setdefault(unit_of(node.id), []).append(node)
    stamps: Mapping[str, object] = {
        id: node.provenance.get("hash") for id, node in module.nodes.items() if node.provenance.get("by") == BY
    }
    if not stamps:
        return None

    def is_as_grown(id: str) -> bool:
        return stamps.get(id) == _digest(units[id]) and not any(node.provenance for node in units[id] if node.id != id)

    listed = {mark for line in module.header if line.startswith(_LEDGER) for mark in line[len(_LEDGER) :].split()}
    header = tuple(line for line in module.header if not line.startswith(_LEDGER))
    kept = frozenset(id for id in units if not is_as_grown(id))
    return Edits(units, kept, frozenset(listed.difference(map(_mark, units))), header, module.footer)
