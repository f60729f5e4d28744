"""Panels of lines, and the ways to lay them out: side by side, or as many small ones."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from qtui.experiments.panels import MOST_LINES, Group, Point, lines_along, small_panels
from qtui.experiments.variants import Experiment
from qtui.render.figure_axes import BEST_LINE, Scale, finish_axes, setting_axis
from qtui.render.figure_style import (
    DARK_GREY,
    StyledFigure,
    line_look,
    new_figure,
    text_scale,
    wrapped,
)
from qtui.text import brief

_MOST_PANELS = 40


class Series(NamedTuple):
    xs: ArrayLike
    ys: ArrayLike
    band: tuple[ArrayLike, ArrayLike] | None = None


class Plot(NamedTuple):
    """One quantity, with a series for each variant or line, by number."""

    name: str
    series: Mapping[int, Series]
    x: Scale
    y: Scale
    best: float | None = None
    is_discrete: bool = False
    """Whether each point is a result of its own, and so has a marker and an error bar."""
    shares_axes: bool = True
    """Whether small panels all have the same scales."""
    is_sideways: bool = False
    """Whether the bands are intervals of x."""


class Row(NamedTuple):
    """A part of a figure that has its whole width, and the inches that it needs."""

    width: float
    height: float
    draw: Callable[[SubFigure], None]


def stacked(title: str, rows: Sequence[Row]) -> Figure:
    heights = [row.height for row in rows]
    with new_figure(title, max(row.width for row in rows), sum(heights) + 0.4) as figure:
        parts = figure.subfigures(len(rows), squeeze=False, height_ratios=heights)
        for row, part in zip(rows, parts.flat, strict=True):
            row.draw(part)
        return figure


def rows_of_curves(
    experiment: Experiment, plots: Sequence[Plot], band: str = "", most: int = MOST_LINES
) -> list[Row]:
    """Side by side for a few variants; for many, a row of small panels for each plot."""
    shown = sorted({index for plot in plots for index in plot.series})
    if len(shown) > most:
        return [
            _in_small_panels(plot, small_panels(experiment, [*plot.series]), band) for plot in plots
        ]
    is_alone = len(experiment.variants) == 1  # then the title names it
    labels = {index: "" if is_alone else experiment.variants[index].label for index in shown}
    return [_side_by_side(plots, labels, band)] if plots else []


def rows_against(plots: Sequence[Plot], labels: Mapping[int, str], band: str = "") -> list[Row]:
    """Such lines have few points and seldom cross, so a panel can hold more of them."""
    if len(labels) <= 2 * MOST_LINES:
        return [_side_by_side(plots, labels, band)]
    panels = {label: {"": index} for index, label in labels.items()}
    return [_in_small_panels(plot, panels, band) for plot in plots]


def _side_by_side(plots: Sequence[Plot], labels: Mapping[int, str], band: str = "") -> Row:
    columns = 2 if len(plots) == 4 else min(len(plots), 3)
    rows, width = math.ceil(len(plots) / columns), 3 + 3.2 * columns

    def draw(part: SubFigure) -> None:
        for place, plot in enumerate(plots, 1):
            axes = part.add_subplot(rows, columns, place, label=plot.name)
            for look, (index, label) in enumerate(labels.items()):
                if index in plot.series:
                    _draw_series(axes, plot, index, label, look, len(labels))
            finish_axes(axes, plot.x, plot.y, plot.best)
        _draw_legend(part, plots, [*labels.values()], band, width)

    legend_rows = math.ceil((len(labels) + 2) / _legend_columns([*labels.values(), band], width))
    return Row(width, 3.3 * rows + 0.25 * legend_rows, draw)


def _in_small_panels(plot: Plot, panels: Mapping[str, Group], band: str) -> Row:
    titles = [*panels][:_MOST_PANELS]
    fewest_gaps = min((5, 4, 3), key=lambda count: -len(titles) % count)
    columns = len(titles) if len(titles) <= 4 else fewest_gaps if len(titles) <= 16 else 5
    columns = 6 if len(titles) in (18, 24, 36) else columns
    rows, width = math.ceil(len(titles) / columns), max(9.4, 2.0 * columns)
    labels = [*dict.fromkeys(label for group in panels.values() for label in group)]

    def draw(part: SubFigure) -> None:
        grid = part.subplots(
            rows, columns, squeeze=False, sharex=plot.shares_axes, sharey=plot.shares_axes
        ).ravel()
        for place, (axes, title) in enumerate(zip(grid, titles, strict=False)):
            for label, index in panels[title].items():
                _draw_series(axes, plot, index, label, labels.index(label), len(labels))
            axes.set_title(wrapped(title, int(11 * width / columns)), size=9)
            if place + columns >= len(titles):
                axes.tick_params(labelbottom=True)
        for place, axes in enumerate(grid[: len(titles)]):
            x = plot.x._replace(label=plot.x.label * (place + columns >= len(titles)))
            finish_axes(axes, x, plot.y._replace(label=""), plot.best, ticks=3)
        for axes in grid[len(titles) :]:
            axes.remove()
        part.supylabel(plot.y.label, size=10)
        if len(titles) < len(panels):
            part.suptitle(f"The first {len(titles)} of {len(panels)} panels", size=10)
        _draw_legend(part, [plot], labels, band, width)

    return Row(width, rows * (2.3 if rows <= 2 else 1.6) + 0.8, draw)


def plot_against(
    experiment: Experiment,
    name: str,
    results: Mapping[int, tuple[float, float, float]],
    y: Scale,
    value_of: Callable[[Point], Any] = lambda point: point.value,
) -> tuple[Plot, dict[int, str]]:
    """A plot of each variant's result, with its interval, against a setting; and its labels."""
    lines = {
        label: [p._replace(value=value_of(p)) for p in points if p.variant in results]
        for label, points in lines_along(experiment, name).items()
    }
    lines = {label: points for label, points in lines.items() if points}
    places, x = setting_axis(name, [point for points in lines.values() for point in points])
    series = {}
    for index, points in enumerate(lines.values()):
        xs, ys, *band = np.array(sorted((places[p.variant], *results[p.variant]) for p in points)).T
        series[index] = Series(xs, ys, (band[0], band[1]))
    return Plot(y.label, series, x, y, is_discrete=True), dict(enumerate(lines))


