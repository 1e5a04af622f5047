"""Scenes with an interface, and what is seen of it. A node is found by its `tag`, which is the red of its colour."""

import numpy as np

from magicengine.engine.pack.package import open_package
from magicengine.engine.pack.sprites import Ink
from magicengine.engine.runtime.game import Game
from magicengine.engine.runtime.logic.script import Playback
from support.scenes import node

WIDE, TABLET = {"screen": [1600, 900]}, {"screen": [1024, 768]}
PHONE = {"screen": [400, 880], "safe": [0, 48, 0, 32], "touch": True}
PHONE_TURNED = {"screen": [880, 400], "safe": [48, 0, 48, 20], "touch": True}
SCREENS = WIDE, TABLET, PHONE, PHONE_TURNED


def ui(id, op, attrs="", tag=None):
    keys = {"bar": ["background"], "slider": ["background"], "button": ["color", "hover_color", "pressed_color"]}
    keys = keys.get(op, ["color"])
    tags = [f"{key}=[{tag / 64}, {look / 4}, 0]" for look, key in enumerate(keys)] if tag else []
    return node(id, f"ui.{op}", ", ".join(filter(None, (attrs, *tags))))


def built(studio, *nodes):
    said = studio.scene(*nodes).build()
    assert said.status == 0, said.diagnostics
    return open_package(studio.root / "out", "out")


class Play:
    """Lengths are the interface's own, from the top left."""

    def __init__(self, package, screen=WIDE, *lines):
        self._script = Playback([screen, *lines])
        self.game = Game(package, given=self._script.start)
        self.size = np.array(screen["screen"]) * 100 / min(screen["screen"])

    def run(self, steps):
        for _ in range(steps):
            self.game.step(self._script.next(self.game.session))
        return self.game.session.snapshot()

    def quads(self, tag):
        rows = self.game.stage.snapshot().quads.on_screen()
        return rows[np.isclose(rows["color"][:, 0], tag / 64)]

    def boxes(self, tag):
        """Left, top, width and height."""
        quads, high = self.quads(tag), self.size[1]
        (left, bottom), width, height = quads["corner"][:, :2].T, quads["across"][:, 0], quads["up"][:, 1]
        return np.column_stack(
            (left * high + self.size[0] / 2, (0.5 - bottom - height) * high, width * high, height * high)
        )

    def box(self, tag):
        [box] = self.boxes(tag)
        return box.tolist()

    def middle(self, tag):
        """As a script's `pointer` takes it."""
        left, top, width, height = self.boxes(tag)[0]
        return (np.array([left + width / 2, top + height / 2]) / self.size).tolist()

    def glyphs(self, tag):
        """What tells each from any other, in the order that they are set."""
        return [(*each["rect"], each["ink"]) for each in self.quads(tag) if each["ink"] >= Ink.GLYPH]

    def lines(self, tag, em=5):
        """How many glyphs each has."""
        boxes = self.boxes(tag)
        middles = boxes[:, 1] + boxes[:, 3] / 2
        return [len(each) for each in np.split(middles, np.flatnonzero(np.diff(middles) > em * 0.7) + 1)]
