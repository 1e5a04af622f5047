"""Licences, as SPDX expressions."""

import re
from collections.abc import Container

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

_NO_CREDIT = {"CC0-1.0", "CC-PDDC", "CC-PDM-1.0", "Unlicense", "0BSD", "MIT-0", "WTFPL"}
_LONGEST = 200


class LicenceError(ValueError):
    """Its text completes a sentence whose subject is the licence."""

    help = "Use an identifier from spdx.org/licenses, such as CC0-1.0 or CC-BY-4.0, or `LicenseRef-` and your own name."


def canonical(text: str) -> str:
    if len(text) > _LONGEST:
        raise LicenceError(f"is longer than {_LONGEST} characters")
    try:
        return canonicalize_license_expression(text)
    except InvalidLicenseExpression:
        raise LicenceError(f"is `{text[:80]}`, which is no SPDX expression") from None


def is_allowed(expression: str, allowed: Container[str]) -> bool:
    """Of a canonical one. `OR` needs one side, and `AND` both. An exception only adds to what its licence permits."""
    tokens = re.findall(r"[()]|[^\s()]+(?: WITH [^\s()]+)?", expression)[::-1]

    def either() -> bool:
        sides = [both()]
        while tokens and tokens[-1] == "OR":
            tokens.pop()
            sides.append(both())
        return any(sides)

    def both() -> bool:
        sides = [one()]
        while tokens and tokens[-1] == "AND":
            tokens.pop()
            sides.append(one())
        return all(sides)

    def one() -> bool:
        if (token := tokens.pop()) != "(":
            return token in allowed or token.partition(" WITH ")[0] in allowed
        inner = either()
        tokens.pop()
        return inner

    return either()


def is_covered(part: str, whole: str) -> bool:
    """Whether the canonical `whole` names the terms of `part`, or these ask for nothing."""
    try:
        return is_allowed(canonical(part), _NO_CREDIT.union(re.findall(r"[^\s()]+", whole)))
    except LicenceError:
        return False


def needs_credit(licence: str) -> bool:
    """Terms that are not known here may."""
    try:
        return not is_allowed(canonical(licence), _NO_CREDIT)
    except LicenceError:
        return True
