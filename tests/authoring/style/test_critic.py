import base64
import io

import numpy as np
import PIL.Image
import pytest
from scipy import ndimage

from magicengine import api
from magicengine.authoring.style.measures import Picture, measures_of, oklab, palette_of
from support.providers import SERVED, Answer, completion, serving
from support.scenes import as_png, box, node

SAND, SEA, ROOF, PINK = (225, 200, 160), (60, 150, 200), (150, 70, 50), (255, 0, 255)
MODEL = "openai@gpt-4o@2024-08-06"


def blocks(seed=0, colors=(SAND, SAND, SEA, ROOF), zoom=20):
    cells = np.random.default_rng(seed).integers(len(colors), size=(9, 16))
    return np.array(colors, np.uint8)[cells].repeat(zoom, 0).repeat(zoom, 1)


def grainy(pixels):
    return (pixels + np.random.default_rng(1).normal(0, 12, (*pixels.shape[:2], 1))).clip(0, 255).astype(np.uint8)


def figures(pixels, like=None):
    palette = palette_of([Picture.of(pixels if like is None else like)])
    return {name: each.figure for name, each in measures_of(Picture.of(pixels), palette).items()}


@pytest.fixture
def styled(studio):
    studio.write({"a.png": as_png(blocks(0)), "b.png": as_png(blocks(1))})
    assert studio.me("style", "measure", "a.png", "b.png", "-o", "specs/look.yaml").status == 0
    return studio


def judged(studio, pixels, *flags):
    studio.write({"shot.png": as_png(pixels)})
    return studio.me("style", "check", "shot.png", *flags)


def codes(said):
    return [each["code"] for each in said.diagnostics]


def amend(studio, text):
    studio.write({"specs/look.yaml": (studio.root / "specs/look.yaml").read_text() + text})


def test_oklab_has_its_published_values():
    expected = [[1, 0, 0], [0.628, 0.225, 0.126], [0.452, -0.032, -0.312]]
    assert oklab(np.array([[255, 255, 255], [255, 0, 0], [0, 0, 255]])) == pytest.approx(np.array(expected), abs=1e-3)


def test_the_ends_of_each_scale():
    step = figures(np.array([[[0] * 3, [255] * 3]], np.uint8).repeat(180, 0).repeat(160, 1))
    assert step == {"off_palette": 0, "unused_palette": 0, "contrast": 1, "roughness": 0, "hardness": 1}
    assert set(figures(np.full((90, 160, 3), 99, np.uint8)).values()) == {0}


def test_a_picture_measures_the_same_at_any_size():
    for zoom in (3, 70):
        assert figures(blocks(zoom=zoom), blocks()) == pytest.approx(figures(blocks()), abs=0.01)


def test_what_is_transparent_does_not_count():
    cut_out = np.dstack([blocks(), np.full((180, 320), 255, np.uint8)])
    cut_out[:, 160:] = (*PINK, 0)
    assert set(palette_of([Picture.of(cut_out)])) == {"#e1c8a0", "#3c96c8", "#964632"}
    assert figures(cut_out, blocks())["off_palette"] == 0


def test_a_style_passes_its_references_and_their_like(styled):
    first = (styled.root / "specs/look.yaml").read_bytes()
    measured = styled.me("style", "measure", "a.png", "b.png", "-o", "specs/look.yaml").one("style")
    assert (styled.root / "specs/look.yaml").read_bytes() == first
    assert (next(iter(measured["palette"])), measured["pictures"]) == ("#e1c8a0", 2)
    assert [each.score for each in api.style_check(["a.png", "b.png"], cwd=styled.root).results] == [1, 1]
    said = judged(styled, blocks(5))
    assert (said.status, said.one("critique")["ok"]) == (0, True)
    assert styled.me("check", "specs/look.yaml").faults == []


@pytest.mark.parametrize(
    ("pixels", "measure", "words"),
    [
        (blocks(colors=(SAND, PINK, SEA, ROOF)), "off_palette", "#ff00ff is of another hue than"),
        (blocks(colors=(SAND, ROOF, (40, 40, 40), SAND))[:, :, [0, 0, 0]], "unused_palette", "#3c96c8"),
        ((blocks() * 0.3 + 120).astype(np.uint8), "contrast", "too little contrast"),
        (grainy(blocks()), "roughness", "too rough"),
        (ndimage.gaussian_filter(blocks(), (2, 2, 0)), "hardness", "too soft"),
        (blocks(colors=(SAND,)), "hardness", "too soft"),
    ],
    ids=["hue", "grey", "haze", "grain", "blur", "blank"],
)
def test_each_measure_refuses(styled, pixels, measure, words):
    said = judged(styled, pixels)
    [fault] = [each for each in said.found("style/differs") if each["data"]["measure"] == measure]
    assert said.status == 1 and words in fault["message"] + fault["help"]
    assert measure in said.one("critique")["differs"] and said.one("critique")["score"] < 0.5


def test_an_accent_may_not_flood_the_frame():
    reference = blocks()
    reference[:20, :20] = PINK
    assert figures(reference)["off_palette"] == 0
    assert figures(blocks(colors=(PINK, PINK, SAND, SEA)), reference)["off_palette"] > 0.3


def test_the_place_is_named_and_drawn(styled):
    pixels = blocks()
    pixels[:120, 220:] = PINK
    [fault] = judged(styled, pixels, "-o", "where.png").found("style/differs")
    assert (fault["data"]["regions"], list(fault["data"]["colors"])) == (["top right", "right"], ["#ff00ff"])
    marks = np.asarray(PIL.Image.open(styled.root / "where.png"))[20:245, 412:812].astype(int)
    is_marked = marks[..., 0] - marks[..., 1] > 100
    assert is_marked[5:145, 280:395].all() and not is_marked[155:].any()
    assert codes(styled.me("style", "check", "shot.png", "-o", "a.png")) == ["file/exists"]


