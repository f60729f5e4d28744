"""Curves: charts with axes, and sparklines."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qtui.render.canvas import Canvas, shorten
from qtui.render.plot import dots
from qtui.text import abbreviate, round_step

Limits = tuple[float, float]

DASHES = "⠒ ⠒"
"""How the best possible score is drawn."""
BARS = " ▁▂▃▄▅▆▇█"
"""By height, in eighths of a cell."""


class Line(NamedTuple):
    xs: ArrayLike
    ys: ArrayLike
    ink: str
    band: tuple[ArrayLike, ArrayLike] | None = None
    tag: str = ""
    """A character at its end and in the legend, to tell it apart without colour."""
    sampled: bool = False
    """Whether nothing is known between its points, so that nothing is drawn there."""


def round_limits(values: Iterable[float], ticks: int = 5) -> Limits:
    """Round numbers that enclose the values, so that an axis changes seldom."""
    finite = [value for value in values if abs(value) < 1e100] or [0.0]
    low, high = min(finite), max(finite)
    if high - low <= 1e-9 * abs(high) + 1e-12:
        low, high = (min(low, 0), max(high, 0)) if abs(high) > 1e-12 else (0.0, 1.0)
    step = round_step((high - low) / ticks)
    return math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step


def limits_from_zero(values: Sequence[float]) -> Limits:
    """For a curve: one that is all above zero is shown from there."""
    return round_limits([0, *values] if min(values, default=0) > 0 else values, ticks=10)


def round_span(episodes: float) -> float:
    """Where the x axis ends: a little ahead of the run."""
    power = 10 ** math.floor(math.log10(max(episodes, 10)))
    return float(next(s * power for s in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if s * power >= episodes))


def draw_chart(
    canvas: Canvas,
    lines: Sequence[Line],
    span: float,
    limits: Limits,
    best: float | None = None,
    marks: Sequence[tuple[float, str]] = (),
) -> None:
    """Lines with tags share the cells where they meet. Those without are drawn over them.

    `marks` are labelled places on the x axis.
    """
    palette, height = canvas.palette, canvas.height - 2
    if height < 3 or canvas.width < 16:
        return
    labels, limits = _y_axis(limits, height)
    margin = max(map(len, labels.values()), default=0)
    for y in range(height):
        label = labels.get(y, "")
        canvas.put(margin - len(label), y, label, palette.muted)
        canvas.put(margin, y, "┤" if label else "│", palette.faint)
    area = canvas.part(margin + 1, 0, height=height)
    _draw_x_axis(canvas.part(margin, height), span, marks)
    size = area.width, height
    # Without colour a band is made of dots, and among many such the lines would be lost.
    for line in lines if palette.tint(palette.of_series(0), 0.15) else lines[-2:]:
        _draw_band(area, line, span, limits)
    if best is not None:
        dashes = [
            " ".join(row[::2]) for row in dots((0, span), (best, best), (0, span), limits, size)
        ]
        draw_dots(area, dashes, palette.muted)
    drawn = [
        (dots(each.xs, each.ys, (0, span), limits, size, each.sampled), each) for each in lines
    ]
    _draw_together(area, [(rows, line.ink) for rows, line in drawn if line.tag])
    for rows, line in drawn:
        if not line.tag:
            draw_dots(area, rows, line.ink, "bold")
    _draw_tags(area, lines, span, limits)


def _draw_together(area: Canvas, lines: Sequence[tuple[Sequence[str], str]]) -> None:
    """A cell keeps the dots of every line in it. It has one colour, so they take turns at that."""
    cells: dict[tuple[int, int], list[tuple[int, str]]] = {}
    for rows, ink in lines:
        for y, row in enumerate(rows):
            for found in re.finditer("[\u2801-\u28ff]", row):
                cells.setdefault((found.start(), y), []).append((ord(found[0]), ink))
    for (x, y), shared in cells.items():
        merged = reduce(or_, (pattern for pattern, _ in shared))
        area.put(x, y, chr(merged), shared[x // 2 % len(shared)][1], attrs="bold")


def _draw_tags(area: Canvas, lines: Sequence[Line], span: float, limits: Limits) -> None:
    taken = set()
    for line in lines[::-1]:
        xs, ys = np.asarray(line.xs), np.asarray(line.ys)
        if line.tag and len(xs) and np.isfinite(end := np.interp(span, xs, ys)):
            down = (limits[1] - end) / (limits[1] - limits[0]) * area.height
            x, y = (
                _column(min(xs[-1], span), span, area.width),
                int(np.clip(down, 0, area.height - 1)),
            )
            while (x, y) in taken:
                x -= 1
            taken.add((x, y))
            area.put(x, y, line.tag, line.ink, attrs="bold")


def _y_axis(limits: Limits, height: int) -> tuple[dict[int, str], Limits]:
    """Round ticks a whole number of rows apart, by row; and the limits that make them so."""
    low, high = limits
    least_per_row = (high - low) / (height - 1)
    steps = {round_step(least_per_row * rows) for rows in (1.5, 2, 3, 4)}
    steps |= {1.25 * step for step in steps if f"{step:e}".startswith("2")}  # quarters
    # Of the steps that put ticks a few rows apart, the one that wastes the fewest rows.
    spacings = [(step, int(step / least_per_row + 1e-9)) for step in sorted(steps)]
    usable = [(step, rows) for step, rows in spacings if min(2, height // 4) <= rows <= height / 2]
    step, rows = min(usable or spacings[:1], key=lambda spacing: spacing[0] / spacing[1])
    per_row = step / rows
    lowest = math.floor(low / per_row + 0.5)
    labels = {
        height - 1 - up: abbreviate(round((lowest + up) * per_row, 12), 4)
        for up in range(height)
        if (lowest + up) % rows == 0
    }
    return labels, ((lowest - 0.5) * per_row, (lowest - 0.5 + height) * per_row)


def _draw_x_axis(canvas: Canvas, span: float, marks: Sequence[tuple[float, str]]) -> None:
    palette, width = canvas.palette, canvas.width - 1
    canvas.put(0, 0, "└" + "─" * width, palette.faint)
    step = max(round_step(span / max(1, width // 10)), 1)
    for tick in np.arange(step, span + step / 1000, step).tolist():
        label, x = abbreviate(tick), 1 + _column(tick, span, width)
        canvas.put(x, 0, "┬", palette.faint)
        canvas.put(min(x - len(label) // 2, canvas.width - len(label)), 1, label, palette.muted)
    for episode, label in marks:
        x = 1 + _column(min(episode, span), span, width)
        canvas.put(x + 1 if x + len(label) < width else x - len(label), 0, label, palette.accent)
        canvas.put(x, 0, "▴", palette.accent)


def _column(episode: float, span: float, width: int) -> int:
    return round(episode / span * (2 * width - 1)) // 2


def draw_dots(canvas: Canvas, rows: Sequence[str], ink: str, attrs: str = "") -> None:
    for y, row in enumerate(rows):
        for run in re.finditer("[^ \u2800]+", row):
            canvas.put(run.start(), y, run[0], ink, attrs=attrs)


def draw_legend(canvas: Canvas, entries: Iterable[tuple[str, str, str]]) -> None:
    """Entries of sample, ink and label, on one line, as far as they fit."""
    x = 0
    for sample, ink, label in entries:
        room = canvas.width - x - len(sample) - 1
        if room < min(len(label), 8):
            break
        x = canvas.put(x, 0, sample, ink)
        x = canvas.put(x + 1, 0, shorten(label, room), canvas.palette.muted) + 3


def draw_sparkline(canvas: Canvas, line: Line, span: float, limits: Limits) -> None:
    """Bars as tall as the canvas. Where the line has not got to, it leaves what is there."""
    means = _per_column(line.xs, line.ys, span, canvas.width, line.sampled)
    shares = ((means - limits[0]) / (limits[1] - limits[0])).round(9)  # a constant stays level
    eighths = 1 + np.rint(np.nan_to_num(shares).clip(0, 1) * (8 * canvas.height - 1)).astype(int)
    gaps = np.isnan(means).tolist()
    for y in range(canvas.height):
        levels = (eighths - 8 * (canvas.height - 1 - y)).clip(0, 8).tolist()
        bars = ("?" if is_gap else BARS[n] for n, is_gap in zip(levels, gaps, strict=True))
        for run in re.finditer("[^?]+", "".join(bars)):
            canvas.put(run.start(), y, run[0], line.ink)


def _per_column(
    xs: ArrayLike, ys: ArrayLike, span: float, width: int, sampled: bool = False
) -> NDArray[np.float64]:
    """The line's mean in each column that it reaches; if sampled, NaN where it has no point."""
    xs, ys = np.asarray(xs, float), np.asarray(ys, float)
    if not len(xs) or width < 1:
        return np.zeros(0)
    count = min(width, max(1, math.ceil(xs[-1] / span * width)))
    inside = xs <= span
    columns = np.minimum(xs[inside] / span * width, count - 1).astype(int)
    points = np.bincount(columns, minlength=count)
    middles = (np.arange(count) + 0.5) * span / width
    between = np.interp(middles, xs, ys)
    if sampled:  # A column within one episode of a sample shows that: no episode lies between.
        latest = np.maximum(np.searchsorted(xs, middles) - 1, 0)
        between = np.where(middles - xs[latest] < 1, ys[latest], np.nan)
    return np.where(
        points, np.bincount(columns, ys[inside], count) / np.maximum(points, 1), between
    )


def _draw_band(area: Canvas, line: Line, span: float, limits: Limits) -> None:
    if line.band is None:
        return
    tint = area.palette.tint(line.ink, 0.15)
    scale = area.height / (limits[1] - limits[0])
    bottoms, tops = (
        np.nan_to_num((_per_column(line.xs, edge, span, area.width) - limits[0]) * scale)
        .clip(0, area.height)
        .round()
        for edge in line.band
    )
    for x, (bottom, top) in enumerate(zip(bottoms.tolist(), tops.tolist(), strict=True)):
        for level in range(int(bottom), int(top)):
            y = area.height - 1 - level
            area.put(x, y, " " if tint else "·", line.ink, tint or None)
