"""Routes through rooms beside Recast, and how checks, plots and repairs grow with the layout.

All start from the layout in memory, in a process that is already warm. Name `recast` or `growth` to run only that.
"""

import gc
import json
import math
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from timing import npm_peer, verdict

from magicengine.checkers.check import findings_of
from magicengine.checkers.layout.judge import Judgement
from magicengine.checkers.layout.navigator import Navigator
from magicengine.checkers.layout.plot.svg import plan_svg
from magicengine.checkers.layout.repair.repair import repair
from magicengine.checkers.layout.world import World, world_of
from magicengine.checkers.run import Run
from magicengine.project.source import DiskSource, OverlaySource
from magicengine.specs.layout import Layout
from magicengine.specs.layout_reader import read_layout
from magicengine.specs.layout_rules import rules_of

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from support import venues

PITCH = 2.0  # Metres between objects.
PATH = Path.cwd() / "room.json"
GROWTH = {
    "seats in rows": (venues.theatre, 60),
    "scattered seats": (venues.restaurant, 60),
    "rooms": (venues.hotel, 10),
    "objects": (venues.warehouse, 200),
}


def run_with(spec: dict[str, Any]) -> Run:
    return Run(OverlaySource(DiskSource(PATH.parent), {PATH: json.dumps(spec, indent=1).encode()}))


def layout_of(
    width: float, depth: float, boxes: list[dict[str, Any]], ends: list[list[float]], yaw: float = 0
) -> Layout:
    spec = {
        "kind": "layout",
        "rooms": {"hall": {"floor": [[0, 0], [width, 0], [width, depth], [0, depth]], "yaw": yaw}},
        "placements": {f"p{index}": {"parent": "hall", **box} for index, box in enumerate(boxes)},
        "points": {name: {"room": "hall", "at": at} for name, at in zip("ab", ends, strict=True)},
    }
    return read_layout(run_with(spec).catalog.load(PATH))


def furnished(objects: int, seed: int) -> Layout:
    """Boxes of any yaw, scattered about a grid, with the route from corner to corner."""
    rng, side = random.Random(seed), math.ceil(math.sqrt(objects + 2))
    boxes = []
    for cell in rng.sample(range(1, side * side - 1), objects):
        x, z = ((index + rng.uniform(0.35, 0.65)) * PITCH for index in divmod(cell, side))
        size = [rng.uniform(0.4, 1.3), 1, rng.uniform(0.4, 0.8)]
        boxes.append({"size": size, "position": [x, 0, z], "yaw": rng.uniform(0, 360)})
    return layout_of(side * PITCH, side * PITCH, boxes, [[1, 1], [side * PITCH - 1] * 2])


def gapped(gap: float, rng: random.Random) -> Layout:
    """The only way is between two boxes, in a room at any angle."""
    near = rng.uniform(1, 2)
    far = 4 - near - gap
    boxes = [
        {"size": [1, 1, near], "position": [3, 0, near / 2]},
        {"size": [1, 1, far], "position": [3, 0, 4 - far / 2]},
    ]
    return layout_of(6, 4, boxes, [[1, 2], [5, 2]], rng.uniform(0, 360))


def world(layout: Layout) -> World:
    return world_of(layout, lambda _: np.empty(0))


def ours(layout: Layout, with_path: bool) -> tuple[float, bool]:
    (rules,) = rules_of(Run(DiskSource(Path.cwd())).catalog, layout, None)
    start = time.perf_counter()
    navigator = Navigator(world(layout), rules)
    route = navigator.route(navigator.stop("a"), navigator.stop("b"), with_path)
    return time.perf_counter() - start, route.is_open


