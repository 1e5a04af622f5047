"""What `import math` gives a script. As in Python, its angles are in radians."""

from magicengine.script import *

from . import maths

pi: Final = 3.14159265
tau: Final = 6.28318531
e: Final = 2.71828183


def degrees(x: float) -> float:
    return from_bits(muldiv(bits(x), 60078979, 1 << 20))


def radians(x: float) -> float:
    return from_bits(muldiv(bits(x), 18740330, 1 << 30))


def _within_a_turn(x: float) -> float:
    """In degrees, which would not fit a `float` for a large `x`."""
    turns = muldiv(bits(x), 170891319, 1 << 23) if abs(x) < 1024 else muldiv(bits(x), 170891319, 1 << 30) << 7
    return from_bits(muldiv(turns & 0x7FFFFF, 360, 128))


def sin(x: float) -> float:
    return maths.sine(_within_a_turn(x))


def cos(x: float) -> float:
    return maths.sine(_within_a_turn(x) + 90)


def tan(x: float) -> float:
    return maths.tan(_within_a_turn(x))


def asin(x: float) -> float:
    assert -1 <= x <= 1, "`math.asin` takes a number from -1 to 1"
    return radians(maths.asin(x))


def acos(x: float) -> float:
    assert -1 <= x <= 1, "`math.acos` takes a number from -1 to 1"
    return radians(maths.acos(x))


def atan(x: float) -> float:
    return radians(maths.atan(x))


def atan2(y: float, x: float) -> float:
    return radians(maths.atan2(y, x))


def sqrt(x: float) -> float:
    assert x >= 0, "`math.sqrt` takes no negative number"
    return maths.root(x)


def log(x: float) -> float:
    assert x > 0, "`math.log` takes a number above 0"
    return maths.log(x)


def exp(x: float) -> float:
    return maths.exp(x)


def pow(x: float, y: float) -> float:
    assert x != 0 or y >= 0, "0 has no negative power"
    assert x >= 0 or y == floor(y), "a negative number has only whole powers"
    return maths.pow(x, y)


def hypot(x: float, y: float, z: float = 0) -> float:
    return maths.hypot(x, y, z)


def floor(x: float) -> int:
    return bits(x) >> 16


def ceil(x: float) -> int:
    return floor(x) + (bits(x) & 0xFFFF != 0)


def trunc(x: float) -> int:
    return int(x)


def fabs(x: float) -> float:
    return abs(x)


def copysign(x: float, y: float) -> float:
    return -abs(x) if y < 0 else abs(x)
