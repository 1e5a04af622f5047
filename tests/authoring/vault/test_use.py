import pytest

from magicengine import api
from support.models import png
from support.scenes import files_under
from support.solids import box, glb, obj, ring
from support.tones import sound_file, tone
from support.vaults import add, entry

CRATE = glb(box())
BY = ("--licence", "CC-BY-4.0", "--source", "A studio", "--author", "Its artists")
COPY = "assets/vault/crate.glb"
WEARER = "node b : shape.box { attrs: { material=brick__wall } }"


def contract(studio, **keys):
    studio.write({"specs/c.json": {"kind": "contract", "content": "**/*.glb", "total": {"tri": "1M"}} | keys})


def test_a_copy_is_fitted_to_the_project_or_not_written(studio):
    add(studio, {"in/ring.glb": glb(ring(40, 20))})
    contract(studio, exclude="in/**", each={"tri": 1300}, licences={"allow": "CC0-1.0"})
    copy = studio.me("vault", "use", "ring").one("copy")
    checked = studio.me("check")
    assert (checked.faults, checked.one("asset")["file"]) == ([], copy["file"])
    assert checked.one("asset")["tri"] == copy["cost"]["tri"] <= 1300
    assert 0 < copy["error"] <= 0.04

    before = files_under(studio.root / "assets")
    said = studio.me("vault", "use", "ring", "--max", "bones=0", "--max", "draw=0")
    assert (said.status, said.results, files_under(studio.root / "assets")) == (1, [], before)

    advice = studio.me("vault", "use", "ring", "--max", "tri=1300", "--max-error", "0.01%").found("fit/no-fit")[0][
        "help"
    ]
    assert "It fits with `--max-error" in advice and "--report" not in advice

    lod = studio.me("vault", "use", "ring", "--lod", "2", "--collider", "--as-is").one("copy")
    assert lod["cost"] == entry(studio, "ring").lods[1].cost
    assert (studio.root / "assets/vault/ring.collider.glb").is_file()
    assert studio.me("vault", "use", "ring", "--lod", "9").faults == [("vault/not-taken", "ring")]

    studio.me("vault", "use", "ring", "--as-is")
    (studio.root / "assets/vault/ring.collider.glb").unlink()
    assert studio.me("fit", "-o", "fitted", "--jobs", "1").status == 0
    contract(studio, content="fitted/**/*.glb", each={"tri": 1300}, licences={"allow": "CC0-1.0"})
    assert studio.me("check").faults == []


def test_a_copy_replaces_only_an_unedited_copy(studio):
    add(studio, {"crate.glb": CRATE})
    studio.me("vault", "use", "crate")
    add(studio, {"crate.glb": glb(2 * box())}, "--replace")
    assert studio.me("vault", "use", "crate").status == 0
    studio.write({COPY: b"edited"})
    assert studio.me("vault", "use", "crate").faults == [("file/exists", COPY)]
    assert (studio.root / COPY).read_bytes() == b"edited"
    assert studio.me("vault", "use", "crate", "--force").status == 0


@pytest.mark.parametrize(
    ("licence", "is_allowed"),
    [
        ("cc0-1.0", True),
        ("CC-BY-NC-4.0", False),
        ("GPL-3.0-only OR MIT", True),
        ("GPL-3.0-only AND MIT", False),
        ("MIT OR Zlib AND GPL-3.0-only", True),
        ("(MIT OR Zlib) AND GPL-3.0-only", False),
        ("Apache-2.0 WITH LLVM-exception", True),
        ("LicenseRef-Store", False),
    ],
)
def test_a_contract_limits_licences(studio, licence, is_allowed):
    add(studio, {"crate.glb": CRATE}, "--licence", licence)
    contract(studio, content="assets/**/*.glb", licences={"allow": ["CC0-1.0", "mit", "Apache-2.0"], "own": "**"})
    faults = [] if is_allowed else [("licence/not-allowed", COPY)]
    assert (studio.me("vault", "use", "crate").faults, (studio.root / COPY).exists()) == (faults, is_allowed)
    studio.me("vault", "use", "crate", "--as-is")
    assert studio.me("check").faults == faults


def test_a_licence_that_is_unknown_fails_even_inside_a_scene(studio):
    add(studio, {"crate.glb": CRATE})
    studio.me("vault", "use", "crate")
    studio.scene(
        *(f'node m{n} : mesh.static {{ attrs: {{ asset="{f}" }} }}' for n, f in enumerate([COPY, "crate.glb"]))
    )
    contract(studio, content="room.mir", licences={"allow": "CC0-1.0"})
    assert ((said := studio.me("check")).status, said.faults) == (1, [("licence/unknown", "crate.glb")])
    contract(studio, content="room.mir", licences={"allow": "CC0-1.0", "own": "*.glb"})
    assert studio.me("check").faults == []
    studio.write({COPY: glb(2 * box())})
    assert studio.me("check").faults == [("licence/unknown", COPY)]
    contract(studio, content="room.mir", licences={"allow": "CC0"})
    assert studio.me("check").status == 2


