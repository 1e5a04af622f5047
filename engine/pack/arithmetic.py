"""What each arithmetic instruction gives. The compiler folds constants with these, and both players must agree."""

from collections.abc import Callable, Mapping
from math import isqrt

from .bytecode import ONE, wrapped

LEAST, MOST = -(2**31), 2**31 - 1


def quotient(a: int, b: int) -> int:
    """Toward zero, and 0 if `b` is. It is not wrapped."""
    return b and (a // b if (a < 0) == (b < 0) else -(-a // b))


OPERATIONS: Mapping[str, Callable[..., int]] = {
    "not": lambda a: int(not a),
    "sqrt": lambda a: isqrt(max(a, 0) * ONE),
    "add": lambda a, b: wrapped(a + b),
    "sub": lambda a, b: wrapped(a - b),
    "mul": lambda a, b: wrapped(a * b),
    "div": lambda a, b: wrapped(quotient(a, b)),
    "mod": lambda a, b: a % (b or 1),
    "fmul": lambda a, b: wrapped(quotient(a * b, ONE)),
    "fdiv": lambda a, b: wrapped(quotient(a * ONE, b)),
    "min": min,
    "max": max,
    "band": lambda a, b: a & b,
    "bor": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "shl": lambda a, b: wrapped(a << (b & 31)),
    "shr": lambda a, b: a >> (b & 31),
    "eq": lambda a, b: int(a == b),
    "ne": lambda a, b: int(a != b),
    "lt": lambda a, b: int(a < b),
    "le": lambda a, b: int(a <= b),
    "gt": lambda a, b: int(a > b),
    "ge": lambda a, b: int(a >= b),
    "muldiv": lambda a, b, c: wrapped(quotient(a * b, c)),
    "dot": lambda ax, ay, az, bx, by, bz: wrapped(quotient(ax * bx + ay * by + az * bz, ONE)),
    "length": lambda x, y, z: min(isqrt(x * x + y * y + z * z), MOST),
}
