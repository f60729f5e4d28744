"""A comparison's curves and heat map."""

import math
import string

import numpy as np

from qtui.experiments.measures import Measure
from qtui.experiments.panels import lines_along
from qtui.experiments.planners import PlannerSummary
from qtui.experiments.statistics import show_score
from qtui.experiments.summary import CURVES, Summary, VariantResult
from qtui.experiments.variants import Experiment
from qtui.planning.planner import TOLERANCE
from qtui.render.canvas import Canvas, shorten
from qtui.render.chart import Line, draw_chart, limits_from_zero
from qtui.text import fit
from qtui.training.history import CurveName

_MOST_CURVES, _MOST_BANDS = 8, 5
_USUAL_CURVES = {
    Measure.SCORE: (CurveName.SCORE, CurveName.REWARD),
    Measure.SPEED: (CurveName.SCORE, CurveName.REWARD),
    Measure.REWARD: (CurveName.REWARD, CurveName.SCORE),
    Measure.ERROR: (CurveName.ERROR, CurveName.SCORE),
    Measure.MEAN_ERROR: (CurveName.ERROR, CurveName.SCORE),
}


def tag_of(index: int) -> str:
    """A letter for each variant, so that colour is not all that tells them apart."""
    return string.ascii_letters.swapcase()[index % len(string.ascii_letters)]


def has_curve(result: VariantResult, name: CurveName) -> bool:
    """A run of no episodes has curves without a point."""
    return result.has(name) and len(result.trials[0].curves[name][0]) > 0


def curves_to_show(summary: Summary, experiment: Experiment) -> list[CurveName]:
    """Those that were asked for, or that suit the measure; less any that no variant has."""
    names = map(CurveName, experiment.curves or _USUAL_CURVES[summary.by])
    return [name for name in names if any(has_curve(each, name) for each in summary.variants)]


def title_of_curve(name: CurveName) -> str:
    return CURVES[name] + ", with 95% bands" * (name is not CurveName.ELAPSED)


def table_against(summary: Summary, name: str) -> tuple[str, list[list[str]]]:
    """A title; then headings, and rows of the measure: one for each value of the setting."""
    lines = lines_along(summary.experiment, name)
    rows: dict[str, list[str]] = {}
    for column, points in enumerate(lines.values()):
        for point in points:
            mean = summary.variants[point.variant].measure(summary.by)
            cells = rows.setdefault(point.shown, ["–"] * len(lines))
            cells[column] = "–" if np.isnan(mean) else show_score(mean)
    title, down = summary.by.title_of_means, name.replace("_", "-")
    labels = [label or str(summary.by) for label in lines]
    others = [each.key for each in summary.experiment.varied if each.name != name]
    if len(others) == 1 and all(label.startswith(f"{others[0]} ") for label in labels):
        title += f", by {down} (down) and {others[0]} (across)"
        labels = [label.removeprefix(f"{others[0]} ") for label in labels]
    return title, [[down, *labels], *([value, *cells] for value, cells in rows.items())]


def draw_sweeps(canvas: Canvas, summary: PlannerSummary, name: CurveName) -> str:
    """The planners' curves. Returns a heading for them."""
    lines, heading = [], "Value of the start, by sweep"
    for index, result in enumerate(summary.variants[:_MOST_CURVES]):
        ys, ink = result.curves[name], canvas.palette.of_series(index)
        if name is CurveName.CHANGE:
            heading = "Largest change, as a power of ten, by sweep"
            ys = np.log10(np.maximum(ys, result.settings[TOLERANCE] or ys[ys > 0].min(initial=1)))
        lines.append(Line(np.arange(1, len(ys) + 1), ys, ink, tag=tag_of(index)))
    limits = limits_from_zero(
        [end(np.asarray(line.ys)) for line in lines for end in (np.min, np.max)]
    )
    draw_chart(canvas, lines, max(np.size(line.xs) for line in lines), limits)
    return heading + f", of the first {len(lines)}" * (len(lines) < len(summary.variants))


def draw_bands(
    canvas: Canvas, summary: Summary, name: CurveName, chosen: int | None = None
) -> None:
    """Of many variants, only the best few and the chosen one, which always gets its band."""
    variants = summary.variants
    started = [index for index, result in enumerate(variants) if has_curve(result, name)]
    merits = np.nan_to_num([variants[i].measure(summary.by) for i in started], nan=np.inf)
    order = np.argsort(-merits if summary.by.lower_wins else merits, kind="stable").tolist()
    ranked = sorted((started[place] for place in order), key=lambda index: index == chosen)
    bands = {index: variants[index].band(name) for index in ranked[-_MOST_CURVES:]}
    best = summary.best if name.is_earned else None
    lines, ends, span = [], [] if best is None else [best], 1
    for index, band in bands.items():
        edges = (band.low, band.high) if index in ranked[-_MOST_BANDS:] else None
        ink = canvas.palette.of_series(index)
        xs, ys = band.episodes.astype(float), band.mean
        if name is CurveName.ELAPSED:  # time runs across, as in the figure
            xs, ys, edges = np.append(0, ys), np.append(0, xs), None
        lines.append(Line(xs, ys, ink, edges, tag_of(index)))
        length = math.ceil(xs.max(initial=0))
        # The first episodes can be a hundred times worse than the rest, and would flatten it.
        ends += ys[xs >= length / 20].tolist()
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
    winning = low if summary.by.lower_wins else high
    shades = palette.shades(1 - np.abs(heat - winning) / max(high - low, 1e-9))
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
                "centre", middle, text, palette.ink_on(shade), attrs="bold" * bool(mean == winning)
            )
