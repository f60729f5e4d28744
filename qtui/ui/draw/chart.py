"""Curves: charts with axes, and sparklines."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qtui.text import abbreviate, round_step
from qtui.ui.draw.canvas import Canvas, shorten
from qtui.ui.draw.plot import dots

Limits = tuple[float, float]

_BARS = " ▁▂▃▄▅▆▇█"


class Line(NamedTuple):
    xs: ArrayLike
    ys: ArrayLike
    ink: str
    label: str = ""
    band: tuple[ArrayLike, ArrayLike] | None = None
    tag: str = ""
    """A character at its end and in the legend, to tell it apart without colour."""


def round_limits(values: Iterable[float], ticks: int = 5) -> Limits:
    """Round numbers that enclose the values, so that an axis changes seldom."""
    finite = [value for value in values if abs(value) < 1e100] or [0.0]
    low, high = min(finite), max(finite)
    if high - low <= 1e-9 * abs(high) + 1e-12:
        low, high = (min(low, 0), max(high, 0)) if abs(high) > 1e-12 else (0.0, 1.0)
    step = round_step((high - low) / ticks)
    return math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step


def round_span(episodes: float) -> float:
    """Where the x axis ends: a little ahead of the run."""
    power = 10 ** math.floor(math.log10(max(episodes, 10)))
    return float(next(s * power for s in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if s * power >= episodes))


def smoothed(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """A trailing mean over a thirtieth of the points, for curves of single episodes."""
    window, totals = 1 + len(values) // 30, np.cumsum(values)
    totals[window:] -= totals[:-window].copy()
    return totals / np.minimum(np.arange(1, len(values) + 1), window)


def draw_chart(
    canvas: Canvas,
    lines: Sequence[Line],
    span: float,
    limits: Limits,
    best: float | None = None,
    marks: Sequence[tuple[float, str]] = (),
) -> None:
    """Later lines are drawn on top. `marks` are labelled places on the x axis."""
    palette, (low, high) = canvas.palette, limits
    height = canvas.height - 2
    y_ticks = {tick: abbreviate(tick) for tick in _ticks(low, high, max(2, height // 2))}
    margin = max(map(len, y_ticks.values()), default=0)
    area = canvas.part(margin + 1, 0, height=height)
    if area.width < 4 or area.height < 2:
        return

    def row_of(value: float) -> int:
        return height - 1 - round((value - low) / (high - low) * (4 * height - 1)) // 4

    def column_of(episode: float) -> int:
        return margin + 1 + round(episode / span * (2 * area.width - 1)) // 2

    for y in range(height):
        canvas.put(margin, y, "│", palette.faint)
    for tick, label in y_ticks.items():
        canvas.put(margin - len(label), row_of(tick), label, palette.muted)
        canvas.put(margin, row_of(tick), "┤", palette.faint)
    canvas.put(margin, height, "└" + "─" * area.width, palette.faint)
    for tick in _ticks(0, span, max(1, area.width // 10))[1:]:
        label, x = abbreviate(tick), column_of(tick)
        canvas.put(x, height, "┬", palette.faint)
        canvas.put(
            min(x - len(label) // 2, canvas.width - len(label)), height + 1, label, palette.muted
        )
    if best is not None and low <= best <= high:
        area.put(0, row_of(best), "╌" * area.width, palette.faint)
    for line in lines:
        _draw_band(area, line, span, limits)
    for line in lines:
        draw_dots(area, dots(line.xs, line.ys, (0, span), limits, (area.width, height)), line.ink)
    for line in lines:
        xs, ys = np.asarray(line.xs), np.asarray(line.ys)
        if line.tag and len(xs) and np.isfinite(ys[-1]):
            y = row_of(min(max(ys[-1], low), high))
            canvas.put(column_of(min(xs[-1], span)), y, line.tag, line.ink, attrs="bold")
    for episode, label in marks:
        if episode <= span:
            x = min(column_of(episode), canvas.width - 1)
            canvas.put(x, height, "▴", palette.accent)
            canvas.put(
                x + 1 if x + len(label) < canvas.width else x - len(label),
                height,
                label,
                palette.accent,
            )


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
    shares = (_per_column(line.xs, line.ys, span, canvas.width) - limits[0]) / (
        limits[1] - limits[0]
    )
    eighths = 1 + np.rint(np.nan_to_num(shares).clip(0, 1) * (8 * canvas.height - 1)).astype(int)
    for y in range(canvas.height):
        levels = (eighths - 8 * (canvas.height - 1 - y)).clip(0, 8)
        canvas.put(0, y, "".join(_BARS[level] for level in levels.tolist()), line.ink)


def _per_column(xs: ArrayLike, ys: ArrayLike, span: float, width: int) -> NDArray[np.float64]:
    """The line's mean in each column that it reaches."""
    xs, ys = np.asarray(xs, float), np.asarray(ys, float)
    if not len(xs) or width < 1:
        return np.zeros(0)
    count = min(width, max(1, math.ceil(xs[-1] / span * width)))
    inside = xs <= span
    columns = np.minimum(xs[inside] / span * width, count - 1).astype(int)
    points = np.bincount(columns, minlength=count)
    between = np.interp((np.arange(count) + 0.5) * span / width, xs, ys)
    return np.where(
        points, np.bincount(columns, ys[inside], count) / np.maximum(points, 1), between
    )


def _draw_band(area: Canvas, line: Line, span: float, limits: Limits) -> None:
    if line.band is None:
        return
    tint = area.palette.tint(line.ink, 0.2)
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


def _ticks(low: float, high: float, most: int) -> list[float]:
    step = round_step((high - low) / most)
    return [
        n * step for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ]
