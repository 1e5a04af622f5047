"""Users' text inside Markdown or a CI log, where it must stay text."""

import re

from .text.spans import visible


def escaped(text: str) -> str:
    """For prose or a table's cell. A word joiner keeps `@name`, `#1` and addresses from becoming links."""
    text = re.sub(r"[\\`*_{}\[\]<>|~&$!#]", r"\\\g<0>", visible(text))
    text = re.sub(r"^(\s*[0-9]*)([-+=.)])(?=\s|[-+=]|$)", r"\1\\\2", text)
    return re.sub(r"@|[#:](?=[\w/])|www(?=\.)", "\\g<0>\u2060", text)


def code(text: str, in_table: bool = False) -> str:
    text = visible(text).replace("|", "\\|") if in_table else visible(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if len(fence) > 1 or text != text.strip() or not text else f"`{text}`"


def defused(log: str) -> str:
    """GitHub obeys a line that starts with `::`, and `##[` anywhere. Azure and TeamCity put a word before the `[`."""
    if "::" not in log and "##" not in log:
        return log
    log = re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1\\x3a", log)
    return without_log_commands(log, r"\x5b")


def without_log_commands(text: str, bracket: str) -> str:
    """`bracket` is how the format spells a `[` that a CI runner will not know for one."""
    return re.sub(r"(##[a-zA-Z]*)\[", lambda found: found[1] + bracket, text) if "##" in text else text
