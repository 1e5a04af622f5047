"""A vault in a studio."""

from magicengine.project.source import DiskSource
from magicengine.project.vault import Vault
from magicengine.specs.vault import Entry, entry_named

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


def record(studio, name, kind="model", licence="CC0-1.0", **keys):
    """An entry with no files, which is all that a search by text reads."""
    made = Entry(name, kind, licence, "A kit", files={"main": f"{'0' * 64}.glb"}, **keys)
    studio.write({vault_in(studio).record(name): made.text()})


def found(studio, *args):
    return [match["name"] for match in studio.me("vault", "search", *args).all("match")]
