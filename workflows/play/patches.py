"""Compiles an edited script alone, in far less time than a build takes."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from ...compiler.logic import behaviour_entry
from ...compiler.logic.kept import kept_variables
from ...compiler.sound import mix_entry
from ...compiler.web.features import features_of
from ...engine.pack.entry import Entry
from ...project.source import Source
from ...scene.behaviour.check import actor_ids, behaviour_of
from ...scene.behaviour.graph import graph_of
from ...scene.behaviour.python.sources import read_files
from ...scene.behaviour.systems.appearance import changing_lights
from ...scene.model import Scene


class Patcher:
    """Of one build, whose scenes and entries it is given."""

    def __init__(self, scenes: Mapping[str, Scene], entries: Mapping[str, Entry]) -> None:
        self._scenes, self._entries = scenes, entries
        # By scene, its scripts and the files that one has tried to import.
        self._files = {name: set(map(str, scene.scripts.files)) for name, scene in scenes.items() if scene.scripts}

    @property
    def files(self) -> set[str]:
        return set[str]().union(*self._files.values())

    def scenes_using(self, files: Collection[str]) -> list[str]:
        return [name for name, used in self._files.items() if not used.isdisjoint(files)]

    def entries_of(self, name: str, source: Source) -> list[Entry] | None:
        """None if the scene must now be drawn or shipped otherwise, which takes a build. Raises `InputError`."""

        def exists(path: Path) -> bool:
            self._files[name].add(str(path))
            return source.is_file(path)

        built, old = self._scenes[name], self._entries[f"logic/{name}"]
        assert built.scripts
        scene = replace(built, scripts=read_files(source, built.path.parent, built.scripts.of_node, exists))
        behaviour = behaviour_of(scene)
        assert behaviour
        links = dict(zip(scene.links, old.meta["scenes"][1:], strict=True))
        kept = kept_variables(graph_of(each.module) for each in self._scenes.values())
        entry = behaviour_entry(name, scene, behaviour, links, kept, old.source)
        if not (set(entry.deps) <= set(old.deps) and features_of([entry]) <= features_of([old])):
            return None
        if scene.has_joins and not actor_ids(scene) <= actor_ids(built):
            return None
        if (scene.probes or scene.reflections) and _unbaked_lights(scene) != _unbaked_lights(built):
            return None
        entries = [entry]
        if mix := self._entries.get(f"mix/{name}"):  # Its emitters hold the addresses of actors.
            nodes = mix_entry(name, scene, (), None, mix.source).meta["nodes"]
            entries.append(replace(mix, meta={**mix.meta, "nodes": nodes}))
        return entries


def _unbaked_lights(scene: Scene) -> set[str]:
    behaviour = behaviour_of(scene)
    return set(changing_lights(behaviour.calls, behaviour.cast)) if behaviour else set()
