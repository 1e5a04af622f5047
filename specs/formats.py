"""The GPU texture formats that specs may name."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class BlockFormat:
    """A GPU stores texels in blocks of `width` by `height`. An uncompressed format has blocks of one texel."""

    name: str
    family: str | None  # What a device must support to sample it; None if every device can.
    width: int
    height: int
    block_bytes: int


FORMATS = {
    block.name: block
    for block in (
        BlockFormat("rgba8", None, 1, 1, 4),
        BlockFormat("astc-4x4", "astc", 4, 4, 16),
        BlockFormat("astc-6x6", "astc", 6, 6, 16),
        BlockFormat("astc-8x8", "astc", 8, 8, 16),
        BlockFormat("etc2-rgb", "etc2", 4, 4, 8),
        BlockFormat("etc2-rgba", "etc2", 4, 4, 16),
        BlockFormat("bc1", "bc", 4, 4, 8),
        BlockFormat("bc7", "bc", 4, 4, 16),
    )
}
RGBA8 = FORMATS["rgba8"]
