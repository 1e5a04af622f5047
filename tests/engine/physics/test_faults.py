"""What `me check` says of rigid bodies and joints, with no network and no extra."""

import sys

import pytest

from magicengine.compiler.physics import module
from support.logic import logic
from support.physics import FLOOR, body, doing, joint
from support.scenes import box, node

CRATE = body("crate")
TEMPLATE = logic("crates", "template", "node=crate")


@pytest.mark.parametrize(
    ("nodes", "said"),
    [
        ([CRATE, body("lid", "parent=crate")], "is on `lid`, which is inside `crate`"),
        ([CRATE, logic("flat", "body", "node=crate")], "also has a `logic.body`"),
        ([CRATE, node("sense", "logic.collider", "node=crate, kind=trigger")], "which is a trigger"),
        ([node("wide", "group", "scale=[2, 1, 1]"), body("crate", "parent=wide")], "`wide` is stretched or mirrored"),
        ([body("air", op="group")], "has nothing solid in it"),
        ([body("sheet", op="shape.plane")], "which is flat"),
        ([box("crate"), joint("j", "hinge", "node=crate")], "holds `crate`, which is no rigid body"),
        ([CRATE, joint("j", "fixed", "node=crate, to=crate")], "to itself"),
        ([CRATE, box("lid", "parent=crate"), body("b"), joint("j", "ball", "node=b, to=lid")], "a part of `crate`"),
        ([CRATE, TEMPLATE, joint("j", "ball", "node=crate")], "only one end in the template `crate`"),
        ([CRATE, joint("j", "ball", "node=crate, limits=[0, 1]")], "is a ball joint, which has no `limits`"),
        ([CRATE, joint("j", "hinge", "node=crate, axis=[0, 0, 0]")], "an axis of no length"),
        ([CRATE, joint("j", "slider", "node=crate, limits=[2, 1]")], "the wrong way round"),
        ([CRATE, joint("j", "hinge", "node=crate, limits=[0, 270]")], "half a turn or beyond"),
        ([CRATE, joint("j", "rope", "node=crate")], "no other end"),
        ([CRATE, joint("j", "rope", "node=crate, end=[0, 0, 0]")], "a rope of no length"),
        ([CRATE, joint("j", "hinge", "node=crate"), doing("crate", "drive(j, 5)")], "`j` has no motor"),
        ([CRATE, box("rock"), doing("crate", "push(rock, Vec3(1, 0, 0))")], "`rock` is no rigid body"),
        ([box("rock"), box("wall"), doing("rock", "if struck(rock, wall) { end() }")], "no rigid body"),
    ],
)
def test_a_mistake_is_an_error_at_its_place(studio, nodes, said):
    (found,) = [each for each in studio.scene(*nodes).check().diagnostics if each["severity"] == "error"]
    assert (found["code"], said in found["message"], bool(found["help"])) == ("logic/invalid", True, True), found


@pytest.fixture
def offline(monkeypatch):
    def refuse(*_):
        raise AssertionError("it asked for the module")

    monkeypatch.setattr(module, "_kept", refuse)
    monkeypatch.setitem(sys.modules, "wasmtime", None)


@pytest.mark.parametrize(("total", "status"), [("800KB", 1), ("1.3MB", 0)])
def test_a_check_counts_the_module_and_never_fetches_it(studio, offline, total, status):
    contract = f"kind: contract\ntargets: [web]\ncontent: [room.mir]\ntotal: {{ size: {total} }}\n"
    studio.scene(FLOOR, CRATE).write(
        {"specs/contracts/small.yaml": contract, "specs/game.yaml": "kind: game\nentry: room.mir\ncontract: small\n"}
    )
    said = studio.me("check")
    assert said.status == status, said.diagnostics
