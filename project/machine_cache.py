"""What is slow to make and the same for every project, kept once for the user."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..report.diagnostic import InputError
from .editing import write_file

_MARK_BYTES = 32


def user_cache() -> Path | None:
    home = os.getenv("XDG_CACHE_HOME") or os.getenv("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    return Path(home, "magicengine") if os.path.isabs(home) else None


def kept(name: str, make: Callable[[], bytes]) -> bytes:
    """`name` must change with what `make` gives. A file that is damaged, or cannot be kept, is made again."""
    if (folder := user_cache()) is None:
        return make()
    with suppress(OSError):
        stored = (folder / name).read_bytes()
        if hashlib.sha256(data := stored[_MARK_BYTES:]).digest() == stored[:_MARK_BYTES]:
            return data
    data = make()
    with suppress(InputError):
        write_file(folder / name, hashlib.sha256(data).digest() + data, name, durable=False)
    return data
