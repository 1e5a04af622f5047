"""Decodes meshopt attribute streams, versions 0 and 1.

Vertices declare their range, so bounds need this only for instance transforms and inverse bind matrices. Those are
small enough for plain Python, which spares `me inspect` the time that `codecs` takes to import NumPy.
"""

import math
import struct
from itertools import accumulate
from operator import xor

from .member import Member

_GROUP = 16
# For 1, 2 and 4 bits a value: the values that each byte holds. Only single bits start from the low end.
_UNPACKED = {1: range(8), 2: (6, 4, 2, 0), 4: (4, 0)}


def decode_attributes(data: bytes, extension: Member) -> bytes:
    count, stride = extension.integer("count"), extension.integer("byteStride")
    if data[:1] not in (b"\xa0", b"\xa1") or stride % 4 or not 0 < stride <= 256:
        raise extension.fault("this is not a meshopt attribute stream")
    try:
        decoded = _decode(data, count, stride)
    except (IndexError, ValueError, struct.error) as error:
        raise extension.fault("the compressed data is damaged") from error
    match extension.text("filter"):
        case None | "NONE":
            return decoded
        case "EXPONENTIAL":
            return _from_exponential(decoded)
        case "QUATERNION" if stride == 8:
            return _from_quaternion(decoded)
        case other:
            raise extension.expected("a filter that suits positions or transforms", other, "filter")


def _decode(data: bytes, count: int, stride: int) -> bytes:
    """Each block stores, for each byte of the element in turn, its differences from the element before."""
    version, words = data[0] & 1, stride // 4
    tail = stride + words * version
    baseline, channels = data[-tail:][:stride], data[-words:] if version else bytes(words)
    block = min(8192 // stride & ~(_GROUP - 1), 256)
    deltas = bytearray(count * stride)
    at = 1
    for first in range(0, count, block):
        length = min(block, count - first)
        controls = data[at : at + words * version]
        at += len(controls)
        for byte in range(stride):
            control = controls[byte // 4] >> byte % 4 * 2 & 3 if version else None
            plane, at = _read_plane(data, at, length, control)
            deltas[first * stride + byte : (first + length) * stride : stride] = plane
    if len(data) - at != max(tail, 24 if version else 32):
        raise ValueError
    for word, channel in enumerate(channels):
        _sum_deltas(deltas, baseline, word, channel)
    return bytes(deltas)


def _read_plane(data: bytes, at: int, length: int, control: int | None) -> tuple[bytes, int]:
    if control == 2:
        return bytes(length), at
    if control == 3:
        return data[at : at + length], at + length
    widths = (0, 2, 4, 8) if control is None else (0, 1, 2, 4, 8)[control:]
    groups = -(-length // _GROUP)
    header, at = at, at + -(-groups // 4)
    plane = bytearray()
    for group in range(groups):
        bits = widths[data[header + group // 4] >> group % 4 * 2 & 3]
        packed, at = data[at : at + 2 * bits], at + 2 * bits
        if bits in (0, 8):
            plane += packed or bytes(_GROUP)
            continue
        escape = (1 << bits) - 1  # The largest value stands for a whole byte that follows the group.
        for value in [byte >> shift & escape for byte in packed for shift in _UNPACKED[bits]]:
            plane.append(data[at] if value == escape else value)
            at += value == escape
    return bytes(plane[:length]), at


def _sum_deltas(data: bytearray, baseline: bytes, word: int, channel: int) -> None:
    """Turns the differences in one four-byte column into values, in place."""
    size = (1, 2, 4)[channel & 3]
    cells = memoryview(data).cast(("B", "H", "I")[channel & 3])
    mask = (1 << 8 * size) - 1
    for byte in range(4 * word, 4 * word + 4, size):
        column = cells[byte // size :: len(baseline) // size]
        start = int.from_bytes(baseline[byte : byte + size], "little")
        if size == 4:
            turn = channel >> 4
            values = accumulate((delta >> turn | delta << 32 - turn for delta in column), xor, initial=start)
        else:
            values = accumulate((delta >> 1 ^ -(delta & 1) for delta in column), initial=start)
        for position, value in enumerate(list(values)[1:]):
            column[position] = value & mask


def _from_exponential(data: bytes) -> bytes:
    """Each word is a signed 24-bit mantissa under a signed 8-bit exponent."""
    words = struct.unpack(f"<{len(data) // 4}i", data)
    values = [math.ldexp((word & 0x7FFFFF) - (word & 0x800000), word >> 24) for word in words]
    return struct.pack(f"<{len(values)}f", *values)


def _from_quaternion(data: bytes) -> bytes:
    """Three components are stored. The fourth word holds their scale and which component was dropped."""
    decoded = bytearray()
    for *stored, last in struct.iter_unpack("<4h", data):
        x, y, z = (value / (last | 3) / math.sqrt(2) for value in stored)
        parts = (math.sqrt(max(0.0, 1 - x * x - y * y - z * z)), x, y, z)
        decoded += struct.pack("<4h", *(round(32767 * max(-1, min(1, parts[axis - last & 3]))) for axis in range(4)))
    return bytes(decoded)
