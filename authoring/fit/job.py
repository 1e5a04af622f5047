"""What the jobs of a fit have in common: a key made from their fields, and a result of JSON and bytes."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from ...compiler.jobs.cache_keys import job_key
from ...compiler.jobs.job import Arrays
from .bundle import Bundle

_SECONDS_A_BYTE = 2e-7
_PLAIN = frozenset({int, float, bool, str, type(None)})


class Answer(NamedTuple):
    facts: Any = None  # As JSON gives them back, so a tuple becomes a list.
    blobs: Sequence[bytes] = ()
    arrays: Arrays = MappingProxyType({})

    def packed(self) -> Arrays:
        data = [json.dumps(self.facts).encode(), *self.blobs]
        return {f" {number}": np.frombuffer(each, np.uint8) for number, each in enumerate(data)} | dict(self.arrays)

    @staticmethod
    def unpacked(arrays: Arrays) -> "Answer":
        facts, *blobs = (array.tobytes() for name, array in arrays.items() if name.startswith(" "))
        others = {name: array for name, array in arrays.items() if not name.startswith(" ")}
        return Answer(json.loads(facts), blobs, others)


@dataclass(frozen=True)
class FitJob(ABC):
    """A job whose fields are all that decide its answer."""

    subject: str
    effort = 1.0  # Beside other kinds of job on as many bytes.

    @abstractmethod
    def answer(self) -> Answer:
        """It may raise `Fault`."""

    def run(self) -> Arrays:
        return self.answer().packed()

    @property
    def key(self) -> str:
        digest = hashlib.sha256()
        for part in _parts(self._inputs):
            digest.update(b"%d:" % len(part))
            digest.update(part)
        return job_key("fit", type(self).__name__, digest.hexdigest())

    @property
    def weight(self) -> float:
        return self.effort * (0.05 + _SECONDS_A_BYTE * _bytes_in(self._inputs))

    @property
    def _inputs(self) -> list[Any]:
        return [getattr(self, field.name) for field in fields(self) if field.name != "subject"]


def _parts(value: Any) -> Iterator[bytes]:
    """Paths in a job's fields are relative, but for a bundle's, which has a digest."""
    if isinstance(value, Bundle):
        yield value.digest.encode()
    elif isinstance(value, bytes):
        yield value
    elif isinstance(value, np.ndarray):
        yield from (repr((value.dtype.str, value.shape)).encode(), value.tobytes())
    elif isinstance(value, Mapping):
        yield from _parts(list(value.items()))
    elif isinstance(value, frozenset):
        yield from _parts(sorted(value))
    elif isinstance(value, list | tuple) and _PLAIN.issuperset(map(type, value)):
        yield ascii(tuple(value)).encode()
    elif isinstance(value, list | tuple):
        yield b"[%d" % len(value)
        for each in value:
            yield from _parts(each)
    elif is_dataclass(value):
        yield from _parts([getattr(value, field.name) for field in fields(value)])
    else:
        assert not isinstance(value, Path)
        yield ascii(value).encode()


def _bytes_in(value: Any) -> int:
    if isinstance(value, Bundle):
        return value.size
    if isinstance(value, list | tuple):
        return sum(map(_bytes_in, value))
    return len(value) if isinstance(value, bytes) else 0
