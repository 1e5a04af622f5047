"""Walkers, a following camera and particles together, in the mini games' stand-in."""

import pytest

from magicengine.engine.pack.package import open_package
from magicengine.engine.runtime.logic.session import Session
from support.logic import after, logic
from support.pages import STAND_IN, drawn
from support.playing import BLACK, RED, area
from support.scenes import node
from support.walking import solid, walker

CHASE = (
    BLACK,
    solid("floor", -8, 8, -1, 0, -6, 6) + solid("wall", -0.2, 0.2, 0, 3, -6, 2),
    walker("guard", (-4, 0, -3), start="go_to(self, Vec3(4, 0, -3))"),
    node("view", "camera") + logic("rig", "camera", "target=guard, distance=3"),
    node("smoke", "particles", "parent=guard, position=[0, 1.5, 0], rate=60, speed=0.2, size=1, color=[1, 0, 0]"),
)


@pytest.mark.parametrize(("vendor", "target"), [("wechat", "wechat-android"), ("douyin", "douyin")])
def test_a_mini_game_plays_and_draws_them(studio, visits, vendor, target):
    assert studio.scene(*CHASE).build(target=target).status == 0
    (page := visits.page()).goto(visits.host(studio.package() | STAND_IN).url)
    page.evaluate("(name) => launch({ manual: '' }, name).then(() => magicengine.ready)", vendor)
    session = Session(open_package(studio.root / "out", "out"))
    assert after(session, 200)["guard_arrived"]
    assert page.evaluate("magicengine.advance(200).then(() => magicengine.digest())") == session.digest()
    assert area(drawn(page), RED) > 200 and visits.said == []
