"""WebP: a RIFF file whose first chunk is lossy (VP8), lossless (VP8L) or an extended header (VP8X)."""

import struct

from ..blob import Blob
from ..fault import malformed, truncated
from .header import Header


def read_webp(blob: Blob) -> Header:
    length, kind = struct.unpack("<4xI4x4s", blob.read(0, 16))
    if length + 8 > blob.length:
        raise truncated(f"its header declares {length + 8:,} bytes but there are {blob.length:,}")
    if kind == b"VP8X":
        sides = blob.read(24, 6)
        return Header(int.from_bytes(sides[:3], "little") + 1, int.from_bytes(sides[3:], "little") + 1, "webp")
    if kind == b"VP8L":
        signature, bits = struct.unpack("<BI", blob.read(20, 5))
        if signature == 0x2F:
            return Header((bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1, "webp")
    if kind == b"VP8 ":
        signature, width, height = struct.unpack("<3sHH", blob.read(23, 7))
        if signature == b"\x9d\x01\x2a":
            return Header(width & 0x3FFF, height & 0x3FFF, "webp")  # The top two bits only hint at upscaling.
    raise malformed("the WebP does not begin with a VP8, VP8L or VP8X header")
