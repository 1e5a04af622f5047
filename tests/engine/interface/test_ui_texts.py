"""Numbers and languages in an interface, and the faults that a check finds in it."""

from functools import partial

import pytest

from magicengine.engine.runtime.loading import content_of
from magicengine.scene.fonts import Glyph, can_shape, default_font
from magicengine.scene.interface.wording import Break, _breaks
from magicengine.scene.sprites import Letter
from support.interface import WIDE, Play, built, ui
from support.logic import logic
from support.scenes import box, node
from support.sprites import RED, strip

NUMBERS = [
    ("int", 0, "", "0"),
    ("int", -2147483648, "", "-2147483648"),
    ("int", 2147483647, "", "2147483647"),
    ("fixed", 1.999, "", "2.00"),
    ("fixed", -0.001, "", "0.00"),
    ("fixed", -32768, ":4", "-32768.0000"),
    ("fixed", -2.5, ":0", "-3"),
    ("fixed", 0.06, ":1", "0.1"),
    ("fixed", 65.25, ":time", "1:05.25"),
    ("fixed", 59.999, ":time", "1:00.00"),
]
TABLE = "kind: texts\nlanguages: [en, pt-BR, zh-Hant, zh-Hans]\n"
TABLE += "texts:\n  hi: {en: a, pt-BR: bb, zh-Hant: ccc, zh-Hans: dddd}\n"
TEXTS = node("words", "ui.texts", 'table="words.yaml"')


def test_numbers_are_spelled(studio):
    nodes = []
    for n, (type, value, style, spelling) in enumerate(NUMBERS, 1):
        nodes += (
            logic(f"v{n}", "var", f"type={type}, value={value}"),
            ui(f"a{n}", "label", f'text="<{{v{n}{style}}}>"', n),
        )
        nodes += ui(f"b{n}", "label", f'text="<{spelling}>"', n + 20)
    play = Play(built(studio, *nodes))
    for n, (*_, spelling) in enumerate(NUMBERS, 1):
        assert play.glyphs(n) == play.glyphs(n + 20), spelling
        assert len(play.glyphs(n)) == len(spelling) + 2


def test_the_host_chooses_a_language_unless_behaviour_does(studio):
    studio.write({"words.yaml": TABLE + "fonts: {pt-BR: own.ttf}", "own.ttf": default_font().data})
    package = built(
        studio,
        node("words", "ui.texts", 'table="words.yaml", language=chosen'),
        logic("chosen", "var", "type=int") + logic("rules", "machine", step="chosen = current_language() % 4 + 1"),
        ui("hello", "label", 'key="hi"', 1),
    )
    hosts = {"fr": 1, "en-GB": 1, "pt": 2, "pt-PT": 2, "zh-TW": 3, "zh-Hant-HK": 3, "zh-CN": 4, "zh": 4, "ptx": 1}
    assert {tag: len(Play(package, WIDE, {"language": tag}).glyphs(1)) for tag in hosts} == hosts
    play = Play(package, WIDE, {"language": "zh-TW"})
    assert [(play.run(1), len(play.glyphs(1)))[1] for _ in range(3)] == [4, 1, 2]


@pytest.mark.skipif(not can_shape(), reason="needs FriBiDi")
def test_hebrew_runs_from_the_right_and_keeps_english_words_together(studio, monkeypatch):
    monkeypatch.setattr("magicengine.scene.sprites.lacks", lambda *_: False)
    [label] = studio.scene(ui("a", "label", 'text="אב go on גד"')).resolved().interface.elements
    [wording] = label.wordings
    read = "".join((part.glyph.text if part.glyph else " ") + "|" * after for part, after in wording.parts)
    assert (wording.is_from_the_right, read) == (True, "אב |no og |גד")


def test_too_much_text_is_refused_once(studio):
    said = studio.scene(*(ui(f"n{n:02}", "label", f'text="{"a" * 2000}"') for n in range(30))).check()
    assert (said.status, said.faults) == (2, [("scene/too-large", "n12")])


