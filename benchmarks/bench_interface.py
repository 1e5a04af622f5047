"""What an interface costs in Python: a step, and laying out and painting a frame, at the usual size and ten times that.

Each row is a label whose number changes at every step, a button and a slider.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from earlier import ME
from timing import verdict

from magicengine.engine.pack.package import open_package
from magicengine.engine.runtime.game import Game

STEP = 1 / 60


def scene(rows: int) -> str:
    nodes = [
        ("clock", "logic.var", "type=fixed"),
        ("level", "logic.var", "type=fixed"),
        ("rules", "logic.machine", 'step="clock = time"'),
        ("menu", "ui.column", "menu=true, color=[0, 0, 0]"),
    ]
    for n in range(rows):
        nodes += [
            (f"r{n}", "ui.row", "parent=menu"),
            (f"r{n}_a", "ui.label", f'parent=r{n}, text="Time {{clock:time}}"'),
            (f"r{n}_b", "ui.button", f'parent=r{n}, text="Again"'),
            (f"r{n}_c", "ui.slider", f"parent=r{n}, value=level"),
        ]
    return "".join(f"node {id} : {op} {{ attrs: {{ {attrs} }} }}\n" for id, op, attrs in nodes)


def seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        start = time.process_time()
        for _ in range(40):
            work()
        times.append(time.process_time() - start)
    return min(times) / 40


def measured(folder: Path, rows: int) -> float:
    (folder / "menu.mir").write_text(scene(rows))
    command = sys.executable, "-c", f"import sys; {ME}", "build", "menu.mir", "--target", "tier0", "-o", f"out{rows}"
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    game = Game(open_package(folder / f"out{rows}", "out"))
    step, frame = seconds(game.step), seconds(lambda: (game.step(), game.stage.snapshot()))
    print(f"{1 + 4 * rows:4} nodes: a step {step * 1000:.2f} ms, and with its frame's quads {frame * 1000:.2f} ms")
    return frame


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        usual, large = (measured(Path(name), rows) for rows in (5, 50))
    verdict("a usual interface, in steps", usual / STEP, at_most=0.1)
    verdict("ten times as large, over that", large / usual, at_most=12)
