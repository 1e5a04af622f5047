"""Finds places for props and furniture, and for what stands by them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice, zip_longest
from typing import NamedTuple

from ...report.words import listed
from ...specs.document import Table
from ...specs.grammar import SIDES
from .pieces import Piece, Placed, Volume
from .plots import Chance, Plot, Unmet, ends
from .rules import UNMET
from .site import BOX, Site, Step, Thing

_TRIES, _TRIES_FOR_A_WISH = 80, 12
_OFF_THE_WALL = (0.01, 0.06, 0.15, 0.3)  # Skirting and sills may be in the way.
Wishes = list[Callable[[], object]]


class Prop(NamedTuple):
    """One that is to be placed."""

    stated: Table
    chance: Chance
    piece: Piece
    scale: float
    gap: float
    is_needed: bool
    host: str = ""  # The id of what it goes by.

    @property
    def is_on_top(self) -> bool:
        return self.stated.get("at") == "top"

    def at(self, spot: Plot, y: float = 0) -> Placed:
        """`spot` is the middle of its base, and the way that it faces before its own `turn`."""
        turn = self.stated.get("turn", 0)
        plot = spot._replace(width=self.piece.width * self.scale, depth=self.piece.depth * self.scale)
        degrees = round(self.chance.number((0, 360) if turn == "any" else turn))
        return Placed(self.piece, plot.turned(degrees), y + self.stated.get("y", 0), self.scale)


def _needed_by(stated: Table) -> list[str]:
    needed = (other for other in stated.get("with", ()) if ends(other.get("count", 1))[0])
    return [name for other in needed for name in (f"`{other['piece']}`", *_needed_by(other))]


def _base(placed: Placed) -> Volume:
    """What stands on the ground: a tree's trunk, and not its crown."""
    return placed.volume(placed.piece.solid or placed.piece.bounds)


def _backed_onto(frame: Plot, placed: Placed, v: float) -> Placed:
    """Moved so that the back of its base is at `v` in a frame."""
    u, was = frame.local(placed.plot.x, placed.plot.z)
    x, z = frame.point(u, was + v - frame.span_of(_base(placed).plot)[2])
    return placed._replace(plot=placed.plot._replace(x=x, z=z))


