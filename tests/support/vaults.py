"""A vault in a studio."""

from magicengine.project.source import DiskSource
from magicengine.project.vault import Vault
from magicengine.specs.vault import entry_named

CC0 = ("--licence", "CC0-1.0", "--source", "A kit")


def add(studio, files, *flags, terms=CC0):
    """Writes the files, and adds the first."""
    studio.write(files)
    return studio.me("vault", "add", next(iter(files)), *terms, *flags)


def vault_in(studio):
    return Vault(DiskSource(studio.root), studio.root / "vault")


def entry(studio, name):
    return entry_named(vault_in(studio), name)


def stored(studio, name, role="main"):
    return vault_in(studio).path(entry(studio, name).files[role])
