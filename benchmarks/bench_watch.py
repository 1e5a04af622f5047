"""The time from saving a script to the first step that runs it, while the courier plays under `--watch`.

Each edit adds a variable and a function that uses it. The game steps sixty times a second meanwhile, and draws nothing.
"""

import contextlib
import gc
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import verdict

from magicengine.checkers.run import Settings
from magicengine.cli.judge import start
from magicengine.engine.platform.window import Input
from magicengine.engine.rhi.device import open_device
from magicengine.engine.runtime.player import Player
from magicengine.project.stamps import Stamps
from magicengine.workflows.play.reload import Patch, Rebuilder
from magicengine.workflows.play.requests import PlayRequest, opened

EXAMPLE = Path(__file__).parents[1] / "examples" / "courier"
SCENE, SCRIPT = sys.argv[1:] or ("scenes/market", "scripts/courier.py")
EDITS, SIZE = 7, (320, 180)


def play(player: Player, rebuilder: Rebuilder, seconds: float) -> bool:
    """Until the scene is patched and has taken a step, or for so long."""
    deadline = time.monotonic() + seconds
    while (now := time.monotonic()) < deadline:
        made = rebuilder.take()
        assert made is None or isinstance(made, Patch), made
        if made:
            player.patch(*made)
        if made and made.scene == SCENE:
            player.game.step()
            return True
        player.update(Input())
        assert not player.trouble, player.trouble
        time.sleep(max(0, now + 1 / 60 - time.monotonic()))
    return False


def main() -> None:
    gc.set_threshold(2_000_000, 50, 50)  # As the command line does.
    settings, times, cpu_times = Settings(targets=("tier0",)), list[float](), list[float]()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(shutil.copytree(EXAMPLE, f"{scratch}/game")):
        for maker in Path().glob("make_*.py"):
            subprocess.run([sys.executable, maker], check=True)
        time.sleep(0.1)  # A file that has only just been written counts as changed.
        run, since, root = start(settings), Stamps(Path.cwd()), Path.cwd()
        package, built = opened(run, root)
        assert package, built.diagnostics
        rebuilder = Rebuilder(lambda: start(settings), root, PlayRequest(SIZE), run, built, since)
        with contextlib.closing(rebuilder), Player(open_device, package, SCENE, SIZE) as player:
            rebuilder.scene = SCENE
            for edit in range(EDITS):
                play(player, rebuilder, 3)
                steps, saved, used = player.game.session.steps, time.monotonic(), time.process_time()
                with open(SCRIPT, "a") as script:
                    script.write(f"\nadded_{edit} = {edit}\n\ndef read_{edit}() -> int:\n    return added_{edit}\n")
                assert play(player, rebuilder, 60) and player.game.session.steps > steps
                times.append(time.monotonic() - saved)
                cpu_times.append(time.process_time() - used)
    print("  seconds:", *(f"{each:.2f}" for each in times))
    print(f"  of which CPU time, the game's steps included: {statistics.median(cpu_times):.2f}")
    verdict("seconds from saving a script to running it", statistics.median(times), at_most=0.5)


if __name__ == "__main__":
    main()
