"""A unified diff that `git apply` takes."""

import difflib
import re

_LINE = re.compile(r"[^\n]*\n|[^\n]+")  # For git, nothing but a line feed ends a line.
_SPECIAL = re.compile(r'["\\\x00-\x1f\x7f]')


def unified_diff(name: str, before: str, after: str) -> str:
    lines = difflib.unified_diff(
        _LINE.findall(before), _LINE.findall(after), _quoted(f"a/{name}"), _quoted(f"b/{name}")
    )
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _quoted(path: str) -> str:
    escaped = _SPECIAL.sub(lambda match: f"\\{ord(match[0]):03o}", path)
    return f'"{escaped}"' if escaped != path or " " in path else path
