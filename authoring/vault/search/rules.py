"""The rules of `me vault search`."""

from ....report.diagnostic import Rule

BAD_SEARCH = Rule(
    "vault/bad-search",
    "The search cannot be made as it was asked for",
    "The message names the flag or the file. Nothing was searched.",
    unjudged=True,
)
BY_WORDS = Rule(
    "vault/by-words",
    "The search was by words alone",
    "A search by meaning also finds synonyms and other languages. It needs the `search` extra, and a model that comes "
    "from the model hub, or from the folder that `ME_SEARCH_MODEL` names. This is a warning if the extra is installed "
    "and the model could not be had.",
    severity="note",
)
LEFT_OUT = Rule(
    "vault/left-out",
    "Entries that are alike were left out",
    "They ranked among the matches, and are over a limit, or under a licence that no contract allows. The "
    "message says which, and whether a fit was tried.",
    severity="note",
)
NO_MATCH = Rule(
    "vault/no-match",
    "Nothing in the vault matches",
    "No entry is both alike and within the limits. That is an answer, so the exit status is 0.",
    severity="note",
)
