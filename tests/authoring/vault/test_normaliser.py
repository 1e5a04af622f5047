import io

import numpy as np
import pytest
from PIL import Image

from magicengine.assets.decoded.read import decode_looks
from magicengine.assets.library import Library
from magicengine.project.source import DiskSource
from support import morphs, rigs
from support.models import model, png
from support.scenes import files_under
from support.solids import box, glb, normals, obj, ring, turned, volume
from support.vaults import CC0, add, entry, stored, vault_in


def shape(path):
    return Library(DiskSource(path.parent)).triangles(path)


def flat(path):
    return Library(DiskSource(path.parent)).read(path, decode_looks)


def geometry(path):
    [found] = [each.geometry for part in flat(path).parts for each in part.primitives]
    return found


def test_a_model_in_inches_on_its_side_stands_in_metres_and_its_original_is_kept(studio):
    text = obj(box((20, 10, 40), (100, 5, 7)))
    said = add(studio, {"post.obj": text}, "--unit", "in", "--up", "z")
    assert said.faults == []
    corners = shape(stored(studio, "post")).reshape(-1, 3)
    assert [*corners.min(axis=0), *corners.max(axis=0)] == pytest.approx(
        [-0.254, 0, -0.127, 0.254, 1.016, 0.127], abs=1e-5
    )
    assert said.one("entry")["extent"] == pytest.approx([0.508, 1.016, 0.254], abs=1e-5)
    told = " ".join(said.one("entry")["changes"])
    assert all(words in told for words in ("from .obj", "from in to metres", "from z up", "pivot", "unwrapped"))
    assert vault_in(studio).path(entry(studio, "post").originals["post.obj"]).read_text() == text


@pytest.mark.parametrize(("up", "size"), [("x", (3, 1, 1)), ("z", (1, 1, 3))])
def test_what_was_on_top_stays_on_top(studio, up, size):
    cap = box((0.1,) * 3, np.array(size) - 0.1 + (np.array(size) == 3))
    add(studio, {"a.glb": glb(np.vstack([box(size, (0, 0, 0)), cap]))}, "--up", up, "--pivot", "keep")
    low, high = entry(studio, "a").bounds
    assert (low[1], high[1]) == pytest.approx((0, 4), abs=1e-5)


def test_a_unit_is_never_guessed_in_silence(studio):
    assert (said := add(studio, {"a.obj": obj(box())})).faults == [("vault/unit", "a.obj")]
    assert said.status == 0
    assert (said := add(studio, {"b.obj": obj(80 * box())})).faults == [("vault/unit", "b.obj")]
    assert (said.status, said.results) == (2, [])
    assert add(studio, {"c.glb": glb(200 * box())}).faults == [("vault/unit", "c.glb")]
    assert add(studio, {"d.glb": glb(200 * box())}, "--unit", "m").faults == []


def test_surfaces_are_welded_cleaned_and_turned_outward_with_their_normals(studio):
    line = np.array([[[0, 0, 0], [0.25, 0, 0], [0.5, 0, 0]]])
    changes = add(studio, {"a.glb": glb(np.vstack([turned(box(), [1, 7]), line]))}).one("entry")["changes"]
    assert changes[:2] == ["dropped 1 degenerate triangle", "turned over 2 triangles that faced inward"]
    assert changes[2] == "welded 36 vertices into 8"
    assert (len(mended := shape(stored(studio, "a"))), volume(mended)) == (12, pytest.approx(1))

    add(studio, {"b.glb": glb(turned(box()), with_normals=True)})
    found = geometry(stored(studio, "b"))
    corners = found.indices.reshape(-1, 3)
    assert volume(found.positions[corners]) == pytest.approx(1)
    assert found.normals[corners[:, 0]] == pytest.approx(normals(found.positions[corners]))
    assert len(np.unique(found.uvs[0], axis=0)) == 24

    add(studio, {"sky.glb": glb(turned(box()))}, "--winding", "keep")
    assert volume(shape(stored(studio, "sky"))) == pytest.approx(-1)


