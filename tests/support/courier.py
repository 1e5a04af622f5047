"""Plays examples/courier by steering from point to point, and writes what it pressed as the example's input script.

After a change to the game, or to how characters move: python tests/support/courier.py PACKAGE
"""

import math
import sys
from itertools import groupby
from pathlib import Path

from magicengine.engine.pack.bytecode import ONE
from magicengine.engine.pack.package import open_package
from magicengine.engine.runtime.loading import content_of
from magicengine.engine.runtime.logic.script import Playback
from magicengine.engine.runtime.logic.session import Session

SCRIPT = Path(__file__).parents[2] / "examples/courier/scripts/win.yaml"
# Each stop is `x,z`, and a `^` jumps from there. Falling in would put the bot back before a jump, so it never may.
ROUTES = {
    "harbour": "-8.6,1.6 -5.7,1 -5.7,11.5 -4.9,11.5^ -0.6,11.5^ 3.4,11.5 4.4,11.5^ 7.8,11.5 7.8,3 11,0.3 13.4,0^ "
    "17.6,-0.7^ 21.1,-1.5 22,-1.5^ 29,-0.8 24.6,-1.5^ 20.3,-1.2^ 16,0^ 9,1 9,-8 3,-6 -3,-6.5 -3,-11 -9.5,-9.5 "
    "-12,-7 -12,-12 -9.3,-13",
    "market": "10.5,5 11,-1.5 12.6,-1.5^ 17,-2.4^ 20.7,-3.5 19.7,-3^ 15.2,-1.5^ 10,-1 3,5 -11,4.5 -12.6,2.6^ "
    "-17.1,1.6^ -20.7,0.5 -19.7,1^ -15.1,2.3^ -11,1 -10,-7 0,-8.5 0,-17 0,-24 0,-30 -6.5,-30 6.5,-30 11,-30 "
    "11,-34 6.5,-34.8 2.4,-33.6 0,-33 0,-40.1",
    "rooftops": "-12,2.5 -12,-5 -11,-8 -8.5,-7.5^ -3.7,-7.5 -1.7,-7^ 3,-4.5 6.2,-2.5^ 6.2,2.2 8.5,2 8.6,0.3^ 10.5,-3.5 "
    "11.5,-5^ 16.3,-5.5 14.3,-6^ 10.3,-10.5 8,-11.6^ 7,-17 4.5,-18^ -2.5,-18^ -14,-16.5 -9.5,-17.5 -9.5,-30 "
    "-7,-31.5^ -2.3,-31.7 -0.5,-32^ 3.1,-32.7",
}
HEADINGS = 24  # A stick that points only so many ways makes a short script.


def played(package):
    """For each step, its lines."""
    session, steps = Session(package), []

    def step(*lines):
        steps.append(lines)
        session.step(Playback([{**line, "at": session.steps, "hold": 1} for line in lines]).next(session))

    for wait in range(32):
        step(*[{"input": "play"}] * (wait == 29))
    for name, route in ROUTES.items():
        while session.scene != f"scenes/{name}":
            assert len(steps) < 20_000, f"it is stuck in {session.scene}"
            step()
        ids = content_of(package, session.scene).names
        hero = next(each.address for each in session.compiled.actors if ids[each.row] == "hero")
        for stop in route.split():
            goal, limit, heading = [float(part) for part in stop.rstrip("^").split(",")], len(steps) + 600, None
            trail = []
            while True:
                x, y, z = (word / ONE for word in session.memory[hero : hero + 3])
                assert len(steps) < limit and y > -1, f"at {x:.1f}, {y:.1f}, {z:.1f} in {name}, on its way to {stop}"
                wanted = math.atan2(z - goal[1], goal[0] - x) * HEADINGS / math.tau
                heading = heading if heading is not None and abs(wanted - heading) < 0.9 else round(wanted)
                turn = heading * math.tau / HEADINGS
                tilt = {"axis": "move", "value": [round(math.cos(turn), 2) + 0, round(math.sin(turn), 2) + 0]}
                if math.dist((x, z), goal) < 0.25:
                    break
                trail.append((x, z))
                is_stuck = len(trail) % 20 == 0 and math.dist(trail[-20], trail[-1]) < 0.2
                step(tilt, *[{"input": "jump"}] * is_stuck)
            if stop.endswith("^"):
                step(tilt, {"input": "jump"})
    while session.scene != "scenes/result":
        assert len(steps) < 20_000, f"it is stuck in {session.scene}"
        step()
    return steps


def script_of(steps):
    lines = []
    for key in ("axis", "input"):
        at = 0
        for line, run in groupby(next((line for line in step if key in line), None) for step in steps):
            hold = len(list(run))
            if line:
                lines.append((at, ", ".join(f"{k}: {v}" for k, v in {**line, "at": at, "hold": hold}.items())))
            at += hold
    *texts, last = (text for _, text in sorted(lines))
    listed = "".join(f"- {{{text}}}\n" for text in (*texts, f"{last}, name: last"))
    return f"# Plays all three levels to the end. tests/support/courier.py writes it.\n{listed}"


if __name__ == "__main__":
    SCRIPT.write_text(script_of(played(open_package(Path(sys.argv[1]), sys.argv[1]))))
