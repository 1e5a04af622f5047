"""A model with its side files, as it travels to a job and back."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from ...assets.arrays import FlatModel
from ...assets.decoded.read import decode_looks
from ...assets.fault import Fault
from ...assets.library import Library
from ...assets.model import Model
from ...assets.rules import MALFORMED
from ...project.source import EmptySource, OverlaySource, relative
from ...reduction.loss import Judge
from ...report.diagnostic import InputError

T = TypeVar("T")


@dataclass(frozen=True)
class Bundle:
    """Its methods raise `Fault`."""

    path: Path
    files: Mapping[Path, bytes]
    digest: str = field(default="", compare=False)  # It does not depend on where the project is.

    @staticmethod
    def of(path: Path, files: Mapping[Path, bytes], digest_of: Callable[[Path], str]) -> "Bundle":
        listing = [path.name, *sorted((relative(path.parent, file), digest_of(file)) for file in files)]
        return Bundle(path, files, sha256(repr(listing).encode(errors="backslashreplace")))

    def __getstate__(self) -> dict[str, object]:
        return {"path": self.path, "files": self.files, "digest": self.digest}

    @property
    def size(self) -> int:
        return sum(map(len, self.files.values()))

    @cached_property
    def _library(self) -> Library:
        return Library(OverlaySource(EmptySource(self.path.parent), self.files))

    def model(self) -> Model:
        return self._read(lambda: self._library.model(self.path))

    def flat(self) -> FlatModel:
        return self._read(lambda: self._library.read(self.path, decode_looks))

    @cached_property
    def judge(self) -> Judge:
        """The jobs that reach a worker together share it."""
        return Judge(self.flat())

    def needed(self) -> list[Path]:
        """Those of its files that the model names."""
        return self._read(lambda: self._library.files_behind(self.path))

    def _read(self, read: Callable[[], T]) -> T:
        try:
            return read()
        except InputError as error:
            found = error.diagnostics[0]
            raise Fault(MALFORMED, found.message.removeprefix(f"{self.path.name} "), found.help or "") from error


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
