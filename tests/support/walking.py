"""Levels with walkers and cameras in them, and where their actors are as they play."""

import json
import re

import numpy as np

from support.levels import AGENT
from support.logic import in_javascript, logic, session_of
from support.scenes import mesh, node


def mir(value):
    """A list, or nested mappings of numbers."""
    return re.sub(r'"(\w+)": ', r"\1=", json.dumps(value if isinstance(value, dict) else list(map(float, value))))


def vec(point):
    return "Vec3({:.4f}, {:.4f}, {:.4f})".format(*point)


def solid(id, x0, x1, y0, y1, z0=-3, z1=3):
    attrs = f"size={mir([x1 - x0, y1 - y0, z1 - z0])}, position={mir([(x0 + x1) / 2, y0, (z0 + z1) / 2])}"
    return node(id, "shape.box", attrs) + logic(f"{id}_solid", "collider", f"node={id}")


def scenery(studio, level):
    studio.write({"level.obj": level.obj()})
    return mesh("level", "level.obj") + logic("level_solid", "collider", "node=level")


def walker(id, at, agent=None, attrs="", speed=6, **scripts):
    """Its variables `ID_arrived` and `ID_no_way` follow the calls of those names."""
    step = [scripts.pop("step", ""), f"{id}_arrived = arrived(self); {id}_no_way = no_way(self)"]
    return "".join(
        (
            node(id, "group", f"position={mir(at)}"),
            logic(f"{id}_body", "character", f"node={id}, speed={speed}, agent={mir(AGENT | (agent or {}))}"),
            logic(f"{id}_way", "walker", ", ".join(filter(None, (f"node={id}", attrs)))),
            *(logic(f"{id}_{name}", "var", "type=bool, scope=game") for name in ("arrived", "no_way")),
            logic(f"{id}_mind", "machine", f"node={id}", step=step, **scripts),
        )
    )


class Game:
    def __init__(self, studio, *nodes):
        self.studio, self.session, self.digests = studio, session_of(studio, *nodes), []
        self._rows = studio.resolved().slot_of

    def __getitem__(self, variable):
        return self.session.snapshot()[variable]

    def poses(self, id):
        """x, y, z, roll and yaw: of a node, and then of each copy."""
        addresses = (address for address, row, *_ in self.session.compiled.actors if row == self._rows[id])
        return np.array([self.session.memory[address : address + 5] for address in addresses]) / 65536

    def at(self, id):
        return self.poses(id)[0, :3]

    def play(self, steps, *ids, until=None, given=()):
        """For each of the ids, where it was at first and after each step."""
        trails = [[self.at(id) for id in ids]]
        for _ in range(steps):
            self.session.step(given)
            self.digests.append(self.session.digest())
            trails.append([self.at(id) for id in ids])
            if until and until():
                break
        return np.reshape(trails, (len(trails), len(ids), 3)).transpose(1, 0, 2)

    def digests_in_javascript(self):
        packs = list(map(str, (self.studio.root / "out").rglob("*.pack")))
        return in_javascript("play", [{"packs": packs, "seed": 0, "presses": [], "steps": len(self.digests)}])[0][
            "digests"
        ]


def length_of(points):
    return np.linalg.norm(np.diff(np.asarray(points)[:, ::2], axis=0), axis=1).sum()
