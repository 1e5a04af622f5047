"""The rules of scenes, and of the recipes that generated nodes come from."""

from ..report.diagnostic import InputError, Place, Rule

DEEPEST = 24  # Of files that place one another.

NO_PART = Rule(
    "scene/no-part",
    "A node names a part that its model does not have",
    "`part` is the index of a node in the model, and exporting the model again may renumber its nodes. Run `me "
    "convert` again, or delete `part` to place the whole model.",
    unjudged=True,
)
NO_CLIP = Rule(
    "scene/no-clip",
    "A node names a clip that its model does not have",
    "`clip` is the name of one of a glTF model's animations, in the same letter case, or its index from 0. "
    "Animations that move, turn or scale no part are not counted.",
    unjudged=True,
)
NO_VARIANT = Rule(
    "scene/no-variant",
    "A node names a material variant that its model does not have",
    "`variant` is the name of one of a glTF model's `KHR_materials_variants`, in the same letter case.",
    unjudged=True,
)
PLACEMENT_CYCLE = Rule(
    "scene/placement-cycle",
    "Scenes or layouts place each other",
    "A file that places itself, directly or through others, has no finite cost. The message lists the files. Remove "
    "one of the placements.",
    unjudged=True,
)
INVALID = Rule(
    "scene/invalid",
    "A node's attributes cannot be used together",
    "Each attribute has the right type, but the result cannot be drawn. Examples are a camera that looks at "
    "itself, transforms whose product overflows, and a scene with two environments.",
    unjudged=True,
)
TOO_LARGE = Rule(
    "scene/too-large",
    "A scene is past a limit of the compiler",
    "A material has at most 256 steps, a pose is made of at most 256 clips and blends, budgets nest at most 200 deep, "
    "a text has at most 10,000 characters, and a scene places at most 2 million things. "
    "A grid has at most 32,768 probes, and 256 along an axis. Emitters play at up to 1,024 places, and a recording "
    "lasts at most 10 minutes.",
    unjudged=True,
)
BROKEN_LINK = Rule(
    "scene/broken-link",
    "A link or a placement leads to no scene",
    "`scene` must be the path of a `.mir` or `.mirb` file, relative to the file that names it.",
    unjudged=True,
)
NO_GLYPH = Rule(
    "scene/no-glyph",
    "A text needs a character that cannot be drawn",
    "The built-in font has little more than ASCII, so other characters need a `font` file that has them. Writing "
    "systems that need shaping, such as Arabic and Devanagari, also need FriBiDi on the machine that builds the "
    "scene.",
    unjudged=True,
)
NO_TEXT = Rule(
    "scene/no-text",
    "A node names a text that its table does not have",
    "A label's or a button's `key` is looked up in the spec that the scene's `ui.texts` names. Add the key there, in "
    "each of its languages.",
    unjudged=True,
)
NO_VARIABLE = Rule(
    "scene/no-variable",
    "A text shows a variable in a scene with no behaviour",
    "In a text, `{id}` shows a variable of the scene's behaviour. This scene has no behaviour, so the text shows "
    "0 until your own code sets the value on the stage.",
    severity="warning",
)
ABSOLUTE_PATH = Rule(
    "scene/absolute-path",
    "A scene names a file by an absolute path",
    "The file will not be found on another machine, and the package will depend on where it was built. Move the "
    "file into the project, and use a path relative to the scene's folder.",
    severity="warning",
)
ALBEDO = Rule(
    "scene/albedo",
    "A surface reflects more light than it receives",
    "No channel of a lit colour may exceed 1, or bounced light would grow without end. Colours are linear, from 0 "
    "to 1, and a texture is assumed to reach 1. For a surface that glows, use `emissive`.",
)
NO_UVS = Rule(
    "scene/no-uvs",
    "A textured material is on a mesh with no texture coordinates",
    "The whole mesh takes the colour of one corner of the image. Unwrap it and export it again, or give it a plain "
    "material.",
    severity="warning",
)
EMPTY = Rule(
    "scene/empty",
    "A scene has no nodes",
    "It builds into a package that shows nothing. A failed export or save often leaves an empty file.",
    severity="warning",
)
STALE_IMPORT = Rule(
    "scene/stale-import",
    "A file has changed since its nodes were imported",
    "`me convert` records the hash of the model that it read. The meshes come from the current file, but the "
    "nodes' transforms and part numbers still come from the older version. Convert the file again, or delete the "
    "`hash`.",
    severity="warning",
)
NO_SEED = Rule(
    "ai/no-seed",
    "A generated node has no seed",
    "A node whose `provenance` names a `model` was generated, and needs a `seed` so that it can be generated "
    "again. If a person now maintains the node, delete `model`.",
)
UNPINNED = Rule(
    "ai/unpinned",
    "A generated node does not say which version of its model made it",
    "`model` is `provider@name@version`. A version such as `latest` names a different model from month to month, so "
    "the node could never be made again. Give the dated or numbered version that the provider reported.",
)
NO_RECIPE = Rule(
    "ai/no-recipe",
    "A generated node's recipe is missing",
    "`me generate` stores its requests and replies as a recipe, in a folder beside the scene. Commit that folder "
    "with the scene. Restore the recipe, or correct its path if the scene has moved. To keep the node without a "
    "recipe, delete the node's `provenance`.",
)
DAMAGED_RECIPE = Rule(
    "ai/damaged-recipe",
    "A recipe was edited or damaged",
    "A request, a response or the whole recipe no longer matches its stored hash. A recipe is a record of what "
    "happened, and must not be edited. Restore it from version control, and make your change in the scene.",
)
MISMATCH = Rule(
    "ai/mismatch",
    "A node's provenance disagrees with its recipe",
    "The recipe has no request with the hash that the node gives, or that request had a different seed or model. "
    "To restore the node, delete it and run `me generate --no-ai`. To keep it as it is, delete its `provenance`.",
)
EDITED = Rule(
    "ai/edited",
    "A generated node has been edited",
    "The node was changed, renamed or copied after it was generated. That is allowed: the scene is the source of "
    "truth, and `me generate --no-ai` leaves the node alone. To silence this note, delete the node's "
    "`provenance`.",
    severity="note",
)
BAD_REPLY = Rule(
    "ai/bad-reply",
    "A model's reply cannot be used",
    "The reply was cut short, too long, not JSON, or not in the requested form. `me generate` tells the model "
    "what was wrong, and asks again, up to `--rounds` times.",
)


def circle_error(names: list[str], place: Place) -> InputError:
    """It has the same words whichever file was read first."""
    start = names.index(min(names))
    first, *others = names[start:] + names[:start]
    message = f"{first} places {', which places '.join([*others, first]) if others else 'itself'}"
    advice = "Remove one of these placements. To lead from one scene to another, use a `scene.link`."
    return PLACEMENT_CYCLE.error(place, message, subjects=[first, *others], help=advice)
