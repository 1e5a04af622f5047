"""A game with physics takes one course in Python, in Chromium and in the mini games."""

import brotli
import pytest

from magicengine.engine.pack.package import open_package
from magicengine.engine.runtime.logic.session import Session
from support.logic import kept, logic
from support.pages import STAND_IN
from support.physics import FLOOR, body, doing, joint
from support.scenes import link, node

# Anything that differs in a last bit grows until it is plain. The scene starts again halfway, in the same module.
HEAP = [
    FLOOR,
    node("hero", "shape.cylinder", "radius=0.3, height=1.7, position=[0, 0, -3]"),
    logic("hero_is", "character", "node=hero") + doing("hero", "walk(self, -self.x, -self.z)"),
    body("crate", "size=[0.6, 0.5, 0.4], position=[0, 3, 0]") + logic("crates", "template", "node=crate, copies=25"),
    body("ball", "radius=0.3, position=[0, 5, 0]", "bounce=0.6", "shape.sphere"),
    body("gem", "radius=0.4, segments=5, scale=[1, 2, 1], position=[0.2, 7, 0]", op="shape.sphere"),
    body("paddle", "size=[3, 0.5, 0.1], position=[1, 0.05, 1]"),
    joint("axle", "hinge", "node=paddle, motor=900, speed=120"),
    kept(knocks="int") + doing("crate", "if struck(self) { knocks += 1 }"),
    logic(
        "rain",
        "machine",
        step=[
            "if steps % 4 == 0 { spawn(crate, random(-0.5, 0.5), 0.5).roll = random(0, 90) }",
            "if steps == 120 { restart() }",
        ],
    ),
]
ADVANCE = "(steps) => magicengine.advance(steps).then(() => [magicengine.digest(), magicengine.snapshot()])"


def in_python(studio, seed, steps):
    session = Session(open_package(studio.root / "out", "out"), seed)
    for _ in range(steps):
        session.step()
    assert session.snapshot()["knocks"] > steps / 20 and session.visits > 1
    return [session.digest(), session.snapshot()]


def test_a_page_has_the_digest_that_python_has(studio, visits):
    assert studio.scene(*HEAP).build(target="web").status == 0
    host = visits.host(studio.package())
    host.held.add(physics := host.file("room"))
    page = visits.started(f"{host.url}?manual&seed=3")
    assert page.evaluate("magicengine.stats.frames") == 1  # The first frame does not wait for the module.
    host.held.remove(physics)
    assert page.evaluate(ADVANCE, 240) == in_python(studio, 3, 240)


@pytest.mark.parametrize(("vendor", "target"), [("wechat", "wechat-android"), ("douyin", "douyin")])
def test_a_mini_game_loads_the_module_from_a_subpackage(studio, visits, vendor, target):
    studio.scene(link("on", "yard.mir"), logic("menu", "machine", step="go(on)")).scene(*HEAP, name="yard.mir")
    assert studio.build(target=target).status == 0
    files = studio.package()
    expanded = {f"{path}.expanded": brotli.decompress(data) for path, data in files.items() if path.endswith(".br")}
    (page := visits.page()).goto(visits.host(files | expanded | STAND_IN).url)
    page.evaluate("(name) => launch({ manual: '' }, name).then(() => magicengine.ready)", vendor)
    assert page.evaluate(ADVANCE, 30) == in_python(studio, 0, 30)
