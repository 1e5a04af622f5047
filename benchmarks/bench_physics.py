"""Crates that fall into stacks: a game's whole step in Python and in Node, beside Rapier's own JavaScript in Node.

The peer steps the same world, and reads the pose of each body that is awake. Times are CPU time, over the first two
seconds, in which every crate is awake.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import ME, npm_peer, verdict

from magicengine.engine.pack.package import open_package
from magicengine.engine.runtime.logic.session import Session

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.logic import programs_in
from support.physics import FLOOR, body

STEPS, ROUNDS, HEIGHT, STEP_MS = 120, 3, 8, 1000 / 60


def crates(count: int) -> list[list[float]]:
    side = round((count / HEIGHT) ** 0.5)
    places = (divmod(number // HEIGHT, side) for number in range(count))
    return [[1.25 * x + n % HEIGHT / 64, 1 + 1.25 * (n % HEIGHT), 1.25 * z] for n, (x, z) in enumerate(places)]


def in_python(folder: Path) -> float:
    session = Session(open_package(folder, "out"))
    session.step()
    start = time.process_time()
    for _ in range(STEPS):
        session.step()
    return (time.process_time() - start) * 1000 / STEPS


def measured(count: int, peers: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        folder, places = Path(name), crates(count)
        (folder / "heap.mir").write_text(
            FLOOR + "".join(body(f"c{n}", f"position={at}") for n, at in enumerate(places))
        )
        subprocess.run(
            [ME, "build", "heap.mir", "--target", "tier0", "-o", "out"], cwd=folder, check=True, capture_output=True
        )
        packs = [str(path) for path in folder.rglob("*.pack")]
        case = {"peers": str(peers), "packs": packs, "programs": programs_in(packs), "crates": places}
        command = ["node", Path(__file__).with_name("web") / "physics.mjs"]
        given = json.dumps(case | {"steps": STEPS, "rounds": ROUNDS})
        times = json.loads(subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=True).stdout)
        times["python"] = [in_python(folder / "out") for _ in range(ROUNDS)]
    medians = {name: statistics.median(each) for name, each in times.items()}
    print(f"  {count:,} crates: " + ", ".join(f"{name} {ms:.2f} ms" for name, ms in medians.items()))
    return medians


def main() -> None:
    peers = npm_peer("@dimforge/rapier3d-deterministic-compat", "0.21.0")
    few, many = measured(200, peers), measured(2000, peers)
    verdict("200 crates in Node, against Rapier's own JavaScript", few["ours"] / few["theirs"], at_most=1.25)
    verdict("200 crates in Python, as a share of a step", few["python"] / STEP_MS, at_most=0.5)
    verdict("Ten times the crates in Python, against 200", many["python"] / few["python"], at_most=12)


if __name__ == "__main__":
    main()
