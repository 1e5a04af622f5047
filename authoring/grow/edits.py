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
_STAMP = ("by", "hash", "seed")
_UNIT = re.compile(rf".+_[0-9a-f]{{6}}(?=_|$)|(?:{FLOOR}|{EDGES})(?=_|$)")
_LEDGER = " grown v1: "
_HEADER = " Grown by `me grow`. Growing again keeps what you change, add or delete here."


def unit_of(id: str) -> str:
    return match[0] if (match := _UNIT.match(id)) else id


def _digest(nodes: Iterable[Node]) -> str:
    """Of the canonical text, so that `me fmt` is no edit, and a comment is."""
    texts = (node_text(_unstamped(node)) for node in sorted(nodes, key=lambda node: id_key(node.id)))
    return hashlib.sha256("".join(texts).encode(errors="replace")).hexdigest()[:12]


def _unstamped(node: Node) -> Node:
    if node.provenance.get("by") != BY:
        return node
    return node._replace(provenance={key: value for key, value in node.provenance.items() if key not in _STAMP})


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

    def was_grown(self, id: str) -> bool:
        return any(node.provenance.get("by") == BY for node in self.units.get(id, ()))

    def staying(self, grown: Units) -> frozenset[str]:
        """The kept units, and those that they name and that would no longer grow."""
        ids = {node.id for id, nodes in grown.items() if not self.is_deleted(id) for node in nodes}
        pending, staying = sorted(self.kept), set(self.kept)
        for id in pending:
            for name in (name for node in self.units[id] for name in references(node) if name not in ids):
                if (other := unit_of(name)) in self.units and other not in staying:
                    pending.append(other)
                    staying.add(other)
        return frozenset(staying)

    def merged(self, grown: Units, seed: int) -> Module:
        staying = self.staying(grown)
        fresh = {id: nodes for id, nodes in grown.items() if id not in staying and not self.is_deleted(id)}
        nodes = {node.id: node for id, unit in fresh.items() for node in _stamped(unit, seed if id == ROOT else None)}
        nodes |= {node.id: node for id in sorted(staying) for node in self.units[id]}
        # A deletion is remembered while its unit does not grow, since it may again.
        lines = textwrap.wrap(" ".join(sorted(self.deleted.union(map(_mark, grown)))), 100)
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

    listed = {mark for line in module.header if line.startswith(_LEDGER) for mark in line[len(_LEDGER) :].split()}
    header = tuple(line for line in module.header if not line.startswith(_LEDGER))
    kept = frozenset(id for id in units if stamps.get(id) != _digest(units[id]))
    return Edits(units, kept, frozenset(listed.difference(map(_mark, units))), header, module.footer)
