"""What can be wrong with a spec file. None of these is a verdict on content, so all end in exit status 2."""

from ..report.diagnostic import Rule

UNREADABLE = Rule(
    "spec/unreadable",
    "A spec file is missing, or is not text",
    "A spec must be UTF-8, with or without a byte-order mark, or UTF-16 with a byte-order mark. A file in a local "
    "code page such as GBK or Windows-1252 looks the same as a damaged file, so save it again as UTF-8.",
    unjudged=True,
)
SYNTAX = Rule(
    "spec/syntax",
    "A spec is not well-formed YAML or JSON",
    "The usual causes are tabs for indentation, a glob that starts with `*` and has no quotes, `tri=8000` for "
    "`tri: 8000`, and a thousands comma inside braces: `{tri: 12,000}` is two entries, so write `{tri: 12k}`.",
    unjudged=True,
)
DUPLICATE_KEY = Rule(
    "spec/duplicate-key",
    "A key appears twice in one mapping",
    "Most YAML readers silently keep the last value, which could switch off a limit unnoticed. Keep only one of "
    "the two.",
    unjudged=True,
)
TOO_LARGE = Rule(
    "spec/too-large",
    "A spec is too large",
    "A spec may be 64 MB, nest 200 deep, and hold 5 million values once its aliases are expanded.",
    unjudged=True,
)
NEWER = Rule(
    "spec/newer-version",
    "A spec was written for a newer MagicEngine",
    "A newer format may give its keys other meanings, so it is refused instead of guessed at. Upgrade MagicEngine.",
    unjudged=True,
)
UNKNOWN_KEY = Rule(
    "spec/unknown-key",
    "A spec has an unknown key",
    "A misspelt limit would limit nothing, so an unknown key is an error. `me schema KIND` lists the valid keys.",
    unjudged=True,
)
INVALID = Rule(
    "spec/invalid",
    "A value is missing, or of the wrong kind",
    "Counts look like `8000`, `8k` or `1.5M`; bytes like `512KB` or `2 MB`; time like `8`, `8ms` or `250us`. None "
    "may be negative. `me schema KIND` gives the shape of every value.",
    unjudged=True,
)
UNKNOWN_NAME = Rule(
    "spec/unknown-name",
    "A name refers to nothing",
    "Specs are looked up by name in the project's `specs/` folder, and then among the built-in specs, which `me "
    "targets` lists. A spec's name is its `name` key, or else its file name without the extension.",
    unjudged=True,
)
DUPLICATE_NAME = Rule(
    "spec/duplicate-name",
    "Two specs of one kind have the same name",
    "A reference to that name could mean either. Rename one file, or give it a `name` of its own.",
    unjudged=True,
)
CYCLE = Rule(
    "spec/cycle",
    "Specs extend each other in a cycle",
    "Follow the chain in the message and remove one `extends`. A project's spec may extend the built-in spec of "
    "the same name: that is not a cycle.",
    unjudged=True,
)
NO_ENTRY = Rule(
    "vault/no-entry",
    "The vault has no entry of this name",
    "The vault is the folder that `--vault` or `ME_VAULT` names, or else the project's `vault/`.",
    unjudged=True,
)
