"""Runs jobs in processes on this machine.

`ProcessPoolExecutor` will not do: it runs the caller's script again in each worker, its workers outlive a killed
parent, and after a crash it cannot say which job was to blame. Here each thread of a pool drives a child of its own.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from .job import CRASHED, Job, Outcome

_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; from {__package__}.worker import serve; serve()"
# Unless told, glibc gives each large array's memory back at once, and the next must fault its pages in again.
_SETTINGS = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TOP_PAD_": str(64 << 20)}


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Processes:
    def __init__(self, workers: int) -> None:
        self._threads = ThreadPoolExecutor(workers, "magicengine-job")
        self._children: dict[int, subprocess.Popen[bytes]] = {}  # By thread.
        self._lock, self._closed = threading.Lock(), False

    def submit(self, jobs: Sequence[Job]) -> Future[list[Outcome]]:
        return self._threads.submit(self._ask, jobs)

    def outcomes(self, future: Future[list[Outcome]], count: int) -> list[Outcome]:
        return future.result() or [CRASHED] * count

    def check(self) -> None:
        """Nothing can stall unseen: a child that dies closes its pipe."""

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for child in self._children.values():
                child.kill()
        self._threads.shutdown(cancel_futures=True)
        while self._children:
            _end(self._children.popitem()[1])

    def _ask(self, jobs: Sequence[Job]) -> list[Outcome]:
        """Gives none if the child dies."""
        request, child = pickle.dumps(jobs), self._child()
        assert child.stdin and child.stdout
        try:
            pickle.dump(request, child.stdin)  # Twice pickled, so that only the child's main thread imports anything.
            child.stdin.flush()
            answer = pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            with self._lock:
                _end(self._children.pop(threading.get_ident()))
            return []
        if isinstance(answer, str):
            raise RuntimeError(f"the job for {jobs[0].subject} failed:\n{answer}")
        return answer

    def _child(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._closed:
                raise RuntimeError("the workers have been stopped")
            if (thread := threading.get_ident()) not in self._children:
                self._children[thread] = _start()
            return self._children[thread]


def _start() -> "subprocess.Popen[bytes]":
    """In a group of its own, so that Ctrl-C reaches only the parent, which then ends it."""
    return subprocess.Popen(
        [sys.executable, "-c", _SERVE, *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=None if os.getenv("ME_DEBUG") else subprocess.DEVNULL,
        env=os.environ | _SETTINGS,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _end(child: "subprocess.Popen[bytes]") -> None:
    child.kill()
    with suppress(OSError), child:  # Closes its pipes and waits for it.
        pass
