"""`me run` on a package for the web: a loopback server, for a browser on this machine."""

import gc
import json
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path, PurePosixPath
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import unquote

from ...engine.pack.package import Package
from ...engine.runtime.loading import Resident
from ...report.diagnostic import InputError
from ...report.findings import Findings
from .live import Live
from .reload import Patch, Rebuilder
from .rules import CANNOT_SERVE

_PAUSE = 0.02  # Seconds between looks for a new build.


def serve(
    package: Package,
    findings: Findings,
    port: int,
    rebuilder: Rebuilder | None,
    tell: Callable[[Findings, str], object],
) -> None:
    """Until it is interrupted. `tell` hears of each build, with the address."""
    last = package.files if isinstance(package, Resident) else {}
    files = dict(last)
    live = rebuilder and Live(rebuilder, package)
    with ExitStack() as stack:
        try:
            address = stack.enter_context(serving(files if last else package.folder, port, live))
        except OSError as error:
            advice = "Choose another `--port`, or leave it out for any free one."
            raise CANNOT_SERVE.error(None, f"cannot listen on port {port}: {error.strerror}", help=advice) from error
        tell(findings, address)
        while True:
            time.sleep(_PAUSE)
            if not (rebuilder and live and (made := rebuilder.take())):
                continue
            if isinstance(made, Patch):
                live.patched(made)
                if made.scene == rebuilder.scene:
                    tell(Findings(), address)
                continue
            built, findings = made
            if isinstance(built, Resident):  # A page that is open may still ask for the parts of the build before.
                files.update(sorted(built.files.items(), key=lambda file: file[0] == "index.html"))
                for path in files.keys() - {*last, *built.files}:
                    del files[path]
                last = built.files
            live.built(built, findings)
            tell(findings, address)
            gc.collect()  # A build leaves cycles, and the command line collects them only rarely.


_HOST = "127.0.0.1"
# Not from `mimetypes`, which on Windows believes the registry, and may call a script plain text.
_MOST_POSTED = 16 << 20  # Bytes. The largest memory fits, as JSON.
_TYPES = {".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".json": "application/json"}

Files = Mapping[str, bytes] | Path


@contextmanager
def serving(files: Files, port: int = 0, live: Live | None = None) -> Iterator[str]:
    """Gives the URL. A folder is read anew for each request. Raises OSError if `port` is taken."""
    with _Server((_HOST, port), partial(_Handler, files, live)) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True)
        thread.start()
        try:
            yield f"http://{_HOST}:{server.server_address[1]}/"
        finally:
            server.shutdown()
            thread.join()


class _Server(ThreadingTCPServer):
    allow_reuse_address = os.name != "nt"  # There it would let two servers share a port.
    daemon_threads = True
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, files: Files, live: Live | None, *args: Any) -> None:
        self._files, self._live = files, live
        with suppress(ConnectionError):  # The browser no longer wants it.
            super().__init__(*args)

    def do_GET(self) -> None:
        path = unquote(self.path.partition("?")[0]).removeprefix("/") or "index.html"
        if not self._is_addressed():
            self.send_error(HTTPStatus.FORBIDDEN)
        elif (data := _read(self._files, path)) is None:
            self.send_error(HTTPStatus.NOT_FOUND)
        else:
            self._send(
                self._live.page(data) if self._live and path == "index.html" else data, PurePosixPath(path).suffix
            )

    do_HEAD = do_GET

    def do_POST(self) -> None:
        if not self._is_addressed():
            self.send_error(HTTPStatus.FORBIDDEN)
        elif not self._live or self.path != "/watch":
            self.send_error(HTTPStatus.NOT_IMPLEMENTED)
        else:
            try:
                length = min(max(int(self.headers.get("Content-Length", "")), 0), _MOST_POSTED)
                self._send(self._live.answer(json.loads(self.rfile.read(length))), ".json")
            except (ValueError, LookupError, TypeError, InputError):
                self.send_error(HTTPStatus.BAD_REQUEST)

    def _is_addressed(self) -> bool:
        """A page from elsewhere can point its own name at this machine, but it cannot change the name that it sends."""
        return self.headers.get("Host", "").lower().partition(":")[0] in (_HOST, "localhost")

    def _send(self, data: bytes, suffix: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", _TYPES.get(suffix, "application/octet-stream"))
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _read(files: Files, path: str) -> bytes | None:
    """Never a hidden file, or one outside the folder."""
    if any(not part or part.startswith(".") or set(part) & set("\\:") for part in path.split("/")):
        return None
    if not isinstance(files, Path):
        return files.get(path)
    try:
        file = (files / path).resolve()
        return file.read_bytes() if file.is_relative_to(files.resolve()) and file.is_file() else None
    except (OSError, ValueError, RuntimeError):  # The last two are a NUL in the name, and a loop of links.
        return None
