"""A step of characters that walk and jump in circles over hills and between crates, each with a trigger to test.

It is timed in Python, on ten times the triangles, and with 200 characters in Chromium. Nothing is drawn.
"""

import math
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from bench_web import SWIFTSHADER, opened
from playwright.sync_api import sync_playwright
from timing import verdict

from magicengine.engine.pack.package import open_package
from magicengine.engine.runtime.logic.session import Session

STEP_MS, STEPS, ROUNDS = 1000 / 60, 120, 5
IN_CHROMIUM = f"""async () => {{
  await magicengine.advance({STEPS});
  const [digest, times] = [magicengine.digest(), []];
  for (let round = 0; round < {ROUNDS}; round++) {{
    const start = performance.now();
    await magicengine.advance({STEPS});
    times.push(performance.now() - start);
  }}
  return [Math.min(...times) / {STEPS}, digest];
}}"""


def hills(cells: int) -> str:
    """Of two triangles to a square metre."""
    grid = [(x - cells // 2, z - cells // 2) for x in range(cells + 1) for z in range(cells + 1)]
    lines = [f"v {x} {0.4 * math.sin(x * 0.7) * math.cos(z * 0.5) - 0.5:.3f} {z}" for x, z in grid]
    corners = (x * (cells + 1) + z + 1 for x in range(cells) for z in range(cells))
    return "\n".join([*lines, *(f"f {a} {a + 1} {a + cells + 2} {a + cells + 1}" for a in corners)])


def scene(characters: int) -> str:
    start = f"for i in 0..{characters} {{ spawn(walker, random(-9.0, 9.0), 2).z = random(-9.0, 9.0) }}"
    step = [
        "walk(self, sin(time * 70), cos(time * 70)); if entered(flag) { flags += 1 }",
        "if self.grounded and random() < 0.01 { jump(self) }",
    ]
    nodes = [
        ("hills", "mesh.static", 'asset="hills.obj"'),
        *(
            (f"crate{n}", "shape.box", f"position=[{n % 5 * 5 - 10}, -1, {n // 5 * 5 - 10}], scale=1.8")
            for n in range(25)
        ),
        ("solids", "logic.collider", ""),
        ("flag", "group", ""),
        ("flag_trigger", "logic.collider", "node=flag, kind=trigger, size=[3, 3, 3]"),
        ("flags", "logic.var", "type=int"),
        ("walker", "group", ""),
        ("body", "logic.character", "node=walker, agent={ step=0.3, jump={ height=1, distance=3 } }"),
        ("walkers", "logic.template", f"node=walker, copies={characters}"),
        ("crowd", "logic.machine", f'start="{start}"'),
        ("steer", "logic.machine", f"node=walker, step={step}".replace("'", '"')),
    ]
    return "mir 1\n" + "".join(f"node {id} : {op} {{ attrs: {{ {attrs} }} }}\n" for id, op, attrs in nodes)


def built(folder: Path, characters: int, cells: int) -> Path:
    (folder / "hills.obj").write_text(hills(cells))
    (folder / "scene.mir").write_text(scene(characters))
    output = folder / f"{characters}-{cells}"
    command = [Path(sys.executable).with_name("me"), "build", "scene.mir", "--target", "web", "-o", output]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return output


def in_python(output: Path, rounds: int = ROUNDS) -> tuple[float, str]:
    session, times = Session(open_package(output, "out")), []
    for _ in range(rounds):
        start = time.process_time()
        for _ in range(STEPS):
            session.step()
        times.append(time.process_time() - start)
    return 1000 * min(times) / STEPS, session.digest()


def main() -> None:
    path = shutil.which("chromium") or shutil.which("google-chrome") or sys.exit("This benchmark needs Chromium.")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        folder, launch = Path(scratch), partial(playwright.chromium.launch, executable_path=path, args=SWIFTSHADER)
        small, large = (in_python(built(folder, 5, cells))[0] for cells in (30, 95))
        with opened(launch, crowd := built(folder, 200, 30), "magicengine") as page:
            browser, digest = page.evaluate(IN_CHROMIUM)
        digests = {digest, in_python(crowd, rounds=1)[1]}
    print(f"  5 in Python: {small:.2f} ms a step, and {large:.2f} ms on ten times the triangles")
    print(f"  200 in Chromium: {browser:.2f} ms a step")
    verdict("different digests", len(digests), at_most=1)
    verdict("share of a step, for 5 in Python", small / STEP_MS, at_most=0.25)
    verdict("times as long on ten times the triangles", large / small, at_most=1.5)
    verdict("share of a step, for 200 in Chromium", browser / STEP_MS, at_most=0.25)


if __name__ == "__main__":
    main()
