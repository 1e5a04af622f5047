"""Each figure is checked by making the change and measuring again."""

import base64
import json
import random

import PIL.Image
import pytest

from magicengine.api import AdviceResult, ContractResult, check, inspect
from magicengine.report.text.spans import plain
from magicengine.report.text.writer import report_lines
from support.models import TRIANGLE, Model, data_uri, ktx2, model, png
from support.projects import write

ALL = 'content: ["a/**"]\n'


@pytest.fixture
def judged(tmp_path):
    def judged(files, body=ALL + "total: {size: 1GB}", **options):
        write(tmp_path, files | {"specs/low.yaml": f"kind: contract\n{body}\n"})
        report = check(cwd=tmp_path, **options)
        assert report.exit_status < 2, report.diagnostics
        return report

    return judged


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    """An image that takes room on disk."""
    path = tmp_path_factory.mktemp("noise") / "noise.png"
    PIL.Image.frombytes("RGB", (64, 64), random.Random(1).randbytes(64 * 64 * 3)).save(path)
    return path.read_bytes()


def named(report, name):
    return [advice for advice in report.results_of(AdviceResult) if advice.name == name]


def total(report, resource):
    (contract,) = report.results_of(ContractResult)
    judged = [row.use for row in contract.usage if (row.scope, row.resource) == ("total", resource)]
    return max(judged or [contract.total[resource]])


def text(report):
    return plain(report_lines(report))


def two_meshes(hull, copies=1, name="Hull"):
    built = Model()
    built.root(mesh=built.mesh(TRIANGLE * 100))
    heavy = built.mesh(TRIANGLE * hull)
    built.json["meshes"][heavy]["name"] = name
    for _ in range(copies):
        built.root(mesh=heavy)
    return built.glb()


@pytest.mark.parametrize(
    ("before", "after", "terms"),
    [
        (png(1024, 512), png(512, 256), ""),
        (png(1001, 333), png(500, 166), ""),
        (png(1024, 1024), png(512, 512), "mipmaps: false"),
        (png(2048, 2048), png(1024, 1024), "textures_as: astc-6x6"),
        (ktx2(1024, 1024, levels=11), ktx2(512, 512, levels=10), ""),
        (ktx2(1024, 1024, levels=3, layers=2), ktx2(512, 512, levels=3, layers=2), ""),
    ],
    ids=["png", "odd sides", "no mipmaps", "converted", "whole chain", "array"],
)
def test_halving_saves_what_it_says(judged, before, after, terms):
    body = f'content: ["a/*.glb"]\ntotal: {{tex: 1GB}}\n{terms}'
    models = {"a/one.glb": model(1, "big.png").glb(), "a/two.glb": model(2, "big.png").glb()}
    report = judged(models | {"a/big.png": before}, body)
    (advice,) = named(report, "halve-texture")
    assert (advice.contract, advice.subjects, advice.resource, advice.pressing) == ("low", ("a/big.png",), "tex", False)
    assert advice.saves == total(report, "tex") - total(judged({"a/big.png": after}, body), "tex")


def test_halving_names_every_copy_and_counts_the_highest_price(judged):
    body = ALL + 'merges_identical: true\ntotal: {tex: 1GB}\noverrides: [{content: ["a/a.png"], textures_as: bc1}]'
    report = judged({"a/a.png": png(512, 512), "a/b.png": png(512, 512)}, body)
    (advice,) = named(report, "halve-texture")
    assert advice.subjects == ("a/a.png", "a/b.png")
    after = judged(dict.fromkeys(advice.subjects, png(256, 256)), body)
    assert advice.saves == total(report, "tex") - total(after, "tex")


@pytest.mark.parametrize("target", ["wechat-android", "wechat-ios", "desktop"])
def test_compression_saves_what_it_says(judged, target):
    files = {"a/a.png": png(1000, 600), "a/b.png": png(512, 512), "a/c.ktx2": ktx2(512, 512), "a/d.png": png(64, 64)}
    body = ALL + 'overrides: [{content: ["a/b.png"], mipmaps: false}, {content: ["a/d.png"], textures_as: bc1}]\n'
    report = judged(files, body, targets=target)
    (advice,) = named(report, "compress-textures")
    assert (advice.target, advice.subjects) == (target, ("a/a.png", "a/b.png"))
    after = judged({}, body + "textures_as: target", targets=target)
    assert advice.saves == total(report, "tex") - total(after, "tex")
    assert not named(after, "compress-textures")


def test_compression_needs_a_target(judged):
    assert not named(judged({"a/a.png": png(1024, 1024)}), "compress-textures")


