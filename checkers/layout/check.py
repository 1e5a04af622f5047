"""Checks a layout for each of its agents, and reports in world space."""

import math
from collections.abc import Iterable

from ...report.diagnostic import InputError
from ...report.findings import Findings
from ...report.layouts import LayoutResult, ObjectPlace, Pose, RouteResult, SlotResult
from ...report.words import suggestion
from ...specs.catalog import Spec
from ...specs.document import Table, words
from ...specs.layout_reader import read_layout
from ...specs.layout_rules import KIND, Rules, read_rules, rules_of
from ...specs.rules import UNKNOWN_NAME
from ..run import Run
from ..waivers.apply import excused, judged_in_full
from ..waivers.review import review_agents
from .collisions import MOST_COLLISIONS
from .judge import Judgement, judge
from .navigator import Route
from .plane import lifted, tidied, tidy, yaw_of
from .rules import COLLISION
from .slots import Visit
from .world import World, world_of


def load_layout(run: Run, spec: Spec) -> tuple[World, list[Rules]]:
    """With the command line's rules, or else its own."""
    layout = read_layout(spec)
    slots = [slot for placement in layout.placements for slot in placement.slots]
    tables = [part.table for part in (*layout.rooms, *layout.doors.values(), *layout.flights.values(), *slots)]
    agents = agents_of(run, spec, [*tables, *spec.table.get("pathways", ()), *spec.table.get("waivers", ())])
    world = world_of(layout, run.library.triangles)
    if any(body.model for body in world.listed):
        from .level_assets import level_faults

        for rules in agents:
            if faults := list(level_faults(world, rules)):
                raise InputError(*faults)
    return world, agents


def agents_of(run: Run, spec: Spec, parts: Iterable[Table]) -> list[Rules]:
    """The command line's rules, or else the spec's own. A misspelt name in a part would switch its check off unseen."""
    project = run.names_root(spec.root)
    own = rules_of(run.catalog, spec, project)
    named = [read_rules(run.catalog.find(KIND, name, project, run.source.cwd), own[0]) for name in run.settings.rules]
    known = {*run.catalog.names(KIND, project), *(rules.name for rules in (*own, *named))}
    unknown = [word for table in parts for word in words(table, "agents") if word.text not in known]
    if unknown:
        raise InputError(
            *(
                UNKNOWN_NAME.at(w.place, f"no rules are named `{w.text}`", help=suggestion(w.text, known))
                for w in unknown
            )
        )
    return list(dict.fromkeys(named)) or own


def check_layout(run: Run, spec: Spec) -> Findings:
    world, agents = load_layout(run, spec)
    review, findings = review_agents(run, spec, [rules.name for rules in agents])
    with findings.guard():
        for rules in agents:
            judgement = judge(world, rules)
            is_heap = sum(found.code == COLLISION.code for found in judgement.diagnostics) >= MOST_COLLISIONS
            found = Findings(list(judgement.diagnostics), evidence=[judgement])
            found = excused(review, found, rules.name, has_more=COLLISION.code if is_heap else None)
            ok = not found.fails(run.settings.strict)
            findings += found
            findings.results.append(layout_result(judgement, run.source.name(spec.path), ok))
            if not is_heap:
                findings += judged_in_full(review, findings.diagnostics, rules.name)
    return findings


def layout_result(judgement: Judgement, file: str, ok: bool) -> LayoutResult:
    world = judgement.world
    return LayoutResult(
        name=world.layout.name,
        file=file,
        agent=judgement.rules.name,
        ok=ok,
        hash=world.digest(judgement.rules),
        objects={body.name: ObjectPlace(tidied(body.matrix[3::4]), world.room_of(body).name) for body in world.listed},
        routes=tuple(_route(pathway.first, pathway.second, route) for pathway, route in judgement.routes),
        slots=tuple(_slot(judgement, each) for each in judgement.visits),
    )


def _route(start: str, goal: str, route: Route) -> RouteResult:
    length = tidy(route.length) if route.is_open else None
    path = tuple(map(tidied, route.path))
    return RouteResult(start, goal, route.is_open, tidy(route.gap.width), route.gap.between, length, path)


def _slot(judgement: Judgement, visit: Visit) -> SlotResult:
    slot, stance, entry = visit.slot, visit.stance, judgement.entry
    foot = stance and tidied(lifted(stance.end.at, stance.room.y))
    route = _route(entry.end.name, slot.spec.name, visit.route) if entry and visit.route else None
    return SlotResult(
        slot=slot.spec.name,
        ok=visit.fault is None,
        target=tidied(lifted(slot.target, slot.room.y)),
        foot=foot,
        offset=stance and tidy(math.dist(stance.end.at, slot.target)),
        pose=Pose(foot, tidy(yaw_of(visit.facing))) if foot and visit.facing else None,
        floor=(stance or slot).room.name,
        width=route and route.width,
        between=route and route.between,
        length=route and route.length,
        path=route.path if route else (),
    )
