"""The rules of ownership."""

from ...report.diagnostic import Rule

TRESPASS = Rule(
    "ownership/trespass",
    "A path belongs to another sector",
    "Each path has one sector that may write it: an exact path wins, else the glob with the most literal characters. "
    "A rename, a deletion and a change of mode are all writes. Take the change out, and ask the owner to make it. The "
    "policy is read from the base branch, so editing it on your own branch grants nothing.",
)
DENIED = Rule(
    "ownership/denied",
    "The sector must not touch this path",
    "It is in the sector's `denied`, which holds even where a path is shared, generated or unowned.",
)
AMBIGUOUS = Rule(
    "ownership/ambiguous",
    "Two sectors have an equal claim to a path",
    "Their globs have as many literal characters, so neither may write it. List the exact path, or a longer glob, "
    "under the sector that should have it.",
)
FORBIDDEN = Rule(
    "ownership/forbidden",
    "Local output is being committed",
    "Nobody commits what the policy lists as `forbidden`, on any branch. Deleting such a file is allowed. Add it to "
    ".gitignore, and if git already tracks it, run `git rm --cached` on it.",
)
GENERATED = Rule(
    "ownership/generated",
    "A generated file is written",
    "Any sector may commit it, but should run its script and not edit it by hand.",
    severity="note",
)
SHARED = Rule(
    "ownership/shared",
    "A shared file is written",
    "Any sector may write it, so keep the change small: others are editing it too.",
    severity="note",
)
UNOWNED = Rule(
    "ownership/unowned",
    "No sector owns a path",
    "Two sectors could each create it. Give it to one, or list it as `shared`. The policy's `unowned` sets how severe "
    "this is, but a policy that nobody owns is always an error, since anyone could rewrite it.",
    severity="warning",
)
UNRESTRICTED = Rule(
    "ownership/unrestricted",
    "Any sector may be written on this branch",
    "That is so on the default branch, and on `unrestricted` branches that no sector claims. Forbidden and frozen "
    "files still hold.",
    severity="note",
)
DRIFT = Rule(
    "ownership/drift",
    "A frozen file changed without a new version",
    "Others build on a frozen file, so a change must be announced. `me own freeze PATH` records the new hash at the "
    "next version, or if the file is gone, that it is retired. Commit the manifest with the file.",
)
CROSSING = Rule(
    "ownership/crossing",
    "Two sectors' globs cross",
    "Some paths match both, and neither glob is simply an exception to the other, so the count of characters decides "
    "who gets them. That is seldom what was meant. Narrow one glob, or add one for the paths that they share.",
    severity="warning",
)
UNUSED_GLOB = Rule(
    "ownership/unused-glob",
    "A glob matches no file",
    "It may be misspelt, or be for files that have moved or do not exist yet. Globs start at the repository's root.",
    severity="warning",
)
OVER_CAPACITY = Rule(
    "ownership/over-capacity",
    "An iteration plans more work than there are workers",
    "The sectors' `fte` for it add up to more than its `capacity`.",
    severity="warning",
)
INVALID_LINE = Rule(
    "ownership/invalid-line",
    "A line of CODEOWNERS is skipped",
    "GitHub ignores a line with an owner that is not `@user`, `@org/team` or an e-mail address, so an earlier line "
    "decides those paths.",
    severity="warning",
)
NO_POLICY = Rule(
    "ownership/no-policy",
    "There is no policy, or more than one",
    "The policy is `plan/agents.json` or `plan/agents.yaml`, at the repository's root. `me own init` drafts one.",
    unjudged=True,
)
UNKNOWN_SECTOR = Rule(
    "ownership/unknown-sector",
    "The policy has no sector of this name",
    "`me own files` reads the policy from the base branch, so a new sector exists once that has it.",
    unjudged=True,
)
NO_IDENTITY = Rule(
    "ownership/no-identity",
    "It is not known which sector is writing",
    "The branch's name says so: by default `agent/NAME`, `agent/NAME-…` or `agent/NAME/…`. Rename the branch, pass "
    "`--as NAME`, or for a person's branch, list it under the policy's `unrestricted`.",
    unjudged=True,
)
IDENTITY_MISMATCH = Rule(
    "ownership/identity-mismatch",
    "`--as` disagrees with the pull request's branch",
    "In CI, the branch alone says which sector is writing. Leave `--as` out.",
    unjudged=True,
)
NO_BASE = Rule(
    "ownership/no-base",
    "There is no merge base to compare with",
    "With none, the diff would be empty and would pass. CI systems make shallow clones by default: fetch the whole "
    "history, and the base branch.",
    unjudged=True,
)
BAD_PATH = Rule(
    "ownership/bad-path",
    "A path is not a file of this repository",
    "Paths on the command line are from the working directory.",
    unjudged=True,
)
