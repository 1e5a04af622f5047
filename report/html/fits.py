"""What `me fit` changed, for an artist to approve: each file before and after, with the worst error first."""

import io
from base64 import b64encode
from collections.abc import Iterator, Sequence

from ..breakdowns import Preview
from ..fits import FitChange, FitResult
from ..model import Report
from ..text.fits import (
    MOST_PREVIEWS,
    changed_files,
    changes_of,
    columns,
    error_text,
    kept_files,
    move_text,
    moved_measures,
    overview,
    tallies,
    what_text,
    why_text,
)
from ..words import counted
from .tags import MOST_ROWS, Content, Html, Section, card, left_out, name_of, prose, table, table_row, tag

_MOST_PICTURE_BYTES = 12 << 20  # Of the page.
_FEW_FILES = 5  # These need no summary.
_MOST_CHANGES = 12  # Of one file.
_GAIN = 4  # Of the picture of differences.
_NOTICEABLE = 0.02


def fit_sections(report: Report) -> Iterator[Section]:
    if not (results := report.results_of(FitResult)):
        return
    changed, kept = changed_files(results), kept_files(results)
    previews = {preview.file: preview for preview in report._previews()} if changed else {}
    cards, room = [], _MOST_PICTURE_BYTES
    for result in changed[:MOST_PREVIEWS]:
        pictures = _pictures(previews[result.file]) if result.file in previews else Html()
        room -= len(pictures)
        if room < 0:
            break
        cards.append(_card(result, pictures))
    words = overview(report)
    body = (
        _tallies(changed) if len(changed) > _FEW_FILES else None,
        cards,
        _others(report, changed[len(cards) :]) if changed[len(cards) :] else None,
        _kept(kept) if kept else None,
    )
    hint = " Press and hold “After” to see “Before” in its place." if previews else ""
    lead = tag("p.lead", f"{words[0].upper()}{words[1:]}.", tag("span.quiet", hint))
    yield Section("fit", "Before and after", (lead, tag("div.stack", body)))


def _tallies(results: Sequence[FitResult]) -> Html:
    rows = (table_row(row.change, [f"{row.files:,}", error_text(row.error)]) for row in tallies(results))
    return tag("div.card", table("", ["Change", "Files", "Worst error"], rows))


def _card(result: FitResult, pictures: Html) -> Html:
    changes = changes_of(result)
    more = len(changes) - _MOST_CHANGES
    verdict = f"{error_text(result.error)} error"
    return card(
        result.file,
        f"→ {result.output}" if result.output not in (None, result.file) else "",
        ("near" if result.error >= _NOTICEABLE else "good", verdict),
        pictures,
        tag("dl.moves", (_move(result, name) for name in moved_measures([result]))),
        tag("ul.ledger", (_change(result, change) for change in changes[:_MOST_CHANGES])),
        tag("p.quiet", f"And {counted(more, 'more change')}, which the JSON report lists.") if more > 0 else None,
        tag("p.quiet", prose(f"But {result.reason}.")) if result.reason else None,
    )


def _move(result: FitResult, measure: str) -> Html:
    before, after = result.before[measure], result.after[measure]
    percent = int(100 * (after - before) / before) if before else 0  # Toward 0, so that only all of it is 100%.
    share = tag(f"span.change.{'up' if percent > 0 else 'down'}", f"{percent:+,}%".replace("-", "−"))
    return tag(
        "div", tag("dt", name_of(measure)), tag("dd", move_text(result, measure), " ", share if percent else None)
    )


def _change(result: FitResult, change: FitChange) -> Html:
    why = tag("span.reason.quiet", prose(why_text(change)))
    return tag(f"li.{'near' if change.error else 'good'}", tag("b", change.change), " ", what_text(result, change), why)


def _others(report: Report, results: Sequence[FitResult]) -> Html:
    shown = results[:MOST_ROWS]
    measures = columns(report, shown)
    rows = (table_row(r.file, [*(move_text(r, name) for name in measures), error_text(r.error)]) for r in shown)
    grid = table("files", ["File", *map(name_of, measures), "Error"], rows)
    return card("Other changed files", "with no greater error", None, grid, left_out(results, "file"))


def _kept(results: Sequence[FitResult]) -> Html:
    rows = (tag("li", tag("b", r.file), r.reason and (": ", prose(r.reason))) for r in results[:MOST_ROWS])
    return card("Left alone", "and still counted", None, tag("ul.ledger", rows), left_out(results, "file"))


def _pictures(preview: Preview) -> Html:
    from PIL import Image, ImageChops, ImageOps

    before, after = (Image.open(io.BytesIO(data)).convert("RGBA") for data in (preview.before, preview.after))
    # On both black and white, so that no change of outline can hide.
    backdrops = (Image.new("RGBA", before.size, color) for color in ("black", "white"))
    changes = [
        ImageChops.difference(*(Image.alpha_composite(back, each) for each in (before, after))) for back in backdrops
    ]
    red, green, blue, _ = ImageChops.lighter(*changes).split()
    heat = ImageChops.lighter(ImageChops.lighter(red, green), blue).point(
        [min(255, _GAIN * value) for value in range(256)]
    )
    ramp = Image.frombytes("L", (256, 1), bytes(range(256)))
    heat.putpalette(ImageOps.colorize(ramp, "#14161a", "#fff3b0", "#e0452f").tobytes())
    heat.save(difference := io.BytesIO(), "png")

    def figure(kind: str, caption: str, data: bytes) -> Content:
        source = Html(f"data:image/png;base64,{b64encode(data).decode()}")
        image = tag("img", src=source, alt=f"{caption}: {preview.file}", width=before.width, height=before.height)
        return tag(f"figure.{kind}", image, tag("figcaption", caption))

    return tag(
        "div.compare",
        figure("before", "Before", preview.before),
        figure("after", "After", preview.after),
        figure("difference", f"Difference, ×{_GAIN}", difference.getvalue()),
    )
