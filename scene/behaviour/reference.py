"""Checks the whole library."""

import sys

from .runtime import library

if __name__ == "__main__":
    faults = dict.fromkeys(error.diagnostic() for error in library().faults())
    for each in faults:
        print(f"{each.file}:{each.line}:{each.column}: {each.message}. {each.help or ''}")
    sys.exit(bool(faults))
