"""A player with a game in it, and a package that arrives in parts."""

import gc
import itertools
import weakref

import numpy as np
import pytest

from magicengine.engine.pack.package import open_package
from magicengine.engine.platform.window import FINGER, Change, Input
from magicengine.engine.rhi.device import Device, open_device
from magicengine.engine.runtime.player import Player
from magicengine.engine.runtime.streaming import Stream
from magicengine.engine.world.scheduler import JOB_SLICE
from support.games import WALKER
from support.gl import require_gl
from support.pages import walk
from support.playing import BLACK, CAMERA, GREEN, RED, area, coloured
from support.recording import RecordingBackend
from support.scenes import ball_glb, mesh, node

STEP = 16_666_667


class Table:
    """A player, and its clock."""

    def __init__(self, studio, device=lambda profile: Device(RecordingBackend(), profile), **settings):
        self.now, self.package = 0, open_package(studio.root / "out", "out")
        self.player = Player(device, self.package, None, (96, 72), lambda: self.now, **settings)

    def __enter__(self):
        return self, self.player

    def __exit__(self, *_):
        self.player.close()

    def frames(self, count=1, *changes, **input):
        pressed = frozenset(each.source for each in changes if each.is_down)
        self.player.update(Input(pressed=pressed, changes=changes, **input))
        for _ in range(count):
            self.now += STEP
            self.player.update(Input())

    def seen(self):
        self.player.shows_budget = False
        return self.player.scene.device.read_texture(self.player.draw())[::-1]

    def onward(self, frames=3):
        self.frames(frames, *tap(self.player.game.session.inputs["n_next"].keys[0]))


def tap(source, at=None):
    return Change(source, True, at), Change(source, False, at)


def hero(player):
    stage = player.scene.stage
    return stage.world_matrices([stage.node("n_hero")])[0, 0, 3]


def test_taps_between_steps_all_count_and_the_viewer_gives_way(studio):
    studio.scene(*WALKER).build()
    with Table(studio) as (table, player):
        table.frames(6, *tap("tab"), *tap("tab"), drag={"left": (9, 9)}, scroll=1)
        assert (hero(player), player.shows_budget, player.orbit) == (0, False, None)
        table.frames(2, *tap("0"))
        assert (hero(player), player.game.session.steps) == (0.5, 8)
        assert player.spare_keys(Input(pressed=frozenset(["escape", "q"]))) == {"q"}


@pytest.mark.parametrize("x, taps", [(0.49, 0), (0.5, 1), (1, 1), (7, 1)])
def test_a_touch_holds_the_input_whose_area_it_is_in(studio, x, taps):
    studio.scene(*WALKER).build()
    with Table(studio) as (table, player):
        table.frames(2, *tap(FINGER, (x, 1)))
        assert player.game.session.snapshot()["n_taps"] == taps


def test_a_restart_keeps_the_renderer_and_another_scene_starts_afresh_with_the_same_seed(studio):
    studio.scene(*WALKER).build()
    with Table(studio, seed=5) as (table, player):
        renderer = player.scene.renderer
        table.frames(2, *tap("0"))
        first = player.game.session.snapshot()
        table.frames(2, *tap("r"))
        assert (hero(player), player.scene.renderer, player.game.session.visits) == (-1, renderer, 2)
        studio.scene(*WALKER, coloured("n_more", RED)).build()
        player.swap(open_package(studio.root / "out", "out"))
        table.frames(2, *tap("0"))
        assert player.game.session.snapshot() == first


def test_a_fault_stops_the_game_on_its_last_frame_until_a_new_build(studio):
    require_gl()
    studio.scene(*WALKER).build()
    with Table(studio, open_device) as (table, player):
        table.frames(2, *tap("0"))
        before = table.seen()
        table.frames(5, *tap("x"), *tap("0"))
        assert [(each.code, each.subjects[0]) for each in player.trouble.diagnostics] == [("logic/endless", "n_rule")]
        assert player.game.session.steps == 3 and np.array_equal(table.seen(), before)
        player.swap(open_package(studio.root / "out", "out"))
        assert player.trouble is None


