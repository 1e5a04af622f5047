"""Staircases as straight flights. A plan gives only a box, so the rooms around it tell which way it climbs."""

from dataclasses import replace
from itertools import product

from shapely import LineString, Point

from ..notes import Notes
from ..rules import GUESSED, LEFT_OUT
from .model import RADIUS, SAME_FLOOR, Flight, House, Piece, Plan, Room, Wall, placed

_WIDEST_LANDING = 1.2


def with_stairs(house: House, staircases: list[Piece], notes: Notes) -> House:
    rooms, pieces, flights = house.rooms, list(house.pieces), []
    for staircase in staircases:
        wells = [room for room in _above(staircase, rooms) if _is_cut_away(room, staircase)]
        rooms = [room for room in rooms if room not in wells]
        for room in wells:
            notes.add(LEFT_OUT, "floors that a staircase cuts away", room.name, severity="note", area=room.floor.area)
    for staircase in staircases:
        if flight := _flight(staircase, rooms, house.walls, notes):
            flights.append(flight)
        else:
            pieces.append(staircase)
            notes.add(LEFT_OUT, "the way up staircases that join no two rooms in a straight line", staircase.name)
    return replace(house, rooms=rooms, pieces=pieces, flights=flights)


def _above(staircase: Piece, rooms: list[Room]) -> list[Room]:
    """The highest first. The box takes in the handrail, so it may stand well above the floor that it serves."""
    reached = (room for room in rooms if staircase.bottom + SAME_FLOOR < room.elevation <= staircase.top + SAME_FLOOR)
    return sorted(reached, key=lambda room: -room.elevation)


def _is_cut_away(room: Room, staircase: Piece) -> bool:
    return room.floor.intersection(staircase.outline).area > 0.9 * room.floor.area


def _flight(staircase: Piece, rooms: list[Room], walls: list[Wall], notes: Notes) -> Flight | None:
    """Most models climb from front to back. One that turns at an end is unrolled: it slides clear of that wall."""
    width, _, depth = staircase.size
    below = [room for room in rooms if abs(room.elevation - staircase.bottom) <= SAME_FLOOR]
    above, landing = _above(staircase, rooms), min(width, _WIDEST_LANDING)

    def at(z: float) -> Plan:
        return placed((staircase.position[0], staircase.position[2]), staircase.yaw, 0, z)

    def room_at(end: float, outward: int, among: list[Room]) -> Room | None:
        """The room that one steps off into, with no wall in the way."""
        step_off = LineString([at(end - outward * 0.05), at(end + outward * RADIUS)])
        crossed = [wall for wall in walls if wall.outline.intersects(step_off)]
        rooms = (room for room in among if room.floor.contains(Point(step_off.coords[1])))
        return next((room for room in rooms if not any(wall.stands_on(room.elevation) for wall in crossed)), None)

    def onto(room: Room, end: float, outward: int) -> Plan:
        steps = (at(end + outward * centimetres / 100) for centimetres in range(round(100 * RADIUS) + 1))
        return next(point for point in steps if room.floor.intersects(Point(point)))

    for slide, way in product((0, -landing, landing), (1, -1)):
        foot, head = way * (slide + depth / 2), way * (slide - depth / 2)
        lower, upper = room_at(foot, way, below), room_at(head, -way, above)
        if lower and upper and min(width, depth) > 0:
            reason = "a staircase that turns is unrolled into a straight flight" if slide else "a staircase is straight"
            figures = {"rise": upper.elevation - lower.elevation, "run": depth, "moved": abs(slide)}
            notes.add(GUESSED, reason, staircase.name, severity="warning" if slide else "note", **figures)
            return Flight(
                staircase.name, lower.name, onto(lower, foot, way), upper.name, onto(upper, head, -way), width
            )
    return None
