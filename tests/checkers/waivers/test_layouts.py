import json

import pytest

from support.layouts import box, checked, door, floor, hall

SIGNED = {"reason": "Agreed", "approver": "level-design"}


def collision(depth):
    return hall({"bed": box(2, 0.1, 3, 1), "desk": box(3 - depth, 0.1, 4, 1)})


def narrow_way(width):
    return hall({"shelf": box(3, 0, 3.5, 2), "sofa": box(3, 2 + width, 3.5, 4)})


def through_the_wall(overhang):
    return hall({"bed": box(2, -overhang, 3, 1)})


def narrow_door(width):
    return hall(doors={"front": door([1, 0], [1 + width, 0])}, rules={"extends": "adult", "door_width": 0.8})


def apart(distance, **bound):
    boxes = {"bed": box(1, 0.1, 2, 1), "desk": box(2 + distance, 0.1, 5, 1)}
    return hall(boxes, constraints=[{"from": "bed", "to": "desk", **bound}])


FAULTS = [
    ("collision", ["desk", "bed"], "depth", collision, 0.1, 0.2, 0.3),
    ("unreachable", ["b", "a"], "width", narrow_way, 0.35, 0.3, 0.25),
    ("out-of-bounds", "bed", "overhang", through_the_wall, 0.1, 0.2, 0.3),
    ("door-width", "front", "width", narrow_door, 0.5, 0.45, 0.4),
    ("distance", ["bed", "desk"], "distance", lambda distance: apart(distance, min=1), 0.6, 0.5, 0.4),
    ("distance", ["bed", "desk"], "distance", lambda distance: apart(distance, max=1), 1.4, 1.5, 1.6),
]
every_fault = pytest.mark.parametrize(("rule", "subject", "figure", "layout", "better", "known", "worse"), FAULTS)


@every_fault
def test_a_waiver_holds_until_the_figure_gets_worse(rule, subject, figure, layout, better, known, worse):
    waiver = {"rule": f"layout/{rule}", "subject": subject, "ceiling": {figure: f"{known * 100:g}cm"}} | SIGNED
    reports = [checked(layout(amount) | {"waivers": [waiver]}) for amount in (better, known, worse)]
    assert [[found.severity for found in report.diagnostics] for report in reports] == [["note"], ["note"], ["error"]]
    assert [report.results[0].ok for report in reports] == [True, True, False]


@every_fault
def test_so_does_the_baseline(game, rule, subject, figure, layout, better, known, worse):
    def check(amount, *flags):
        game.write({"specs/room.json": json.dumps(layout(amount))})
        return game.check(*flags)

    assert check(known, "--write-baseline")[0] == 0
    assert check(known) == (0, [f"note layout/{rule}"])
    assert check(better) == (0, [f"note layout/{rule}", "note baseline/improved"])
    assert check(worse) == (1, [f"error layout/{rule}"])


@pytest.mark.parametrize(
    ("rule", "subject", "ceiling", "layout"),
    [
        ("anchor", "bed", {"gap": 0.5}, hall({"bed": box(2, 0.5, 3, 1, anchor="wall")})),
        ("facing", ["bed", "desk"], {"angle": 90}, apart(1, facing=10)),
        ("rooms-overlap", ["hall", "den"], {}, hall(b=(3, 2), rooms={"den": floor(5, 0, 9, 4)})),
        (
            "door-clearance",
            ["front", "bed"],
            {"depth": 0.5},
            hall({"bed": box(2, 0.5, 3, 1)}, doors={"front": door([2, 0], [3, 0], clearance=1)}),
        ),
    ],
)
def test_other_rules_are_waived_by_their_own_figures(rule, subject, ceiling, layout):
    waiver = {"rule": f"layout/{rule}", "subject": subject, "ceiling": ceiling} | SIGNED
    found = checked(layout | {"waivers": [waiver]}).diagnostics
    assert [(each.code, each.severity) for each in found] == [(f"layout/{rule}", "note")]


def test_a_waived_route_does_not_read_as_failing(game):
    waiver = {"rule": "layout/unreachable", "subject": ["a", "b"], "ceiling": {"width": 0.3}} | SIGNED
    game.write({"specs/room.json": json.dumps(narrow_way(0.3) | {"waivers": [waiver]})})
    text = game.text()
    assert "for adult: passes" in text and "a → b  known" in text and "fails" not in text


def test_agents_narrow_a_waiver():
    waiver = {"rule": "layout/unreachable", "subject": ["a", "b"], "ceiling": {"width": 0.3}, "agents": "wheelchair"}
    spec = narrow_way(0.3) | {"rules": ["adult", "wheelchair"], "waivers": [waiver | SIGNED]}
    assert [result.ok for result in checked(spec).results] == [False, True]
    spec["waivers"][0]["agents"] = "wheelchiar"
    assert [found.code for found in checked(spec).diagnostics] == ["spec/unknown-name"]


def test_a_waiver_is_not_unused_when_other_agents_are_checked():
    waiver = {"rule": "layout/unreachable", "subject": ["a", "b"], "ceiling": {"width": 0.3}} | SIGNED
    spec = hall(waivers=[waiver])
    assert [found.code for found in checked(spec).diagnostics] == ["waiver/unused"]
    assert not checked(spec, rules=("wheelchair",)).diagnostics


def test_a_fault_that_all_agents_share_has_one_line_in_the_baseline(game):
    game.write({"specs/room.json": json.dumps(collision(0.2) | {"rules": ["adult", "wheelchair"]})})
    game.check("--write-baseline")
    assert game.check() == (0, ["note layout/collision"]) and len(game.entries()) == 1


def test_collisions_too_many_to_list_are_not_accepted(game):
    heap = hall({f"box{n}": box(2, 0.1, 3, 1) for n in range(50)})
    game.write({"specs/room.json": json.dumps(heap)})
    assert game.check("--write-baseline")[0] == 1 and not game.entries()
