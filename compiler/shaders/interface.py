"""What a shader declares, read from its source: its uniform blocks with their layouts, samplers and attributes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_BLOCK = re.compile(r"\buniform (\w+)\s*\{([^}]*)\}")
_MEMBER = re.compile(r"(\w+) (\w+)(?:\[(\w+)\])?;")
_SAMPLER = re.compile(r"\buniform (\w*sampler\w+) (\w+);")
_ATTRIBUTE = re.compile(r"layout\(location = (\d+)\) in \w+ (\w+);")
_NUMBER = re.compile(r"^#define (\w+) (\d+)$", re.MULTILINE)


class _Type(NamedTuple):
    number: str
    shape: tuple[int, ...]  # A matrix's is its columns, and then its rows.


_TYPES = {
    **{name: _Type(number, ()) for name, number in (("float", "<f4"), ("int", "<i4"), ("uint", "<u4"))},
    **{f"{p}vec{n}": _Type(number, (n,)) for p, number in (("", "<f4"), ("i", "<i4"), ("u", "<u4")) for n in (2, 3, 4)},
    **{f"mat{n}": _Type("<f4", (n, n)) for n in (2, 3, 4)},
    **{f"mat{columns}x{rows}": _Type("<f4", (columns, rows)) for columns in (2, 3, 4) for rows in (2, 3, 4)},
}


class Member(NamedTuple):
    name: str
    type: str
    length: int | None  # If it is an array.

    @property
    def stored(self) -> np.dtype:
        """Each element of an array and each column of a matrix takes four numbers, however many it uses."""
        number, shape = _TYPES[self.type]
        if self.length is None and len(shape) < 2:
            return np.dtype((number, shape))
        elements = () if self.length is None else (self.length,)
        return np.dtype((number, (*elements, *shape[:-1], 4)))


Block = tuple[Member, ...]


@dataclass(frozen=True)
class Interface:
    blocks: Mapping[str, Block]
    samplers: Mapping[str, str]  # The type of each.
    attributes: Mapping[str, int]  # The location of each.


@lru_cache(maxsize=1024)
def interface_of(source: str) -> Interface:
    numbers = dict(_NUMBER.findall(source))

    def member(type: str, name: str, length: str) -> Member:
        return Member(name, type, int(numbers.get(length, length)) if length else None)

    return Interface(
        {name: tuple(member(*each) for each in _MEMBER.findall(body)) for name, body in _BLOCK.findall(source)},
        {name: type for type, name in _SAMPLER.findall(source)},
        attributes_of(source),
    )


def attributes_of(source: str) -> dict[str, int]:
    return {name: int(location) for location, name in _ATTRIBUTE.findall(source)}


def std140(block: Block) -> np.dtype:
    """By "Standard Uniform Block Layout", section 2.12.6.4 of OpenGL ES 3.0."""
    offsets, end = [], 0
    for size in (member.stored.itemsize for member in block):
        alignment = size if size <= 8 else 16
        offsets.append(-(-end // alignment) * alignment)
        end = offsets[-1] + size
    names, formats = [member.name for member in block], [member.stored for member in block]
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": -(-end // 16) * 16})


def filled(block: Block, values: Mapping[str, ArrayLike]) -> np.ndarray:
    """One row. A matrix is given by rows, as it is written on paper. An array may be short, and then ends in zeros."""
    row = np.zeros(1, std140(block))
    for name, type, length in block:
        shape = _TYPES[type].shape
        given = np.reshape(values[name], (1 if length is None else -1, *shape[::-1]))
        given = given.swapaxes(1, 2) if len(shape) == 2 else given.reshape(len(given), *(shape or (1,)))
        elements = row[name].reshape(length or 1, *shape[:-1], -1)
        elements[: len(given), ..., : given.shape[-1]] = given
    return row
