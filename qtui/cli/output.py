"""Results go to stdout; progress, notices and errors go to stderr."""

import json
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import click
from rich.console import Console, RenderableType
from rich.segment import Segment, Segments
from rich.table import Table
from rich.text import Text

from qtui.render.ascii import to_ascii
from qtui.render.canvas import Canvas
from qtui.render.palette import palette_for
from qtui.slices import STOP_SIGNALS

BAD_INPUT = 2
INTERRUPTED = 130
_WIDEST = 100
_UNWRAPPED = 10_000


def console(stderr: bool = False) -> Console:
    """Users' text stays text: no markup, no emoji codes."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(*items: RenderableType | Canvas, stderr: bool = False) -> None:
    """Print each item on lines of its own. A long one is left for the terminal to wrap."""
    out = console(stderr)
    plain = wants_ascii(out.encoding)
    for item in items:
        if isinstance(item, Canvas):
            lines = [_trimmed(line) for line in item.lines()]
        else:
            options = out.options.update(width=_UNWRAPPED)
            lines = list(Segment.split_lines(out.render(item, options))) or [[]]
        segments = [
            Segment(to_ascii(text) if plain else text, style)
            for line in lines
            for text, style, _ in (*line, Segment.line())
        ]
        out.print(Segments(segments), crop=False, end="")


def notice(message: str) -> None:
    with suppress(OSError):  # the terminal has hung up, and there is still work to save
        say(message, stderr=True)


def complain(message: str) -> None:
    notice(f"qtui: {message}")


def exit_status(interrupted: bool, failures: Sequence[str]) -> int:
    """Prints the failures too."""
    for failure in failures:
        complain(failure)
    if interrupted:
        return INTERRUPTED
    return BAD_INPUT if failures else 0


def print_json(value: Any) -> None:
    print(json.dumps(value), file=click.get_current_context().meta["stdout"], flush=True)


def canvas(height: int, width: int = _WIDEST) -> Canvas:
    """Something to draw on that suits stdout, and keeps the terminal's own background."""
    out = console()
    palette = palette_for(None if out.no_color else out.color_system)
    return Canvas(min(width, out.width), height, palette.on_any_paper(), paper="")


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function to tell how much is done. It draws only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich import progress

    columns = (
        progress.TextColumn(label, markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    bar = progress.Progress(*columns, console=console(stderr=True), transient=True)
    task = bar.add_task(label, total=total)
    bar.start()
    try:
        yield lambda done: bar.update(task, completed=done)
    finally:
        with suppress(OSError):
            bar.stop()


@contextmanager
def working(label: str) -> Iterator[Callable[[str], None]]:
    """A spinner, on a terminal, for work of unknown length. Gives a function to relabel it."""
    if not sys.stderr.isatty():
        yield lambda label: None
        return
    with (out := console(stderr=True)).status(Text(label), spinner="line") as status:
        plain = wants_ascii(out.encoding)
        yield lambda label: status.update(Text(to_ascii(label) if plain else label))


def table(cells: Sequence[Sequence[str | Text]], text_columns: int = 0) -> Table:
    """From headings and then rows. The first `text_columns` align left, and the others right."""
    headings, *rows = cells
    made = Table(box=None, header_style="bold", pad_edge=False)
    for index, heading in enumerate(headings):
        made.add_column(
            heading, justify="left" if index < text_columns else "right", overflow="fold"
        )
    for row in rows:
        made.add_row(*row)
    return made


def variant_table(cells: list[list[str]]) -> Table:
    """Headings and rows, each row led by the letter and the colour that its curve has."""
    from qtui.render.comparison import tag_of

    headings, *rows = cells
    colour_of = canvas(0).palette.of_series
    tagged: list[list[str | Text]] = [
        [Text(tag_of(index), f"bold {colour_of(index)}"), *row] for index, row in enumerate(rows)
    ]
    return table([["", *headings], *tagged], text_columns=2)


@contextmanager
def signals_interrupt() -> Iterator[None]:
    """Take SIGTERM and a hang-up as Ctrl+C, so that all three keep the work."""
    before = {number: signal.getsignal(number) for number in STOP_SIGNALS}
    for number, handler in before.items():
        if handler is signal.SIG_DFL:  # under nohup a hang-up stays ignored
            signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def wants_ascii(encoding: str) -> bool:
    context = click.get_current_context(silent=True)
    if (context and context.meta.get("ascii")) or not encoding.lower().startswith("utf"):
        return True
    # Python speaks UTF-8 in the C locale all the same, but the terminal has said that it may not.
    return next(filter(None, map(os.environ.get, ("LC_ALL", "LANG"))), "") in ("C", "POSIX")


def _trimmed(line: list[Segment]) -> list[Segment]:
    while line and not line[-1].text.strip() and _is_on_plain_paper(line[-1]):
        line.pop()
    return line


def _is_on_plain_paper(segment: Segment) -> bool:
    return not (segment.style and segment.style.bgcolor and not segment.style.bgcolor.is_default)
