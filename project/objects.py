"""Reads git's objects one at a time, through one process."""

import errno
import subprocess
import weakref
from functools import cached_property

from .git import Repository, environment_for


class Objects:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def read(self, name: str) -> bytes:
        """Raises `OSError` if git does not have it, as in a partial clone."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        requests.write(f"{name}\n".encode())
        requests.flush()
        size = b"".join(replies.readline().split()[2:])
        if not size.isdigit():
            del self._process  # Some versions of git stop at a missing object.
            raise OSError(errno.EIO, "git has not fetched its content")
        return replies.read(int(size) + 1)[:-1]

    @cached_property
    def _process(self) -> "subprocess.Popen[bytes]":
        # A partial clone would go to the network for what it lacks.
        command = ["git", "-c", "protocol.allow=never", "cat-file", "--batch"]
        environment = environment_for({**self._repository.environment, "GIT_NO_LAZY_FETCH": "1"})
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        process = subprocess.Popen(
            command, cwd=self._repository.root, stdin=pipe, stdout=pipe, stderr=nowhere, env=environment
        )
        weakref.finalize(self, process.communicate)
        return process
