"""Keeps walkers apart. Each step sorts them into a grid that wraps around, so that each meets only its neighbours."""

from magicengine.script import *

from .navmesh import leftward, plan

CELL: float = given("crowd cell")  # Twice the greatest distance at which two walkers mind each other.
_SIDE = 32  # Cells.
_MOST_MET = 16  # By one walker in one step, so that a heap of them costs no more than a crowd.
_ROOM = 1.2  # They make way at this many times the distance at which they would touch.
_FIRMNESS = 0.3  # The share of an overlap that a step undoes.
_FASTEST = 0.1  # Metres a step.


@dataclass
class Member:
    feet: Vec3
    radius: float
    rests: bool
    queues: bool  # It waits at `end`, or behind others who do.
    end: Vec2
    next: int  # In its cell, from 1.


@dataclass
class Cell:
    round: int  # `first` holds only in this one.
    first: int


members: list[Member] = scratch("crowd members")
grid: list[Cell] = scratch("crowd grid")
rounds = 0
met_queue = False


def begin_crowd() -> None:
    global rounds
    rounds += 1


def join_crowd(number: int, feet: Vec3, radius: float, rests: bool, queues: bool, end: Vec2) -> None:
    cell = grid[_cell(floor(feet.x / CELL), floor(feet.z / CELL))]
    members[number] = Member(feet, radius, rests or queues, queues, end, cell.first if cell.round == rounds else 0)
    cell.round = rounds
    cell.first = number + 1


def crowd_push(number: int, stride: Vec2, height: float) -> Vec2:
    """Away from those that are too near, and round those that are ahead. Whoever rests gives way to whoever walks."""
    global met_queue
    met_queue = False
    feet, radius = members[number].feet, members[number].radius
    column, row = floor(feet.x / CELL - 0.5), floor(feet.z / CELL - 0.5)
    push, met = Vec2(), 0
    for corner in range(4):
        cell = _cell(column + (corner & 1), row + (corner >> 1))
        other = grid[cell].first - 1 if grid[cell].round == rounds else -1
        while other >= 0 and met < _MOST_MET:
            away, room = plan(feet - members[other].feet), (radius + members[other].radius) * _ROOM
            is_near = abs(away.x) < room and abs(away.y) < room and abs(feet.y - members[other].feet.y) < height
            if is_near and other != number:
                met += 1
                push += _parting(number, other, away, room, stride)
            other = members[other].next - 1
    length = push.length()
    return Vec2() if length < 0.001 else push * (min(length, _FASTEST) / length)


def is_behind_queue() -> bool:
    """Whether the last `crowd_push` met one who waits for the same place, and is nearer to it."""
    return met_queue


def _parting(number: int, other: int, away: Vec2, room: float, stride: Vec2) -> Vec2:
    global met_queue
    distance, end = away.length(), members[number].end
    if distance < room and members[other].queues and end.distance_to(members[other].end) < 1:
        lead = end.distance_to(plan(members[number].feet)) - end.distance_to(plan(members[other].feet))
        met_queue = met_queue or lead > distance / 4
    if members[number].rests:  # It moves only once it is touched, so that a crowd comes to rest.
        room /= _ROOM
    if distance >= room:
        return Vec2()
    if distance < 0.001:  # Each pair parts along a line of its own.
        angle = (number + other) % 200 * 137.5
        way = Vec2(cos(angle), sin(angle)) * sign(number - other)
    else:
        way = away / distance
    force = (room - distance) * _FIRMNESS
    if members[other].rests and not members[number].rests:
        force /= 3
    if way.dot(stride) >= 0:
        return way * force
    return (way + Vec2(way.y, -way.x) * (1 if leftward(way, stride) >= 0 else -1)) * force


def _cell(column: int, row: int) -> int:
    return (column & _SIDE - 1) + (row & _SIDE - 1) * _SIDE