def test_sharing_a_side_file_saves_what_it_says(judged, noise):
    body = 'content: ["a/*.glb"]\ntotal: {size: 1GB}'
    files = {f"a/{n}.glb": model(n, f"{n}.png").glb() for n in (1, 2, 3)} | {f"a/{n}.png": noise for n in (1, 2, 3)}
    report = judged(files, body)
    (advice,) = named(report, "share-image")
    assert (advice.subjects, advice.resource) == (("a/1.png", "a/2.png", "a/3.png"), "size")
    after = judged({f"a/{n}.glb": model(n, "1.png").glb() for n in (2, 3)}, body)
    assert advice.saves == total(report, "size") - total(after, "size") == 2 * len(noise)
    assert not named(after, "share-image")


@pytest.mark.parametrize("as_text", [False, True], ids=["buffer", "data URI"])
def test_sharing_an_embedded_image_saves_its_bytes_and_a_little_json(judged, noise, as_text):
    report = judged({"a/a.png": noise, "a/b.glb": model(1, data_uri(noise) if as_text else noise).glb()})
    (advice,) = named(report, "share-image")
    assert advice.subjects == ("a/a.png", "a/b.glb#0")
    assert advice.saves == len(base64.b64encode(noise) if as_text else noise)
    saved = total(report, "size") - total(judged({"a/b.glb": model(1, "a.png").glb()}), "size")
    assert 0 <= saved - advice.saves < 80


def test_names_that_lead_to_one_file_are_not_copies(judged, noise, tmp_path):
    built = model(1, noise)
    files = {"a/x.gltf": built.gltf("both.bin"), "a/y.gltf": built.gltf("both.bin"), "a/both.bin": built.binary}
    assert not named(judged(files), "share-image")
    write(tmp_path, {"b/a.png": noise, "b/m.glb": model(1, "link.png").glb()})
    (tmp_path / "b/link.png").symlink_to("a.png")
    assert not named(judged({}, 'content: ["b/a.png", "b/m.glb"]\ntotal: {size: 1GB}'), "share-image")


def test_simplifying_saves_what_it_says(judged):
    report = judged({"a/ship.glb": two_meshes(1001, copies=3), "a/rock.glb": model(900).glb()})
    (advice,) = named(report, "simplify-mesh")
    assert advice.subjects == ("a/ship.glb", "Hull")
    assert "drawn 3 times, is 75% of all triangles. Simplify it from 1,001 to 501" in advice.message
    assert advice.saves == total(report, "tri") - total(judged({"a/ship.glb": two_meshes(501, copies=3)}), "tri")


def test_a_budget_s_count_and_choices_decide_which_mesh_dominates(judged):
    budget = {
        "kind": "budget",
        "accounts": {
            "rocks": {"content": ["a/rock.glb"], "count": 10},
            "ship": {
                "options": {"fine": {"content": ["a/fine.glb"]}, "rough": {"content": ["a/rough.glb"], "loss": 1}}
            },
        },
    }
    files = {f"a/{name}.glb": model(tri).glb() for name, tri in {"rock": 400, "fine": 9000, "rough": 1000}.items()}
    body = ALL + "total: {tri: 5200}\nbudget: split"
    report = judged(files | {"specs/split.json": json.dumps(budget)}, body)
    (advice,) = named(report, "simplify-mesh")
    assert (advice.subjects, advice.pressing) == (("a/rock.glb",), True)
    assert advice.saves == total(report, "tri") - total(judged({"a/rock.glb": model(200).glb()}, body), "tri") == 2000
    assert advice.message.endswith("The budget may spend what is saved on a finer option for `ship`.")


@pytest.mark.parametrize("name", [7, None, ""])
def test_a_mesh_with_no_usable_name_goes_by_its_index(judged, name):
    (advice,) = named(judged({"a/ship.glb": two_meshes(2000, name=name)}), "simplify-mesh")
    assert advice.subjects == ("a/ship.glb", "#1")


def test_a_file_over_its_own_limit_gets_advice_however_small_its_share(judged):
    files = {"a/hero.glb": two_meshes(300), "a/hero.png": png(64, 64), "a/sky.png": png(1024, 1024)}
    limits = '[{content: ["a/hero*"], each: {tri: 200, texture_size: 32}}]'
    report = judged(files | {"a/land.glb": model(9000).glb()}, f"{ALL}overrides: {limits}")
    ranked = [(advice.subjects[0], advice.pressing) for advice in report.results_of(AdviceResult)]
    savings = [("a/hero.glb", True), ("a/hero.png", True), ("a/sky.png", False), ("a/land.glb", False)]
    assert ranked == [*savings, ("tri", True)]