def _draw_series(axes: Axes, plot: Plot, index: int, label: str, place: int, count: int) -> None:
    (xs, ys, band), look = plot.series[index], line_look(place)
    if plot.y.log:
        ys = np.where(np.asarray(ys) > 0, ys, np.nan)  # a log scale has no 0
    marked = None
    if np.size(xs) > 8 and not plot.is_discrete:
        # Each line has its markers at other places, so that one under another still shows.
        places = np.asarray(xs).max() * (np.arange(5) + (place + 0.5) / count) / 5
        marked = np.searchsorted(xs, places).tolist()
    axes.plot(xs, ys, label=label, markevery=marked, **look)
    if band and plot.is_discrete:
        axes.vlines(xs, *band, color=look["color"], linewidth=1)
    elif band:
        fill, along = (axes.fill_betweenx, ys) if plot.is_sideways else (axes.fill_between, xs)
        fill(along, *band, color=look["color"], alpha=0.35 / (1 + count**0.7), lw=0)


def _draw_legend(
    part: SubFigure, plots: Sequence[Plot], labels: Sequence[str], band: str, width: float
) -> None:
    """Handles are made here, since matplotlib leaves out a label that starts with _."""
    entries: list[tuple[Any, str]] = [
        (Line2D([], [], **line_look(place)), label) for place, label in enumerate(labels) if label
    ]
    for best in {plot.best for plot in plots if plot.best is not None}:
        entries.append((Line2D([], [], **BEST_LINE), f"best possible, {brief(best, 4)}"))
    if band and plots[0].is_discrete:
        entries.append((Line2D([], [], color=DARK_GREY, marker="|", markersize=11, lw=0), band))
    elif band:
        entries.append((Patch(color=DARK_GREY, alpha=0.25, lw=0), band))
    if entries:
        _place_legend(part, entries, width)
        cast(StyledFigure, part.figure).on_new_width += (partial(_refit_legend, part, entries),)


def _place_legend(part: SubFigure, entries: Sequence[tuple[Any, str]], width: float) -> None:
    handles, texts = zip(*entries, strict=True)
    scale = text_scale(width)
    texts = tuple(wrapped(text, max(int(9 * width / scale), 10)) for text in texts)
    columns = _legend_columns(texts, width / scale)
    part.legend(handles, texts, loc="outside lower center", ncols=columns, fontsize=10 * scale)


def _refit_legend(part: SubFigure, entries: Sequence[tuple[Any, str]], width: float) -> None:
    """matplotlib fixes a legend's columns as it makes it, so it is made again."""
    if part.legends:
        part.legends[0].remove()
        _place_legend(part, entries, width)


def _legend_columns(labels: Sequence[str], width: float) -> int:
    """The most that fit, at about 13 characters to the inch. Columns are filled downward."""
    sizes = [len(label) + 10 for label in labels]
    counts = range(1, len(sizes) + 1)
    fitting = [
        n for n in counts if sum(each.max() for each in np.array_split(sizes, n)) <= 13 * width
    ]
    rows = math.ceil(len(sizes) / max(fitting, default=1))
    return math.ceil(len(sizes) / rows)
