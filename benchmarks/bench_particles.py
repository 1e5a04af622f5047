"""What particles cost the processor in Python: a step, and the rows of its frame, at the usual size and ten times that.

Each fountain keeps 200 alive.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from bench_interface import STEP, seconds
from earlier import ME
from timing import verdict

from magicengine.engine.pack.package import open_package
from magicengine.engine.renderer.snapshot import view_of
from magicengine.engine.runtime.game import Game


def measured(folder: Path, fountains: int) -> float:
    nodes = (f"node f{n} : particles {{ attrs: {{ rate=200, position=[{n}, 0, 0] }} }}\n" for n in range(fountains))
    (folder / "park.mir").write_text("".join(nodes))
    output = f"out{fountains}"
    command = sys.executable, "-c", f"import sys; {ME}", "build", "park.mir", "--target", "tier0", "-o", output
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    game = Game(open_package(folder / output, "out"))
    first = game.stage.snapshot()
    view = view_of(first.camera, 1, first.bounds)

    def frame() -> int:
        game.step()
        particles = game.stage.snapshot().particles
        assert particles
        return len(particles.in_order(view, adds=False))

    taken = seconds(frame)
    print(f"{frame():6,} particles: a step and its sorted rows take {taken * 1000:.2f} ms")
    return taken


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        usual, large = (measured(Path(name), fountains) for fountains in (10, 100))
    verdict("2,000 particles, in steps", usual / STEP, at_most=0.05)
    verdict("ten times as many, over that", large / usual, at_most=12)
