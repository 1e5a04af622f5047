"""The rules of `me vault`."""

from ...report.diagnostic import Rule

NO_PROVENANCE = Rule(
    "vault/no-provenance",
    "A file's licence or source is not stated",
    "A vault takes nothing without both. Give `--licence` and `--source`, or state them in the file's sidecar. The "
    "licence is an SPDX expression, such as `CC0-1.0`. For terms of your own, make up a name such as "
    "`LicenseRef-Studio`.",
    unjudged=True,
)
REFUSED = Rule(
    "vault/refused",
    "A file cannot be made an entry",
    "The message gives the reason. Nothing of that file was stored. The other files of the command were.",
    unjudged=True,
)
NAME_TAKEN = Rule(
    "vault/name-taken",
    "Another entry has this name",
    "Names that differ only in case are one name. Give the new entry another with `--name` or `--prefix`, or replace "
    "the old one with `--replace`.",
    unjudged=True,
)
UNIT = Rule(
    "vault/unit",
    "A model's unit is in doubt",
    "OBJ, STL and PLY files state no unit, and other files may state the wrong one. Such a model is taken to be in "
    "metres, with this warning. If it states none and would be an unlikely size, it is refused. `--unit` settles it.",
    severity="warning",
    unjudged=True,
)
DAMAGED = Rule(
    "vault/damaged",
    "A stored file is missing or has changed",
    "A vault names each file by the hash of its content. Restore it from git, or add the entry again.",
    unjudged=True,
)
NOT_TAKEN = Rule(
    "vault/not-taken",
    "An entry was not copied into the project",
    "`me vault use` writes a copy only once it has passed the project's check. The other findings say what stood in "
    "the way.",
    unjudged=True,
)
NO_CREDITS = Rule(
    "vault/no-credits",
    "There is nobody to credit",
    "Credits come from the `.provenance` beside each file that `me vault use` wrote, and from the records of frozen "
    "recordings. Files that no contract covers and no game loads are left out.",
    severity="note",
)
BAD_GALLERY = Rule(
    "vault/bad-gallery",
    "The gallery cannot be written",
    "It is one HTML file that holds every thumbnail, so its name ends in `.html`, and it has a limit of size. `--tag` "
    "makes a page of fewer entries.",
    unjudged=True,
)
TWINS = Rule(
    "vault/other-format",
    "A folder has one model in several formats",
    "Only the format that can hold the most is added: glTF, then FBX, OBJ, PLY and STL. To add another, name its file "
    "or its own folder.",
    severity="note",
)
