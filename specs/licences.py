"""Licences, as SPDX expressions."""

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression


class LicenceError(ValueError):
    """Its text completes a sentence whose subject is the licence."""

    help = "Use an identifier from spdx.org/licenses, such as CC0-1.0 or CC-BY-4.0, or `LicenseRef-` and your own name."


def canonical(text: str) -> str:
    try:
        return canonicalize_license_expression(text)
    except InvalidLicenseExpression:
        raise LicenceError(f"is `{text[:80]}`, which is no SPDX expression") from None
