"""State machines as functions, and the two that a session calls: `START` on entering a scene, and `STEP`."""

from collections.abc import Container, Sequence

from ...engine.pack.bytecode import ENGINE_FUEL, FUEL, Function, Tree
from ...mir.model import Node
from ...mir.ops import attr, ids_in
from ...scene.behaviour.check import Behaviour
from ...scene.behaviour.graph import Graph, Machine
from ...scene.behaviour.language.cues import only_cues
from ...scene.behaviour.language.trees import const, joined
from ...scene.behaviour.language.values import SELF
from ...scene.behaviour.scripts import script_name
from .system import Call, Phase

START, STEP = "the start", "a step"
_AWAKE = ("field", SELF, ".awake")
_STATELESS = -1  # A machine that has not begun is in state 0.


def scene_functions(behaviour: Behaviour, calls: Sequence[Call]) -> dict[str, Function]:
    graph, functions = behaviour.graph, {}

    def phase(name: Phase) -> list[Tree]:
        trees = []
        for call in (call for call in calls if call.phase == name):
            is_free = call.while_paused or name in ("start", "started")
            body = [_call(call.function)]
            if not call.runs_scripts:
                body = [("refuel", ENGINE_FUEL), *body, ("refuel", FUEL)]
            trees += body if is_free else _unless_paused(graph, body)
        return trees

    beginning: list[Tree] = [("store", "WOKEN", const(0))]
    step = [("store", "STEPS", ("add", ("load", "STEPS"), const(1))), ("store", "RUNNING", const(0))]
    for timer in graph.all("timer"):
        is_own, repeats = attr(timer, "scope") == "actor", const(int(attr(timer, "repeat")))
        tick = _call("tick", ("add", SELF, const(f".own {timer.id}")) if is_own else const(f"${timer.id}"), repeats)
        step.append(("for", 0, const("SCENE"), const("END"), "STRIDE", [_if(_AWAKE, tick)]) if is_own else tick)
    has_movers = any(attr(body, "kind") == "mover" for body in graph.bodies.values())
    step = [
        *phase("input"),
        *_unless_paused(graph, step),
        *phase("before motion"),
        *_unless_paused(graph, [_call("glide"), _call("collide")] if has_movers else [_call("glide")]),
        *phase("motion"),
        *(_unless_paused(graph, [_call("remember")]) if graph.bodies else []),
        *phase("after motion"),
    ]
    unpaused = ids_in(graph.pause, "except") if graph.pause else ()
    sounding = {name for name, script in behaviour.scripts.items() if only_cues(script.body, behaviour.scripts)}
    for id, machine in graph.machines.items():
        parts = _Parts(machine, behaviour.scripts, sounding)
        functions |= {f"begin {id}": Function(1, 1, parts.begin()), f"leave {id}": Function(1, 1, parts.transition())}
        beginning += parts.for_each(_if(("not", parts.state), _call(f"begin {id}", SELF)))
        turn = parts.for_each(*parts.turn())
        step += turn if id in unpaused else _unless_paused(graph, turn)
    # What is spawned or shown begins before it is drawn, and its beginning may wake others.
    settle = ("while", ("load", "WOKEN"), beginning)
    start = [*phase("start"), ("store", "WOKEN", const(1)), settle, *phase("started")]
    step += [settle, *phase("after machines")]
    return functions | {START: Function(0, 1, start), STEP: Function(0, 1, step)}


def _unless_paused(graph: Graph, body: list[Tree]) -> list[Tree]:
    """Each part asks as its turn comes. So the step that ends a pause does what the one that began it left undone."""
    return [_if(("not", ("load", f"${graph.pause.attrs['while']}")), *body)] if graph.pause else body


def _call(name: str, *arguments: Tree) -> Tree:
    return ("drop", ("call", name, *arguments))


def _if(condition: Tree, *body: Tree) -> Tree:
    return ("if", condition, list(body), [])


class _Parts:
    def __init__(self, machine: Machine, scripts: Container[str], sounding: Container[str]) -> None:
        self._scripts = scripts
        self._machine, self._id, self._sounding = machine, machine.node.id, sounding
        self.state = ("field", SELF, f".{self._id} state")

    def for_each(self, *body: Tree) -> list[Tree]:
        if not self._machine.actors:
            return [("set", 0, const("SCENE")), *body]
        actors, fetch = f"running {self._id}", ("set", 0, ("field", SELF, 0))
        return [("for", 0, const(actors), const(f"{actors} end"), 1, [fetch, _if(_AWAKE, *body)])]

    def begin(self) -> list[Tree]:
        first = next((state for state in self._machine.states if attr(state, "initial")), None)
        entering = self._run(first, "enter") if first else []
        return [*self._become(first), *self._run(self._machine.node, "start"), *entering]

    def turn(self) -> list[Tree]:
        trees = [_if(("not", self.state), _call(f"begin {self._id}", SELF)), *self._run(self._machine.node, "step")]
        if self._machine.transitions:
            trees.append(("while", ("and", _AWAKE, ("call", f"leave {self._id}", SELF)), []))
        return trees + [_if(_AWAKE, *steps) for steps in [self._of_state("step")] if steps]

    def transition(self) -> list[Tree]:
        """Takes the first that is open, and returns whether another may follow."""
        trees, states = [], {state.id: state for state in self._machine.states}
        for node in self._machine.transitions:
            sources, to = ids_in(node, "from"), states[node.attrs["to"]]
            taking = [
                *self._of_state("exit", sources),
                *self._run(node, "do"),
                *self._become(to),
                *self._run(to, "enter"),
                ("return", const(int(attr(node, "chain")))),
            ]
            when = ("call", script_name(node, "when", self._machine), SELF) if "when" in node.attrs else const(1)
            is_there = joined("or", list(map(self._is_in, sources))) if sources else ("not", self._is_in(to.id))
            trees.append(_if(is_there, ("store", "RUNNING", const(f"#{node.id}")), _if(when, *taking)))
        return trees

    def _is_in(self, state: str) -> Tree:
        return ("eq", self.state, const(f"#{state}"))

    def _become(self, state: Node | None) -> list[Tree]:
        number = const(f"#{state.id}" if state else _STATELESS)
        return [("put", number, *self.state[1:]), ("put", ("load", "STEPS"), SELF, f".{self._id} since")]

    def _of_state(self, key: str, among: tuple[str, ...] = ()) -> list[Tree]:
        states = (each for each in self._machine.states if key in each.attrs and (each.id in among or not among))
        return [_if(self._is_in(state.id), *self._run(state, key)) for state in states]

    def _run(self, node: Node, key: str) -> list[Tree]:
        if (name := script_name(node, key, self._machine)) not in self._scripts:
            return []
        if name in self._sounding:  # `RUNNING` is in the digest, which sound must not change.
            return [_call(name, SELF)]
        return [("store", "RUNNING", const(f"#{node.id}")), _call(name, SELF)]
