"""Floats with fewer bits: as glTF's normalized integers, or on a grid that meshopt's exponential filter can hold."""

from typing import Any

import numpy as np

from ..arrays import Array

_MANTISSA_BITS = 23
_EXPONENTS = range(-100, 101)


def unit_integers(values: Array, kind: Any) -> Array:
    """From 0 to 1, or from -1 to 1 if `kind` is signed."""
    most = np.iinfo(kind).max
    return np.clip(np.rint(values * np.float64(most)), max(np.iinfo(kind).min, -most), most).astype(kind)


def whole_weights(weights: Array, kind: Any) -> Array:
    """Each row adds up to exactly 1, as glTF demands. The heaviest joint takes what rounding leaves over."""
    totals = weights.sum(axis=1, keepdims=True, dtype=np.float64)
    rounded = unit_integers(weights / np.where(totals > 0, totals, 1), kind).astype(np.int64)
    rounded[(rounded == 0) & (weights > 0)] = 1  # A joint that is named must have some weight.
    left = np.where(totals[:, 0] > 0, np.iinfo(kind).max - rounded.sum(axis=1), 0)
    rounded[np.arange(len(rounded)), rounded.argmax(axis=1)] += left
    return rounded.astype(kind)


def on_grid(values: Array, step: float) -> Array:
    """To the nearest multiple of the largest power of two that is not over `step`."""
    step = 2.0 ** np.floor(np.log2(step))
    return (np.rint(values / np.float64(step)) * step + 0.0).astype(np.float32)


def exponential(values: Array) -> Array | None:
    """Each float as a 24-bit mantissa under one shared exponent, or None if that would change any."""
    largest = float(np.abs(values).max())
    if not 0 < largest < np.inf:
        return None
    exponent = int(np.frexp(largest)[1]) - _MANTISSA_BITS
    scaled = np.ldexp(values.astype(np.float64), -exponent)
    mantissas = scaled.astype(np.int32)
    if (mantissas != scaled).any():
        return None
    every = int(np.bitwise_or.reduce(mantissas, axis=None))
    zeros = (every & -every).bit_length() - 1
    if exponent + zeros not in _EXPONENTS:
        return None
    return ((mantissas >> zeros) & 0xFFFFFF).astype("<u4") | np.uint32(((exponent + zeros) & 0xFF) << 24)
