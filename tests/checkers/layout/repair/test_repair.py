import codecs
import json
import subprocess
import textwrap
from pathlib import Path

import numpy as np
import pytest
import yaml

from magicengine.checkers.layout.repair import repair as job
from magicengine.cli.main import main
from support import venues
from support.projects import ME, me, write
from support.rooms import STYLES, as_yaml, broken_room, loaded, verdict

ROOM = """\
kind: layout
rooms:
  hall: {floor: [[0, 0], [4, 0], [4, 3], [0, 3]]}
doors:
  front: {room: hall, from: [1.5, 0], to: [2.5, 0], swing: in}
points:
  far: {room: hall, at: [2, 2.5]}
placements:
"""
BOX = "parent: hall, size: [1, 1, 1]"
POKING = f"box: {{{BOX}, position: [3.7, 0, 2]}}  # By the window."
ROUTE = "pathways: [{from: front, to: far}]\n"


def room(*placements, more=""):
    return ROOM + "".join(textwrap.indent(each, "  ") + "\n" for each in placements) + more


@pytest.fixture
def repair(tmp_path, monkeypatch, capsys):
    """Returns the exit status, the report, and the file as it is afterwards."""
    monkeypatch.chdir(tmp_path)

    def run(content, *flags, name="room.yaml"):
        write(tmp_path, {name: content})
        status = main(["repair", name, "--format", "json", *flags])
        return status, json.loads(capsys.readouterr().out), Path(name).read_bytes()

    return run


@pytest.fixture
def mend(repair):
    """Returns the moves by name, and the new layout. It must pass, with all its objects the size that they were."""

    def run(content, *flags):
        status, report, after = repair(content, "--write", *flags)
        assert (status, report["results"][0]["status"]) == (0, "written"), report
        old, new = yaml.safe_load(content), yaml.safe_load(after)
        assert verdict(new) == "passes"
        moves = {move["name"]: move for move in report["results"][0]["moves"]}
        going = {*moves, *(name for move in moves.values() for name in move["carries"])}
        for was, now in zip(loaded(old)[0].listed, loaded(new)[0].listed, strict=True):
            shapes = [np.reshape(body.matrix, (3, 4))[:, :3] for body in (was, now)]
            assert np.allclose(*(shape.T @ shape for shape in shapes)) and was.box == now.box
            assert was.matrix == now.matrix or (was.name in going and not was.spec.fixed)
        return moves, new

    return run


def codes(report):
    return [found["code"] for found in report["diagnostics"]]


def test_a_passing_layout_is_left_alone(repair):
    status, report, after = repair(text := room(f"box: {{{BOX}, position: [3.5, 0, 2]}}"), "--write")
    assert (status, report["results"][0]["status"], after) == (0, "passes", text.encode())


def test_a_proposal_is_only_shown(repair):
    status, report, after = repair(room(POKING))
    assert (status, codes(report), after) == (1, ["repair/proposed"], room(POKING).encode())
    move = {"name": "box", "from": [3.7, 0, 2], "to": [3.5, 0, 2], "distance": 0.2, "turn": 0, "carries": []}
    assert report["results"][0]["moves"] == [move]


@pytest.mark.parametrize(
    ("mark", "encoding", "newline"),
    [(b"", "utf-8", "\n"), (codecs.BOM_UTF8, "utf-8", "\r\n"), (codecs.BOM_UTF16_BE, "utf-16-be", "\r\n")],
)
def test_writing_changes_only_the_number(repair, mark, encoding, newline):
    text = f"# 茶室\n{room(POKING)}".replace("\n", newline)
    status, _, after = repair(mark + text.encode(encoding), "--write")
    assert (status, after) == (0, mark + text.replace("3.7", "3.5").encode(encoding))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rooms/my 茶室.yaml", room(POKING).rstrip().replace("\n", "\r\n").encode()),
        ("room.json", json.dumps(yaml.safe_load(room(POKING)), indent="\t").encode()),
        ("room.json", codecs.BOM_UTF8 + json.dumps(yaml.safe_load(room(POKING))).encode()),
    ],
    ids=["CRLF and no last line end", "tabs", "one line with a mark"],
)
def test_git_applies_what_is_printed(tmp_path, name, content):
    write(tmp_path, {name: content})
    printed = subprocess.run([ME, "repair", name], cwd=tmp_path, capture_output=True).stdout
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], cwd=tmp_path, input=printed, check=True)
    assert (tmp_path / name).read_bytes() == content.replace(b"3.7", b"3.5")