def test_levels_are_advised_on_where_use_is_highest(judged):
    files = {"a/cave.png": png(512, 512), "a/forest.png": png(1024, 1024)}
    report = judged(files, 'levels: {cave: ["a/cave*"], forest: ["a/forest*"]}\ntotal: {tex: 5MB}')
    advice, outlook = report.results_of(AdviceResult)
    assert outlook.name == "fit-files"
    assert (advice.level, advice.subjects, advice.pressing) == ("forest", ("a/forest.png",), True)


def test_advice_is_scarce(judged):
    assert not judged({"a/a.png": png(64, 64), "a/b.glb": model(5000).glb()}).results_of(AdviceResult)
    many = {f"a/{n}.png": png(512, 512, (n, 0, 0)) for n in range(8)}
    assert len(named(judged(many), "halve-texture")) == 3


@pytest.mark.parametrize(("limit", "is_shown"), [("1MB", True), ("1.4MB", True), ("2MB", False)])
def test_text_shows_advice_only_where_a_limit_presses(judged, limit, is_shown):
    report = judged({"a/a.png": png(512, 512)}, f"{ALL}total: {{tex: {limit}}}", targets=["quest2", "quest3"])
    line = "advice on quest2 and quest3: Halve a/a.png from 512×512 to 256×256 to save 1 MB of texture memory.\n"
    assert text(report).count(line) == is_shown
    assert report.ok == (limit != "1MB")


def test_inspect_gives_advice_in_text_and_json(tmp_path):
    report = inspect("a.png", cwd=write(tmp_path, {"a.png": png(512, 512)}))
    assert "advice: Halve a.png" in text(report)
    assert [result["kind"] for result in json.loads(report.to_json())["results"]] == ["asset", "advice"]


GODOT = '[remap]\nimporter="texture"\n[params]\nmipmaps/generate=true\n'
UNITY = "fileFormatVersion: 2\nTextureImporter:\n  platformSettings:\n  - buildTarget: DefaultTexturePlatform\n    "
COCOS = '{"importer": "image", "uuid": "0"}'


@pytest.mark.parametrize("importer", ["2d_array_texture", "3d_texture", "cubemap_texture", "cubemap_array_texture"])
def test_a_layered_texture_has_no_size_limit_in_godot(judged, importer):
    files = {"a/a.png": png(1024, 1536), "a/a.png.import": GODOT.replace("texture", importer)}
    (halve,) = named(judged(files, 'content: ["a/*.png"]\ntotal: {tex: 1GB}', targets="quest3"), "halve-texture")
    assert ("Size Limit" in halve.message, "resize the file itself" in halve.message) == (False, True)


def test_godot_s_settings_save_what_is_said(judged):
    def imported(settings):
        return judged({"a/a.png": data, "a/a.png.import": GODOT + settings}, body, targets="quest3")

    data, body = png(1024, 512), 'content: ["a/*.png"]\ntotal: {tex: 1GB}\ntextures_as: bc1'
    report = imported("")
    (halve,), (compress,) = named(report, "halve-texture"), named(report, "compress-textures")
    assert "Size Limit to 512 (`process/size_limit=512`)" in halve.message
    assert halve.saves == total(report, "tex") - total(imported("process/size_limit=512"), "tex")
    assert "(`compress/mode=2`)" in compress.message
    assert compress.saves <= total(report, "tex") - total(imported("compress/mode=2"), "tex")
    assert compress.saves == total(report, "tex") - total(
        imported("compress/mode=2\ncompress/high_quality=true"), "tex"
    )


@pytest.mark.parametrize(
    ("meta", "name", "words"),
    [
        (UNITY + "maxTextureSize: 2048", "halve-texture", "Max Size to 512 (`maxTextureSize: 512`)"),
        (UNITY + "maxTextureSize: 512", "halve-texture", "from 512×256 to 256×128"),
        (UNITY, "compress-textures", "override the texture's Format"),
        (COCOS, "compress-textures", "`useCompressTexture`"),
        (COCOS, "simplify-mesh", "`meshSimplify.targetRatio`"),
    ],
)
def test_advice_names_the_importer_s_setting(judged, meta, name, words):
    files = {"a/a.png": png(1024, 512), "a/b.glb": two_meshes(2000), "a/a.png.meta": meta, "a/b.glb.meta": meta}
    (advice,) = named(judged(files, 'content: ["a/*.png", "a/*.glb"]', targets="quest3"), name)
    assert words in advice.message


def test_another_tool_s_meta_file_names_no_engine(judged):
    report = judged(
        {"a/a.png": png(1024, 512), "a/a.png.meta": '(meta_format_version: "1.0")'},
        'content: ["a/*.png"]',
        targets="quest3",
    )
    assert all(advice.message.count(". ") == 0 for advice in report.results_of(AdviceResult))
