"""Angles in degrees, powers and logarithms. Series are summed in words with 30 bits of fraction."""

from magicengine.script import *

from .vectors import length

_ONE = 1 << 30
_LN_2 = 744261118
_LOG2_E = 1549082005
_LARGEST = 2147483647


def _times(a: int, b: int) -> int:
    return muldiv(a, b, _ONE)


def _odd_series(x: int, square: int) -> int:
    """x + x s / 3 + x s² / 5 + …, which is atan for s = -x² and atanh for s = x²."""
    total = 0
    for odd in (15, 13, 11, 9, 7, 5, 3, 1):
        total = _ONE // odd + _times(total, square)
    return _times(x, total)


@public
def atan2(y: float, x: float) -> float:
    """Degrees from +X to the point, from -180 to 180. At the origin it is 0."""
    low, high = bits(min(abs(x), abs(y))), bits(max(abs(x), abs(y)))
    ratio = muldiv(low, _ONE >> 1, high)
    angle = 0.0
    if ratio > 222379212:  # Past tan(22.5), the series is quicker from 45 degrees.
        ratio = muldiv(ratio - (_ONE >> 1), _ONE >> 1, ratio + (_ONE >> 1))
        angle = 45.0
    ratio <<= 1
    angle += from_bits(_times(_odd_series(ratio, -_times(ratio, ratio)), 60078979) + 8 >> 4)
    if abs(y) > abs(x):
        angle = 90 - angle
    if x < 0:
        angle = 180 - angle
    return -angle if y < 0 else angle


@public
def atan(a: float) -> float:
    """The degrees whose tangent is `a`, from -90 to 90."""
    return atan2(a, 1)


def _other_side(a: float) -> float:
    """256 times the root of 1 - a²."""
    return sqrt((1 - a) * 128 * ((1 + a) * 128)) * 2


@public
def asin(a: float) -> float:
    """The degrees whose sine is `a`, from -90 to 90. `a` is clamped to lie from -1 to 1."""
    a = clamp(a, -1, 1)
    return atan2(a * 256, _other_side(a))


@public
def acos(a: float) -> float:
    """The degrees whose cosine is `a`, from 0 to 180. `a` is clamped to lie from -1 to 1."""
    return 90 - asin(a)


@public
def tan(degrees: float) -> float:
    """`sin` over `cos`. It is 0 where `cos` is."""
    return sin(degrees) / cos(degrees)


@public
def hypot(x: float, y: float, z: float = 0) -> float:
    """The distance from the origin. Its square need not fit a `float`."""
    return length(x, y, z)


def _log2(a: float) -> int:
    """With 26 bits of fraction."""
    word, whole = bits(a), 14
    while word < _ONE:
        word <<= 1
        whole -= 1
    x = muldiv(word - _ONE, _ONE >> 2, (word >> 2) + (_ONE >> 2))
    return (whole << 26) + muldiv(_odd_series(x, _times(x, x)), _LOG2_E, _ONE) // 8


def _exp2(power: int) -> float:
    """Of a power with 26 bits of fraction."""
    whole = power >> 26
    if whole >= 15:
        return from_bits(_LARGEST)
    if whole < -17:
        return 0
    x, total = _times((power & 0x3FFFFFF) << 4, _LN_2), _ONE >> 1
    for term in range(10, 0, -1):
        total = (_ONE >> 1) + _times(total, x) // term
    return from_bits(total << 1 if whole == 14 else total + (1 << 13 - whole >> 1) >> 13 - whole)


@public
def log(a: float) -> float:
    """The natural logarithm. For 0 or less it is -32768."""
    return from_bits(_times(_log2(a), _LN_2) + 512 >> 10) if a > 0 else -32768


@public
def exp(a: float) -> float:
    """e to the power of `a`. It stops at the largest `float`."""
    return _exp2(muldiv(bits(clamp(a, -16, 16)), _LOG2_E, 1 << 20))


@public
def pow(a: float, b: float) -> float:
    """`a` to the power of `b`. It stops at the largest `float`, and is 0 for a root of a negative number."""
    if b == 0:
        return 1
    if a == 0 or (a < 0 and bits(b) & 0xFFFF):
        return 0
    power = _log2(abs(a))
    is_huge = abs(muldiv(power, bits(b), _ONE)) >= 20 << 12
    size = _exp2(sign(power) * sign(b) * (20 << 26) if is_huge else muldiv(power, bits(b), 1 << 16))
    if b > 0 and (bits(a) | bits(b)) & 0xFFFF == 0 and size < 32767:  # So that `int(10.0 ** n)` is not 999.
        size = round(size)
    return -size if a < 0 and floor(b) & 1 else size


def whole_power(a: int, b: int) -> int:
    result = 1
    while b > 0:
        if b & 1:
            result *= a
        a *= a
        b >>= 1
    return result


def _left_over(n: int, by: float) -> float:
    """When `n` is divided toward zero. Both sides may wrap around, and their difference is still exact."""
    return from_bits((n << 16) - muldiv(n, 1 << 16, bits(by)) * bits(by))


def quotient(n: int, by: float) -> float:
    """`n / by`, for an `n` that need not fit a `float`. Likewise the next two."""
    return muldiv(n, 1 << 16, bits(by)) + _left_over(n, by) / by


def floored_quotient(n: int, by: float) -> float:
    return muldiv(n, 1 << 16, bits(by)) + _left_over(n, by) // by


def remainder(n: int, by: float) -> float:
    return _left_over(n, by) % by


def round_to_even(a: float) -> int:
    return (bits(a) >> 16) + ((bits(a) & 0xFFFF) + (bits(a) >> 16 & 1) > 0x8000)


@public
def move_toward(a: float, target: float, by: float) -> float:
    """Nearer to `target` by at most `by`. It does not overshoot."""
    return approach(a, target, by)


@public
def angle_between(start: float, end: float) -> float:
    """The shorter turn from one angle to another, from -180 to just under 180."""
    return (end % 360 - start % 360 + 180) % 360 - 180


@public
def turn_toward(angle: float, target: float, by: float) -> float:
    """`angle`, turned the shorter way to `target` by at most `by` degrees. It lies from -180 to just under 180."""
    return angle_between(0, angle + clamp(angle_between(angle, target), -by, by))


@public
def lerp_angle(angle: float, target: float, t: float) -> float:
    """Goes the shorter way to `target` as `t` goes from 0 to 1. It lies from -180 to just under 180."""
    return angle_between(0, angle + angle_between(angle, target) * t)


@public
def smoothstep(low: float, high: float, a: float) -> float:
    """Eases from 0 to 1 as `a` goes from `low` to `high`."""
    t = (clamp(a, min(low, high), max(low, high)) - low) / (high - low)
    return t * t * (3 - 2 * t)


def sine(degrees: float) -> float:
    """For math.py, whose own `sin` hides the built-in."""
    return sin(degrees)


def root(a: float) -> float:
    return sqrt(a)