def test_a_gap_is_widened_by_just_enough(mend):
    left = "left: {parent: hall, size: [1.5, 1, 0.4], position: [0.75, 0, 1.5], fixed: true}"
    right = "right: {parent: hall, size: [1.2, 1, 0.4], position: [2.8, 0, 1.5]}"
    moves, _ = mend(room(left, right, more=ROUTE))
    assert list(moves) == ["right"] and 0.1 <= moves["right"]["distance"] < 0.115


def test_the_gap_that_opens_need_not_be_the_one_named(mend):
    row = [("a", 1, 0.5, "true"), ("b", 1, 2.2, "true"), ("c", 0.4, 3.3, "false")]
    entries = [f"{n}: {{parent: hall, size: [{w}, 1, 0.3], position: [{x}, 0, 1.5], fixed: {f}}}" for n, w, x, f in row]
    moves, _ = mend(room(*entries, more=ROUTE))
    assert list(moves) == ["c"] and moves["c"]["distance"] < 0.32


def test_one_object_moves_rather_than_the_two_that_it_hits(mend):
    stools = [f"s{n}: {{parent: hall, size: [0.4, 1, 0.4], position: [{x}, 0, 2]}}" for n, x in enumerate((1.35, 2.65))]
    assert list(mend(room(f"box: {{{BOX}, position: [2, 0, 2]}}", *stools))[0]) == ["box"]


def test_an_exact_niche_is_found(mend):
    wall = "parent: hall, size: [1.5, 1, 3], fixed: true"
    sides = [f"{name}: {{{wall}, position: [{x}, 0, 1.5]}}" for name, x in (("left", 0.75), ("right", 3.25))]
    assert mend(room(*sides, f"box: {{{BOX}, position: [2.2, 0, 2], yaw: 7}}"))[0]["box"]["to"] == [2, 0, 2]


@pytest.mark.parametrize(
    ("entry", "position"),
    [
        ("position: [0.6, 0, 2], yaw: 90, anchor: wall", [0.1, 0, 2]),
        ("position: [1, 0.4, 2], anchor: floor", [1, 0, 2]),
        ("position: [1, -0.1, 2]", [1, 0, 2]),
        ("position: [1, 1, 2], anchor: ceiling", [1, 2.3, 2]),
        ("position: [2, 0, 2], anchor: box", [2.8, 0, 2]),
        ("position: [1, 1.5, 2], anchor: box", [3.2, 1, 2]),
        ("position: [3.5, 0.95, 2]", [3.5, 1, 2]),
    ],
)
def test_objects_go_back_to_what_holds_them(mend, entry, position):
    box = f"box: {{{BOX}, position: [3.5, 0, 2], fixed: true}}"
    _, layout = mend(room(box, f"thing: {{parent: hall, size: [0.4, 0.3, 0.2], {entry}}}"))
    assert layout["placements"]["thing"]["position"] == pytest.approx(position, abs=0.021 * ("[2, 0" in entry))


def test_children_ride_along_and_anchored_objects_follow(mend):
    child = "cup: {parent: box, size: [0.1, 0.1, 0.1], position: [0, 1, 0]}"
    anchored = "lamp: {parent: hall, size: [0.1, 0.3, 0.1], position: [2.3, 1, 0.1], anchor: box}"
    moves, _ = mend(room(f"box: {{{BOX}, position: [1.95, 0, 0.5]}}", child, anchored))
    assert {name: move["carries"] for name, move in moves.items()} == {"box": ["cup"], "lamp": []}


def test_stairs_and_their_landings_are_cleared(mend):
    moves, _ = mend(
        textwrap.dedent("""
        kind: layout
        rooms:
          down: {floor: &floor [[0, 0], [6, 0], [6, 7], [0, 7]]}
          up: {floor: *floor, position: [0, 2.8, 0]}
        doors: {front: {room: down, from: [3, 0], to: [4, 0]}}
        stairs: {flight: {from: {room: down, at: [0.5, 1.5]}, to: {room: up, at: [0.5, 5.5]}, width: 1}}
        placements:
          chest: {parent: up, size: [1, 1, 0.6], position: [0.6, 0, 6.2]}
          clock: {parent: down, size: [0.5, 1.8, 0.5], position: [0.6, 0, 2.5]}
          bed: {parent: up, size: [1.4, 0.5, 2], position: [4, 0, 2], slots: {lie: {foot: [1.2, 0]}}}
        """)
    )
    assert list(moves) == ["chest", "clock"] and all(move["distance"] < 0.7 for move in moves.values())


