"""Where a project begins, which takes telling our specs from other tools' files.

Their keys are read without parsing, since either may be malformed.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from weakref import WeakKeyDictionary

from ..report.diagnostic import InputError
from .globs import Finder, Glob
from .source import Source, text_of

SPECS = "specs"

_verdicts = WeakKeyDictionary[Source, dict[Path, bool]]()  # A run asks again for each file that it is given.
SUFFIXES = (".yaml", ".yml", ".json")
COMMON_KEYS = {"kind", "$schema", "version", "name", "description", "source"}
KEYS = {  # Each kind's top-level keys. A test holds these to the schemas.
    "target": "extends platform os host extra_suffixes planned capabilities limits texture_format basis_format "
    "texture_error gpu_formats package",
    "contract": "extends targets content discover exclude size_only levels each total growth fps headroom mipmaps "
    "textures_as imports_for counts_unused counts_disabled merges_identical extensions package budget unchecked "
    "waivers sounds licences overrides",
    "budget": "extends limits headroom defaults use content count options accounts waivers",
    "layout": "rules entry rooms open doors windows stairs ramps points zones groups placements pathways "
    "constraints waivers",
    "layout-rules": "extends agent tolerance anchor_gap route door_width turning stairs ramps",
    "level": "geometry ignore rules points entry exits gates sealed pathways waivers",
    "sectors": "sectors forbidden generated shared unrestricted unowned capacity allow_duplicates",
    "game": "entry scenes orientation game_json contract",
    "gate": "variants",
    "sound-role": "extends seconds peak dc loop channels mono_loss loudness size",
    "sound": "extends role tags seconds variants seed loudness character parameters signals layers reverb",
    "soundscape": "extends layers",
    "texts": "languages fonts texts",
    "style": "palette off_palette unused_palette contrast roughness hardness tolerance advisory scenes views "
    "references",
    "grammar": "extends size start rules requires agent budget contract soundscape style sealed scenes",
    "feature": "scene takes gives budget gate",
}
_HEAD_BYTES, _MOST_BYTES = 32 << 10, 64 << 20
_MOST_KEYS = 50  # With more, most of them are not ours.
_GENERIC_KEYS = {
    "content",
    "count",
    "exclude",
    "extends",
    "extensions",
    "fonts",
    "languages",
    "options",
    "platform",
    "texts",
}  # Alone, they tell nothing.
# Their other keys are any game's words.
_ESSENTIAL = {
    "feature": "gate",
    "grammar": "requires",
    "layout": "rooms",
    "level": "geometry",
    "sound": "layers",
    "soundscape": "layers",
    "style": "off_palette",
}
_OTHER_TOOLS_KEYS = {"openapi", "swagger", "asyncapi", "apiVersion"}

_CONTENT = r"\*\.|\w/\*|\.(glb|gltf|fbx|obj|png|jpe?g|webp|ktx2|ogg|wav|mir|tscn)\b"
# Keys are ordinary words, which other tools use too. With such values, they are ours.
_TELLING_VALUES = {
    "each total growth limits use accounts options overrides": r"\b(tris?|draws?|tex|mem|ms|size|texture_size)\W*[:=]",
    "content": rf"""^[\s\["'-]*[^\s:]*({_CONTENT})""",  # OpenAPI's is a mapping, and a page's is prose.
    "size_only levels": _CONTENT,
    "entry scenes": r"\.mir\b",
    "rooms": r"\bfloor\W*\[",
    "agent": r"\b(radius|step|eye)\b",
    "sectors": r"\bowns\b",
    "variants": r"\b(axis|invariants|terminal)\b",
    "extends": r"""^\W*(tier\d|vrchat-|wechat-|hubs-|khronos-|douyin|specs/)""",
    "textures_as texture_format basis_format gpu_formats merges_identical door_width anchor_gap": "",
}

_SPACE = r"[^\S\n]"
_KEY = rf"""["'“]?(?P<key>[\w$][\w$./-]{{0,80}}+)["'”]?{_SPACE}*+[:=：]"""
# Compiled when first used, since a run outside a project needs none of them.
_PREAMBLE = r"(?:\s++|(?:#|//|%|```|\{\{|\{%|<{7}).*+|/\*(?s:.*?)\*/|[!&]\S*+)*+"
_BLOCK_KEY = rf"(?m)^(?P<indent>{_SPACE}*+(?:- ++)?){_KEY}"
_FLOW_TOKEN = rf"""(?<![\w$]){_KEY}|"(?:[^"\\\n]|\\.)*+"|(?<!\S)(?:#|//).*|[\[\]{{}}]"""
_OTHER_TOOLS_START = rf"""{_PREAMBLE}[-{{\s"']*+(?:{"|".join(_OTHER_TOOLS_KEYS)})["']?\s*:"""
_KIND_WITHOUT_COLON = re.compile(rf"^kind{_SPACE}++(?:{'|'.join(KEYS)})\s*$", re.MULTILINE | re.IGNORECASE)
_STATED_KIND = re.compile(rf"""kind["']?\s*+:\s*+["']?(?:{"|".join(KEYS)})\b""")


def root_of(spec: Path, cwd: Path | None = None) -> Path:
    """The folder that paths in `spec` start from: the parent of the nearest `specs`, else the file's own.

    A `specs` above the repository that `cwd` is in does not count.
    """
    for folder in spec.parents:
        if folder.name == SPECS:
            return folder.parent
        if cwd and cwd.is_relative_to(folder) and (folder / ".git").exists():
            break
    return spec.parent


def files_in_specs(source: Source, root: Path) -> list[Path]:
    """Ours and other tools' alike. Hidden ones belong to editors."""
    return Finder(source).find(Glob(root / SPECS, "**"), lambda name: name.startswith("."))


def is_project(source: Source, folder: Path) -> bool:
    """Whether its `specs` holds a file of ours. An empty one marks a project too, but never hides one above it."""
    if not source.is_folder(folder / SPECS):
        return False
    verdicts = _verdicts.setdefault(source, {})
    if folder not in verdicts:
        verdicts[folder] = _holds_our_files(source, folder)
    return verdicts[folder]


def _holds_our_files(source: Source, folder: Path) -> bool:
    try:
        files = files_in_specs(source, folder)
    except InputError:  # What cannot be listed may hold a spec. Whatever reads the specs reports it.
        return True
    if not files:
        return _is_top(source, folder) or project_around(source, folder.parent) is None
    return any(is_spec(source, path) or is_record(source, path) for path in files)


def project_around(source: Source, folder: Path) -> Path | None:
    """The nearest project, from `folder` up to the root of its repository."""
    while not is_project(source, folder):
        if _is_top(source, folder):
            return None
        folder = folder.parent
    return folder


def _is_top(source: Source, folder: Path) -> bool:
    if folder == folder.parent:
        return True
    if not source.exists(folder / ".git"):  # A file, in a worktree or a submodule.
        return False
    if source.cwd.is_relative_to(folder):
        return True
    # A project's globs reach into its submodules, so from the project, a file there is held to its contracts.
    project = project_around(source, source.cwd)
    return project not in folder.parents


def specs_among(source: Source, paths: list[Path]) -> list[Path]:
    """An empty file is one of ours that lost its text, unless another tool keeps files here too."""
    verdicts = {path: is_spec(source, path) for path in paths if path.suffix.lower() in SUFFIXES}
    if all(is_ours or _is_empty(source, path) for path, is_ours in verdicts.items()):
        return list(verdicts)
    return [path for path, is_ours in verdicts.items() if is_ours]


def _is_empty(source: Source, path: Path) -> bool:
    return source.size(path) < _HEAD_BYTES and not _decoded(source.read(path)).strip()


def is_spec(source: Source, path: Path) -> bool:
    """Whether a file below `specs` is meant as one of ours, valid or not. One that cannot be read may be."""
    if path.suffix.lower() not in SUFFIXES:
        return False
    try:
        with source.open(path) as stream:
            data = stream.read(_HEAD_BYTES)
            text = _decoded(data)
            if re.match(_OTHER_TOOLS_START, text) and "\n---" not in text and not _STATED_KIND.search(text.lower()):
                return False  # A folder may hold thousands, and long ones.
            if text.startswith("version https://git-lfs"):
                return True
            if len(data) < _HEAD_BYTES and not re.sub(r"#.*|---", "", text).strip():  # Only its name is left to go by.
                return any(name.lower().removesuffix("s") in KEYS for name in (path.stem, path.parent.name))
            if _holds_spec(text):
                return True
            if len(data) < _HEAD_BYTES or source.size(path) > _MOST_BYTES:
                return False
            text = _decoded(data + stream.read())
    except OSError:
        return True
    return _STATED_KIND.search(text.lower()) is not None and _holds_spec(text)


def is_record(source: Source, path: Path) -> bool:
    """Whether it is a baseline or a lock that we wrote."""
    if path.suffix != ".lock":
        return path.name == "faults.baseline" or path.suffix == ".gate-baseline"
    try:
        with source.open(path) as stream:
            return '"kind": "lock"' in _decoded(stream.read(_HEAD_BYTES))
    except OSError:
        return False


def _decoded(data: bytes) -> str:
    text = text_of(data).replace("\r", "\n")
    text = text.replace("\0", "")  # UTF-16 that was not seen for what it is.
    return text if text.isascii() else re.sub("[\u200b-\u200f\u2060\ufeff]", "", text)


def _holds_spec(text: str) -> bool:
    for document in f"\n{text}".split("\n---"):
        body = re.sub(_PREAMBLE, "", document, count=1)
        if body.startswith(("{", "[")):
            entries = _entries(body, _flow_keys(body))
        else:
            entries = _entries(document, _block_keys(document))
        if _KIND_WITHOUT_COLON.search(document) or _are_our_keys(entries, is_list=body.startswith(("[", "-"))):
            return True
        wrapped = [text for key, text in entries.items() if key.lower() in KEYS and len(entries) == 1]
        if wrapped and _are_our_keys(
            _entries(wrapped[0], _block_keys(wrapped[0])), is_list=False
        ):  # Under `contract:`.
            return True
    return False


def _block_keys(text: str) -> Iterator[re.Match[str]]:
    least = len(text)
    for match in re.finditer(_BLOCK_KEY, text):
        if len(match["indent"]) <= least:
            yield match
            least = len(match["indent"])


def _flow_keys(text: str) -> Iterator[re.Match[str]]:
    depth = -1 if text.startswith("[") else 0
    for match in re.finditer(_FLOW_TOKEN, text):
        if match[0] in "[{":
            depth += 1
        elif match[0] in "]}":
            depth -= 1
        elif match["key"] and depth <= 1:
            yield match


def _entries(text: str, keys: Iterable[re.Match[str]]) -> dict[str, str]:
    """Each top-level key, and the start of the text of its value."""
    found = list(keys)
    ends = [*(match.start() for match in found[1:]), len(text)]
    return {
        match["key"]: text[match.end() : min(end, match.end() + 4000)] for match, end in zip(found, ends, strict=False)
    }


def _are_our_keys(entries: dict[str, str], is_list: bool) -> bool:
    kind_key = "kind" if "kind" in entries else next((key for key in entries if _is_slip(key, "kind")), "")
    stated = re.match(r"\W*(?:!str )?([\w-]*)", entries.get(kind_key, ""))
    kind = stated[1].lower() if stated else ""
    keys = [key for key in entries if key != kind_key and key.lower() not in COMMON_KEYS]
    is_claimed = not _OTHER_TOOLS_KEYS.isdisjoint(keys)
    if kind in KEYS and is_claimed and not is_list and any(key in KEYS[kind].split() for key in keys):
        return True
    if (kind in KEYS or _is_mistyped_kind(kind)) and not (is_claimed or is_list):
        return True
    if kind_key == "kind" and not (kind or keys or is_list):  # Ours, broken off at its first line.
        return True
    if len(keys) > _MOST_KEYS:
        return False
    is_telling = any(
        re.search(pattern, entries[key])
        for names, pattern in _TELLING_VALUES.items()
        for key in keys
        if key.lower() in names.split()
    )
    if is_claimed:
        return kind in KEYS and is_telling
    is_generic = _GENERIC_KEYS.issuperset(keys)
    for name, known in KEYS.items():
        own = sum(any(_is_slip(key, each) for each in known.split()) for key in keys)
        other = len(keys) - own
        if own == other and name == "layout-rules" and not kind_key:  # A navmesh's settings have an `agent` too.
            continue
        if name in ("grammar", "style") and not kind_key and _ESSENTIAL[name] not in entries:
            continue  # They share `agent` and `scenes` with other kinds, and the rest of their keys are anyone's.
        if own >= other and (is_telling or _is_slip(kind, name)):
            return True
        if not (other or is_generic) and own >= (1 if kind_key else 2) and _ESSENTIAL.get(name, "") in ("", *entries):
            return True
    return False


def _is_mistyped_kind(kind: str) -> bool:
    """One letter makes another word of a short name, as `date` is to `gate`. Such a file needs our keys too."""
    return any(_is_slip(kind, name) for name in KEYS if len(name) > 4)


def _is_slip(typed: str, word: str) -> bool:
    """Whether they differ only in case, and by one wrong, missing, extra or swapped letter."""
    typed = typed.lower()
    if abs(len(typed) - len(word)) > 1:
        return False
    same = next((index for index, pair in enumerate(zip(typed, word, strict=False)) if pair[0] != pair[1]), None)
    if same is None:
        return True
    typed, word = typed[same:], word[same:]
    return word[1:] in (typed[1:], typed) or typed[1:] == word or typed[1::-1] + typed[2:] == word
