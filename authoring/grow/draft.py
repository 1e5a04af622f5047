"""A site beside the nodes that stay from an earlier scene, and how to grow round those."""

import math
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace

import shapely

from ...scene.model import Scene
from .derivation import Brief
from .edits import Edits, unit_of
from .pieces import Placed
from .proof import Body, goals_of
from .site import Site, Thing
from .space import Claim

_STILL = 0.002  # Positions are rounded.


@dataclass(frozen=True)
class Draft:
    """A scene that is yet to be judged."""

    site: Site
    edits: Edits
    scene: Scene
    bodies: Sequence[Body]
    staying: frozenset[str]  # The units that are as someone left them.
    placed: Container[str]  # The scenes that the grammar places, which its budget leaves out.

    @property
    def fixtures(self) -> list[Body]:
        """The bodies that did not grow with this site."""
        return [body for body in self.bodies if body.unit in self.staying or body.unit not in self.site.things]

    def has_moved_a_support(self) -> bool:
        """Whether a prop has been taken from under what stands on it."""
        things = self.site.things
        supports = {thing.stands_on for id, thing in things.items() if id not in self.staying}
        return any(self._has_moved(things[id]) for id in supports & self.staying & things.keys())

    def making_room(self, brief: Brief) -> Brief:
        """The same choices, less the room and the triangles that the fixtures take."""
        site, scene = self.site, self.scene
        # What has doorways and has not moved claims its own room as it grows again, and leaves those open.
        regrown = {id for id, each in site.things.items() if each.meshed and not self._has_moved(each)}
        standing = frozenset(id for id in self.staying - regrown if id not in self.placed)
        edited: dict[str, Placed | None] = dict.fromkeys(self.staying)
        for id, thing in site.things.items():
            if thing.kind == "prop" and (id in self.staying or self.edits.is_deleted(id)):
                edited[id] = self._as_left(thing)
        drawn = (each for each in scene.drawn if unit_of(scene.module.placement_of(each.node)) in standing)
        taken = [*self._claims(brief, regrown), *self._goals(brief, standing)]
        spent = {"tri": sum(each.geometry.tri for each in drawn)}
        return replace(brief, retries=site.retries, edited=edited, taken=taken, spent=spent)

    def _claims(self, brief: Brief, regrown: set[str]) -> Iterator[Claim]:
        for body in (body for body in self.fixtures if body.unit not in regrown):
            outline = shapely.multipoints(body.triangles().reshape(-1, 3)[:, ::2]).convex_hull  # pyright: ignore
            low, high = body.box[:, 1].tolist()
            yield Claim("body", outline, low, high, owner=body.unit)
            if body.is_solid and low < brief.agent.height:
                yield Claim("obstacle", outline)

    def _goals(self, brief: Brief, units: frozenset[str]) -> Iterator[Claim]:
        for id, (x, _, z) in goals_of(self.scene).items():
            if unit_of(id) in units:
                point = shapely.Point(x, z)
                yield Claim("goal", point)
                yield Claim("clear", point.buffer(brief.agent.radius + 0.1, cap_style="square"))

    def _pose(self, id: str) -> tuple[float, float, float, float, float]:
        """A node's position, yaw and scale in height."""
        world = self.scene.slots[self.scene.slot_of[id]].world
        x, y, z = world[3::4]
        return x, y, z, math.degrees(math.atan2(world[2], world[10])), math.hypot(*world[1::4])

    def _as_left(self, thing: Thing) -> Placed:
        """Where a prop is in the scene, or would be if it had not been deleted."""
        placed = thing.parts[0]
        if thing.id not in self.scene.slot_of:
            return placed
        piece, (x, y, z, yaw, scale) = placed.piece, self._pose(thing.id)
        rise = scale / piece.scale
        u, up, v = (each * rise for each in piece.origin)
        frame = placed.plot._replace(x=x, z=z, yaw=round(yaw - piece.turn, 2) % 360)
        return Placed(piece, frame.part(-u, -v, piece.width * rise, piece.depth * rise), round(y - up, 3), rise)

    def _has_moved(self, thing: Thing) -> bool:
        if thing.id not in self.staying or thing.id not in self.scene.slot_of:
            return False
        if thing.kind == "prop":
            was, now = thing.parts[0], self._as_left(thing)
            shift = math.dist((was.plot.x, was.y, was.plot.z, was.rise), (now.plot.x, now.y, now.plot.z, now.rise))
            yaw = now.plot.yaw
        else:
            x, y, z, yaw, scale = self._pose(thing.id)
            shift = math.dist((thing.plot.x, 0, thing.plot.z, 1), (x, y, z, scale))
        return shift > _STILL or abs(math.remainder(yaw - thing.plot.yaw, 360)) > 0.5