def test_a_table_stays_in_the_inner_corner_of_a_sofa(repair):
    corners = [(0, 0), (2.4, 0), (2.4, 0.9), (0.9, 0.9), (0.9, 2), (0, 2)]
    lines = [f"v {x} {y} {z}" for y in (0, 0.8) for x, z in corners] + ["f 1 2 3 4 5 6", "f 7 12 11 10 9 8"]
    lines += [f"f {n + 1} {n + 7} {(n + 1) % 6 + 7} {(n + 1) % 6 + 1}" for n in range(6)]
    Path("sofa.obj").write_text("\n".join(lines))
    sofa = "sofa: {parent: hall, asset: sofa.obj, position: [0, 0, 1], fixed: true}"
    _, report, _ = repair(room(sofa, "table: {parent: hall, size: [0.8, 0.4, 0.6], position: [1.2, 0, 2.15]}"))
    assert report["results"][0]["moves"][0]["to"] == [1.3, 0, 2.2]


def test_a_group_moves_as_one(mend):
    members = [f"b{z}: {{parent: set, size: [1, 1, 0.8], position: [3.7, 0, {z}]}}" for z in (1, 2)]
    moves, layout = mend(room(*members, more="groups:\n  set:\n    parent: hall\n"))
    assert list(moves) == ["set"] and layout["groups"]["set"]["position"] == [-0.2, 0, 0]


PARENTS = {
    "plain": "",
    "turned": ", yaw: 33, position: [100, 2, -7]",
    "mirrored": ", scale: [-1, 1, 1], yaw: 90",
    "scaled": ", scale: 1.1",
}
POSES = {
    "yaw": "position: [2, 0, 2], yaw: 80",
    "rotation": "position: [2, 0, 2], rotation: [0, 0.642788, 0, 0.766044]",
    "matrix": "matrix: [0.173648, 0, -0.984808, 0, 0, 1, 0, 0, 0.984808, 0, 0.173648, 0, 2, 0, 2, 1]",
}


@pytest.mark.parametrize("parent", PARENTS.values(), ids=PARENTS)
@pytest.mark.parametrize("pose", POSES.values(), ids=POSES)
def test_what_fits_only_lengthwise_is_turned(mend, parent, pose):
    text = room(f"bench: {{parent: hall, size: [3.9, 0.5, 0.5], {pose}}}").replace("[0, 3]]", f"[0, 3]]{parent}")
    moves, layout = mend(text)
    assert 30 < abs(moves["bench"]["turn"]) <= 80
    assert layout["placements"]["bench"].keys() == yaml.safe_load(text)["placements"]["bench"].keys()


def test_nothing_is_turned_where_that_would_stretch_it(repair):
    text = room("bench: {parent: hall, size: [3.9, 0.5, 0.5], position: [2, 0, 2], yaw: 90}")
    assert codes(repair(text.replace("[0, 3]]", "[0, 3]], scale: [1.5, 1, 1]"))[1])[-1] == "repair/not-found"


def test_a_parent_in_centimetres_gets_whole_numbers(mend):
    box = "box: {parent: cm, size: [100, 100, 100], position: [371.3, 0, 200]}"
    _, layout = mend(room(box, more="groups: {cm: {parent: hall, scale: 0.01}}\n"))
    assert layout["placements"]["box"]["position"] == [350, 0, 200]


def test_a_missing_position_is_added(mend):
    assert mend(room(f"box: {{{BOX}}}"))[1]["placements"]["box"]["position"] == [0.5, 0, 0.5]


@pytest.mark.parametrize("twin", ["*box", "{<<: *box}", f"{{{BOX}, position: *at, fixed: true}}"])
def test_of_two_that_share_a_position_one_stays(mend, twin):
    moves, _ = mend(room(f"box: &box {{{BOX}, position: &at [3, 0, 2]}}", f"twin: {twin}"))
    assert [move["distance"] for move in moves.values()] == [1]


@pytest.mark.parametrize(
    "text",
    [
        room(f"box: {{{BOX}, position: [3.7, 0, 2], fixed: true}}"),
        room("box: {parent: set, size: [1, 1, 1]}", more="groups: {set: {parent: hall, fixed: true}}"),
        room(POKING, "cup: {parent: box, size: [0.1, 0.1, 0.1], position: [0, 1, 0], fixed: true}"),
    ],
    ids=["itself", "above it", "under it"],
)
def test_what_is_fixed_never_moves(repair, text):
    status, report, after = repair(text, "--write")
    assert (status, codes(report), after) == (1, ["layout/out-of-bounds", "repair/impossible"], text.encode())


def test_a_narrow_door_is_not_blamed_on_furniture(repair):
    seat = f"box: {{{BOX}, position: [3.5, 0, 2], slots: {{use: {{foot: [-1, 0]}}}}}}"
    status, report, _ = repair(room(seat).replace("[2.5, 0]", "[2.2, 0]"))
    assert (status, codes(report)) == (1, ["layout/unreachable", "repair/impossible"])
    assert "`front` is 0.7 m wide" in report["diagnostics"][0]["message"]


