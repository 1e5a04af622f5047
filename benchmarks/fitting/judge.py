"""Picture error as three.js in Chromium draws it. It shares no renderer, view or light with the measure of `me fit`."""

import base64
import hashlib
import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import numpy as np
import PIL.Image
from bench_inspect import Json
from bench_web import FLAGS
from playwright.sync_api import Page, Route, sync_playwright
from timing import PEERS, npm_peer

THREE = "0.188.0"
VIEWER = Path(__file__).with_name("viewer.html")
PICTURES = PEERS / "pictures"
BACKDROPS = (0.2, 0.8)


def files_of(model: Path) -> list[Path]:
    data = model.read_bytes()
    document = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")] if data[:4] == b"glTF" else data)
    uris = [each.get("uri", "data:") for each in document.get("buffers", []) + document.get("images", [])]
    return [model, *(model.parent / unquote(uri) for uri in uris if not uri.startswith("data:"))]


def over(picture: Path, backdrop: float) -> np.ndarray:
    pixels = np.asarray(PIL.Image.open(picture), np.float32) / 255
    return np.dstack([backdrop + (pixels[..., :3] - backdrop) * pixels[..., 3:], pixels[..., 3]])


def picture_error(before: Path, after: Path) -> float:
    """The root mean square difference in sRGB, on a dark and a light backdrop, over the pixels that either covers."""
    squares = []
    for backdrop in BACKDROPS:
        old, new = over(before, backdrop), over(after, backdrop)
        is_covered = old[..., 3] + new[..., 3] > 0
        squares.append(np.mean((old - new)[is_covered, :3] ** 2))
    return float(np.sqrt(np.mean(squares)))


class Judge:
    def __init__(self, page: Page, pixel_ratio: int) -> None:
        self.page, self.three = page, npm_peer("three", THREE) / "node_modules/three"
        self.viewer, self.offered = VIEWER.read_bytes(), dict[str, Path]()
        page.route("**/*", self.answer)
        page.goto("http://localhost/")
        page.evaluate(f"renderer.setPixelRatio({pixel_ratio})")
        self.version = f"{THREE} {pixel_ratio}".encode()

    def answer(self, route: Route) -> None:
        """Every request is answered from files, so there is no server."""
        path = unquote(urlsplit(route.request.url).path)
        if path == "/":
            route.fulfill(body=self.viewer, content_type="text/html")
        elif path.startswith("/three/"):
            route.fulfill(path=self.three / path.removeprefix("/three/"))
        else:
            route.fulfill(path=self.offered[path])

    def picture(self, model: Path, framing: Json | None = None) -> tuple[Path, Json]:
        """Kept between runs, under a hash of all that it depends on."""
        files = [file.resolve() for file in files_of(model)]
        inputs = [self.version, self.viewer, json.dumps(framing).encode(), *(file.read_bytes() for file in files)]
        picture = PICTURES / f"{hashlib.sha256(b''.join(inputs)).hexdigest()[:24]}.png"
        note = picture.with_suffix(".json")
        if not note.exists():
            self.offered = {f"/{picture.stem}{file.as_posix()}": file for file in files}
            shot = self.page.evaluate("(given) => shoot(...given)", [quote(next(iter(self.offered))), framing])
            PICTURES.mkdir(exist_ok=True)
            picture.write_bytes(base64.b64decode(shot["picture"].partition(",")[2]))
            note.write_text(json.dumps(shot["framing"]))
        return picture, json.loads(note.read_text())

    def pair(self, before: Path, after: Path) -> tuple[Path, Path]:
        original, framing = self.picture(before)
        return original, self.picture(after, framing)[0]


@contextmanager
def judging(pixel_ratio: int = 1) -> Iterator[Judge]:
    path = shutil.which("chromium") or shutil.which("google-chrome") or sys.exit("This benchmark needs Chromium.")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=FLAGS) as browser:
        yield Judge(browser.new_page(), pixel_ratio)
