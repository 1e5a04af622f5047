"""The import settings that `me fit --write` may choose: what each edit changes in the file, and on the device."""

import codecs
import json
import wave

import numpy as np
import PIL.Image
import pytest

from magicengine.assets.library import Library
from magicengine.assets.pricing import Pricing
from magicengine.authoring.fit.import_settings import setting_options, setting_pixels, stored_pixels
from magicengine.project.source import DiskSource
from magicengine.specs.formats import FORMATS

ANDROID = Pricing(FORMATS["astc-4x4"], platforms=frozenset({"android"}), samples=frozenset({"astc", "etc2"}))
WECHAT = Pricing(FORMATS["astc-4x4"], platforms=frozenset({"wechat/android"}), samples=frozenset({"astc"}))
GODOT = (
    '[remap]\n\nimporter="texture"\n\n[params]\n\ncompress/mode=0 ; é\nmipmaps/generate=false\nprocess/size_limit=0\n'
)
UNITY = """fileFormatVersion: 2
guid: 0123456789abcdef0123456789abcdef
TextureImporter:
  mipmaps:
    enableMipMap: 0
  isReadable: 0
  maxTextureSize: 2048
  platformSettings:
  - serializedVersion: 3
    buildTarget: DefaultTexturePlatform
    maxTextureSize: 2048
    textureFormat: -1
    textureCompression: 0
    overridden: 0
  - serializedVersion: 3
    buildTarget: Android
    maxTextureSize: 1024
    textureFormat: 4
    overridden: 1
  userData:
"""
COCOS = {"importer": "image", "subMetas": {"a": {"userData": {"mipfilter": "none"}}}, "userData": {"type": "texture"}}


def picture(alpha=False):
    pixels = np.random.default_rng(1).integers(0, 256, (128, 128, 4), np.uint8)
    if not alpha:
        pixels[..., 3] = 255
    return pixels


def options(folder, suffix, text, pricing=ANDROID, alpha=False, name="wall.png"):
    """By their details."""
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".png":
        PIL.Image.fromarray(picture(alpha)).convert("RGBA" if alpha else "RGB").save(path)
    (folder / f"{name}{suffix}").write_bytes(text if isinstance(text, bytes) else text.encode())
    return {each.detail: each for each in setting_options(Library(DiskSource(folder)), path, pricing)}


def text_of(option):
    (data,) = option.files.values()
    return data.decode()


def test_godot_gets_a_size_limit_and_compression(tmp_path):
    found = options(tmp_path, ".import", GODOT)
    assert text_of(found["process/size_limit=64"]) == GODOT.replace("limit=0", "limit=64")
    assert found["process/size_limit=64"].memory == 64 * 64 * 4
    assert found["process/size_limit=32, compress/mode=2"].memory == 32 * 32 // 2
    best = found["compress/mode=2, compress/high_quality=true"]
    assert text_of(best) == GODOT.replace("compress/mode=0", "compress/high_quality=true\ncompress/mode=2")
    assert [each.block.name for each in best.stored] == ["astc-4x4"]


@pytest.mark.parametrize(("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")])
def test_an_edit_keeps_the_encoding_and_the_line_ends(tmp_path, mark, encoding):
    def stored(text):
        return mark + text.rstrip().replace("\n", "\r\n").encode(encoding)

    bare = GODOT.replace("process/size_limit=0\n", "")
    (data,) = options(tmp_path, ".import", stored(bare))["process/size_limit=64"].files.values()
    assert data == stored(bare.replace("compress/mode", "process/size_limit=64\ncompress/mode"))


@pytest.mark.parametrize(
    ("name", "user", "keeps_its_size"),
    [
        ("a.tscn", '[node name="A" type="Sprite2D"]\ntexture = ExtResource("1")', True),
        ("a.tscn", '[sub_resource type="AtlasTexture" id="a"]\natlas = ExtResource("1")', True),
        ("a.tscn", '[sub_resource type="StandardMaterial3D" id="a"]\nalbedo_texture = ExtResource("1")', False),
        ("a.gd", 'var icon = preload("res://art/wall.png")', True),
        ("a.gd", 'var icon = load("res://art/%s.png" % kind)', True),
        ("a.gd", 'var level = load("res://levels/%s.tscn" % kind)', False),
    ],
)
def test_godot_would_draw_a_limited_sprite_smaller(tmp_path, name, user, keeps_its_size):
    head = '[gd_scene format=3]\n[ext_resource type="Texture2D" path="res://art/wall.png" id="1"]\n'
    (tmp_path / "project.godot").write_text("config_version=5\n")
    (tmp_path / name).write_text(head + user if name.endswith(".tscn") else user)
    found = options(tmp_path, ".import", GODOT, name="art/wall.png")
    assert "compress/mode=2" in found
    assert ("process/size_limit=64" not in found) == keeps_its_size


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".import", GODOT + "flags/mipmaps=true\n"),
        (".import", GODOT.replace('"texture"', '"keep"')),
        (".import", "<<<<<<< ours\n"),
        (".meta", UNITY.replace("isReadable: 0", "isReadable: 1")),
        (".meta", "{"),
        (".txt", ""),
    ],
)
def test_settings_that_cannot_safely_change_have_no_options(tmp_path, suffix, text):
    assert options(tmp_path, suffix, text) == {}


