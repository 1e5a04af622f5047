"""Shows what behaviour has set of lights, colours and materials, and what it has attached to something else."""

from typing import TYPE_CHECKING, Any, cast

from ...pack.bytecode import ONE

if TYPE_CHECKING:
    from ..game import Director


class Presenter:
    def __init__(self, director: "Director", meta: Any) -> None:
        self._director = director
        # Each is a kind or a parameter's name, its actor or 0, the address of its words, and what they last were.
        self._watched = [list(each) for each in meta["watched"]]
        self._holder_field = meta["holder"]
        self._parents: dict[int, int] = dict(meta["movable"])  # Of each actor that can be attached.
        self._holders: dict[int, int] = {}  # Of each actor that is attached.

    def apply(self) -> None:
        director, memory = self._director, self._director.session.memory
        for each in self._watched:
            kind, actor, start, last = each
            words = memory[start : start + len(last)]
            if words == last:
                continue
            numbers = [max(word, 0) / ONE for word in words]
            if not actor:
                director.stage.set_parameter(kind, numbers)
            elif (entity := director.entity_of(actor)) is None:
                continue
            else:
                self._show(kind, entity, numbers)
            each[3] = words
        if self._holder_field:
            self._attach()

    def _show(self, kind: str, entity: int, numbers: list[float]) -> None:
        stage = self._director.stage
        if kind == "light":
            stage.light(entity, [part * numbers[3] for part in numbers[:3]], numbers[4])
        elif kind == "sprite":
            stage.paint(entity, color=numbers)
        else:
            stage.set_parameter(kind, numbers, entity)

    def _attach(self) -> None:
        director, memory = self._director, self._director.session.memory
        stage, entity_of = director.stage, cast("Any", director.entity_of)  # Whatever holds or is held has lived.
        holders = {actor: holder for actor in self._parents if (holder := memory[actor + self._holder_field])}
        if holders != self._holders:
            changed = [actor for actor in self._parents if holders.get(actor) != self._holders.get(actor)]
            stage.attach(
                list(map(entity_of, changed)), None
            )  # All let go first, or two might hold each other on the way.
            for actor in changed:
                stage.attach([entity_of(actor)], entity_of(holders.get(actor, self._parents[actor])))
                stage.place([entity_of(actor)], [word / ONE for word in memory[actor : actor + 3]])
            self._holders = holders
        if holders:
            stage.place(list(map(entity_of, holders)), (0, 0, 0))
