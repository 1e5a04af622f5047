"""Why a query or a patch is refused, and the rules of `me generate`, `me drift` and `me optimize`."""

from ..report.diagnostic import Rule

OUTSIDE = Rule(
    "agent/outside",
    "A path leads out of the project",
    "An agent works inside one project's folder. This applies to paths in its requests and paths that it writes "
    "into files. A path may not leave the folder through `..`, a link or an absolute path, and may not enter a "
    "hidden folder such as `.git`.",
    unjudged=True,
)
WRONG_FILE = Rule(
    "agent/wrong-file",
    "The file is not a scene, a layout or a spec",
    "`query` and `patch` work on `.mir` and `.mirb` scenes, and on YAML or JSON specs, including layouts. Run "
    "`query` with no file to list them. A patch can create a scene by adding its first nodes, but cannot create a "
    "spec.",
    unjudged=True,
)
NO_NODE = Rule(
    "agent/no-node",
    "No node has this id",
    "The node may have been removed since you queried it. In a layout, an id is a section and a name, such as "
    "`placements/table`.",
    unjudged=True,
)
BAD_EDIT = Rule(
    "patch/bad-edit",
    "An edit is not valid for this kind of file",
    "In a scene, an edit can set `op`, `inputs`, `attrs`, `budget`, `provenance` and `comment`. In a layout or a "
    "spec, use `attrs` to edit a mapping and `value` to edit anything else. An edit must change something.",
    unjudged=True,
)
TAKEN = Rule(
    "patch/id-taken",
    "A node with this id already exists",
    "Choose another id. To change the existing node, use `set`.",
)
UNREAD = Rule(
    "patch/unread",
    "A patch changes a node without giving the node's hash",
    "A patch's `read` must give the hash of each node that it sets or removes, so that it cannot overwrite "
    "someone's newer work. Take the hashes from `query`, or from the receipt of the last patch.",
)
STALE = Rule(
    "patch/stale",
    "A node has changed since it was read",
    "Someone else edited or removed the node. Query it again, decide whether the patch still makes sense, and "
    "resend the patch with the new hash. If you are undoing a patch, first undo any later patch that changed the "
    "same node.",
)
REUSED_ID = Rule(
    "patch/reused-id",
    "A different patch was already applied with this id",
    "Each patch has its own id, so that a retry is not applied twice. Give this patch a new id.",
)
NO_RECEIPT = Rule(
    "patch/no-receipt",
    "No patch was applied with this id, or its receipt cannot be read",
    "Receipts are kept in `.magicengine/patches`, in the checkout where the patch was applied. They are not committed.",
    unjudged=True,
)
NOT_GRANTED = Rule(
    "patch/not-granted",
    "A patch loosens or edits the rules without permission",
    "A patch must meet the limits, not move them. `--grant specs` is needed to edit a spec or a layout's rules, "
    "to exempt anything larger than a floor covering from a rule, or to widen such an exemption. `--grant budget` "
    "is needed to raise or remove a node's budget, to move a node out from under a budget, to loosen `ms`, "
    "`max_error` or `reduce`, or to remove a node that sets any of these. Only the person who starts the agent "
    "can give a grant.",
)
FROZEN = Rule(
    "patch/frozen",
    "The file is frozen",
    "Other people depend on this file staying as it is, so a patch cannot change it. A person edits it, and "
    "records the new version with `me own freeze`.",
)
ALREADY_FAILING = Rule(
    "patch/already-failing",
    "The content had faults before the patch",
    "A patch may still be applied if it adds no fault and makes none worse. `me check` lists the existing faults.",
    severity="warning",
)
BAD_REQUEST = Rule(
    "generate/bad-request",
    "It is not clear what to generate, where, or with which model",
    "`me generate` needs an intent (what to build, in words), a `--target`, a scene, and a `--model` whose "
    "provider is `openai` or `anthropic`. No request was sent.",
    unjudged=True,
)
ENDPOINT = Rule(
    "generate/endpoint",
    "The endpoint or its API key cannot be used",
    "The key comes from `OPENAI_API_KEY`, `ANTHROPIC_API_KEY` or `ELEVENLABS_API_KEY`. It is sent only over HTTPS "
    "or to this machine, and redirects are not followed.",
    unjudged=True,
)
PROVIDER = Rule(
    "generate/provider",
    "The provider gave no reply",
    "The provider could not be reached, refused the request, or sent a reply that does not follow its API. "
    "Temporary failures, such as a rate limit, were retried first. A bad key or a spent quota is not retried.",
    unjudged=True,
)
OTHER_MODEL = Rule(
    "generate/other-model",
    "The reply came from a different model than `--model` names",
    "The name was an alias, or the server runs another model. The new nodes would record the wrong version, so "
    "give `--model` the version that the provider reports.",
    unjudged=True,
)
NOTHING_LEFT = Rule(
    "generate/nothing-left",
    "There is no budget left to generate with",
    "The part of the scene where the new nodes would go has used all its triangles or all its draw calls. `me "
    "query` shows what is left.",
)
OUTSIDE_PART = Rule(
    "generate/outside-part",
    "An AI model's patch goes outside the part that it was asked to build",
    "Each builder may add only the ops that it was offered, and only inside the group that it was given.",
)
GAVE_UP = Rule(
    "generate/gave-up",
    "No reply was accepted in the rounds allowed",
    "The other errors in the report say why the last reply was refused, or how the scene differs from its style. "
    "Nothing was written. Try more `--rounds` or `--revisions`, "
    "another `--seed`, a simpler intent or a stronger model. If replies were cut short, raise `--max-tokens`.",
)
SUPERSEDED = Rule(
    "generate/superseded",
    "A recipe was not replayed, because another recipe now uses its node ids",
    "This is usual after you undo a generation and run another. Delete the old recipe if you no longer need it.",
    severity="note",
)
DRIFT = Rule(
    "generate/drift",
    "An AI model now answers a stored request with different nodes",
    "The scene and its builds are not affected, because they never call a model. Generating the same part again "
    "would give a different result.",
    severity="warning",
)
NO_FIT = Rule(
    "optimize/no-fit",
    "No patch was found that makes a scene pass",
    "`me optimize` merges similar materials, makes blended materials opaque, lets still parts share draws, and "
    "allows LODs and smaller textures up to an error of 25%. It removes nothing, raises no limit, and skips nodes "
    "with `reduce=false` or `join=false`. The other errors in the report remain even after those changes.",
)
CANNOT_OPTIMIZE = Rule(
    "optimize/bad-request",
    "There is no scene to optimize, or nowhere to write the result",
    "`me optimize` takes a `.mir` or `.mirb` scene, or a project that has scenes. `me convert` makes a scene from "
    "a model or a layout. A patch covers one scene, and needs a `.json` file of its own.",
    unjudged=True,
)
SMALL_PICTURE = Rule(
    "optimize/small-picture",
    "The before and after pictures were compared at a reduced size",
    "The scene has so much overdraw that a full-size picture would take minutes with no GPU. It may be slow on a "
    "device too. The usual causes are dense foliage and faces that were exported twice. A small picture can hide "
    "changes to fine detail.",
    severity="note",
)
