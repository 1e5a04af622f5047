"""What is wrong with a behaviour, and where."""

import random
from dataclasses import replace

import pytest

from magicengine.compiler.logic import logic_bytes
from magicengine.scene.behaviour.check import actor_ids, logic_faults
from support.logic import kept, logic
from support.scenes import box, node

WORLD = box("n_a") + box("n_b") + kept(v_score="int") + logic("i_jump", "input") + logic("b", "body", "node=n_a")


@pytest.mark.parametrize(
    ("script", "code", "pointed", "advice"),
    [
        ("v_scor += 1", "unknown-name", "v_scor", "`v_score`"),
        ("v_score = 0.5", "type", "0.5", "`floor`"),
        ("if i_jump { }", "type", "i_jump", "held(i_jump)"),
        ("if true && false { }", "syntax", "&&", "`and`"),
        ("if v_score = 1 { }", "syntax", "=", "`==`"),
        ("vy = 1", "unknown-name", "vy", "self.vy"),
        ("self.x = 40000", "type", "40000", None),
        ("self.grounded = true", "type", "grounded", None),
        ("self.x = clamp(1, 2)", "type", "clamp", "clamp(a, low, high)"),
        ("spawn(n_b)", "type", "n_b", "logic.template"),
        ("if touching(n_b) { }", "invalid", "touching", "logic.body"),
        (["let é = 1", "self.alpah = é"], "unknown-name", "alpah", "`alpha`"),
        ("v_score = " + "(" * 5000, "too-large", "(", "Split"),
        ("if 0 < v_score < 5 { }", "type", "< v_score", "`and`"),
        ("v_score--", "syntax", "--", "`-= 1`"),
        ("var a = 1", "syntax", "a = 1", "`let a"),
        ("n_b.despawn()", "type", "despawn", "despawn(other)"),
        ("if held('space') { }", "syntax", "'", "no strings"),
        ("for i in 0..=5 { }", "syntax", "..=", "add 1"),
        ("for i in range(5) { }", "unknown-name", "range", "0..5"),
        ("if touching(b) { }", "type", "b)", "`n_a`"),
        ("self.colour = 1", "unknown-name", "colour", "`color`"),
        ("if other == null { }", "unknown-name", "null", "Write `none`"),
    ],
    ids=range(23),
)
def test_a_fault_points_into_the_string(studio, script, code, pointed, advice):
    line = logic("m", "machine", "node=n_a", step=script)
    [found] = logic_faults(studio.scene(line, WORLD).resolved())
    assert (found.code, found.line) == (f"logic/{code}", 1) and line[found.column - 1 :].startswith(pointed)
    assert advice is None or advice in found.help


def test_a_fault_is_found_on_a_later_line_of_a_list(studio):
    text = 'node m : logic.machine { attrs: { step=[\n"v_score = 1", // "a"\n  "v_score = oops"] } }\n'
    said = studio.scene(text, WORLD).check()
    assert said.status == 2 and [(each["line"], each["column"]) for each in said.diagnostics] == [(3, 14)]


@pytest.mark.parametrize(
    ("nodes", "code"),
    [
        (logic("x", "machine") + logic("s", "state", "machine=x"), "invalid"),
        (logic("x", "action", do="x()"), "invalid"),
        (logic("x", "machine", step="self.x = 1"), "invalid"),
        (logic("x", "var", "type=int, value=0.5"), "type"),
        (logic("x", "input", 'keys=["Space"]'), "unknown-name"),
        (logic("x", "body", "node=n_a"), "invalid"),
        (node("n_g", "group", "scale=2") + box("n_c", "parent=n_g") + logic("x", "body", "node=n_c"), "invalid"),
        (node("x", "text", 'text="{{ {v_scores}"'), "unknown-name"),
        (logic("x", "template", "node=n_b, copies=4096"), "too-large"),
    ],
    ids=range(9),
)
def test_nodes_that_cannot_run_are_refused(studio, nodes, code):
    assert [each.code for each in logic_faults(studio.scene(WORLD, nodes).resolved())] == [f"logic/{code}"]


def test_only_what_may_change_is_kept_from_batching(studio):
    def changed(script):
        return actor_ids(studio.scene(WORLD, logic("m", "machine", step=script)).resolved())

    assert changed("n_b.x = n_a.x") == {"n_b"}
    assert changed("despawn(other)") == {"n_a"}


def test_a_mangled_script_is_refused_or_compiles(studio):
    text = (
        "for i in 0 .. 3 { let a = n_b ; if held ( i_jump ) or touching ( n_a ) { a . x += - i * 0.5 } else { break } }"
    )
    spare = [*text.split(), "none", "self", "count", "end", "?", ":", ",", "true", "v_score", "return", "while", "²"]
    rng, scene, compiled = random.Random(1), studio.scene(WORLD, logic("m", "machine", "node=n_a")).resolved(), 0
    for _ in range(1500):
        words = text.split()
        words[(at := rng.randrange(len(words))) : at + rng.randrange(3)] = rng.sample(spare, rng.randrange(3))
        scene.module.nodes["m"].attrs["step"] = " ".join(words)
        compiled += not logic_faults(scene := replace(scene)) and logic_bytes(scene) > 0
    assert 50 < compiled < 1000
