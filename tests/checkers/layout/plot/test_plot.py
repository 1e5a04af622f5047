import io
import json
import math
import re
import shutil
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest
import shapely
from PIL import Image, ImageChops, ImageColor

from magicengine.checkers.check import check, findings_of
from magicengine.checkers.layout.judge import Judgement
from magicengine.checkers.layout.plot import panels, png, styles
from magicengine.checkers.layout.plot.drawing import Drawing, Figure, Label, Style, figures, width_of
from magicengine.checkers.layout.plot.movement import walkable_areas
from magicengine.checkers.layout.plot.page import plan_drawing
from magicengine.checkers.layout.plot.png import png_of
from magicengine.checkers.layout.plot.sheet import levels_of
from magicengine.checkers.layout.plot.svg import plan_svg
from magicengine.checkers.run import Run, Settings
from magicengine.cli.main import main
from magicengine.project.source import DiskSource
from support.projects import me

ROOT = Path(__file__).parents[4]
TEAHOUSE, BLOCKED = ROOT / "examples/teahouse/specs/teahouse.yaml", ROOT / "examples/teahouse/blocked.yaml"
DOOR = {"front": {"room": "hall", "from": [0, 1], "to": [0, 2]}}


def room(width=6, depth=4, **more):
    return {"floor": [[0, 0], [width, 0], [width, depth], [0, depth]], **more}


def box(x, z, size=(1, 1, 1), y=0, **more):
    return {"parent": "hall", "size": list(size), "position": [x, y, z], **more}


def judged(path):
    run = Run(DiskSource(path.parent), Settings())
    findings = findings_of(run, [path])
    report = run.report_of(findings)
    assert report.exit_status != 2, report.diagnostics
    return findings.evidence_of(Judgement)


@pytest.fixture
def layout(tmp_path):
    def judge(**keys):
        (path := tmp_path / "house.json").write_text(json.dumps({"kind": "layout", "rooms": {"hall": room()}} | keys))
        return judged(path)

    return judge


def labels(drawing):
    return [mark for mark in drawing.marks if isinstance(mark, Label)]


def texts(drawing):
    return [label.text for label in labels(drawing)]


def areas(drawing, style):
    """Without the legend's swatch."""
    marks = [mark for mark in drawing.marks if isinstance(mark, Figure) and mark.style == style and mark.is_area]
    shapes = [shapely.Polygon(mark.lines[0], mark.lines[1:]) for mark in marks]
    return [shape for shape in shapes if shape.bounds[0] < drawing.width - 300]


def box_of(label):
    (x, y), long, deep = label.at, width_of(label.text, label.size, label.is_bold) / 2, label.size / 2
    x += long if label.anchor == "start" else 0
    across, down = (deep, long) if label.is_turned else (long, deep)
    return shapely.box(x - across, y - down, x + across, y + down)


def assert_tidy(drawing):
    paper, boxes = shapely.box(0, 0, drawing.width, drawing.height), [(x.text, box_of(x)) for x in labels(drawing)]
    assert [text for text, place in boxes if not paper.covers(place)] == []
    assert [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.intersects(other)] == []
    points = [point for mark in drawing.marks if isinstance(mark, Figure) for line in mark.lines for point in line]
    assert paper.covers(shapely.multipoints(points))


def test_the_teahouse_passes_until_its_table_is_moved():
    assert judged(TEAHOUSE)[0].diagnostics == []
    [fault] = judged(BLOCKED)[0].diagnostics
    assert (fault.code, fault.subjects, fault.data["width"]) == ("layout/unreachable", ("table", "tearoom"), 0.6)
    pairs = zip(*(path.read_text().splitlines()[2:] for path in (TEAHOUSE, BLOCKED)), strict=True)
    assert [one.split()[0] for one, other in pairs if one != other] == ["table:"]


@pytest.mark.parametrize(("source", "image"), [(TEAHOUSE, "teahouse.svg"), (BLOCKED, "teahouse-blocked.svg")])
def test_the_manual_shows_what_is_drawn_today(source, image):
    advice = f"Run `me check {source.relative_to(ROOT)} --plot docs/images/{image}`, and look at it."
    assert plan_svg(judged(source)) == (ROOT / "docs/images" / image).read_text(encoding="utf-8"), advice


@pytest.mark.parametrize("name", ["plan.svg", "plan.PNG"])
def test_every_process_writes_the_same_bytes(tmp_path, name):
    for seed in "12":
        done = me("check", BLOCKED, "--plot", f"{seed}/{name}", cwd=tmp_path, env={"PYTHONHASHSEED": seed})
        assert done.returncode == 1
    first, second = ((tmp_path / seed / name).read_bytes() for seed in "12")
    assert first == second
    assert first.startswith(b"<svg" if name.endswith("svg") else b"\x89PNG")


