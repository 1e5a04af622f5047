"""Runs jobs on a Dask cluster, once it is known that the cluster would make the same bytes as this machine."""

import time
import warnings
from collections.abc import Sequence
from concurrent.futures import CancelledError, Future
from typing import Any

from ...assets.fault import printable
from ...project.dependencies import DASK
from ...report.diagnostic import InputError
from .cache_keys import toolchain
from .job import CRASHED, Failure, Job, Outcome, attempt
from .rules import CLUSTER_DIFFERS, CLUSTER_UNAVAILABLE, NEEDS_EXTRA

PATIENCE_SECONDS = 10.0  # For the scheduler to answer, and for a worker to join it.
_INSTALL_ALIKE = "Install the same versions of MagicEngine and its libraries on the scheduler and on every worker."


class Cluster:
    def __init__(self, address: str) -> None:
        DASK.require("building on a cluster", NEEDS_EXTRA)
        from distributed import Client

        self._address = printable(address)
        try:
            with warnings.catch_warnings(action="ignore"):  # Dask's own table of versions, most of which do not matter.
                self._client: Any = Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
        except Exception as error:  # Each transport has errors of its own.
            raise self._unavailable(f"cannot be reached: {printable(str(error))}") from error
        try:
            self.check()
            self._compare_workers()
        except BaseException:
            self._client.close()
            raise
        self._executor = self._client.get_executor(pure=False)

    def submit(self, jobs: Sequence[Job]) -> Future[list[Outcome]]:
        try:
            with warnings.catch_warnings(action="ignore"):  # Dask frowns on large arguments, but each is sent once.
                return self._executor.submit(_attempt_alike, tuple(jobs), [job.key for job in jobs])
        except Exception as error:
            raise self._unavailable(f"takes no more work: {printable(str(error))}") from error

    def outcomes(self, future: Future[list[Outcome]], count: int) -> list[Outcome]:
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker:
            return [CRASHED] * count
        except (OSError, CancelledError, ImportError) as error:
            raise self._unavailable(
                f"failed during the build: {printable(str(error)) or 'it dropped a job'}"
            ) from error

    def check(self) -> None:
        """Without workers, a scheduler would keep the jobs waiting for ever."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        try:
            while not self._client.nthreads():
                if time.monotonic() > deadline:
                    raise self._unavailable("has no workers")
                time.sleep(0.1)
        except (OSError, RuntimeError, AttributeError) as error:  # A client that lost its scheduler holds None.
            raise self._unavailable("stopped answering") from error

    def close(self) -> None:
        self._client.close()  # The scheduler then drops whatever this client was waiting for.

    def _compare_workers(self) -> None:
        ours = toolchain()
        for worker, theirs in sorted(self._client.run(toolchain, on_error="return").items()):
            if isinstance(theirs, Exception):
                message = f"the Dask worker at {worker} cannot run MagicEngine: {printable(str(theirs))}"
                raise CLUSTER_DIFFERS.error(None, message, help=_INSTALL_ALIKE)
            differences = [
                f"{name} is {theirs.get(name) or 'missing'} there and {version} here"
                for name, version in ours.items()
                if version and theirs.get(name) != version
            ]
            if differences:
                message = f"the Dask worker at {worker} could make other bytes: {'; '.join(differences)}"
                raise CLUSTER_DIFFERS.error(None, message, help=_INSTALL_ALIKE)

    def _unavailable(self, predicate: str) -> InputError:
        advice = "Check the cluster, or leave the scheduler out to build on this machine."
        return CLUSTER_UNAVAILABLE.error(None, f"the Dask scheduler at {self._address} {predicate}", help=advice)


def _attempt_alike(jobs: Sequence[Job], keys: list[str]) -> list[Outcome]:
    """A worker may join after the others were compared. The keys, worked out again here, hold its versions."""
    differs = Failure(CLUSTER_DIFFERS, "was sent to a Dask worker that could make other bytes", _INSTALL_ALIKE)
    return [attempt(job) if job.key == key else differs for job, key in zip(jobs, keys, strict=True)]
