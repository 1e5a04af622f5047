"""Any accessor as an array, however it is stored: interleaved, sparse, quantized, meshopt or Draco."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array
from ..blob import Blob, memory_blob
from ..decoded.geometry import check_count
from .buffers import Accessor, Run, View
from .codecs import DracoMesh, decode_draco, decode_meshopt

MAX_BYTES = 1 << 30


class Arrays:
    """Reads one file's accessors, and decodes each compressed view once. Arrays have a row for each element."""

    def __init__(self) -> None:
        self._bytes = 0
        self._meshopt: dict[Hashable, Blob] = {}
        self._draco: dict[Hashable, DracoMesh] = {}

    def again(self) -> "Arrays":
        """One that knows what this has decoded, and has read nothing toward the limit."""
        other = Arrays()
        other._meshopt, other._draco = self._meshopt, self._draco
        return other

    def stored(self, accessor: Accessor) -> NDArray[Any]:
        """In the accessor's own component type. Matrices of bytes or shorts, whose columns are padded, are refused."""
        if accessor.decoded_bytes != accessor.length * accessor.width * np.dtype(accessor.code).itemsize:
            raise accessor.member.fault("matrices must be of floats", "componentType")
        self._spend(accessor.decoded_bytes)
        if accessor.draco:
            values = self._from_draco(accessor, *accessor.draco)
        elif accessor.dense:
            values = self._run(accessor.dense)
        else:
            values = np.zeros((accessor.length, accessor.width), accessor.code)
        if accessor.sparse:
            places, replacements = map(self._run, accessor.sparse)
            values = values.copy()
            values[_in_range(accessor, places, len(values), "elements")[:, 0]] = replacements
        return values

    def floats(self, accessor: Accessor) -> Array:
        """As `scaled`, and finite."""
        values = self.scaled(accessor)
        if not np.isfinite(values).all():
            raise accessor.member.fault("its data holds NaN or infinity")
        return values

    def scaled(self, accessor: Accessor) -> Array:
        """From 0 to 1, or -1 to 1, if the accessor is `normalized`."""
        values = self.stored(accessor)
        if values.dtype.kind in "iu" and accessor.fields.get("normalized") is True:
            return np.maximum(values / np.iinfo(values.dtype).max, -1.0)
        return values.astype(np.float64)

    def indices(self, accessor: Accessor, among: int, noun: str) -> NDArray[np.intp]:
        """Each known to be the index of one of `among` things."""
        if accessor.code == "f":
            raise accessor.member.fault("indices must be whole numbers, not floats", "componentType")
        return _in_range(accessor, self.stored(accessor), among, noun)

    def _run(self, run: Run) -> NDArray[Any]:
        component = np.dtype("<" + run.code)
        if not run.length:
            return np.zeros((0, run.width), component)
        data = self._plain(run.view).read(run.offset, (run.length - 1) * run.stride + run.width * component.itemsize)
        return np.ndarray((run.length, run.width), component, data, strides=(run.stride, component.itemsize))

    def _plain(self, view: View) -> Blob:
        if view.meshopt is None:
            return view.blob
        key = view.blob.address, view.meshopt.integer("byteStride"), view.meshopt.text("filter")
        if key not in self._meshopt:
            self._spend(view.meshopt.integer("count") * view.meshopt.integer("byteStride"))
            data = decode_meshopt(view.blob.read(0, view.blob.length), view.meshopt)
            self._meshopt[key] = memory_blob(view.blob.origin, data)
        return self._meshopt[key]

    def _from_draco(self, accessor: Accessor, view: View, attribute: int | None) -> NDArray[Any]:
        """Encoding may split or join vertices, so engines trust the stream's count over the accessor's."""
        if view.blob.address not in self._draco:
            self._draco[view.blob.address] = decode_draco(view.blob.read(0, view.blob.length), accessor.member)
        mesh = self._draco[view.blob.address]
        values = mesh.indices if attribute is None else mesh.attributes.get(attribute)
        if values is None or values.shape[1:] != (accessor.width,):
            raise accessor.member.fault(f"its Draco data has no attribute {attribute} of {accessor.width} components")
        if attribute is None or accessor.code == "f":
            return values
        # The decoder widens unsigned shorts. It makes floats of signed integers, from -1 to 1 if the stream says so.
        if values.dtype.kind == "f" and accessor.fields.get("normalized") is True and np.abs(values).max() <= 1:
            values = np.rint(values * np.iinfo(accessor.code).max)
        return values.astype(accessor.code, copy=False)

    def _spend(self, count: int) -> None:
        self._bytes += count
        check_count(self._bytes, MAX_BYTES, "bytes of geometry")


def _in_range(accessor: Accessor, values: NDArray[Any], among: int, noun: str) -> NDArray[np.intp]:
    indices = values.astype(np.intp)
    if len(wrong := indices[(indices < 0) | (indices >= among)]):
        raise accessor.member.fault(f"index {wrong[0]} is out of range; the number of {noun} is {among:,}")
    return indices
