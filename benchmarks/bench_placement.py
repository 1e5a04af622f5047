"""How the time of `me check --placement` grows with the scene, and whether it finds the faults that were put in."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from magicengine.checkers.placement import placement_faults
from magicengine.checkers.run import Run
from magicengine.project.source import DiskSource
from magicengine.scene.resolve import resolve

SPOILED = 20


def scene(stacks: int) -> str:
    """Each is a ball on a crate. In the first few, the ball floats or is sunk."""
    lines = ["node floor : shape.plane { attrs: { size=[400, 400] } }"]
    for n in range(stacks):
        x, z, y = n % 50 * 2, n // 50 * 2, (1.2, 0.8)[n % 2] if n < SPOILED else 1
        lines.append(f"node crate{n} : shape.box {{ attrs: {{ position=[{x}, 0, {z}] }} }}")
        lines.append(f"node ball{n} : shape.sphere {{ attrs: {{ radius=0.3, position=[{x}, {y + 0.3}, {z}] }} }}")
    return "\n".join(lines)


def seconds(stacks: int) -> float:
    with TemporaryDirectory() as folder:
        (path := Path(folder, "yard.mir")).write_text(scene(stacks))
        run = Run(DiskSource(Path(folder)))
        run.library.read(path, resolve)
        start = time.process_time()
        faults = placement_faults(run, path)
        taken = time.process_time() - start
    assert {each.subjects[0] for each in faults} == {f"ball{n}" for n in range(SPOILED)}
    return taken


if __name__ == "__main__":
    small, large = seconds(100), seconds(1000)
    print(f"2,000 objects take {large / small:.1f} times as long as 200 ({large:.2f} s and {small:.2f} s of CPU)")