def test_unity_changes_the_tab_that_the_target_reads(tmp_path):
    found = options(tmp_path, ".meta", UNITY)
    assert text_of(found["Max Size 64 for Android"]) == UNITY.replace("1024", "64")
    low = found["Compression Low Quality for Android"]
    android = "  - serializedVersion: 3\n    buildTarget: Android"
    expected = UNITY.replace(android, android.replace("3\n", "3\n    textureCompression: 3\n"))
    assert text_of(low) == expected.replace("textureFormat: 4", "textureFormat: -1")
    assert low.memory == 16 * 16 * 16


def test_with_no_target_unity_changes_every_tab_that_counts(tmp_path):
    option = options(tmp_path, ".meta", UNITY, Pricing())["Max Size 64 for Android and Default"]
    assert text_of(option) == UNITY.replace("1024", "64").replace("    maxTextureSize: 2048", "    maxTextureSize: 64")


def test_a_unity_mini_game_gets_an_override_in_astc(tmp_path):
    option = options(tmp_path, ".meta", UNITY.replace("\n", "\r\n"), WECHAT)["Max Size 64, Format ASTC 8x8 for WebGL"]
    assert option.memory == 8 * 8 * 16
    added = "    buildTarget: WebGL\r\n    maxTextureSize: 64\r\n    textureFormat: 51\r\n"
    assert added in text_of(option)


def test_a_unity_sound_is_loaded_another_way(tmp_path):
    with wave.open(str(tmp_path / "song.wav"), "wb") as sound:
        sound.setparams((1, 2, 44100, 0, "NONE", ""))
        sound.writeframes(bytes(2 * 44100 * 12))
    meta = "guid: a\nAudioImporter:\n  defaultSettings:\n    loadType: 0\n    compressionFormat: 1\n    quality: 1\n"
    found = options(tmp_path, ".meta", meta, name="song.wav")
    assert list(found) == ["Load Type Compressed In Memory", "Load Type Streaming"]
    assert text_of(found["Load Type Streaming"]) == meta.replace("loadType: 0", "loadType: 2")
    assert found["Load Type Streaming"].memory == 200 << 10
    streamed = text_of(found["Load Type Streaming"])
    assert options(tmp_path, ".meta", streamed, name="song.wav") == {}
    assert list(options(tmp_path, ".meta", streamed, WECHAT, name="song.wav")) == ["Load Type Compressed In Memory"]


@pytest.mark.parametrize("indent", [2, "\t", None])
@pytest.mark.parametrize(
    "settings", [{}, {"compressSettings": {}}, {"compressSettings": {"useCompressTexture": False}}]
)
def test_cocos_gets_a_preset_as_its_editor_would_write_it(tmp_path, indent, settings):
    meta = COCOS | {"userData": COCOS["userData"] | settings}
    (option,) = options(tmp_path, ".meta", json.dumps(meta, indent=indent), name="assets/wall.png").values()
    meta["userData"]["compressSettings"] = {"useCompressTexture": True, "presetId": "default"}
    assert json.loads(text_of(option)) == meta
    assert indent is None or text_of(option) == json.dumps(meta, indent=indent)


def test_cocos_keeps_alpha(tmp_path):
    found = options(tmp_path, ".meta", json.dumps(COCOS), alpha=True, name="assets/wall.png")
    assert list(found) == ["useCompressTexture, with the preset transparent"]


def test_pixels_go_through_the_real_format(tmp_path):
    found, pixels = options(tmp_path, ".import", GODOT), picture()

    def error(detail):
        return np.abs(setting_pixels(pixels, found[detail]) - pixels.astype(int)).mean()

    assert 0 < error("compress/mode=2, compress/high_quality=true") < error("compress/mode=2") < 64
    small = found["process/size_limit=32"]
    assert setting_pixels(pixels, small).shape == (32, 32, 4)
    assert (stored_pixels(pixels, small.stored_before) == pixels).all()


def test_a_cocos_mini_game_is_judged_in_pvrtc_on_an_iphone(tmp_path):
    iphone = Pricing(platforms=frozenset({"wechat/ios"}), samples=frozenset({"astc"}), samples_no_other=True)
    (option,) = options(tmp_path, ".meta", json.dumps(COCOS), iphone, alpha=True, name="assets/wall.png").values()
    down, across = np.mgrid[:128, :128] * (2 * np.pi / 128)
    waves = np.stack([np.sin(across), np.cos(down), np.sin(2 * across + down), np.cos(across)], axis=-1)
    pixels = (128 + 100 * waves).astype(np.uint8)
    assert [each.block.name for each in option.stored] == ["pvrtc-4bpp-rgb-a"]
    assert 0 < np.abs(setting_pixels(pixels, option) - pixels.astype(int)).mean() < 5


@pytest.mark.parametrize(("mode", "sides"), [(0, {128}), (1, {32, 64, 128}), (-1, {32, 64, 128})])
def test_unitys_pixel_art_keeps_its_size(tmp_path, mode, sides):
    text = UNITY.replace("  isReadable", f"  textureSettings:\n    filterMode: {mode}\n  isReadable")
    assert {each.stored[0].width for each in options(tmp_path, ".meta", text).values()} == sides


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.gd", 'var heights = preload("res://art/wall.png").get_image()'),
        ("project.godot", 'config_version=5\n[display]\nmouse_cursor/custom_image="res://art/wall.png"\n'),
    ],
)
def test_godot_cannot_read_the_pixels_of_a_compressed_image(tmp_path, name, text):
    (tmp_path / "project.godot").write_text("config_version=5\n")
    (tmp_path / name).write_text(text)
    assert options(tmp_path, ".import", GODOT, name="art/wall.png") == {}
    assert options(tmp_path, ".import", GODOT, name="art/other.png")
