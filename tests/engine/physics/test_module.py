"""The physics module: how it is made, kept, and shipped."""

import sys

import brotli
import pytest

from magicengine.compiler.physics import module, sizes
from magicengine.engine.pack.package import open_package
from magicengine.engine.runtime.logic.session import Session
from magicengine.project.machine_cache import kept
from magicengine.report.diagnostic import InputError
from support.logic import after, logic, session_of
from support.physics import FLOOR, body
from support.scenes import box, link


def test_the_sizes_that_a_check_counts_are_just_over_the_true_ones():
    assert len(module.deflated_module()) <= sizes.DEFLATED_BYTES <= 1.03 * len(module.deflated_module())
    assert len(module.brotli_module()) <= sizes.BROTLI_BYTES <= 1.03 * len(module.brotli_module())


def test_it_carries_its_licence():
    assert b"Apache License" in brotli.decompress(module.brotli_module())[-12000:]


def test_a_damaged_copy_in_the_cache_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert [kept("x", lambda: b"first"), kept("x", lambda: b"second")] == [b"first", b"first"]
    (file := tmp_path / "magicengine/x").write_bytes(file.read_bytes()[:-1])
    assert kept("x", lambda: b"third") == b"third"


def test_a_build_that_cannot_fetch_it_quotes_npm(studio, tmp_path, monkeypatch):
    for name, value in {"XDG_CACHE_HOME": tmp_path, "npm_config_cache": tmp_path, "npm_config_offline": "true"}.items():
        monkeypatch.setenv(name, str(value))
    (found,) = studio.scene(FLOOR, body("crate")).build().found("build/no-physics-module")
    assert "ENOTCACHED" in found["message"]


def test_playing_without_the_extra_says_what_to_install(studio, monkeypatch):
    session = session_of(studio, FLOOR, body("crate"))
    monkeypatch.setitem(sys.modules, "wasmtime", None)
    with pytest.raises(InputError) as caught:
        session.step()
    assert "magicengine[physics]" in caught.value.diagnostics[0].help


@pytest.mark.parametrize("target", ["web", "wechat-android"])
def test_only_the_scenes_that_have_bodies_ship_it(studio, target):
    studio.scene(box("menu"), logic("m", "machine", step="menu.x += dt")).build(target=target)
    assert sum(map(len, studio.package().values())) < 300_000
    assert not any(b"rigid bodies" in data for data in studio.package().values())

    studio.scene(box("menu"), link("on", "yard.mir")).scene(FLOOR, body("crate"), name="yard.mir")
    built = studio.build(target=target).one("build")
    files = studio.package()
    assert built["size"] == sum(map(len, files.values()))
    assert sum(len(data) for path, data in files.items() if not path.startswith("parts/yard/")) < 300_000
    assert sum(len(data) for path, data in files.items() if path.startswith("parts/yard/")) < 900_000


def test_a_changed_module_in_a_mini_game_is_refused(studio):
    studio.scene(FLOOR, body("crate")).build(target="wechat-android")
    (file,) = (studio.root / "out").rglob("*.wasm.br")
    file.write_bytes(file.read_bytes()[:-1])
    with pytest.raises(InputError, match="is not the file that manifest"):
        after(Session(open_package(studio.root / "out", "out")), 1)
