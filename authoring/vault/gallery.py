"""`me vault gallery`."""

from collections.abc import Sequence
from pathlib import Path

from ...checkers.outputs import output_of, written
from ...checkers.run import Run
from ...project.outputs import GALLERY
from ...project.vault import Vault, folded
from ...report.diagnostic import Place
from ...report.findings import Findings
from ...report.html.gallery import render
from ...report.vault import EntryResult
from ...report.words import byte_size
from ...specs.vault import entries
from .rules import BAD_GALLERY
from .store import content_of, entry_result

MOST_BYTES = 128 << 20  # Of thumbnails.


def gallery(run: Run, vault: Vault, path: Path, tags: Sequence[str] = ()) -> Findings:
    """Of the entries that have all the `tags`."""
    output = output_of(run, path, GALLERY)
    if path.suffix.lower() not in (".html", ".htm"):
        raise BAD_GALLERY.error(Place(output.name), f"{output.name} must end in .html")
    output.check()
    found, findings = entries(vault)
    cards, size = list[tuple[EntryResult, bytes | None]](), 0
    for entry in (each for each in found if set(map(folded, tags)) <= set(map(folded, each.tags))):
        png = None
        with findings.guard():
            png = content_of(vault, entry.files["thumbnail"]) if "thumbnail" in entry.files else None
        cards.append((entry_result(vault, entry, "stored"), png))
        if (size := size + len(png or b"")) > MOST_BYTES:
            message = f"the thumbnails come to over {byte_size(MOST_BYTES)}, which is the most that a page holds"
            raise BAD_GALLERY.error(None, message, help="Choose fewer entries with `--tag`.")
    output.write(render(cards))
    findings.diagnostics.append(written(output.name))
    return findings