@pytest.mark.parametrize("name", ["plan.pdf", "plan", "room.yaml"])
def test_another_suffix_is_refused_before_anything_is_checked(tmp_path, capsys, name):
    assert main(["check", str(BLOCKED), "--plot", str(tmp_path / name), "--format", "json"]) == 2
    [fault] = json.loads(capsys.readouterr().out)["diagnostics"]
    assert "must end in .svg or .png" in fault["message"]
    assert not any(tmp_path.iterdir())


def test_with_no_layout_an_old_plan_is_kept(tmp_path):
    (plan := tmp_path / "plan.svg").write_text("old")
    (spec := tmp_path / "bad.yaml").write_text("kind: layout")
    report = check(Run(DiskSource(tmp_path), Settings(plot=plan)), [spec])
    assert "file/not-written" in [fault.code for fault in report.diagnostics]
    assert plan.read_text() == "old"


def test_x_runs_right_and_z_down_at_the_scale_of_the_bar(layout):
    drawing = plan_drawing(layout(placements={"crate": box(5, 3, (1, 1, 0.5))}))
    [floor], [crate] = areas(drawing, styles.FLOOR), areas(drawing, styles.FURNITURE)
    zero, end = (label for label in labels(drawing) if re.fullmatch(r"0|[\d.]+ m", label.text))
    scale = (end.at[0] - zero.at[0]) / float(end.text.removesuffix(" m"))
    corners = [(value - floor.bounds[index % 2]) / scale for index, value in enumerate(crate.bounds)]
    assert corners == pytest.approx([4.5, 2.75, 5.5, 3.25])


def test_a_model_keeps_its_inner_corner(layout, tmp_path):
    ring = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]
    lines = [f"v {x} {y} {z}" for y in (0, 1) for x, z in ring]
    lines += [f"f {base + 1} {base + n} {base + n + 1}" for base in (0, 6) for n in range(2, 6)]
    lines += [f"f {n + 1} {n + 7} {(n + 1) % 6 + 7} {(n + 1) % 6 + 1}" for n in range(6)]
    (tmp_path / "sofa.obj").write_text("\n".join(lines))
    drawing = plan_drawing(layout(placements={"sofa": {"parent": "hall", "asset": "sofa.obj", "position": [1, 0, 1]}}))
    [floor], [sofa] = areas(drawing, styles.FLOOR), areas(drawing, styles.FURNITURE)
    assert sofa.area / floor.area == pytest.approx(3 / 24, rel=0.01)


def test_things_are_drawn_from_the_floor_up(layout):
    things = {"a_lamp": box(3, 2, y=2, size=(1, 0.2, 1)), "b_urn": box(3, 2, (0.3, 0.3, 0.3), y=1)}
    things |= {"c_table": box(3, 2), "d_rug": box(3, 2, (3, 0.01, 3))}
    order = [styles.COVERING, styles.FURNITURE, styles.ON_TOP, styles.NO_OBSTACLE]
    drawn = [mark.style for mark in plan_drawing(layout(placements=things)).marks if isinstance(mark, Figure)]
    assert [style for style in drawn if style in order][:4] == order


@pytest.mark.parametrize(("gap", "is_open"), [(0.6, False), (0.7999, False), (0.8, True), (0.8001, True), (1, True)])
def test_the_far_side_of_a_gap_is_cut_off_exactly_when_the_checker_says(layout, gap, is_open):
    [judgement] = layout(doors=DOOR, placements={"screen": box(3, (4 - gap) / 2, (0.2, 2, 4 - gap))})
    reached, cut_off = (shapely.union_all(parts) for parts in walkable_areas(levels_of(judgement)[0]))
    assert reached.contains(shapely.Point(1, 2))
    assert (reached if is_open else cut_off).contains(shapely.Point(5, 2))
    assert not (reached | cut_off).intersects(shapely.multipoints([(2.55, 2), (5.65, 2)]))


def test_a_corridor_that_fits_but_breaks_the_rules_cuts_off_what_is_beyond(layout):
    [judgement] = layout(
        rules="wheelchair",
        rooms={"hall": room(8)},
        doors=DOOR,
        placements={"block": box(4, 1.56, (2, 1, 3.12))},
        points={"far": {"room": "hall", "at": [7, 2]}},
        pathways=[{"from": "front", "to": "far"}],
    )
    assert [fault.data["width"] for fault in judgement.diagnostics] == [0.88]
    reached, cut_off = (shapely.union_all(parts) for parts in walkable_areas(levels_of(judgement)[0]))
    assert reached.contains(shapely.Point(1, 2))
    assert cut_off.contains(shapely.Point(7, 2))


