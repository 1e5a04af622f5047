"""JSON is YAML, but for a few characters in its strings."""

import re

from .document import Text

_ESCAPES = re.compile(r"\\\\|\\u([dD][89abAB][0-9a-fA-F]{2})\\u([dD][c-fC-F][0-9a-fA-F]{2})")
_NOT_RAW_IN_YAML = re.compile(r"[\x7f-\x9f\u2028\u2029\ufffe\uffff]")


def json_as_yaml(text: Text) -> Text:
    """Joins the two `\\u` halves of an emoji, and escapes what YAML would refuse or take for a line break."""
    if not text.content.lstrip().startswith("{"):
        return text
    joined = _ESCAPES.sub(_joined, text.content)
    return Text(text.name, _NOT_RAW_IN_YAML.sub(lambda match: f"\\u{ord(match[0]):04x}", joined))


def _joined(match: re.Match[str]) -> str:
    return bytes.fromhex(match[1] + match[2]).decode("utf-16-be") if match[1] else match[0]
