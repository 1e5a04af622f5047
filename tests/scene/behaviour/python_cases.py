"""A script that is valid Python too. Each `case_` function must give the same number when compiled as when executed."""

import math
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from typing import Final, NamedTuple

SIZE = 2 * 3 - 1
A, B = 3, 4.5
STEPS = (1, -2, 3.5)
CORNERS = ((0, 1), (2, 3), (4, 5))
limit: Final = 7
counter = 0
log = [0] * 8
grid = [[row * 10 + column for column in range(3)] for row in range(2)]


class Mode(IntEnum):
    IDLE = auto()
    RUN = auto()
    FALL = 10
    LAND = auto()


class Pair(NamedTuple):
    left: int
    right: float = 0.5

    def total(self) -> float:
        return self.left + self.right


@dataclass(frozen=True)
class Span:
    ends: Pair
    weight: int = 2

    @property
    def load(self) -> float:
        return self.ends.total() * self.weight


@dataclass
class Enemy:
    health: int = 3
    friend: "Enemy | None" = None
    marks: list[int] = field(default_factory=lambda: [0] * 2)

    def hurt(self, by: int = 1) -> bool:
        self.health -= by
        return self.health <= 0


enemies = [Enemy(health) for health in range(1, 4)]
twins = [Enemy()] * 2
boss = Enemy(9)
leader, deputy = Enemy(), Enemy()
spans = [Span(Pair(1))] * 3


def bump(by: int = 1) -> int:
    global counter
    counter += by
    return counter


def reset() -> None:
    global counter
    counter = 0


def split(n: int) -> tuple[int, float]:
    return n // 10 + bump() * 0, n % 10


def digits(first: int, second: int, third: int = 0, *, last: int = 0) -> int:
    return ((first * 10 + second) * 10 + third) * 10 + last


def fill(items: list[int], start: int) -> None:
    for at in range(len(items)):
        items[at] = start + at


def case_division_is_true() -> float:
    seven, two = 7, 2
    return seven / two + 1 / 4 + 100000 / (two * 50000)