def test_a_skin_and_its_clips_survive(studio):
    add(studio, {"arm.glb": rigs.arm().glb()}, "--unit", "ft", "--pivot", "keep")
    before, after = flat(studio.root / "arm.glb"), flat(stored(studio, "arm"))
    assert shape(stored(studio, "arm")) == pytest.approx(0.3048 * shape(studio.root / "arm.glb"), abs=1e-5)
    assert entry(studio, "arm").clips == tuple(clip.name for clip in before.clips) != ()
    for old, new in zip(before.clips, after.clips, strict=True):
        assert [(c.part, c.values.tolist()) for c in old.channels] == [
            (c.part, c.values.tolist()) for c in new.channels
        ]
    old, new = (next(each.bind for part in model.parts for each in part.primitives) for model in (before, after))
    assert new.weights[new.indices].tolist() == old.weights[old.indices].tolist()
    assert new.joints[new.indices].tolist() == old.joints[old.indices].tolist()


def test_a_character_keeps_its_axis_and_stands_on_the_ground(studio):
    armed = rigs.arm()
    armed.root(mesh=armed.mesh([(-20, -9, -20), (40, -9, -20), (0, -9, 40)]))
    add(studio, {"arm.glb": armed.glb()})
    assert entry(studio, "arm").bounds[0] == pytest.approx((-20, 0, -20))


def test_morph_targets_follow_their_vertices(studio):
    add(studio, {"sheet.glb": morphs.sheet().glb()})
    old, new = geometry(studio.root / "sheet.glb"), geometry(stored(studio, "sheet"))
    offsets = [[each.positions[found.indices].tolist() for each in found.morphs] for found in (old, new)]
    assert offsets[0] == offsets[1] != []


def test_lods_cost_and_thumbnail_are_those_of_the_stored_files(studio):
    add(studio, {"ring.glb": glb(ring(40, 20))})
    found, vault = entry(studio, "ring"), vault_in(studio)
    assert found.lods[0].error < 0.05 < found.lods[-1].error < 0.2
    files = [(found.files["main"], found.cost), *((lod.file, lod.cost) for lod in found.lods)]
    for name, cost in files:
        assert cost.items() <= studio.me("inspect", str(vault.path(name))).one("asset").items()
    assert [cost["tri"] for _, cost in files] == sorted({cost["tri"] for _, cost in files}, reverse=True)
    alpha = np.array(Image.open(io.BytesIO(stored(studio, "ring", "thumbnail").read_bytes())).convert("RGBA"))[..., 3]
    assert 0.2 < (alpha > 0).mean() < 0.8


def test_a_collider_closes_no_doorway(studio):
    arch = np.vstack([box((4, 3, 0.2), (-4.5, 0, 0)), box((4, 3, 0.2), (0.5, 0, 0)), box((1, 1, 0.2), (-0.5, 2, 0))])
    wedge = box() * np.array([1, 1, 1]) + box()[..., 1:2] * np.array([0.5, 0, 0])
    for name, triangles, kind in (("arch", arch, "mesh"), ("crate", box(), "box"), ("wedge", wedge, "hull")):
        assert add(studio, {f"{name}.glb": glb(triangles)}).one("entry")["collider"] == kind
        assert volume(shape(stored(studio, name, "collider"))) == pytest.approx(volume(triangles), rel=1e-5)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (glb(box())[:-40], "truncated"),
        (b"", "is empty"),
        (glb(box() * np.array([1, 0, 0])), "has no triangle with any area"),
        (glb(box()).replace(np.float32(0.5).tobytes(), np.float32("nan").tobytes()), "malformed"),
        (model(image="lost.png").glb(), "lost.png"),
        (model(image=png(64, 64)[:-30]).glb(), "bad.glb"),
    ],
    ids=["cut short", "empty", "flat", "not a number", "lost image", "damaged image"],
)
def test_a_broken_model_is_refused_with_its_reason_and_changes_nothing(studio, content, reason):
    said = add(studio, {"bad.glb": content})
    assert (said.status, said.results, (studio.root / "vault").exists()) == (2, [], False)
    assert reason in said.diagnostics[0]["message"]
    studio.write({"good.glb": glb(box())})
    assert studio.me("vault", "add", "bad.glb", "good.glb", *CC0).one("entry")["name"] == "good"
    assert len(files_under(studio.root / "vault/files")) == len(entry(studio, "good").stored)
