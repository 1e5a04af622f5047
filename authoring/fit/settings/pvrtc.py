"""An opaque picture through PVRTC at 4 bits a pixel, which Cocos Creator's own presets use on iPhones.

No library encodes it, so this does in the plainest way. The editor's encoder searches further, and loses less.
"""

import numpy as np
import texture2ddecoder

from ....geometry.blocks import Pixels

_OPAQUE = 1 << 15
_LEAST_SIDE = 8


def through_pvrtc(pixels: Pixels) -> Pixels:
    """Of a square whose side is a power of two. Each block of 4 by 4 has two colours, and each texel a mix of them."""
    own, side = len(pixels), max(len(pixels), _LEAST_SIDE)
    wanted = np.pad(pixels[..., :3], ((0, side - own), (0, side - own), (0, 0)), "edge").astype(np.int32)
    blocks = wanted.reshape(side // 4, 4, side // 4, 4, 3)
    low, high = blocks.min(axis=(1, 3)) * (31, 31, 15) // 255, -(-blocks.max(axis=(1, 3)) * 31 // 255)
    first, second = _OPAQUE | low @ (1 << 10, 1 << 5, 1 << 1), _OPAQUE | high @ (1 << 10, 1 << 5, 1)
    words = np.zeros(((side // 4) ** 2, 2), "<u4")
    words[_morton(side // 4), 1] = first | second << 16
    best, least = np.zeros((side, side, 4), np.uint8), np.full((side, side), np.inf)
    for mix in range(4):  # A texel's mix has no effect on its neighbours, so all can try each one at once.
        words[:, 0] = mix * 0x55555555
        bgra = np.frombuffer(texture2ddecoder.decode_pvrtc(words.tobytes(), side, side, False), np.uint8)
        shown = bgra.reshape(side, side, 4)[..., [2, 1, 0, 3]]
        error = np.square(shown[..., :3] - wanted).sum(axis=2)
        best, least = np.where((error < least)[..., None], shown, best), np.minimum(error, least)
    return best[:own, :own]


def _morton(side: int) -> np.ndarray:
    """Where each block is stored."""
    places = np.arange(side)
    spread = np.sum([(places >> bit & 1) << 2 * bit for bit in range(side.bit_length())], axis=0)
    return spread[:, None] | spread[None, :] << 1
