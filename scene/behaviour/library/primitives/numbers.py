"""The built-in functions of numbers. Those that take an `int` here take the word of a `float` just as well."""

from magicengine.script import *

random_state: int = cell("RANDOM")


def abs(a: int) -> int:
    return -a if a < 0 else a


def sign(a: int) -> int:
    return (a > 0) - (a < 0)


def clamp(a: int, low: int, high: int) -> int:
    return max(low, min(a, high))


def approach(a: int, target: int, by: int) -> int:
    return a + clamp(target - a, -by, by)


def lerp(a: float, b: float, t: float) -> float:
    return a + (b - a) * t


def floor(a: float) -> int:
    return bits(a) >> 16


def ceil(a: float) -> int:
    return floor(a) + (bits(a) & 0xFFFF != 0)


def round(a: float) -> int:
    return floor(a) + (bits(a) >> 15 & 1)


def if_whole(a: float, otherwise: int) -> int:
    return otherwise if bits(a) & 0xFFFF else floor(a)


def sin(degrees: float) -> float:
    """Taylor's series over a quarter turn, with four spare bits. The last term is trimmed so that sin(90) is 1."""
    turn = degrees % 360.0
    part = turn % 180.0
    x = min(part, 180.0 - part) / 90
    square = x * x
    total = from_bits(83564) + square * (square * from_bits(164) - from_bits(4909))
    total = from_bits(1647099) + square * (square * total - from_bits(677342))
    size = min(from_bits(bits(x * total) + 8 >> 4), 1.0)
    return size if turn < 180.0 else -size


def cos(degrees: float) -> float:
    return sin(degrees % 360.0 + 90.0)


def random(low: int, high: int) -> int:
    """A Weyl sequence through MurmurHash3's finaliser, so that neighbouring seeds have nothing in common."""
    global random_state
    while True:
        random_state += 2654435769
        x = (random_state ^ random_state >> 16 & 0xFFFF) * 2246822507
        x = (x ^ x >> 13 & 0x7FFFF) * 3266489909
        x = x ^ x >> 16 & 0xFFFF
        if high < low:
            return low
        if high - low + 1 > 0:
            return low + (x & 0x7FFFFFFF) % (high - low + 1)
        if x >= low and x <= high:  # A range too wide for a word holds over half of all words, so few are drawn.
            return x
