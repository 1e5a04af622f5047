"""A step of behaviour, today and at the released commit, in Python and in Chromium. All four must give one digest.

A hundred movers bounce among twenty solids, and each steers away from every other. Nothing is drawn.
"""

import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from bench_web import SWIFTSHADER, opened
from earlier import EARLIER, ME, both_trees, python_in
from playwright.sync_api import sync_playwright
from timing import verdict

STEPS, ROUNDS = 20, 5
STEER = [
    "let ax = 0.0; let ay = 0.0",
    "for b in bird { let dx = self.x - b.x; let dy = self.y - b.y; let square = dx * dx + dy * dy",
    "if square > 0.01 and square < 9 { ax += dx / square; ay += dy / square } }",
    "self.vx = clamp(self.vx + ax + sin(time * 40), -4, 4); self.vy = self.grounded ? 9 : self.vy + ay * dt",
]
IN_PYTHON = f"""
import time, pathlib
from magicengine.engine.pack.package import open_package
from magicengine.engine.runtime.logic.session import Session
session, times = Session(open_package(pathlib.Path(sys.argv[1]), "out")), []
for _ in range({ROUNDS}):
    start = time.process_time()
    for _ in range({STEPS}): session.step()
    times.append(time.process_time() - start)
print(1000 * min(times) / {STEPS}, session.digest())
"""
IN_CHROMIUM = f"""async () => {{
  await magicengine.advance({STEPS * ROUNDS});
  const [digest, times] = [magicengine.digest(), []];
  for (let round = 0; round < {ROUNDS}; round++) {{
    const start = performance.now();
    await magicengine.advance(300);
    times.push(performance.now() - start);
  }}
  return [Math.min(...times) / 300, digest];
}}"""


def scene() -> str:
    ledges = {f"ledge{n}": f"position=[{n % 5 * 8 - 16}, {n // 5 * 3 - 6}, 0]" for n in range(20)}
    nodes = [
        ("mark", "shape.box", ""),
        *((id, "group", position) for id, position in ledges.items()),
        ("solid", "logic.body", f"node=[{', '.join(ledges)}], size=[8, 0.5]"),
        ("bird", "group", ""),
        ("body", "logic.body", "node=bird, kind=mover, size=[0.3, 0.3], gravity=20"),
        ("birds", "logic.template", "node=bird, copies=100"),
        ("flock", "logic.machine", 'start="for i in 0..100 { spawn(bird, random(-9.0, 9.0), random(-5.0, 5.0)) }"'),
        ("steer", "logic.machine", f"node=bird, step={STEER}".replace("'", '"')),
    ]
    return "mir 1\n" + "".join(f"node {id} : {op} {{ attrs: {{ {attrs} }} }}\n" for id, op, attrs in nodes)


def main() -> None:
    path = shutil.which("chromium") or shutil.which("google-chrome") or sys.exit("This benchmark needs Chromium.")
    times, digests = dict[tuple[str, str], float](), set[str]()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        folder, launch = Path(scratch), partial(playwright.chromium.launch, executable_path=path, args=SWIFTSHADER)
        (folder / "scene.mir").write_text(scene())
        for name, tree in both_trees(folder).items():
            building = python_in(tree, ME, "build", "scene.mir", "--target", "web", "-o", name)
            subprocess.run(building, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            results = {"Python": subprocess.check_output(python_in(tree, IN_PYTHON, folder / name), text=True).split()}
            with opened(launch, folder / name, "magicengine") as page:
                results["Chromium"] = page.evaluate(IN_CHROMIUM)
            for player, (milliseconds, digest) in results.items():
                print(f"  {name} in {player:<10} {float(milliseconds):8.3f} ms a step")
                times[name, player] = float(milliseconds)
                digests.add(digest)
    verdict("different digests", len(digests), at_most=1)
    for player in ("Python", "Chromium"):
        verdict(f"times faster in {player}", times[EARLIER, player] / times["today", player], at_least=1)


if __name__ == "__main__":
    main()
