"""Printing. rich is loaded only for a terminal, because a commit hook cannot spare the time."""

import argparse
import os
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

from ..report.diagnostic import InputError
from ..report.model import Report
from ..report.text.spans import Line, plain, visible
from ..report.text.writer import report_lines

_PATIENCE = 0.5  # Seconds of work before a progress bar is worth showing.


def emit(report: Report, args: argparse.Namespace, summary: bool = True) -> int:
    """Prints the report, writes it to `--report` too, and returns the exit status."""
    if args.report:
        from ..project.atomic import write_output

        is_json = args.format == "json" or (args.format is None and args.report.lower().endswith(".json"))
        text = report.to_json() if is_json else plain(report_lines(report, summary))
        try:
            write_output(Path(args.report), text, args.report)
        except InputError as error:
            report = Report(report.diagnostics + error.diagnostics, report.results, report.total)
    if args.format == "json":
        sys.stdout.write(report.to_json())
    else:
        show(report_lines(report, summary))
    return report.exit_status


def show(lines: list[Line]) -> None:
    if not _is_terminal(sys.stdout) or os.environ.get("NO_COLOR"):
        sys.stdout.write(plain(lines))
        return
    from rich.console import Console
    from rich.text import Text

    text = Text("\n").join(Text.assemble(*((visible(span.text), span.style) for span in line)) for line in lines)
    Console(soft_wrap=True, highlight=False).print(text)


def with_progress(paths: Sequence[Path]) -> Iterator[Path]:
    start = time.monotonic()
    for done, path in enumerate(paths):
        if time.monotonic() - start > _PATIENCE and _is_terminal(sys.stderr):
            from rich.console import Console
            from rich.progress import Progress

            with Progress(console=Console(stderr=True), transient=True) as bar:
                yield from bar.track(paths[done:], total=len(paths), completed=done, description="Measuring")
            return
        yield path


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"
