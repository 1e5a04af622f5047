"""The physics module as an entry, which is linked into the part of the scenes that need it."""

import hashlib
from dataclasses import replace

import numpy as np

from ...engine.pack.compression import Compressed, deflated
from ...engine.pack.content import PHYSICS
from ...engine.pack.entry import Entry
from ...specs.target import Target
from .sizes import module_size

_SOURCE = "Rapier"


def module_entry(target: Target, is_stand_in: bool) -> Entry:
    """A stand-in is zeros, and no smaller than the module."""
    if is_stand_in:
        return _entry(target, bytes(module_size(target)), bytes(module_size(target)))
    from .module import brotli_module, deflated_module, module_bytes

    return _entry(target, module_bytes(), brotli_module() if target.host else deflated_module())


def _entry(target: Target, module: bytes, shipped: bytes) -> Entry:
    mark = hashlib.sha256(shipped).hexdigest()
    if target.host:
        meta = {"file": f"physics-{mark[:16]}.wasm.br"}
        return Entry(PHYSICS, PHYSICS, meta, {"file": np.frombuffer(shipped, np.uint8)}, (), mark, _SOURCE)
    array = np.frombuffer(module, np.uint8)
    compressed = Compressed(array.dtype, array.shape, deflated(b"")[0], shipped)
    return Entry(PHYSICS, PHYSICS, {}, {"module": array}, (), mark, _SOURCE, {"module": compressed})


def parted(entry: Entry) -> tuple[Entry, dict[str, bytes]]:
    """A mini game can load WebAssembly only from a file of its own. Gives what stays in the pack, and that file."""
    if "file" not in entry.arrays:
        return entry, {}
    return replace(entry, arrays={}), {entry.meta["file"]: entry.arrays["file"].tobytes()}
