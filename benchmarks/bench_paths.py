"""Walkers that go from room to room in Chromium, beside the crowd of `recast-navigation`, which three.js games use.

Both get the same boxes and the same goals, and take turns on one page. Ours is the game's whole step, logic included.
Theirs is `crowd.update` alone, at its defaults, and again with its avoidance off. Neither draws. Each run is played
five times, and each step counts at its quickest, so that other work on the machine does not.
"""

import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from bench_web import Launch, build, opened
from playwright.sync_api import sync_playwright
from timing import npm_peer, verdict

from magicengine.compiler.web.features import SOURCES
from magicengine.engine.pack.package import open_package
from magicengine.engine.runtime.logic.session import Session

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.levels import box
from support.logic import programs_in

ROOM, STEP_MS = 10, 1000 / 60
Box = tuple[float, float, float, float, float, float]


def rooms(side: int) -> list[Box]:
    """A square of rooms, with doorways in most walls, crates, and a low platform in some."""
    rng, end = random.Random(0), side * ROOM
    boxes: list[Box] = [(0, end, -1, 0, 0, end)]
    for column, row in product(range(side), repeat=2):
        x, z = column * ROOM, row * ROOM
        if column:
            door = z + rng.uniform(2, 6)
            boxes += (x - 0.2, x + 0.2, 0, 3, z, door), (x - 0.2, x + 0.2, 0, 3, door + 2.4, z + ROOM)
        if row:
            door, width = x + rng.uniform(2, 6), 2.4 if column == 0 or rng.random() < 0.7 else 0
            boxes += (x, door, 0, 3, z - 0.2, z + 0.2), (door + width, x + ROOM, 0, 3, z - 0.2, z + 0.2)
        for across, along in rng.sample(list(product((2.2, 6.8), repeat=2)), 3):
            top = rng.choice([0.2, 1, 1, 1])
            boxes.append((x + across, x + across + 1, 0, top, z + along, z + along + 1))
    return boxes


def scene_of(side: int, count: int) -> str:
    """A walker's next goal is the middle of another room, as in web/paths.js."""
    lines = []
    for number, (x0, x1, y0, y1, z0, z1) in enumerate(rooms(side)):
        size, position = [x1 - x0, y1 - y0, z1 - z0], [(x0 + x1) / 2, y0, (z0 + z1) / 2]
        lines.append(f"node b{number} : shape.box {{ attrs: {{ parent=house, size={size}, position={position} }} }}")
    middle = f"Vec3(room % {side} * {ROOM} + 5, 0, room / {side} * {ROOM} + 5)"
    send = [
        f"trips += 1; room = (room + 1 + (number * 7919 + trips * 613) % {side**2 - 1}) % {side**2}",
        f"go_to(self, {middle}, 1.5)",
    ]
    place = f"w.x = i % {side} * {ROOM} + 4 + i / {side * side} % 3; w.z = i / {side} % {side} * {ROOM} + 4"
    fill = f"for i in 0..{count} {{ let w = spawn(walker); w.number = i; {place} + i / {3 * side * side} % 3 }}"
    return (
        "\n".join(lines)
        + f"""
        node house : group {{ }}
        node house_solid : logic.collider {{ attrs: {{ node=house }} }}
        node walker : group {{ }}
        node walker_copies : logic.template {{ attrs: {{ node=walker, copies={count} }} }}
        node walker_body : logic.character {{
          attrs: {{ node=walker, speed=4, acceleration=20, agent={{ radius=0.3, height=1.8, step=0.3 }} }}
        }}
        node walker_way : logic.walker {{ attrs: {{ node=walker }} }}
        node number : logic.var {{ attrs: {{ type=int, scope=actor }} }}
        node trips : logic.var {{ attrs: {{ type=int, scope=actor }} }}
        node room : logic.var {{ attrs: {{ type=int, scope=actor }} }}
        node arrivals : logic.var {{ attrs: {{ type=int, scope=game }} }}
        node send : logic.action {{ attrs: {{ do={json.dumps(send)} }} }}
        node mind : logic.machine {{
          attrs: {{
            node=walker, start="room = number; send()", step="if arrived(self) {{ arrivals += 1; send() }}"
          }}
        }}
        node fill : logic.machine {{ attrs: {{ start="{fill}" }} }}
    """
    )


def race(launch: Launch, folder: Path, side: int, count: int) -> dict[str, Any]:
    start = time.process_time()
    build(folder, scene_of(side, count))
    print(f"{count} walkers in {side * side} rooms, built in {time.process_time() - start:.1f} s:")
    packs = sorted((folder / "out").rglob("*.pack"))
    npm_peer("recast-navigation", "0.44.0")
    modules = npm_peer("esbuild", "0.28.2") / "node_modules"
    options = "--bundle", "--log-level=error", "--format=esm", "--external:module", f"--alias:engine={SOURCES}"
    source = Path(__file__).with_name("web").joinpath("paths.js").read_bytes()
    subprocess.run(
        [modules / ".bin/esbuild", *options, f"--outfile={folder / 'paths.js'}"],
        input=source,
        cwd=modules.parent,
        check=True,
    )
    (folder / "index.html").write_text(
        f'<link rel="icon" href="data:,"><script>window.programs = {programs_in(packs)}</script>'
    )
    positions = np.concatenate([box(*each) for each in rooms(side)]).ravel().tolist()
    job = {"packs": [pack.relative_to(folder).as_posix() for pack in packs], "positions": positions}
    play = {"side": side, "count": count, "seconds": 30, "alone": count != 200}
    with opened(launch, folder, "window") as page:
        results = page.evaluate("async (job) => (await import('./paths.js')).race(job)", job | play)
    for name, result in results.items():
        times = sorted(result["times"])
        result["mean"], result["slow"] = statistics.mean(times), times[-1]
        print(f"  {name:<24} {result['mean']:.3f} ms, at worst {result['slow']:.3f}, {result['arrivals']} arrivals")
    return results


def in_python(folder: Path, count: int) -> None:
    build(folder, scene_of(6, count))
    session, start = Session(open_package(folder / "out", "out"), 0), time.process_time()
    for _ in range(1200):
        session.step(())
    verdict(f"{count} walkers in Python, ms a step", (time.process_time() - start) / 1.2, at_most=STEP_MS / 4)


def main() -> None:
    path = shutil.which("chromium") or shutil.which("google-chrome") or sys.exit("This benchmark needs Chromium.")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as root:
        launch = partial(playwright.chromium.launch, executable_path=path, args=["--disable-background-networking"])
        sizes = (6, 200), (3, 50), (10, 500)
        usual, small, large = (race(launch, Path(tempfile.mkdtemp(dir=root)), *size) for size in sizes)
        ours = usual.pop("ours")
        verdict("200 walkers, in their slowest step, as a share of it", ours["slow"] / STEP_MS, at_most=0.25)
        for name, theirs in usual.items():
            verdict(f"our time over that of {name}", ours["mean"] / theirs["mean"], at_most=1)
            verdict("  our arrivals over theirs", ours["arrivals"] / theirs["arrivals"], at_least=0.95)
        verdict(
            "time for ten times the walkers and the rooms", large["ours"]["mean"] / small["ours"]["mean"], at_most=12
        )
        in_python(Path(tempfile.mkdtemp(dir=root)), 10)


if __name__ == "__main__":
    main()