def recast(layouts: list[Layout]) -> list[dict[str, Any]]:
    rooms = []
    for built in map(world, layouts):
        a, b, c, d = ((x, 0, z) for (x, z), _ in built.house.rooms["hall"].edges)
        positions = (
            np.concatenate([[(a, c, b), (a, d, c)], *(body.triangles for body in built.listed)]).ravel().tolist()
        )
        start, goal = ({"x": x, "y": 0, "z": z} for _, (x, z) in built.house.points.values())
        rooms.append(
            {"positions": positions, "indices": list(range(len(positions) // 3)), "start": start, "goal": goal}
        )
    command = ["node", Path(__file__).with_name("recast_rooms.cjs"), npm_peer("recast-navigation", "0.44.0")]
    return json.loads(
        subprocess.run(command, input=json.dumps(rooms), stdout=subprocess.PIPE, text=True, check=True).stdout
    )


def job_seconds(spec: dict[str, Any]) -> tuple[float, float, float]:
    """CPU time of a check with all its paths, of that with its plot, and of the repair of one collision."""
    sound, broken = run_with(spec), run_with(venues.broken(spec))
    gc.collect()
    start = time.process_time()
    findings = findings_of(sound, [PATH])
    checked = time.process_time()
    plan_svg(findings.evidence_of(Judgement))
    plotted = time.process_time()
    report = repair(broken, PATH)
    repaired = time.process_time()
    assert not findings.diagnostics and report.results[0].status == "proposed", "a job that fails may look fast"
    return checked - start, plotted - start, repaired - plotted


def growth() -> None:
    job_seconds(venues.hotel(2))
    for name, (venue, size) in GROWTH.items():
        rounds = [[job_seconds(venue(count)) for count in (size, 10 * size)] for _ in range(3)]
        print(f"{size:,} and {10 * size:,} {name}")
        for job, small, large in zip(("check", "check and plot", "repair"), *np.median(rounds, axis=0), strict=True):
            verdict(f"{job}, {small:.3f} s and {large:.3f} s", large / small, at_most=12)


def beside_recast() -> None:
    ours(furnished(20, 0), with_path=True)
    before = None
    for objects, rooms in ((20, 15), (200, 9), (2000, 5), (20_000, 3)):
        layouts = [furnished(objects, seed) for seed in range(rooms)]
        timed = [[ours(layout, with_path) for layout in layouts] for with_path in (False, True)]
        assert all(is_open for _, is_open in timed[1]), "a blocked room has no path to time"
        gap, path = (statistics.median(seconds for seconds, _ in times) for times in timed)
        print(f"{objects:,} objects: verdict and gap {gap * 1000:,.1f} ms, with the path {path * 1000:,.1f} ms")
        if objects <= 2000:
            peer = statistics.median(room["seconds"] for room in recast(layouts))
            verdict(f"times as fast as Recast ({peer * 1000:,.1f} ms)", peer / gap, at_least=5)
            if objects == 200:
                verdict("times as fast as Recast, with the path", peer / path, at_least=1)
        if before:
            verdict("time for ten times the objects", gap / before[0], at_most=12)
            verdict("the same, with the path", path / before[1], at_most=12)
        before = gap, path

    rng = random.Random(0)
    gaps = [rng.uniform(0.75, 0.85) for _ in range(400)]
    layouts, truth = [gapped(gap, rng) for gap in gaps], [gap >= 0.8 for gap in gaps]
    assert all(room["reachable"] for room in recast([gapped(1.2, rng) for _ in range(5)])), "Recast is set up wrongly"
    theirs = [room["reachable"] for room in recast(layouts)]
    refused, allowed = (
        sum(t == right and t != said for t, said in zip(truth, theirs, strict=True)) for right in (1, 0)
    )
    print(f"Of {len(gaps)} gaps within 5 cm of the diameter, {sum(truth)} are passable.")
    print(f"  Recast refused {refused} of those, and allowed {allowed} of the others.")
    verdict(
        "our wrong verdicts", sum(ours(each, False)[1] != t for each, t in zip(layouts, truth, strict=True)), at_most=0
    )


def main() -> None:
    gc.set_threshold(2_000_000, 50, 50)  # As `me` does.
    parts = {"recast": beside_recast, "growth": growth}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
