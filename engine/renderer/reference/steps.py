"""What the steps of a material mean."""

from collections.abc import Callable, Sequence

import numpy as np

from ...pack.opcodes import Shade
from .arrays import mix


def interpret(
    steps: Sequence[Sequence[int]], parameters: np.ndarray, texture: Callable[[int, np.ndarray], np.ndarray]
) -> list[np.ndarray]:
    """The value of each step: (4,) if it is constant, else (n, 4). `texture` takes a slot and its two rows."""
    values: list[np.ndarray] = []
    for step in steps:
        match step:
            case Shade.CONSTANT, row:
                values.append(parameters[row])
            case Shade.TEXTURE, slot, row:
                values.append(texture(slot, parameters[row : row + 2]))
            case Shade.TEXTURE, slot, row, 1:
                values.append(_whole_normal(texture(slot, parameters[row : row + 2])))
            case Shade.CHANNEL, a, channel:
                values.append(values[a][..., [channel] * 4])
            case Shade.MULTIPLY, a, b:
                values.append(values[a] * values[b])
            case Shade.ADD, a, b:
                values.append(values[a] + values[b])
            case Shade.LERP, a, b, t:
                values.append(mix(values[a], values[b], values[t][..., :1].clip(0, 1)))
            case Shade.UNPACK, a:
                values.append(values[a] * 2 - 1)
            case _:
                raise ValueError(f"{step} is not a step of a material")
    return values


def _whole_normal(split: np.ndarray) -> np.ndarray:
    x, y = split[..., 1], split[..., 3]
    z = 0.5 + np.sqrt(np.maximum(0.25 - (x - 0.5) ** 2 - (y - 0.5) ** 2, 0))
    return np.stack([x, y, z, np.ones_like(z)], axis=-1)
