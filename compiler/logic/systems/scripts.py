"""The variables, fields and lists that Python declares, in a game's scripts and in the library."""

from collections.abc import Collection, Iterable

from ....scene.behaviour.python.runtime import library
from . import Build, System


def declared(build: Build, others: Iterable[System], built_in: Collection[str]) -> System | None:
    """Those that linked code names, but for the fields that every record or another system has."""
    given = {*built_in, *(name for system in others for name in system.fields)}
    system = System(fields=(fields := {}), cells=(cells := {}), scratch=(scratch := {}), tables=(tables := {}))
    for findings in (library().findings, build.behaviour.findings):
        # A list is reached, too, if its address is among the first words of what is reached.
        starts = findings.cells | findings.tables
        for name in (reached := sorted(starts.keys() & build.reached)):
            kept = cells if name in findings.cells else tables
            if name not in kept:
                kept[name] = starts[name]
                reached += (word for word in starts[name] if isinstance(word, str) and word in starts)
        scratch |= {name: findings.scratch[name] for name in sorted(findings.scratch.keys() & build.reached)}
        names = (name for name in sorted(findings.fields.keys() & build.reached) if name[1:] not in given)
        fields |= {name[1:]: findings.fields[name] for name in names}
    return system if fields or cells or scratch or tables else None
