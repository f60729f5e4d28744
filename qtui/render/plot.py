"""Lines in braille dots, by plotext. Its hazards are all dealt with here.

A NaN, or a point far outside the limits, aborts the process. Its figure is global, is not
thread-safe, and is clamped to the terminal. Its time grows with the number of points.
"""

import math
import threading
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

Point = tuple[float, float]

_figure_in_use = threading.Lock()


def dots(
    xs: ArrayLike,
    ys: ArrayLike,
    x_limits: Point,
    y_limits: Point,
    size: tuple[int, int],
    sampled: bool = False,
) -> Sequence[str]:
    """Rows of braille for a line through the points, with spaces where it does not pass.

    Sampled points are joined only where neither a cell nor a whole x lies between them.
    """
    width, height = size
    with np.errstate(all="ignore"):
        across = (np.asarray(xs, float) - x_limits[0]) / (x_limits[1] - x_limits[0])
        up = (np.asarray(ys, float) - y_limits[0]) / (y_limits[1] - y_limits[0])
    usable = np.isfinite(across) & ~np.isnan(up) & (across >= 0) & (across <= 1)
    if width < 2 or height < 1 or not usable.any():
        return ()
    # One point for each column of dots, on the dots, so that an unchanged line is a cache hit.
    columns = np.rint(across[usable] * (2 * width - 1)).astype(int)
    taken, places = np.unique(columns, return_inverse=True)
    means = np.bincount(places, up[usable].clip(0, 1)) / np.bincount(places)
    rows = np.rint(means * (4 * height - 1))
    reach = max(3, math.ceil((2 * width - 1) / (x_limits[1] - x_limits[0])))
    breaks = tuple((np.flatnonzero(np.diff(taken) > reach) + 1).tolist()) if sampled else ()
    return _draw(tuple(taken.tolist()), tuple(rows.tolist()), width, height, breaks)


def stroke(start: Point, end: Point, size: tuple[int, int]) -> Sequence[str]:
    """A straight line between two points, counted in dots from the bottom left."""
    width, height = size
    ends = np.nan_to_num([start, end]).clip(0, (2 * width - 1, 4 * height - 1)).round()
    return (
        _draw(tuple(ends[:, 0].tolist()), tuple(ends[:, 1].tolist()), width, height)
        if width > 1 and height
        else ()
    )


@lru_cache(maxsize=64)
def _draw(
    xs: tuple[float, ...],
    ys: tuple[float, ...],
    width: int,
    height: int,
    breaks: tuple[int, ...] = (),
) -> Sequence[str]:
    import plotext

    with _figure_in_use:
        plotext.terminal.limit(False, False)
        figure = plotext.figure
        figure.clear()
        figure.plot_size(width, height)
        figure.axes(False)
        for axis, count in (("x", 2 * width), ("y", 4 * height)):
            figure.ruler(axis).frequency(0).alignment(lim="edge").lim(-0.5, count - 0.5)
        signal = figure.signal(list(xs), list(ys), marker="braille").lines()
        for index in breaks:
            signal.line(index, False)
        figure.draw(signal)
        return tuple(figure.build().string(colorless=True).splitlines())
