"""Runs the examples of every page, and holds the manual to the product. CONTRIBUTING.md gives the convention."""

import argparse
import contextlib
import dataclasses
import doctest
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import PIL.PngImagePlugin
import pytest

from magicengine import api
from magicengine.cli.main import main
from magicengine.cli.parser import build_parser
from magicengine.mir.reader import load
from magicengine.project.source import DiskSource
from magicengine.report import results
from magicengine.report.diagnostic import InputError
from magicengine.specs.budget import read_budget
from magicengine.specs.catalog import Catalog, built_in_names
from magicengine.specs.contract import read_contract
from magicengine.specs.document import Text
from magicengine.specs.feature import read_feature
from magicengine.specs.game import read_game
from magicengine.specs.gate import read_gate
from magicengine.specs.grammar import read_grammar
from magicengine.specs.layout_reader import read_layout
from magicengine.specs.layout_rules import read_rules
from magicengine.specs.level import read_level
from magicengine.specs.role import read_role
from magicengine.specs.schema import KINDS, schema_for
from magicengine.specs.sectors import policy_of
from magicengine.specs.sound import read_sound
from magicengine.specs.soundscape import read_soundscape
from magicengine.specs.style import read_style
from magicengine.specs.target import read_target
from magicengine.specs.texts import read_texts
from magicengine.specs.yaml_reader import parse
from magicengine.workflows.rules import all_rules
from support.git import isolate
from support.models import model, picture
from support.projects import write

ROOT = Path(__file__).parent.parent
DOCS = sorted((ROOT / "docs").rglob("*.md"))
READERS = {
    "level": read_level,
    "target": read_target,
    "contract": read_contract,
    "budget": read_budget,
    "game": read_game,
    "gate": read_gate,
    "sound": read_sound,
    "layout": read_layout,
    "layout-rules": read_rules,
    "sound-role": read_role,
    "soundscape": read_soundscape,
    "texts": read_texts,
    "style": read_style,
    "feature": read_feature,
    "grammar": read_grammar,
    "sectors": lambda spec: policy_of(spec.table, spec.name),
}
FENCE = re.compile(r"^ *```(.*)\n((?:.*\n)*?) *```$", re.MULTILINE)

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *DOCS, *sorted(ROOT.glob("examples/*/README.md"))]

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def image(side, colour):
    """A PNG padded to 16 KB, so that quoted sizes do not depend on the version of zlib."""

    def padded(length):
        info = PIL.PngImagePlugin.PngInfo()
        info.add_text("Comment", " " * length)
        return picture(side, side, "PNG", colour, pnginfo=info)

    return padded((16 << 10) - len(padded(0)))


@pytest.fixture(scope="module")
def sample_content():
    triangles = {"assets/chair": 900, "assets/couch": 12_400, "levels/cave": 6000, "levels/forest": 7500}
    models = {f"{name}.glb": model(tri, "../textures/atlas.png").glb() for name, tri in triangles.items()}
    return models | {"textures/atlas.png": image(1024, "brown"), "ui/logo.png": image(256, "blue")}


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page):
    return [(language.strip(), textwrap.dedent(body)) for language, body in FENCE.findall(read(page))]


def prose(page):
    return FENCE.sub("", read(page))


def code_spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def code_words(*pages):
    return {word for page in pages for span in code_spans(page) for word in re.findall(r"[$\w-]+", span)}


def run_yaml(body, is_valid):
    saved = re.match(r"# (\S+\.\w+)\n", body)
    path = Path(saved[1] if saved else "specs/unnamed-example.yaml").absolute()
    write(".", {path: body})
    with contextlib.nullcontext() if is_valid else pytest.raises(InputError):
        if re.search(r"^kind:", body, re.MULTILINE):
            spec = Catalog(DiskSource(Path.cwd())).load(path)
            READERS[spec.kind](spec)
        else:
            parse(Text(path.name, body))
    if not saved:
        path.unlink()


def run_mir(body, is_valid):
    if saved := re.match(r"// (\S+\.mir)\n", body):
        write(".", {saved[1]: body})
    with contextlib.nullcontext() if is_valid else pytest.raises(InputError):
        load(body.encode(), "example.mir")


def run_program(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", timeout=120)
    return done.stdout, done.returncode


def run_command(command, last_status):
    match shlex.split(command, comments=True):
        case ["me", *arguments]:
            with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.redirect_stderr(printed):
                try:
                    status = main(arguments)
                except SystemExit as stop:
                    status = stop.code
            return printed.getvalue(), status
        case ["git", *arguments]:
            return run_program("git", *arguments)
        case ["python", *arguments]:
            return run_program(sys.executable, *arguments)
        case ["mkdir", *folders]:
            for folder in folders:
                Path(folder).mkdir()
            return "", 0
        case ["cd", folder]:
            os.chdir(folder)
            return "", 0
        case ["cat", file]:
            return Path(file).read_text(encoding="utf-8"), 0
        case ["echo", "$?"]:
            return f"{last_status}\n", 0
    pytest.fail(f"A console block cannot run `{command}`. Use an `sh` block.")


def run_console(body):
    assert body.startswith("$ "), f"A console block starts with a command:\n{body}"
    status = None
    for step in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]:
        command, _, quoted = step.partition("\n")
        printed, status = run_command(command, status)
        if not doctest.OutputChecker().check_output(quoted.rstrip(), printed.rstrip(), doctest.ELLIPSIS):
            assert printed == quoted, f"$ {command}\n{printed}"