def test_a_dimension_line_spans_the_narrowest_gap():
    drawing = plan_drawing(judged(BLOCKED))
    [table] = areas(drawing, styles.faulty(styles.RED))
    heads = shapely.union_all([shape for shape in areas(drawing, Style(styles.RED)) if len(shape.exterior.coords) == 4])
    assert heads.bounds[0] == pytest.approx(table.bounds[2])
    assert (heads.bounds[2] - heads.bounds[0]) / math.sqrt(table.area) == pytest.approx(0.6 / 1.1)
    assert "0.6 m < 0.8 m" in texts(drawing)
    assert_tidy(drawing)


POINT = {"points": {"p": {"room": "hall", "at": [2, 1]}}, "pathways": [{"from": "front", "to": "p"}]}
ZONES = {"stage": {"room": "hall", "area": [[0, 0], [2, 0], [2, 4], [0, 4]]}}
PAIR = {"placements": {"a": box(1, 2), "b": box(4, 2)}}
FAULTS = {
    "collision": ("0.25 m", {"placements": {"a": box(2, 2), "b": box(2.75, 2)}}),
    "out-of-bounds": ("147 m", {"placements": {"a": box(3, 2, (300, 1, 1))}}),
    "door-swing": ("0.3 m", {"doors": {"d": DOOR["front"] | {"swing": "in"}}, "placements": {"a": box(1.2, 1.3)}}),
    "anchor": ("1.5 m", {"placements": {"a": box(3, 2, anchor="wall")}}),
    "zone": ("0.5 m", {"zones": ZONES, "placements": {"a": box(2, 2, zone="stage")}}),
    "distance": ("2 m", PAIR | {"constraints": [{"from": "a", "to": "b", "max": 1}]}),
    "facing": ("90.0°", PAIR | {"constraints": [{"from": "a", "to": "b", "facing": 10}]}),
    "no-stance": ("0.1 m < 0.4 m", {"doors": DOOR, "placements": {"a": box(3, 2, slots={"s": {"foot": [0, 0.6]}})}}),
    "door-width": ("0.7 m < 0.815 m", {"rules": "wheelchair", "doors": {"d": DOOR["front"] | {"to": [0, 1.7]}}}),
    "rooms-overlap": ("1", {"rooms": {"hall": room(), "annex": room(position=[5, 0, 0])}}),
    "turning-space": (
        "1.4 m < 1.525 m",
        POINT
        | {"rules": "wheelchair", "rooms": {"hall": room(6, 1.4, position=[0, 0, 0])}}
        | {"doors": {"front": DOOR["front"] | {"from": [0, 0.2], "to": [0, 1.2]}}}
        | {"points": {"p": {"room": "hall", "at": [2, 0.7]}}},
    ),
}


@pytest.mark.parametrize("code", FAULTS)
def test_a_fault_is_numbered_on_the_plan_and_in_the_list_with_its_measurement(layout, code):
    measurement, keys = FAULTS[code]
    drawing = plan_drawing(layout(**keys))
    assert {f"layout/{code}", measurement} <= set(texts(drawing))
    assert texts(drawing).count("1") == 2
    assert_tidy(drawing)


def test_each_level_and_agent_gets_a_panel_with_its_own_things(layout):
    drawing = plan_drawing(
        layout(
            rules=["adult", "wheelchair"],
            rooms={"hall": room(8), "loft": room(8, position=[0, 2.8, 0])},
            doors=DOOR,
            stairs={"main": {"from": {"room": "hall", "at": [2, 3]}, "to": {"room": "loft", "at": [6, 3]}, "width": 1}},
            placements={"bed": box(2, 1, parent="loft")},
        )
    )
    headings = [re.search(r"level (\d).*for (\w+)", text).groups() for text in texts(drawing) if "house.json" in text]
    assert headings == [("1", "adult"), ("2", "adult"), ("1", "wheelchair"), ("2", "wheelchair")]
    assert [texts(drawing).count(text) for text in ("bed", "main, up", "main, down")] == [2, 2, 2]
    assert len(areas(drawing, styles.CUT_OFF)) >= 1
    assert_tidy(drawing)


def test_of_too_many_panels_those_with_faults_are_kept(layout, monkeypatch):
    monkeypatch.setattr(panels, "MOST_PANELS", 2)
    drawn = texts(plan_drawing([*layout(name="fine") * 3, *judged(BLOCKED)]))
    assert (drawn.count("fine"), drawn.count("teahouse")) == (1, 1)
    assert drawn[-1].startswith("Not drawn: 2 more plans")