def test_an_object_too_large_for_its_room_is_named(repair):
    status, report, after = repair(text := room("bed: {parent: hall, size: [4.5, 1, 3]}"), "--write")
    assert (status, after, report["diagnostics"][-1]["subjects"]) == (1, text.encode(), ["bed"])


ELL = "[[0, 0], [4, 0], [4, 0.7], [2.6, 0.7], [2.6, 3], [1.4, 3], [1.4, 0.7], [0, 0.7]]"


@pytest.mark.parametrize(
    "text, cause",
    [
        (
            room("bed: {parent: hall, size: [4.5, 1, 3], yaw: 20}"),
            "is 4.5 m by 3 m in plan, and fits `hall` at no angle",
        ),
        (room("bed: {parent: hall, size: [4.6, 1, 0.5]}"), "is 4.6 m by 0.5 m in plan"),
        (room("bed: {parent: hall, size: [200, 1, 90]}"), "is 200 m by 90 m in plan"),
        (room("bed: {size: [3.01, 1, 3.01]}"), "is 3.01 m by 3.01 m in plan"),
        (room("bed: {parent: hall, size: [1, 3.5, 1]}"), "is 3.5 m tall, and `hall` is"),
        (room("bed: {parent: hall, size: [1.5, 1, 1.5]}").replace("[[0, 0], [4, 0], [4, 3], [0, 3]]", ELL), "is 1.5 m"),
    ],
    ids=["wide", "long", "in centimetres", "with no parent", "tall", "only within the room's hull"],
)
def test_what_cannot_fit_its_room_is_refused_without_a_search(repair, monkeypatch, text, cause):
    monkeypatch.delattr(job, "Search")
    status, report, _ = repair(text)
    assert (status, codes(report)) == (1, ["layout/out-of-bounds", "repair/impossible"])
    assert f"`bed` {cause}" in report["diagnostics"][1]["message"]


@pytest.mark.parametrize(
    "bed", ["size: [4.5, 1, 0.5]", "size: [4, 1, 3]", "size: [4.1, 1, 3.1], embed: 0.05", "size: [1, 3, 1], embed: 0.3"]
)
def test_what_only_just_fits_is_not_called_too_large(repair, bed):
    assert "repair/impossible" not in codes(repair(room(f"bed: {{parent: hall, {bed}, yaw: 13}}"))[1])


def test_one_fault_among_hundreds_of_seats_is_mended(mend):
    moves, _ = mend(as_yaml(venues.broken(venues.theatre(300))))
    assert len(moves) == 1


def test_the_repair_is_for_the_agents_named(repair):
    text = room("box: {parent: hall, size: [3.19, 1, 0.3], position: [1.595, 0, 1.8]}", more=ROUTE)
    assert repair(text)[0] == 0
    assert repair(text, "--rules", "wheelchair", "--rules", "adult", "--write")[1]["results"][0]["moves"]
    assert main(["check", "room.yaml", "--rules", "wheelchair", "--rules", "adult"]) == 0


def test_an_optional_slot_counts_only_if_strict(repair):
    text = room(f"box: {{{BOX}, position: [3.5, 0, 2], slots: {{use: {{foot: [0, 0.9], required: false}}}}}}")
    assert [repair(text, *flags)[1]["results"][0]["status"] for flags in ([], ["--strict"])] == ["passes", "proposed"]


@pytest.mark.parametrize("text", ["kind: target\n", "kind: layout\nrooms: [", room("box: {parent: nowhere}")])
def test_bad_input_is_refused(repair, text):
    status, report, after = repair(text, "--write")
    assert (status, after) == (2, text.encode()) and codes(report)[0].startswith("spec/")


def test_a_file_saved_meanwhile_is_not_overwritten(repair, monkeypatch):
    def save_and_polish(*arguments, polished=job.polished):
        Path("room.yaml").write_bytes(b"newer")
        return polished(*arguments)

    monkeypatch.setattr(job, "polished", save_and_polish)
    status, report, after = repair(room(POKING), "--write")
    assert (status, codes(report), after) == (2, ["repair/changed"], b"newer")


@pytest.mark.parametrize("style", STYLES)
def test_seeded_rooms_are_mended(mend, style):
    broken = broken_room(1, STYLES[style])
    assert len(mend(as_yaml(broken.layout))[0]) <= len(broken.moved)


def test_the_repair_does_not_depend_on_hash_order(tmp_path):
    write(tmp_path, {"room.yaml": room(*(f"{name}: {{{BOX}, position: [3, 0, 2]}}" for name in "abcd"))})
    first, second = (me("repair", "room.yaml", cwd=tmp_path, env={"PYTHONHASHSEED": seed}).stdout for seed in "12")
    assert first == second and "3 moves proposed" in first