def run_block(language, body, names):
    if language in ("yaml", "yaml invalid"):
        run_yaml(body, is_valid=language == "yaml")
    elif language in ("mir", "mir invalid"):
        run_mir(body, is_valid=language == "mir")
    elif language == "console":
        run_console(body)
    elif language == "python" and (saved := re.match(r"# (scripts/\S+\.py)\n", body)):
        write(".", {saved[1]: body})
    elif language == "python":
        exec(body, names)
    elif language == "pycon":
        session = doctest.DocTestParser().get_doctest(body, names, "pycon block", None, 0)
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
        assert runner.run(session, clear_globs=False).failed == 0
        names |= session.globs
    elif language == "json":
        json.loads(body)
    else:
        assert language in ("sh", "text"), f"Say what kind of block this is:\n{body}"


@every_page
def test_examples_do_what_the_page_shows(page, sample_content, tmp_path, monkeypatch):
    isolate(monkeypatch)
    if page.parent.name == "start":  # A tutorial's reader has a fresh checkout, and none of the sample content.
        checkout = tmp_path / "checkout"
        shutil.copytree(ROOT / "examples", checkout / "examples", ignore=shutil.ignore_patterns("assets", "build"))
        monkeypatch.chdir(checkout)
    else:
        monkeypatch.chdir(write(tmp_path, sample_content))
    names = {}
    for language, body in blocks(page):
        run_block(language, body, names)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@every_page
def test_relative_links_resolve(page):
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page)):
        linked = page.parent / (file or page.name)
        assert linked.exists(), file
        assert not anchor or anchor in anchors(linked), f"{file}#{anchor}"


def flags_by_command(parser=None, command="me"):
    actions = (parser or build_parser())._actions
    found = {command: {flag for action in actions for flag in action.option_strings if flag != "-h"}}
    for action in actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, child in action.choices.items():
                found |= flags_by_command(child, f"{command} {name}")
    return found


@every_page
def test_mentioned_commands_and_flags_exist(page):
    flags = flags_by_command()
    scripts = [line.partition(" #")[0] for kind, body in blocks(page) if kind == "sh" for line in body.splitlines()]
    for mention in code_spans(page) + scripts:
        mentioned = set(re.findall(r"(?<![\w-])--[a-z][\w-]*", mention))
        if mention.startswith("--"):
            assert mentioned <= set().union(*flags.values()), mention
        elif mention.startswith("me "):
            command = max((name for name in flags if f"{mention} ".startswith(f"{name} ")), key=len)
            has_children = any(name.startswith(f"{command} ") for name in flags)
            assert not (has_children and re.match(" [a-z]", mention.removeprefix(command))), mention
            assert mentioned <= flags[command], mention


@every_page
def test_mentioned_rule_codes_exist(page):
    rules = all_rules()
    families = "|".join({code.partition("/")[0] for code in rules})
    mentioned = re.findall(rf"(?<![\w/.-])(?:{families})/[a-z-]+(?![\w/.-])", " ".join(code_spans(page)))
    assert set(mentioned) <= set(rules)


def test_every_command_is_documented_with_its_flags():
    spans = code_spans("docs/reference/cli.md")
    for command, flags in flags_by_command().items():
        usage = " ".join(span for span in spans if f"{span} ".startswith(f"{command} "))
        assert usage, command
        assert flags <= code_words("docs/reference/cli.md"), command


def schema_keys(node):
    if isinstance(node, dict):
        yield from node.get("properties", ())
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        yield from schema_keys(child)


@pytest.mark.parametrize("kind", KINDS)
def test_every_key_of_a_spec_is_documented(kind):
    assert set(schema_keys(schema_for(kind))) <= code_words(*DOCS)


def test_every_field_of_a_result_is_documented():
    kinds = filter(dataclasses.is_dataclass, vars(results).values())
    fields = [field for kind in kinds for field in dataclasses.fields(kind)]
    assert {field.metadata.get("json", field.name) for field in fields} <= code_words(*DOCS)


def test_every_public_name_is_documented():
    assert set(api.__all__) <= code_words("docs/reference/api.md")


@pytest.mark.parametrize("kind", ["target", "contract", "budget"])
def test_every_built_in_spec_is_documented(kind):
    assert set(built_in_names(kind)) <= code_words("docs/reference/presets.md")


def test_the_index_lists_every_page():
    index = ROOT / "docs" / "README.md"
    listed = {index.parent / link for link in re.findall(r"\]\((\w[^)#]+\.md)", read(index))}
    assert listed == set(DOCS) - {index}


def test_the_architecture_lists_the_folders_that_exist():
    listed = set(re.findall(r"^\| `(\w+)/` \|", read("docs/internals/architecture.md"), re.MULTILINE))
    assert {path.parent.name for path in ROOT.glob("*/__init__.py")} <= listed
    assert all((ROOT / folder).is_dir() for folder in listed)