def test_credits_name_what_ships(studio):
    for name, terms in (("crate", BY), ("unplaced", BY), ("free", ("--licence", "CC0-1.0", "--source", "A kit"))):
        add(studio, {f"{name}.glb": CRATE}, terms=terms)
    assert studio.me("vault", "credits").results == []
    studio.me("vault", "use", "crate", "unplaced", "free")
    assert [each["names"] for each in studio.me("vault", "credits").all("credit")] == [["free"], ["crate", "unplaced"]]
    studio.scene(f'node m : mesh.static {{ attrs: {{ asset="{COPY}" }} }}')
    studio.write({"specs/game.yaml": "{kind: game, entry: room.mir}"})
    credit = studio.me("vault", "credits").one("credit")
    assert (credit["files"], credit["required"], credit["modified"]) == ([COPY], True, True)
    assert "crate by Its artists, from A studio (CC-BY-4.0, modified)" in studio.text("vault", "credits")[1]


def test_a_material_comes_with_its_images_and_a_scene_can_wear_it(studio):
    text = (
        'mir 1\nnode bricks : material.texture { attrs: { image="../art/b.png" } }\n'
        "node wall : material.pbr { attrs: { color=bricks } }\n"
    )
    assert add(studio, {"in/brick.mir": text, "art/b.png": png(8, 8)}).one("entry")["type"] == "material"
    studio.me("vault", "use", "brick")
    studio.scene('node brick : scene.instance { attrs: { scene="assets/vault/brick.mir" } }', WEARER)
    [image] = studio.me("inspect", "room.mir").one("asset")["images"]
    assert image["name"].startswith("assets/vault/textures/")


def test_a_material_is_held_to_limits_and_licences_too(studio):
    add(studio, {"brick.png": png(64, 64)}, terms=BY)
    assert studio.me("vault", "use", "brick", "--max", "tex=1KB").faults == [("vault/not-taken", "brick")]
    contract(studio, licences={"allow": "CC0-1.0"})
    assert studio.me("vault", "use", "brick").faults == [("licence/not-allowed", "assets/vault/brick.mir")]
    assert not (studio.root / "assets").exists()
    contract(studio, licences={"allow": "CC-BY-4.0"})
    assert studio.me("vault", "use", "brick", "--max", "tex=1MB").one("copy")["name"] == "brick"


def test_a_copy_gets_no_other_licence_by_being_added_again(studio):
    add(studio, {"crate.glb": CRATE}, terms=BY)
    studio.me("vault", "use", "crate")
    again = "vault", "add", COPY, "--source", "Ours", "--name", "box", "--licence"
    assert studio.me(*again, "CC0-1.0").faults == [("vault/refused", COPY)]
    assert studio.me(*again, "MIT AND CC-BY-4.0").one("entry")["status"] == "added"


def test_a_folder_gives_its_models_and_its_images_only_if_it_has_nothing_else(studio):
    studio.write({"kit/a.glb": CRATE, "kit/preview.png": png(), "kit/notes.txt": "", "tiles/grass.png": png()})
    studio.write({"kit/obj/a.obj": obj(box())})
    said = studio.me("vault", "add", "kit", "tiles", *BY)
    assert (said.faults, said.found("vault/other-format")[0]["subjects"]) == ([], ["kit/obj/a.obj"])
    assert [(each["name"], each["type"]) for each in said.all("entry")] == [("a", "model"), ("grass", "material")]
    assert studio.me("vault", "add", "kit/notes.txt", *BY).faults == [("vault/refused", "kit/notes.txt")]


def test_sounds_and_recipes(studio):
    assert add(studio, {"beep.wav": sound_file(tone())}).one("entry")["type"] == "sound"
    assert entry(studio, "beep").properties["seconds"] == 0.5
    assert add(studio, {"hush.wav": sound_file(0 * tone())}).faults == [("vault/refused", "hush.wav")]
    assert add(studio, {"noise.wav": b"RIFF"}).status == 2
    add(studio, {"chime.yaml": "kind: sound\r\nextends: bell\r\ndescription: A chime\r\n".encode("utf-16")})
    assert entry(studio, "chime").description == "A chime"
    files = [each["file"] for each in studio.me("vault", "use", "beep", "chime").all("copy")]
    assert files == ["assets/vault/beep.wav", "specs/chime.yaml"]
    assert add(studio, {"bad.yaml": "kind: sound\nlayers: 3"}).status == 2


def test_a_grammar_is_read_before_it_is_stored(studio):
    text = "kind: grammar\nsize: [9, 9]\nstart: %s\nrules: {lawn: {ground: '#448844'}}\n"
    assert add(studio, {"park.yaml": text % "lwan"}).status == 2
    assert add(studio, {"park.yaml": text % "lawn"}).one("entry")["type"] == "grammar"
    assert studio.me("vault", "use", "park").one("copy")["file"] == "specs/park.yaml"
    assert (studio.root / "specs/park.yaml").read_text() == text % "lawn"


def test_from_python(studio):
    studio.write({"crate.glb": CRATE})
    added = api.vault_add("crate.glb", licence="MIT", source="A kit", tags="wood", cwd=studio.root)
    assert added.ok and api.vault_list(cwd=studio.root).results_of(api.EntryResult)[0].tags == ("wood",)
    assert api.vault_use("crate", limits={"tri": 12}, cwd=studio.root).results_of(api.CopyResult)[0].file == COPY
    assert api.vault_credits(cwd=studio.root).results_of(api.CreditResult)[0].names == ("crate",)
    assert api.vault_add("crate.glb", licence="MIT", source="A kit", unit="yards", cwd=studio.root).exit_status == 2
    assert api.vault_use("crate", limits={"polys": 1}, cwd=studio.root).exit_status == 2
