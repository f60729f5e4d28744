"""A comparison's curves and heat map."""

import string

import numpy as np

from qtui.experiments.summary import Summary
from qtui.render.canvas import Canvas, shorten
from qtui.render.chart import Line, draw_chart, limits_from_zero
from qtui.text import fit
from qtui.training.history import CurveName

_MOST_CURVES, _MOST_BANDS = 8, 5


def tag_of(index: int) -> str:
    """A letter for each variant, so that colour is not all that tells them apart."""
    return string.ascii_letters.swapcase()[index % len(string.ascii_letters)]


def draw_bands(
    canvas: Canvas, summary: Summary, name: CurveName, chosen: int | None = None
) -> None:
    """Of many variants, the best few and the chosen one. That is drawn on top."""
    variants = summary.variants
    started = [index for index, result in enumerate(variants) if result.trials]
    ranked = sorted(started, key=lambda index: (index == chosen, variants[index].mean))
    bands = {index: variants[index].band(name) for index in ranked[-_MOST_CURVES:]}
    best = None if name == CurveName.STEPS else summary.best
    lines, ends, span = [], [] if best is None else [best], 1
    for index, band in bands.items():
        edges = (band.low, band.high) if index in ranked[-_MOST_BANDS:] else None
        ink = canvas.palette.of_series(index)
        lines.append(Line(band.episodes, band.mean, ink, edges, tag_of(index)))
        length = int(band.episodes.max(initial=0))
        # The first episodes can be a hundred times worse than the rest, and would flatten it.
        ends += band.mean[band.episodes >= length / 20].tolist()
        span = max(span, length)
    draw_chart(canvas, lines, span, limits_from_zero(ends), best)
    if len(bands) < len(started):
        canvas.align(
            "right",
            canvas.height - 3,
            f"{len(bands)} of {len(started)} shown",
            canvas.palette.muted,
        )


def draw_heat(canvas: Canvas, summary: Summary, chosen: int | None = None) -> None:
    palette, heat, (down, across) = canvas.palette, summary.heat(), summary.experiment.varied
    labels = [down.show(value) for value in down.values]
    margin = min(max(map(len, [down.key, *labels])), 14) + 1
    width = min(max((canvas.width - margin) // heat.shape[1], 4), 14)
    height = min(max((canvas.height - 2) // heat.shape[0], 1), 5)
    canvas = canvas.part(
        (canvas.width - margin - width * heat.shape[1]) // 2,
        (canvas.height - 2 - height * len(heat)) // 2,
    )
    known = heat[np.isfinite(heat)]
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    shades = palette.shades((heat - low) / max(high - low, 1e-9))
    canvas.part(margin, 0, width * heat.shape[1]).align("centre", 0, across.key, palette.muted)
    canvas.part(0, 1, margin - 1).align("right", 0, shorten(down.key, margin - 1), palette.muted)
    for column, value in enumerate(across.values):
        canvas.part(margin + column * width, 1, width).align(
            "centre", 0, shorten(across.show(value), width - 1)
        )
    for (row, column), mean in np.ndenumerate(heat):
        middle = (height - 1) // 2
        canvas.part(0, 2 + row * height, margin - 1).align("right", middle, labels[row])
        if np.isfinite(mean):
            cell = canvas.part(margin + column * width, 2 + row * height, width, height)
            index = row * heat.shape[1] + column
            cell.fill(shade := shades[index])
            text = fit(mean, min(width - 1, 5))
            text = f"[{text}]" if index == chosen else text
            cell.align(
                "centre", middle, text, palette.ink_on(shade), attrs="bold" * bool(mean == high)
            )
