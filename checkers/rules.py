"""What can be wrong with a run as a whole, and what can keep content from being judged."""

from ..report.diagnostic import Rule

NOTHING_TO_CHECK = Rule(
    "check/no-input",
    "There is nothing to check",
    "With no path, `me check` looks for a `specs` folder in this folder and its parents. Run `me init` to start a "
    "project, or name files and a contract: `me check model.glb --contract vrchat-mobile-good`.",
    unjudged=True,
)
NO_LIMITS = Rule(
    "check/no-limits",
    "A file was read, but no limit applies to it",
    "A pass means little if nothing could have failed. A contract with no `content` is a preset, and runs only "
    "when `--contract` names it. A file that no contract covers is only checked for being readable.",
    severity="warning",
)
NO_LAYOUT = Rule(
    "check/no-layout",
    "`--rules` was given, and no layout was checked",
    "`--rules` chooses the character that walks through a layout, so it does nothing without a layout. Name a "
    "layout, or a project that has layouts.",
    unjudged=True,
)
WRITTEN = Rule(
    "file/written",
    "A file was written",
    "A command writes only the files that its flags ask for, and reports each file that it writes.",
    severity="note",
)
NOT_WRITTEN = Rule(
    "file/not-written",
    "A flag asked for a file, and there was nothing to put in it",
    "Whatever was at that path before is still there, and may be out of date.",
    severity="warning",
)
BAD_TRACE = Rule(
    "trace/malformed",
    "A trace cannot be read",
    "A trace is the JSON report of `me measure`, with at least one run in it. The message names the place at fault.",
    unjudged=True,
)
NO_CONTENT = Rule(
    "contract/no-content",
    "A glob matches no file",
    "A limit on no files would always pass, so a glob that matches nothing is an error. Globs start at the "
    "project's root, the folder that holds `specs`. `*` and `?` match within one folder, and `**` matches any "
    "number of folders. Letter case matters, except in the file extension.",
)
UNMEASURED = Rule(
    "contract/unmeasured",
    "A limit was not checked, because there is no figure to compare with it",
    "Frame time cannot be read from files, and is never guessed. State it with `use: {ms: …}` in the accounts of "
    "a budget, or pass the report of `me measure` to `--trace`. Likewise, `growth` needs `--base`, and "
    "`textures_as: target` needs a target. `--strict` turns this warning into an error.",
    severity="warning",
)
UNMEASURED_FILE = Rule(
    "contract/unmeasured-file",
    "A file that a limit applies to cannot be measured",
    "The contract names the file, or a scene or a model uses it. Counting the file as zero could pass content "
    "that is over the limit. Export it as glTF, PNG or KTX2. If it does not ship, `exclude` it. To accept it "
    "unmeasured, waive it, record it with `me check --write-baseline`, or match it with a glob under `size_only`.",
    unjudged=True,
)
PLANNED = Rule(
    "target/planned",
    "The target's figures are placeholders",
    "The figures do not come from the vendor, so a pass does not show that the device runs the content. Write a "
    "target that extends this one, with the figures from your own licence agreement and `planned: false`.",
    severity="note",
)
BASE_UNREADABLE = Rule(
    "base/unreadable",
    "The old version of a file could not be measured",
    "`--base` needs every file as it was at the merge base, so the old totals are unknown. This is an error if "
    "the contract limits `growth`, and otherwise a warning. If the file is in Git LFS, fetch the LFS objects of "
    "the base first: `me check` never uses the network.",
    unjudged=True,
)
OVERLAPS = Rule(
    "scene/overlap",
    "One object passes into another",
    "`me check --placement` compares their triangles. It leaves out what is shallow, what is a small part of the "
    "smaller object, and parts of one thing. Move one, or give one `overlaps=true`.",
    severity="warning",
)
FLOATS = Rule(
    "scene/floating",
    "Nothing holds an object up",
    "`me check --placement` found no chain of touching objects from it to the ground. Lower it, or give it "
    "`floats=true`.",
    severity="warning",
)
PLACEMENT_UNSURE = Rule(
    "scene/placement-incomplete",
    "Not every fault of placement is listed",
    "`me check --placement` lists 50 faults for each scene, and takes no object of over 2,000,000 triangles.",
    severity="warning",
)
FEATURE_INTERFACE = Rule(
    "feature/interface",
    "A feature's scene is not what it declares",
    "`takes` lists every parameter of the scene. `gives` lists the nodes that a game may use, and among them each "
    "input, axis and kept variable, since those keep their ids in the game that places it.",
)
FEATURE_OVER = Rule(
    "feature/over",
    "A feature costs more than its budget",
    "The budget is of its scene by itself, built for tier 0. Games choose a feature by it.",
)
FEATURE_OUTSIDE = Rule(
    "feature/outside",
    "A feature needs a file outside its folder",
    "Only its folder goes into a vault. Move the file in, or let the game give it through a `scene.parameter`.",
)
FEATURE_GATE = Rule(
    "feature/gate",
    "A feature's gate does not try it",
    "Each variant plays the feature's scene, or a scene that places it. None runs Python or a command, so that adding "
    "a stranger's feature to a vault runs no code of theirs.",
)
