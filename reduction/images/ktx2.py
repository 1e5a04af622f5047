"""KTX2 files: Basis data from pixels, and a smaller file from the levels that one already holds."""

import math
import struct
from collections.abc import Sequence

from ...assets.fault import malformed
from ...geometry.blocks import Pixels

UASTC, ETC1S = 100, 75  # As qualities. The first is several times the larger, and the only one fit for data.

_HEADER = struct.Struct("<12s9I4I2Q")
_LEVEL = struct.Struct("<3Q")
_DESCRIPTOR_OFFSET_AT = 48
_PRIMARIES_AT, _BLOCK_BYTES_AT = 13, 20  # In the data format descriptor.
_BASIS_LZ = 1
_CODEBOOK_HEADER, _SLICE_ROW = 20, 20  # The bytes of these in BasisLZ's global data.


def basis_file(levels: Sequence[Pixels], quality: int, is_color: bool) -> bytes:
    import alktx2

    data = bytearray(
        alktx2.encode_raw_mips_to_ktx2(
            [(level.tobytes(), level.shape[1], level.shape[0]) for level in levels],
            codec="uastc" if quality == UASTC else "etc1s",
            quality=quality,
            effort=2 if quality == UASTC else 1,
            srgb=is_color,
            linear=not is_color,
            threads=1,
            zstd_supercompression_level=9 if quality == UASTC else None,
        )
    )
    if not is_color:  # KHR_texture_basisu wants no primaries stated for data, and the encoder states BT.709.
        data[struct.unpack_from("<I", data, _DESCRIPTOR_OFFSET_AT)[0] + _PRIMARIES_AT] = 0
    return bytes(data)


def is_etc1s(data: bytes) -> bool:
    return _HEADER.unpack_from(data)[9] == _BASIS_LZ


def stored_levels(data: bytes) -> int:
    return max(1, _HEADER.unpack_from(data)[8])


def without_largest(data: bytes, dropped: int) -> bytes:
    """A flat image without its first levels. Nothing is encoded again, so nothing more is lost."""
    magic, vk_format, type_size, width, height, depth, layers, faces, count, scheme, *index = _HEADER.unpack_from(data)
    descriptor, pairs, shared = (data[at : at + length] for at, length in zip(index[::2], index[1::2], strict=True))
    if scheme == _BASIS_LZ:
        if len(shared) < _CODEBOOK_HEADER + _SLICE_ROW * count:
            raise malformed("its Basis data is damaged")
        shared = shared[:_CODEBOOK_HEADER] + shared[_CODEBOOK_HEADER + _SLICE_ROW * dropped :]
    file = bytearray(_HEADER.size + _LEVEL.size * (count - dropped))

    def append(part: bytes, alignment: int) -> tuple[int, int]:
        if not part:
            return 0, 0
        file.extend(bytes(-len(file) % alignment) + part)
        return len(file) - len(part), len(part)

    index = [*append(descriptor, 4), *append(pairs, 4), *append(shared, 8)]
    alignment = 1 if scheme else math.lcm(int.from_bytes(descriptor[_BLOCK_BYTES_AT:][:1]) or 1, 4)
    for level in reversed(range(dropped, count)):  # The smallest is stored first.
        at, length, inflated = _LEVEL.unpack_from(data, _HEADER.size + _LEVEL.size * level)
        place = append(data[at : at + length], alignment)
        _LEVEL.pack_into(file, _HEADER.size + _LEVEL.size * (level - dropped), *place, inflated)
    sides = max(1, width >> dropped), height and max(1, height >> dropped), depth
    _HEADER.pack_into(file, 0, magic, vk_format, type_size, *sides, layers, faces, count - dropped, scheme, *index)
    return bytes(file)
