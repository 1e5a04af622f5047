"""A `logic.timer` is the address of three words. It counts in steps."""

from magicengine.script import *

RATE: int = given("RATE")
REMAINING, LENGTH, FIRED = range(3)


def in_steps(seconds: float) -> int:
    return max(1, (bits(seconds) >> 16) * RATE + round(from_bits(bits(seconds) & 0xFFFF) * RATE))


def start(timer: int, length: int) -> None:
    memory[timer + REMAINING] = length
    memory[timer + LENGTH] = length
    memory[timer + FIRED] = 0


def stop(timer: int) -> None:
    memory[timer + REMAINING] = 0
    memory[timer + FIRED] = 0


def fired(timer: int) -> int:
    return memory[timer + FIRED]


def running(timer: int) -> bool:
    return memory[timer + REMAINING] > 0


def tick(timer: int, repeats: bool) -> None:
    remaining = memory[timer + REMAINING]
    memory[timer + FIRED] = remaining == 1
    memory[timer + REMAINING] = memory[timer + LENGTH] if remaining == 1 and repeats else max(remaining - 1, 0)
