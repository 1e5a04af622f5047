import pytest

from support.layouts import checked

HEAD = "kind: layout\nrooms:\n  hall: {floor: [[0, 0], [6, 0], [6, 4], [0, 4]]}\n"
SQUARE = "[[0, 0], [1, 0], [1, 1], [0, 1]]"


@pytest.mark.parametrize(
    "rest, code, words",
    [
        ("  den: {floor: [[0, 0], [2, 2], [2, 0], [0, 2]]}", "layout/bad-geometry", "crosses itself at [1, 1]"),
        ("  den: {floor: [[0, 0], [1, 1], [2, 2]]}", "layout/bad-geometry", "no area"),
        (f"  den: {{floor: {SQUARE}, rotation: [0.1, 0, 0, 1]}}", "layout/bad-geometry", "upright"),
        (f"  den: {{floor: {SQUARE}, scale: [1, -1, 1]}}", "layout/bad-geometry", "upright"),
        ("doors: {d: {room: hall, from: [1, 1], to: [2, 1]}}", "layout/bad-geometry", "on no wall"),
        ("doors: {d: {room: hall, from: [5.5, 0], to: [6.5, 0]}}", "layout/bad-geometry", "0.5 m from any"),
        ("windows: {w: {room: hall, from: [1, 0], to: [1, 0]}}", "layout/bad-geometry", "no width"),
        ("points: {p: {room: hall, at: [7, 1]}}", "layout/bad-geometry", "1 m outside"),
        ("open: [[hall, hall]]", "layout/bad-geometry", "share no wall"),
        ("points: {p: {room: hal, at: [1, 1]}}", "spec/unknown-name", "`hall`"),
        ("entry: nowhere", "spec/unknown-name", "nowhere"),
        ("rules: wheelchiar", "spec/unknown-name", "`wheelchair`"),
        ("rules: {agent: {radios: 1}}", "spec/unknown-key", "`radius`"),
        ("rules: {agent: {step: 2}}", "spec/invalid", "less than its `height`"),
        ("rules: [adult, adult]", "spec/duplicate-name", "adult"),
        ("doors: {d: {room: hall, from: [1, 0], to: [2, 0], agents: adlut}}", "spec/unknown-name", "`adult`"),
        ("groups: {a: {parent: b}, b: {parent: a}}", "spec/cycle", "a → b → a"),
        ("groups: {hall: {}}", "spec/duplicate-name", "both"),
        ("groups: {g: {yaw: 1, rotation: [0, 0, 0, 1]}}", "spec/invalid", "beside"),
        ("groups: {g: {scale: [1, 0, 1]}, h: {parent: g}}", "layout/singular-transform", "`g`"),
        ("groups: {g: {matrix: [1,0,0,0, 0,1,0,0, 1,1,0,0, 0,0,0,1]}}", "layout/singular-transform", "`g`"),
        ("groups: {g: {matrix: [1,0,0,5, 0,1,0,0, 0,0,1,0, 0,0,0,1]}}", "spec/invalid", "column by column"),
        ("groups: {g: {scale: 1000000}, h: {parent: g, scale: 9}}", "layout/bad-geometry", "2,000 km"),
        ("placements: {t: {size: [1, -1, 1]}}", "spec/invalid", "at least 0"),
        ("placements: {t: {size: [1, .nan, 1]}}", "spec/invalid", ".nan"),
        ("placements: {t: {size: [1, .inf, 1]}}", "spec/invalid", ".inf"),
        ("placements: {t: {parent: hall}}", "spec/invalid", "needs a `size`"),
        ("placements: {t: {asset: gone.glb}}", "asset/unreadable", "gone.glb"),
        ("placements: {t: {size: [1, 1, 1], slots: {s: {}}}}", "spec/invalid", "needs a `foot`"),
        ("placements: {t: {size: [1, 1, 1], anchor: wal}}", "spec/unknown-name", "`wall`"),
    ],
)
def test_bad_input_is_refused_at_its_line(rest, code, words):
    report = checked(f"{HEAD}{rest}\n")
    (fault,) = report.diagnostics
    assert (report.exit_status, fault.code, fault.file, fault.line, report.results) == (2, code, "room.yaml", 4, ())
    assert words in f"{fault.message} {fault.help}"


def test_rules_in_place_extend_built_in_ones():
    report = checked(f"{HEAD}rules: [{{extends: wheelchair, door_width: 1}}, {{name: cat, agent: {{radius: 0.1}}}}]")
    assert [result.agent for result in report.results] == ["wheelchair", "cat"]
