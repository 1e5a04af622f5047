"""The slips that people make in YAML, told in their words and not the parser's."""

import re
from typing import Any

import yaml

from ..report.diagnostic import InputError
from .document import Table, Text, as_typed, place_of
from .rules import SYNTAX

# What a faulty line looks like, and the advice for it.
_HINTS = (
    (r"(^|[\s\[,])\*", "Put quotes round a glob that starts with `*`."),
    (r"\w\s*=\s*\S", "Write `key: value`, with a colon."),
    (r"[：，]", "Use the ASCII `:` and `,` in place of the full-width ones."),
    (r"[“”‘’]", "Use straight quotes."),
    (r'"[^"]*\\', "Write paths with `/`: inside double quotes, `\\` starts an escape."),
    (r"(^|\s)(//|/\*)", "Comments start with `#`."),
    (r"^\s*[\w-]+:[^\s]", "Put a space after the colon."),
    (r"^(<{7}|={7}|>{7})", "Resolve the merge conflict in this file."),
    (r"(^|[\s\[,])@", "Put quotes round text that starts with `@`."),
)


def explain_parser_error(text: Text, error: yaml.YAMLError) -> InputError:
    if isinstance(error, yaml.reader.ReaderError):
        before = Text("", text.content.encode()[: error.position].decode(errors="ignore")).lines
        message = f"character U+{error.character:04X} cannot stand in a spec"
        return SYNTAX.error(text.place(len(before) - 1, len(before[-1])), message, help="Delete it.")
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        return SYNTAX.error(text.place(0, 0), str(error))
    mark, context, problem = error.problem_mark, error.context_mark, error.problem or "this is not YAML"
    if context and ("simple key" in str(error.context) or "end of stream" in problem):
        mark = context  # The parser noticed later than the slip was made.
    if mark.line >= len(text.lines) or mark.index >= len(text.content.rstrip()):
        last = Text("", text.content.rstrip()).lines
        message = "the file ends inside an unfinished value"
        return SYNTAX.error(text.place(len(last) - 1, len(last[-1])), message, help="Close each `[`, `{` and quote.")
    line = text.lines[mark.line]
    if re.match(r" *\t", line) and not text.content.lstrip().startswith("{"):
        place = text.place(mark.line, line.index("\t"))
        return SYNTAX.error(place, "this line is indented with a tab", help="YAML indents with spaces only.")
    advice = next((advice for pattern, advice in _HINTS if re.search(pattern, line[:2000])), None)
    if advice is None and context and context.line != mark.line:
        advice = f"Check the indentation and the brackets, from line {context.line + 1} on."
    return SYNTAX.error(text.place(mark.line, mark.column), f"this is not well-formed YAML: {problem}", help=advice)


def refuse_slip(table: Table, key: Any, value: Any) -> None:
    """Called for a key with no value. Inside braces, three common slips are well-formed YAML that means this."""
    if key.style or not getattr(table.span, "flow_style", False):
        return
    if value.start_mark.name.content[key.end_mark.index : key.end_mark.index + 1] == ":":
        return
    if table and key.value[:1].isdigit():
        last = next(reversed(table))
        typed = f"{as_typed(table[last])},{key.value}"
        if re.match(r"[0-9]+,", typed):
            mend = typed.replace(",", "" if re.fullmatch(r"[0-9]{3}\D*", key.value) else ".")
            message = f"inside braces, the comma in `{typed}` ends the value"
            raise SYNTAX.error(table.place(last), message, help=f"Write `{last}: {mend}`.")
    if slip := re.fullmatch(r"([^=:：]+?)\s*[=:：]\s*(.+)", key.value[:200]):
        raise SYNTAX.error(
            place_of(key), f"`{key.value}` is a key with no value", help=f"Write `{slip[1]}: {slip[2]}`."
        )