class Furnisher:
    """Places what one rule's `place` lists."""

    def __init__(self, site: Site, step: Step) -> None:
        self._site, self._step, self._plot = site, step, step.plot

    def furnish(self) -> None:
        """What must be there is placed now, and the rest is wished for."""
        for index, stated in enumerate(self._step.rule["place"]):
            chance = self._step.chance.below(f"{stated['piece']}{index}")
            line = self._line(stated, chance) if "every" in stated else []
            needed, wanted = (0, len(line)) if "every" in stated else self._counts(stated, chance)
            self._site.count(wanted, self._step)
            for number, prop in enumerate(self._props(stated, chance, needed, wanted, is_matched=bool(line))):
                spots = self._in_line(prop, *line[number]) if line else self._spots(prop)
                if not prop.is_needed:
                    self._site.wish(prop.chance.random(), partial(self._place, prop, spots))
                elif not self._place(prop, spots):
                    what = f"`{stated['piece']}`" + (f" number {number + 1}" if number else "")
                    what += f", with {listed(others)} by it," if (others := _needed_by(stated)) else ""
                    raise Unmet(stated, "piece", f"{what} finds no place in a plot of {self._plot}")

    def _counts(self, stated: Table, chance: Chance) -> tuple[int, int]:
        if "density" in stated:
            return 0, int(
                chance.number(stated["density"]) * self._plot.width * self._plot.depth / 100 + chance.random()
            )
        return int(ends(stated.get("count", 1))[0]), chance.whole(stated.get("count", 1))

    def _props(self, stated: Table, chance: Chance, needed: int, wanted: int, is_matched: bool) -> Iterator[Prop]:
        """Those in a row, or round one table, are all the same piece."""
        kit = self._site.kit
        if pieces := kit.of(stated["piece"]) if needed else kit.pieces[stated["piece"]]:
            pieces = [chance.pick(pieces)] if is_matched else pieces
            for number in range(wanted):
                own = chance.below(str(number))
                scale, gap = round(own.number(stated.get("scale", 1)), 2), own.number(stated.get("gap", 0))
                yield Prop(stated, own, own.pick(pieces), scale, gap, number < needed)

    def _line(self, stated: Table, chance: Chance) -> list[tuple[Plot, float]]:
        """For `every`: the plot as it faces away from an edge, and a `u` along that edge."""
        at, every, spots = stated["at"], chance.number(stated["every"]), []
        for frame in [self._plot] if at == "centre" else map(self._from_edge, SIDES if at == "wall" else [at]):
            count = int(frame.width / every + 0.5)
            spots += [(frame, frame.width * ((index + 0.5) / count - 0.5)) for index in range(count)]
        return spots

    def _from_edge(self, side: str) -> Plot:
        return self._plot.facing(side).facing("back")

    def _in_line(self, prop: Prop, frame: Plot, u: float) -> Iterator[Placed]:
        for shift in (0, 0.5, -0.5, 1, -1):  # Off a doorstep.
            placed = prop.at(frame.part(u + shift, 0, 0, 0))
            if prop.stated["at"] == "centre":
                yield placed
            else:
                yield from (_backed_onto(frame, placed, prop.gap + off - frame.depth / 2) for off in _OFF_THE_WALL[::3])

    def _spots(self, prop: Prop) -> Iterator[Placed]:
        at, chance, plot = prop.stated.get("at", "anywhere"), prop.chance, self._plot
        tries = _TRIES if prop.is_needed else _TRIES_FOR_A_WISH
        doors = self._site.space.near(plot.inset(0.01).shape, ["door"]) if at == "door" else []
        for attempt in range(tries):
            if at in ("anywhere", "centre"):
                spread = 0.5 if at == "anywhere" else 0.4 * attempt / tries
                free = plot.inset(prop.gap)
                u, v = (chance.between(-spread, spread) * side for side in (free.width, free.depth))
                spot = plot.part(u, v, 0, 0)
                yield prop.at(spot.turned(90 * chance.whole((0, 3))) if prop.is_needed and attempt > 20 else spot)
            elif at != "door":
                frame = self._from_edge(at if at in SIDES else chance.pick(SIDES))
                spots = self._by_the_wall(prop, frame, at == "corner" or (at == "wall" and attempt % 4 == 3))
                yield from islice((placed for placed in spots if self._is_free(placed, False)), 1)
            elif doors and (ground := chance.pick(doors).plot):
                aside = (ground.width + prop.piece.width * prop.scale) / 2 + chance.between(0.05, 0.4)
                placed = prop.at(ground.part(chance.pick((-aside, aside)), 0, 0, 0))
                yield from (_backed_onto(ground, placed, prop.gap + off - ground.depth / 2) for off in _OFF_THE_WALL)

    def _by_the_wall(self, prop: Prop, frame: Plot, is_in_corner: bool) -> Iterator[Placed]:
        placed = prop.at(frame.part(0, 0, 0, 0))
        left, right, _, _ = frame.span_of(_base(placed).plot)
        share = prop.chance.pick((0, 1)) if is_in_corner else prop.chance.random()
        for off in _OFF_THE_WALL:
            half = frame.width / 2 - prop.gap - off
            x, z = frame.point((-half - left) * (1 - share) + (half - right) * share, 0)
            yield _backed_onto(
                frame, placed._replace(plot=placed.plot._replace(x=x, z=z)), prop.gap + off - frame.depth / 2
            )

    def _beside(self, prop: Prop, host: Placed, count: int) -> Iterator[Placed]:
        at, whole = prop.stated.get("at", "front"), host.volume(host.piece.bounds).plot
        if at == "under":
            yield prop.at(whole)
        elif at == "top":
            for attempt in range(_TRIES_FOR_A_WISH):
                spread = 0.4 if attempt or count > 1 else 0
                u, v = (prop.chance.between(-spread, spread) * side for side in (whole.width, whole.depth))
                placed = prop.at(whole.part(u, v, 0, 0), host.y + host.piece.top * host.rise)
                if whole.holds(_base(placed).plot):
                    yield placed
        elif at in ("left", "right"):  # In a row with it, back to back with the same wall.
            for place in range(count):
                placed = prop.at(whole, host.y)
                left, right, _, _ = whole.span_of(placed.volume(prop.piece.bounds).plot)
                out = whole.width / 2 + prop.gap + 0.005 + place * (right - left + prop.gap + 0.005)
                x, z = whole.point(out - left if at == "right" else -out - right, 0)
                placed = placed._replace(plot=placed.plot._replace(x=x, z=z))
                yield from (_backed_onto(whole, placed, off - whole.depth / 2) for off in (0, *_OFF_THE_WALL[1:]))
        else:
            sides = sorted(SIDES, key=lambda side: -whole.facing(side).width) if at == "around" else [at]
            rows = [self._facing(prop, whole.facing(side), -(-count // min(2, len(sides)))) for side in sides]
            for pair in (rows[:2], rows[2:]):  # A table's long sides fill first.
                yield from (placed for rank in zip_longest(*pair) for placed in rank if placed)

    def _facing(self, prop: Prop, host: Plot, most: int) -> Iterator[Placed]:
        count = max(1, min(most, int(host.width / (prop.piece.width * prop.scale + 0.05))))
        for index in range(count):
            placed = prop.at(host.part(host.width * ((index + 0.5) / count - 0.5), 0, 0, 0).turned(180))
            trim = host.span_of(_base(placed).plot)[2] - host.span_of(placed.volume(prop.piece.bounds).plot)[2]
            yield _backed_onto(host, placed, host.depth / 2 + prop.gap + trim + 0.01)

    def _place(self, prop: Prop, spots: Iterable[Placed], later: Wishes | None = None) -> bool:
        """At the first spot that takes it and all that it needs by it. Its wishes for more go in `later`."""
        site, id = self._site, self._id_of(prop)
        site.count(1, self._step)
        if id in site.edited:
            self._accompany(id, prop, later)
            return True
        if not (prop.is_needed or site.purse.affords([prop.piece], BOX if prop.piece.solid else 0)):
            site.unaffordable += 1
            return False
        for placed in spots:
            wishes: Wishes = []
            if self._has_room(prop, placed) and site.attempt(partial(self._put, id, prop, placed, wishes)):
                self._put_off(wishes, later)
                return True
        return False

    def _id_of(self, prop: Prop) -> str:
        return self._site.id_for(prop.stated["piece"], prop.chance.path)

    def _put_off(self, wishes: Wishes, later: Wishes | None) -> None:
        if later is not None:
            later += wishes
            return
        for wish in wishes:
            self._site.wish(0, wish)

    def _accompany(self, id: str, prop: Prop, later: Wishes | None) -> None:
        """Places what goes by a prop that was edited. The edit stands, even if it leaves no room for that."""
        if not (host := self._site.edited[id]):
            return
        wishes: Wishes = []
        for other, spots in self._companions(id, prop, host):
            if not other.is_needed:
                wishes.append(partial(self._place, other, spots))
            elif not self._place(other, spots, wishes):
                message = f"`{id}`, as it was edited, has no room for `{other.stated['piece']}` by it"
                warning = UNMET.at(other.stated.key_place("piece"), message, subjects=[id], severity="warning")
                self._site.warnings.append(warning)
        self._put_off(wishes, later)

    def _has_room(self, prop: Prop, placed: Placed) -> bool:
        """A quick look, before the dear test of whether it bars a way."""
        return self._is_free(placed, prop.is_on_top) and all(
            self._id_of(other) in self._site.edited or any(self._has_room(other, spot) for spot in spots)
            for other, spots in self._companions("", prop, placed)
            if other.is_needed
        )

    def _companions(self, id: str, prop: Prop, host: Placed) -> Iterator[tuple[Prop, Iterator[Placed]]]:
        for index, stated in enumerate(prop.stated.get("with", ())):
            chance = prop.chance.below(f"{stated['piece']}{index}")
            needed, wanted = self._counts(stated, chance)
            if prop.is_needed or self._site.kit.pieces[stated["piece"]]:
                for other in self._props(stated, chance, needed, wanted, is_matched=stated.get("at") != "top"):
                    yield other._replace(host=id), self._beside(other, host, wanted)

    def _is_free(self, placed: Placed, is_on_top: bool) -> bool:
        space, piece, base = self._site.space, placed.piece, _base(placed)
        if not self._plot.holds(base.plot):
            return False
        if piece.is_flat and not placed.y:
            zones = space.overlapping(base._replace(high=1), ["zone", "wall", "rug"])
        else:
            whole = placed.volume(piece.bounds)
            # What it stands on may be higher elsewhere, and is the only thing that starts below it there.
            if any(not is_on_top or claim.low >= whole.low - 0.01 for claim in space.overlapping(whole, ["body"])):
                return False
            zones = space.overlapping(whole, ["wall"]) + space.overlapping(base, ["zone", "clear"])
        path = self._step.chance.path
        return all(claim.role == "zone" and path[: len(claim.path)] == claim.path for claim in zones)

    def _put(self, id: str, prop: Prop, placed: Placed, wishes: Wishes) -> bool:
        site, piece = self._site, prop.piece
        thing = site.add(Thing(id, "prop", self._step, placed.plot, parts=[placed]))
        thing.stands_on = prop.host if prop.is_on_top else ""
        if piece.solid and not placed.y:
            if not site.space.try_obstructing(_base(placed).plot.shape):
                return False
            thing.boxed += [] if piece.scene else [placed]
        whole = placed.volume(piece.bounds)
        if piece.is_flat and not placed.y:
            site.space.take("rug", whole._replace(high=1))
        else:
            site.space.take("body", whole)
        site.purse.pay([piece], BOX * len(thing.boxed))
        if "clear" in prop.stated and not self._keep_clear(thing, whole.plot, prop.stated["clear"]):
            return False
        for other, spots in self._companions(id, prop, placed):
            if not other.is_needed:
                wishes.append(partial(self._place, other, spots))
            elif not self._place(other._replace(is_needed=prop.is_needed), spots, wishes):
                return False
        return True

    def _keep_clear(self, thing: Thing, plot: Plot, depth: float) -> bool:
        site = self._site
        clear, standing = Volume(plot.ahead(max(depth, 0.01)), 0, 1), plot.ahead(2 * site.space.reach + 0.04)
        if site.space.overlapping(clear, ["wall"]) or any(c.low < 0.5 for c in site.space.overlapping(clear, ["body"])):
            return False
        spots = (standing.part(share * plot.width, 0, 0, 0) for share in (0, 0.4, -0.4))  # It may be in a corner.
        if not (spot := next((spot for spot in spots if site.space.can_stand(spot.x, spot.z)), None)):
            return False
        site.space.take("clear", clear)
        site.goal(thing, "access", spot)
        return True