def test_the_first_frame_needs_only_the_main_part_and_what_is_left_behind_is_freed(studio):
    require_gl()
    walk(studio, "web")
    with Table(studio, open_device) as (table, player):
        assert player.stream.mounted == () and table.seen()[27, 48, :3].tolist() == [188] * 3
        table.frames()
        assert player.stream.mounted == ("room", "cave") and area(table.seen(), RED) > 200
        held = player.scene.device.resources.bytes()
        table.onward()
        assert player.stream.mounted == ("cave", "lake") and area(table.seen(), GREEN) > 200
        assert player.scene.device.resources.bytes() == held
    assert table.package.mounted == ("main",) and len(table.package.vfs.mounts) == 1


@pytest.mark.parametrize("tier", ["tier0", "tier1", "tier3"])
def test_a_mesh_that_has_not_arrived_is_not_drawn(studio, tier):
    require_gl(*["compute"] * (tier != "tier0"))
    studio.write(
        {"ball.glb": ball_glb(32), "small.json": {"kind": "target", "extends": tier, "package": {"main": "200KB"}}}
    )
    green = node("n_green", "material.unlit", f"color={GREEN}")
    ball = mesh("n_ball", "ball.glb", "material=n_green, position=[-1, 0, 0], reduce=false")
    assert (
        studio.scene(CAMERA, BLACK, green, ball, coloured("n_box", RED, "position=[1.5, 0, 0]"))
        .build(target="small.json")
        .status
        == 0
    )
    with Table(studio, open_device) as (table, _):
        assert (area(table.seen(), RED) > 0, area(table.seen(), GREEN)) == (True, 0)
        table.frames()
        assert area(table.seen(), GREEN) > 0


@pytest.mark.parametrize("damage, code", [(None, "pack/missing-pack"), (b"", "pack/truncated")])
def test_a_part_that_cannot_be_read_is_retried_while_the_game_waits(studio, damage, code):
    walk(studio, "web")
    with Table(studio) as (table, player):
        table.onward()
        expected = player.game.session.digest()
    file = studio.root / "out" / table.package.manifest.packs["cave"]
    data = file.read_bytes()
    file.unlink() if damage is None else file.write_bytes(data[:-9])
    with Table(studio) as (table, player):
        table.onward(44)
        assert (player.scene.name, player.game.session.steps, player.trouble) == ("room", 1, None)
        table.frames(2)  # The third try comes after a quarter of a second, and then a half.
        assert [each.code for each in player.trouble.diagnostics] == [code]
        file.write_bytes(data)
        table.frames(58)
        assert player.scene.name == "room"
        table.frames(2)
        assert (player.scene.name, player.trouble, player.game.session.digest()) == ("cave", None, expected)


def test_a_frame_spends_one_slice_on_parts_and_neighbours_wait_their_turn(studio):
    walk(studio, "web")
    ticks, mounted = itertools.count(step=JOB_SLICE // 2), []
    with open_package(studio.root / "out", "out") as package, Stream(package, lambda: next(ticks)) as stream:
        for _ in range(60):
            stream.advance("room", None)
            mounted.append(stream.mounted)
    assert list(dict.fromkeys(mounted)) == [(), ("room",), ("room", "cave")] and mounted.count(()) > 2


def test_a_stage_that_is_left_is_freed_with_no_help_from_the_collector(studio):
    studio.scene(*WALKER).build()
    gc.disable()
    try:
        with Table(studio) as (table, player):
            table.frames(3, *tap("r"))  # The overlay holds the stage that the scene began with.
            second = weakref.ref(player.scene.stage)
            table.frames(3, *tap("r"))
            assert player.game.session.visits == 3 and second() is None
    finally:
        gc.enable()