def case_floor_division_rounds_down() -> int:
    total = 0
    for a in (-7, -6, 0, 7, -2147483647):
        for b in (-3, -2, 2, 3):
            total = (total * 7 + a // b % 1000 + a % b + a // 4 % 10 + a // 3 % 10) % 100003
    return total


def case_floor_division_of_floats() -> float:
    a, b = -7.5, 2.0
    quotient, rest = divmod(a, b)
    return a // b * 100 + a % b + a // 0.5 + quotient * rest


def case_rounding_is_to_even() -> int:
    total = 0
    for a in (-2.5, -1.5, -0.5, 0.5, 1.5, 2.5, 2.75, -2.75):
        total = total * 7 + round(a) + int(a) + math.floor(a) + math.ceil(a)
    return total


def case_powers() -> float:
    two, half, five = 2, 0.5, 5
    return two**3 + half**2 + two**five + 4**half + 2**10 + two**-1


def case_a_whole_power_is_whole() -> int:
    ten = 10.0
    return sum(int(ten**n) + int((-ten) ** n) // 2 for n in range(5))


def case_comparisons_chain_and_work_the_middle_out_once() -> int:
    reset()
    return (0 < bump() < 2) + 10 * (5 < bump() < bump(100)) + 100 * counter + 1000 * (1 == 1.0 != 2 <= 2)


def case_operands_go_from_left_to_right() -> float:
    reset()
    return counter + split(25)[0] * 100 + counter * 10 + digits(bump(), split(3)[0], counter)


def case_keywords_are_worked_out_as_written() -> int:
    reset()
    return digits(second=bump(), first=bump(), last=counter)


def case_and_and_or_skip_their_right_side() -> int:
    reset()
    if counter and split(1)[0]:
        bump(100)
    if not counter or split(1)[0]:
        bump(10)
    picked = split(99) if counter > 50 else (1, 2)
    return counter + picked[0]


def case_a_while_works_its_test_out_each_turn() -> int:
    reset()
    turns = 0
    while split(counter * 5)[0] < 2:
        turns += 1
        if turns % 2:
            continue
        turns += 10
    return turns


def case_the_right_side_comes_before_the_index() -> int:
    reset()
    log[bump()] = bump(2)
    log[bump()] += bump()
    return log[3] * 10 + log[4]


def promote() -> int:
    global leader
    leader = deputy
    return 7


def case_a_call_changes_what_is_read_after_it() -> int:
    global counter
    reset()
    counter += bump(5) + counter
    leader.health = promote()
    return counter * 100 + deputy.health * 10 + (counter - bump() + counter) // bump(-8)


def case_a_swap() -> int:
    a, b = 1, 2
    a, b = b, a + b
    items = [5, 6, 7]
    items[0], items[-1] = items[-1], items[0]
    c = d = a + 1
    return digits(a, b, items[0], last=items[2]) + c * d


def case_a_local_widens() -> float:
    total = 0
    for step in STEPS:
        total += step
    return total / 2 + A * B


def case_ranges() -> int:
    total, at = 0, 99
    for n in range(10, 0, -3):
        total = total * 3 + n
    for n in range(2, 9, 3):
        n += 1
        total += n
    for at in range(SIZE):
        total += at
    stop = 3
    for _ in range(stop):
        stop += 1
    for _ in range(0):
        at = -1
    return total * 100 + at * 10 + stop


def case_what_every_break_has_given_a_value_lasts() -> float:
    n = 0
    while True:
        square = n * n
        if square > 30:
            break
        n += 1
    total = 0
    for x in range(2):
        total += log[x] * 0 + CORNERS[x][1]
    for x in STEPS:
        total += x
    return square + total


def case_loops_over_lists() -> int:
    items, total = [0] * SIZE, 0
    fill(items, 3)
    for at, each in enumerate(items):
        total += at * each
    for each, (left, right) in zip(items, CORNERS):  # noqa: B905
        total += each * left - right
    for each in reversed(items):
        total = total * 2 + each
    return total


def case_generators() -> float:
    items, n = [3, -1, 4, -5], 1000
    found = any(n > 3 for n in items) + 2 * all(n > 0 for n in items) + 4 * all(items)
    return found + sum(n * n for n in items if n < 0) + max(items) * min(n / 2 for n in items) + n + min(3, n, 2.5)


def case_membership() -> int:
    n, items = 4, [3, 4]
    return (n in (1, 4)) + 2 * (n not in items) + 4 * (3 in items) + 8 * ((2, 3) in CORNERS)


def case_match() -> int:
    total = 0
    for mode in (Mode.IDLE, Mode.RUN, Mode.FALL, Mode.LAND, 0):
        match mode:
            case Mode.IDLE | Mode.FALL:
                part = 1
            case Mode.RUN if total > 100:
                part = 2
            case 11:
                part = 3
            case _:
                part = 4
        total = total * 10 + part
    return total + Mode.LAND


def case_records_are_values() -> float:
    first = Span(Pair(2, 1.5))
    second = replace(first, weight=3)
    spans[1] = second
    old = spans[1]
    spans[1] = first
    left, right = old.ends
    return old.load + spans[1].load + spans[0].load + (first == second) + 2 * (first.ends == second.ends) + left * right


def case_objects_are_shared() -> int:
    first = enemies[0]
    enemies[0], enemies[2] = enemies[2], enemies[0]
    first.health += 10
    for each in enemies:
        each.hurt()
        each.friend = boss
    twins[0].hurt(by=2)
    boss.marks[1] = 5
    best: Enemy | None = None
    for each in enemies:
        if best is None or each.health > best.health:
            best = each
    assert best is not None and best.friend is boss
    return digits(enemies[2].health, twins[1].health, best.friend.marks[1], last=first.marks[1]) + (best is first)


def case_a_list_of_lists() -> int:
    row = grid[1]
    row[2] += limit
    return grid[1][2] * 100 + grid[0][-1] + len(grid) * len(row)


def case_bits_and_bools() -> int:
    n, yes = 0x5A, True
    return (~n & 0xFF) + (n << 3 >> 1 | 1) + (-n >> 2) + (yes + yes) + (yes ^ yes) + (+n if yes & (n > 0) else 0)


def case_a_large_int_compares_with_a_float() -> int:
    big, half = 100000, 0.5
    return (big > half) + 2 * (big == half) + 4 * (-big < half)


def case_math_is_in_radians() -> float:
    one, far = 1.0, 2000.0
    waves = math.sin(one) + math.cos(math.pi / 3) + math.tan(0.5) + math.atan2(-one, -2) + math.acos(0.25)
    return waves + math.sin(far) + math.sqrt(2) + math.log(10) + math.exp(one) + math.hypot(3, 4) + math.degrees(one)


def case_a_large_int_is_divided_by_a_float() -> float:
    total = 0.0
    for n in (100003, -100003, 7, -7, 0):
        for by in (1000.5, -250.25, 60.0):
            total = total / 2 + n / by + n // by + n % by + by // (n + 1)
    return total


def case_a_large_int_keeps_its_order_among_floats() -> float:
    n = 100000
    return min(n, 2.5) + max(-n, 0.25, -1)


def case_a_local_is_an_int_until_it_is_given_a_float() -> float:
    seconds = 90000
    rest = seconds % 7
    seconds /= 60
    if rest:
        part = 1
    else:
        part = 3
        part /= 2
    return seconds + log[rest] * 0 + rest + part


def tally(seen: list[int] = [0]) -> int:  # noqa: B006
    seen[0] += 1
    return seen[0]


def case_calls_share_a_default() -> int:
    return tally() + 10 * tally()


def case_enumerate_starts_where_it_is_told() -> int:
    total, first = 0, 2
    for at, each in enumerate((4, 5), first):
        first += 10
        total += at * each
    return total + sum(at for at, _ in enumerate(CORNERS, start=1))
