"""Routes through buildings, beside Recast. Both start from the triangles in memory, in a process that is already warm.

Times are of the CPU. Name parts to run only those: speed, limits, memory.
"""

import gc
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from timing import ME, npm_peer, run_once, verdict

from magicengine.checkers.level.check import load_level
from magicengine.checkers.level.judge import judge
from magicengine.checkers.level.play import Play
from magicengine.checkers.run import Run
from magicengine.project.source import DiskSource

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.buildings import Building
from support.levels import AGENT, LIMITS, Level, course

CELL = AGENT["radius"] / 12
RECAST = {
    "cs": CELL,
    "ch": CELL,
    "walkableRadius": 12,
    "walkableHeight": round(AGENT["height"] / CELL),
    "walkableClimb": round(AGENT["step"] / CELL),
    "walkableSlopeAngle": AGENT["slope"],
    # The fastest settings that we found. The defaults are for larger cells.
    "tileSize": 256,
    "detailSampleDist": 36,
}


class Job(NamedTuple):
    level: Level
    pairs: Sequence[tuple[Any, Any]]
    truth: list[bool]

    def write(self, folder: Path) -> Path:
        points = {f"{end}{n}": at for n, pair in enumerate(self.pairs) for end, at in zip("ab", pair, strict=True)}
        pathways = [{"from": f"a{n}", "to": f"b{n}"} for n in range(len(self.pairs))]
        return self.level.write(folder, points, pathways=pathways)

    def wrong(self, verdicts: Sequence[bool | None]) -> int:
        return sum(said is (not right) for said, right in zip(verdicts, self.truth, strict=True))


def building(columns: int, rows: int) -> Job:
    built = Building(columns, rows, seed=0)
    starts, ends, truth = zip(*built.pairs(100), strict=True)
    pairs = list(zip(map(built.middle, starts), map(built.middle, ends), strict=True))
    return Job(built.level, pairs, list(truth))


def play_of(job: Job, folder: Path) -> Play:
    run = Run(DiskSource(folder))
    loaded, (rules,) = load_level(run, run.catalog.load(job.write(folder)))
    return Play(loaded, rules)


def verdicts_of(play: Play) -> list[bool | None]:
    return [play.is_reachable(start, end) for _, start, end in play.pathways]


def ours(job: Job, folder: Path) -> tuple[float, float]:
    """Seconds for the verdicts, and for those with every path and every cause."""
    play = play_of(job, folder)
    gc.collect()
    start = time.process_time()
    verdicts = verdicts_of(play)
    decided = time.process_time()
    judge(play, "level.yaml")
    assert verdicts == job.truth, "a wrong answer is not worth timing"
    return decided - start, time.process_time() - start


def recast(jobs: Sequence[Job]) -> list[dict[str, Any]]:
    def plain(job: Job) -> dict[str, Any]:
        positions = job.level.solids.triangles.ravel().tolist()
        return {"positions": positions, "pairs": job.level.placed(job.pairs).tolist()}

    given = {"config": RECAST, "warming": [plain(building(2, 2))] * 2, "levels": list(map(plain, jobs))}
    command = ["node", Path(__file__).with_name("recast_levels.cjs"), npm_peer("recast-navigation", "0.44.0")]
    done = subprocess.run(command, input=json.dumps(given), stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout)


def speed(folder: Path) -> None:
    ours(building(2, 2), folder)
    before = None
    for columns, rows, rounds in ((3, 4, 5), (10, 12, 1)):
        job = building(columns, rows)
        bare, full = map(statistics.median, zip(*(ours(job, folder) for _ in range(rounds)), strict=True))
        theirs = recast([job] * rounds)
        peer = statistics.median(each["seconds"] for each in theirs)
        print(f"{len(job.level.solids.triangles):,} triangles, and 100 pairs of which {sum(job.truth)} have a route:")
        print(f"  verdicts {bare:.2f} s, with paths and causes {full:.2f} s")
        print(f"  Recast {peer:.2f} s, with {job.wrong(theirs[0]['verdicts'])} wrong verdicts")
        verdict("times as fast as Recast", peer / bare, at_least=2)
        verdict("times as fast as Recast, with paths and causes", peer / full, at_least=1)
        if before:
            verdict("time for ten times the area", bare / before[0], at_most=12)
            verdict("the same, with paths and causes", full / before[1], at_most=12)
        before = bare, full


def limits(folder: Path) -> None:
    rng = random.Random(0)

    def job(kind: str, spare: float) -> Job:
        parts, start, end = course(kind, spare, depth=rng.uniform(0.5, 1))  # Recast's cells count from the bottom.
        return Job(Level(parts, rng.random()), [(start, end)], [spare > 0])

    for kind in LIMITS:
        spares = [rng.uniform(-0.05, 0.05) for _ in range(100)]
        jobs = [job(kind, spare) for spare in spares]
        *theirs, easy, hard = (each["verdicts"] for each in recast([*jobs, job(kind, 0.2), job(kind, -0.2)]))
        assert (easy, hard) == ([True], [False]), "Recast is set up wrongly"
        mine = [verdicts_of(play_of(each, folder)) for each in jobs]
        print(f"Of {len(jobs)} {kind}s within 5 cm of the limit, {sum(spare > 0 for spare in spares)} can be passed.")
        misjudged = [each.truth[0] for each, said in zip(jobs, theirs, strict=True) if each.wrong(said)]
        print(f"  Recast refused {misjudged.count(True)} of those, and allowed {misjudged.count(False)} of the others.")
        doubts = [abs(spare) * 1000 for spare, said in zip(spares, mine, strict=True) if said == [None]]
        verdict("our wrong verdicts", sum(map(Job.wrong, jobs, mine)), at_most=0)
        verdict(f"mm from the limit, of the {len(doubts)} that we left undecided", max(doubts, default=0), at_most=5)


def memory(folder: Path) -> None:
    job = building(32, 32)
    done = run_once([ME, "check", job.write(folder)], folder, statuses=(1,))
    print(f"{len(job.level.solids.triangles):,} triangles: all of `me check`, from OBJ, takes {done.seconds:.1f} s")
    verdict("MB at the peak", done.peak_mb, at_most=2000)


def main() -> None:
    gc.set_threshold(2_000_000, 50, 50)  # As `me` does.
    with tempfile.TemporaryDirectory() as folder:
        for part in (speed, limits, memory):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(Path(folder))


if __name__ == "__main__":
    main()