def test_a_heap_of_faults_is_cut_short_and_counted(layout):
    things = {f"crate_with_a_long_name_{n}": box(2 + n / 10, 2) for n in range(10)}
    drawing = plan_drawing(layout(placements=things))
    assert {"45 errors", "and 21 more, marked without a number"} <= set(texts(drawing))
    assert_tidy(drawing)


@pytest.mark.parametrize("name", ['</text><script>&"', "茶室 чай", "a\x07b\u202ec\uffff", "long" * 200])
def test_names_stay_text(layout, name):
    judgements = layout(name=name, rules={"name": name}, rooms={"<i>&lt;": room()})
    root = ElementTree.fromstring(plan_svg(judgements).encode())
    assert {each.tag.partition("}")[2] for each in root.iter()} == {"svg", "title", "rect", "g", "path", "text"}
    assert not any({"id", "class", "style"} & each.attrib.keys() for each in root.iter())
    shown = [each.text for each in root.iter() if each.text]
    assert "<i>&lt;" in shown
    assert any(text.startswith(re.sub("[\x07\u202e\uffff]", "\ufffd", name)[:20]) for text in shown)
    assert_tidy(plan_drawing(judgements))


def test_ten_kilometres_away_the_plan_is_the_same(layout):
    things = {"a": box(3.1, 2.2, yaw=25, slots={"s": {"foot": [0, 1]}}), "b": box(5.8, 1)}
    near, far = (
        Image.open(io.BytesIO(png_of(plan_drawing(layout(rooms={"hall": hall}, doors=DOOR, placements=things)))))
        for hall in (room(), room(position=[10_000, 0, -10_000]))
    )
    assert near.size == far.size
    assert ImageChops.difference(near, far).convert("L").point(lambda value: value > 32).histogram()[1] < 500


@pytest.mark.parametrize(("width", "depth"), [(0.05, 0.05), (6, 4), (5000, 2), (2, 5000), (100_000, 100_000)])
def test_an_empty_room_of_any_size_fits_the_page(layout, width, depth):
    drawing = plan_drawing(layout(rooms={"hall": room(width, depth)}))
    assert max(drawing.width, drawing.height) < 2100
    assert "No faults" in texts(drawing)
    assert_tidy(drawing)


def test_every_object_of_a_crowd_is_drawn(layout):
    things = {f"o{n}": box(n % 50 * 2 + 1, n // 50 * 2 + 1, (0.5, 1, 0.5), yaw=n) for n in range(2500)}
    drawing = plan_drawing(layout(rooms={"hall": room(100, 100)}, placements=things))
    assert len(areas(drawing, styles.FURNITURE)) == 2500
    # The outermost stand too near the walls to be walked round.
    assert max(len(area.interiors) for area in areas(drawing, styles.REACHABLE)) == 48 * 48


def picture(*marks, size=100):
    return Image.open(io.BytesIO(png_of(Drawing("", size, size, list(marks)))))


def test_a_png_has_holes_and_lets_what_is_under_show():
    ring = shapely.box(10, 10, 90, 90) - shapely.box(40, 40, 60, 60)
    image = picture(
        *figures(shapely.box(0, 0, 50, 100), Style("#ff0000")), *figures(ring, Style("#0000ff", opacity=0.5))
    )
    assert image.getpixel((90, 100)) == (255, 0, 0)
    assert image.getpixel((110, 100)) == ImageColor.getrgb(styles.PAPER)
    assert image.getpixel((40, 100)) == pytest.approx((127, 0, 128), abs=1)


def test_a_large_png_is_made_smaller(monkeypatch):
    monkeypatch.setattr(png, "MOST_PIXELS", 10_000)
    assert picture(size=5000).size == (100, 100)


@pytest.mark.parametrize("more", [{}, {"is_turned": True}, {"anchor": "start", "is_bold": True}])
def test_text_in_a_png_is_where_room_was_kept_for_it(more):
    label = Label("Teahouse", (100, 100), 14, "#000000", **more)
    inked = [edge / 2 for edge in ImageChops.invert(picture(label, size=200)).getbbox()]
    assert inked == pytest.approx(box_of(label).bounds, abs=3)


@pytest.mark.skipif(not shutil.which("fc-match"), reason="needs fontconfig, and so a system font")
def test_another_script_is_drawn_in_a_system_font():
    assert png.runs_of("чай", 20)[0][1].getname() != png.runs_of("tea", 20)[0][1].getname()
    assert picture(Label("чай", (50, 50), 20, "#000000")) != picture(Label("дом", (50, 50), 20, "#000000"))


def test_with_no_system_font_accents_and_powers_are_still_read(monkeypatch):
    monkeypatch.setattr(png, "_file_for", lambda character: None)
    assert [text for text, _ in png.runs_of("Café, 9 m²", 20)] == ["Cafe, 9 m2"]