def test_a_measure_can_be_advice_or_be_given_more_room(styled):
    amend(styled, "advisory: [roughness, hardness]\n")
    said = judged(styled, grainy(blocks()))
    assert (said.status, {each["severity"] for each in said.diagnostics}) == (0, {"warning"})
    assert judged(styled, grainy(blocks()), "--strict").status == 1
    amend(styled, "tolerance: {roughness: 1, hardness: 1}\n")
    assert judged(styled, grainy(blocks())).diagnostics == []


def yard(color):
    paints = {"sand": "0.75, 0.58, 0.35", "paint": color}
    return (
        *(node(id, "material.unlit", f"color=[{rgb}]") for id, rgb in paints.items()),
        box("wall", "size=[40, 40, 1], position=[0, -20, -3], material=sand"),
        box("shed", "size=[3, 3, 1], position=[-2.4, -1.5, 0], material=paint"),
        node("eye", "camera", "position=[0, 0, 6]"),
    )


def test_a_scene_is_judged_by_its_frames_and_the_node_is_named(studio):
    studio.scene(*yard("0.3, 0.06, 0.03"))
    assert api.style_measure("room.mir", "specs/look.yaml", scenes="*.mir", cwd=studio.root).exit_status == 0
    assert studio.me("style", "check").one("critique")["score"] == 1
    amend(studio, "views: {own: {}, aside: {position: [9, 0, 6], look_at: [9, 0, 0]}}\nadvisory: [hardness]\n")
    said = studio.scene(*yard("0, 0.4, 0")).me("style", "check")
    [fault] = [each for each in said.found("style/differs") if each["data"]["measure"] == "off_palette"][:1]
    assert (said.status, [each["view"] for each in said.results]) == (1, ["own", "aside"])
    assert (fault["data"]["view"], fault["data"]["nodes"], fault["line"]) == ("own", ["shed"], 4)
    assert said.results[1]["measures"]["hardness"] == 0  # From aside, there is only the wall.


def test_changing_a_style_needs_the_grant(styled):
    [found] = styled.me("query", "specs/look.yaml", "--id", "contrast").one("query")["nodes"]
    edit = {"set": "contrast", "value": [0, 1]}
    patch = {"id": "p", "file": "specs/look.yaml", "read": {"contrast": found["hash"]}, "edits": [edit]}
    styled.write({"p.json": patch})
    assert codes(styled.me("patch", "p.json")) == ["patch/not-granted"]
    assert styled.me("patch", "p.json", "--grant", "specs").status == 0


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (as_png(blocks())[:200], "truncated"),
        (b"", "empty"),
        (as_png(np.zeros((32, 32, 4), np.uint8)), "transparent"),
        (as_png(np.zeros((4, 99, 3), np.uint8)), "under 16 pixels"),
        (None, "cannot be read"),
    ],
    ids=["cut", "empty", "clear", "thin", "missing"],
)
def test_a_bad_reference_writes_nothing(studio, data, cause):
    studio.write({"a.png": as_png(blocks())} | ({} if data is None else {"bad.png": data}))
    said = studio.me("style", "measure", "a.png", "bad.png", "-o", "specs/look.yaml")
    assert (said.status, said.diagnostics[0]["file"]) == (2, "bad.png") and cause in said.diagnostics[0]["message"]
    assert not (studio.root / "specs").exists()


def test_nothing_to_judge_is_no_pass(styled):
    assert codes(styled.me("style", "check")) == ["style/nothing-to-judge"]
    amend(styled, "scenes: nowhere/*.mir\n")
    assert styled.me("style", "check").status != 0
    assert codes(styled.me("style", "measure", "a.png", "-o", "specs/look.yaml")) == ["file/exists"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("palette: {red: 1}", "`red` is not a colour"),
        ('palette: {"#ff0000": 1}\ncontrast: [0.5, 0.2]', "starts above its end"),
        ('palette: {"#ff0000": 1}\nviews: {a: {side: top, position: [0, 1, 0]}}', "both a `side`"),
    ],
)
def test_a_bad_style_is_refused_at_its_line(studio, text, cause):
    studio.write({"specs/look.yaml": f"kind: style\n{text}\n"})
    [fault] = studio.me("check", "specs/look.yaml").diagnostics
    assert cause in fault["message"] and fault["line"] == 2 + text.count("\n")


def test_a_vision_model_only_advises(styled, monkeypatch):
    for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    with serving() as provider:
        flags = "--model", MODEL, "--endpoint", provider.url, "--strict"
        provider.script += [completion({"opinion": "All\x1b[2J\nwrong."}), completion({"opinion": "Perfect."})]
        liked, refused, unanswered = (judged(styled, each, *flags) for each in (blocks(), grainy(blocks()), blocks()))
        reply = {"content": [{"type": "text", "text": "Fine."}], "stop_reason": "end_turn", "model": SERVED}
        provider.script.append(Answer(reply))
        other = judged(styled, blocks(), "--model", "anthropic@claude@1", "--endpoint", provider.url)
    assert [each.status for each in (liked, refused, unanswered)] == [0, 1, 0]
    opinions = [each.found("style/opinion")[0]["data"]["opinion"] for each in (liked, refused, unanswered, other)]
    assert opinions == ["All [2J wrong.", "Perfect.", None, "Fine."]
    *references, frame, _ = provider.said(1)
    sent = PIL.Image.open(io.BytesIO(base64.b64decode(frame["image_url"]["url"].partition(",")[2])))
    assert len(references) == 2 and (np.asarray(sent)[..., :3] == grainy(blocks())).all()
    assert [part["type"] for part in provider.said(-1)] == ["image", "image", "image", "text"]
