"""The axes of a figure: their scales, ticks and limits."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullFormatter

from qtui.arrays import Indices, Table
from qtui.experiments.panels import Point
from qtui.render.chart import Limits
from qtui.render.figure_style import DARK_GREY, wrapped
from qtui.text import abbreviate, brief

_MOST_TICKS = 9
BEST_LINE: dict[str, Any] = {"color": DARK_GREY, "linestyle": (0, (8, 3)), "lw": 0.8, "zorder": 1}


class Scale(NamedTuple):
    label: str
    log: bool = False
    ticks: Mapping[float, str] | None = None
    limits: Limits | None = None


def finish_axes(axes: Axes, x: Scale, y: Scale, best: float | None = None, ticks: int = 6) -> None:
    if best is not None:
        axes.axhline(best, label=f"best possible, {brief(best, 4)}", **BEST_LINE)
    axes.set(xlabel=x.label, ylabel=y.label)
    for name, scale, axis in (("x", x, axes.xaxis), ("y", y, axes.yaxis)):
        low, high = axis.get_data_interval()
        show = abbreviate if high >= 9000 else brief
        if scale.log and high > 0:
            axes.set(**{f"{name}scale": "log"})
            axis.set_major_formatter(partial(_number, show))
            some = partial(_some_numbers, show)
            axis.set_minor_formatter(some if 0 < high < 50 * low else NullFormatter())
        elif name == "x":
            axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=high - low >= 2))
            axis.set_major_formatter(partial(_number, show))
        if scale.ticks:
            axis.set_ticks([*scale.ticks], [*scale.ticks.values()])
            axis.set_ticks([], minor=True)
        if scale.limits:
            axes.set(**{f"{name}lim": scale.limits})
    axes.margins(x=0.03)
    axes.grid(alpha=0.25)


def _number(show: Callable[[float, int], str], value: float, _: float) -> str:
    return show(value, 6)


def _some_numbers(show: Callable[[float, int], str], value: float, _: float) -> str:
    return show(value, 6) if f"{value:e}"[0] in "25" else ""


def setting_axis(name: str, points: Sequence[Point]) -> tuple[dict[int, float], Scale]:
    """Where each variant stands. Numbers that grow by factors get a log scale."""
    label = name.replace("_", "-")
    if not all(type(point.value) in (int, float) for point in points):
        return _evenly_spaced(label, points)
    values = np.unique([point.value for point in points])
    log = bool(len(values) > 2 and values[0] > 0 and values[-1] >= 8 * values[0])
    log = log and _unevenness(np.log(values)) < _unevenness(values)
    gaps = np.diff(np.log(values) if log else values)
    if len(values) <= _MOST_TICKS and gaps.min(initial=np.inf) < gaps.sum() / 30:
        return _evenly_spaced(label, sorted(points, key=lambda point: point.value))  # 0.99, 0.999
    have_room = len(values) <= _MOST_TICKS and gaps.min(initial=np.inf) > gaps.sum() / 14
    own = {value: abbreviate(value, 6) for value in values.tolist()} if have_room else None
    return {point.variant: point.value for point in points}, Scale(label, log, own)


def _evenly_spaced(label: str, points: Sequence[Point]) -> tuple[dict[int, float], Scale]:
    words = [*dict.fromkeys(point.shown for point in points)]
    ticks = {float(place): wrapped(word, 14) for place, word in enumerate(words)}
    scale = Scale(label, ticks=ticks, limits=(-0.4, len(words) - 0.6))
    return {point.variant: words.index(point.shown) for point in points}, scale


def _unevenness(values: Table) -> float:
    """The widest gap, as a share of the whole range."""
    return float(np.diff(values).max() / np.ptp(values))


def later_limits(curves: Sequence[tuple[Indices, Table]], best: float | None) -> Limits | None:
    """Limits that leave out the first episodes, if those are so bad as to flatten the curves."""
    later = [values[episodes >= episodes[-1] / 20] for episodes, values in curves]
    kept = np.concatenate([*later, [] if best is None else [best]])
    every, room = np.concatenate([kept, *(values for _, values in curves)]), np.ptp(kept)
    if not 0 < 2 * room < np.ptp(every):
        return None
    low, high = np.clip([every.min(), every.max()], kept.min() - room, kept.max() + room)
    return low - room / 12, high + room / 12