def test_the_most_text_is_painted(studio):
    play = Play(built(studio, *(ui(f"n{n}", "label", f'text="{"abc " * 500}"', 1) for n in range(12))))
    assert len(play.quads(1)) == 18_000


def test_an_edited_table_shows_in_a_running_game(studio):
    studio.write({"words.yaml": TABLE})
    play = Play(built(studio, TEXTS, ui("hello", "label", 'key="hi"', 1)))
    assert len(play.glyphs(1)) == 1
    studio.write({"words.yaml": TABLE.replace("en: a", "en: aaa")})
    package = built(studio, TEXTS, ui("hello", "label", 'key="hi"', 1))
    play.game = play.game.continued(package, partial(content_of, package), content_of(package, "room"))
    assert len(play.glyphs(1)) == 3


def test_chinese_breaks_between_characters_and_keeps_its_marks():
    text = "你好，「世界」ab"
    breaks = _breaks(tuple(Letter(Glyph(default_font(), each), 1) for each in text), iter(()))
    assert (
        "".join(each + "|" * (after == Break.MAY) for each, after in zip(text, breaks, strict=True))
        == "你|好，|「世|界」|ab"
    )


@pytest.mark.parametrize(
    ("nodes", "table", "code", "file", "words"),
    [
        (ui("bad", "label", 'key="ho"') + TEXTS, TABLE, "scene/no-text", "room.mir", "`ho`"),
        (ui("bad", "label", 'key="hi"'), TABLE, "scene/no-text", "room.mir", "no table"),
        (TEXTS, TABLE.replace(", pt-BR: bb", ""), "spec/invalid", "words.yaml", "no text in `pt-BR`"),
        (TEXTS, TABLE.replace("bb", '"{n}"'), "spec/invalid", "words.yaml", "`n` in only one"),
        (TEXTS, TABLE + "fonts: {fr: a.ttf}", "spec/invalid", "words.yaml", "`fr`"),
        (TEXTS, TABLE + "fonts: {en: gone.ttf}", None, "words.yaml", "gone.ttf"),
        (TEXTS, "kind: budget", "scene/invalid", "room.mir", "kind: texts"),
        (ui("bad", "label", 'key="hi"') + TEXTS, TABLE.replace("ccc", "你"), "scene/no-glyph", "words.yaml", "U+4F60"),
        (ui("bad", "label", 'text="{n}"'), "", "scene/invalid", "room.mir", "`n`"),
        (
            ui("bad", "label", 'text="{n:time}"') + logic("n", "var", "type=int"),
            "",
            "scene/invalid",
            "room.mir",
            "`time`",
        ),
        (ui("bad", "label"), "", "scene/invalid", "room.mir", "`text`"),
        (ui("bad", "panel", "while=n") + logic("n", "var", "type=int"), "", "scene/invalid", "room.mir", "`bool`"),
        (ui("bad", "bar", "value=n, min=1") + logic("n", "var", "type=int"), "", "scene/invalid", "room.mir", "`max`"),
        (ui("bad", "panel", "parent=b") + box("b"), "", "scene/invalid", "room.mir", "`shape.box`"),
        (ui("p", "panel") + box("bad", "parent=p"), "", "scene/invalid", "room.mir", "`ui.panel`"),
        (ui("bad", "panel") + logic("t", "template", "node=bad"), "", "scene/invalid", "room.mir", "template"),
        (ui("bad", "panel", 'image="red.png", slice=8'), "", "scene/invalid", "room.mir", "16 by 16"),
        (ui("bad", "button", 'keys=["esc"]'), "", "logic/unknown-name", "room.mir", "'esc'"),
    ],
)
def test_a_fault_is_an_error_at_its_place(studio, nodes, table, code, file, words):
    studio.write({"words.yaml": table, "red.png": strip(RED)})
    said = studio.scene(nodes).check()
    [fault] = said.diagnostics
    assert (said.status, fault["code"], fault["file"]) == (2, code or fault["code"], file)
    assert words in fault["message"]
