"""The figure of a comparison of learners."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure, SubFigure

from qtui.errors import QtuiError
from qtui.experiments.measures import Measure
from qtui.experiments.panels import MOST_LINES, Point, name_of_worlds
from qtui.experiments.statistics import mean_and_margin
from qtui.experiments.summary import Summary, VariantResult
from qtui.experiments.variants import Experiment
from qtui.render.comparison import curves_to_show, has_curve
from qtui.render.figure_axes import Scale, later_limits
from qtui.render.figure_style import AXIS_LABELS, BAND_LABEL, COLOURS, ink_on
from qtui.render.line_figure import (
    Plot,
    Row,
    Series,
    plot_against,
    rows_against,
    rows_of_curves,
    stacked,
)
from qtui.text import brief
from qtui.training.history import CurveName


def comparison_figure(summary: Summary, experiment: Experiment) -> Figure:
    """`experiment` says which panels are wanted. If it does not, they suit the measure."""
    is_usual = not (experiment.curves or experiment.against)
    names = curves_to_show(summary, experiment) if experiment.curves or is_usual else []
    if is_usual and len(summary.variants) > MOST_LINES:
        names = names[:1]
    band = BAND_LABEL if experiment.seeds > 1 else ""
    plots = [curve_plot(summary, name) for name in names]
    rows = rows_of_curves(
        experiment, plots, band, MOST_LINES if is_usual or experiment.varied else len(COLOURS)
    )
    if experiment.against:
        rows += _against(summary, experiment.against, band)
    if is_usual and experiment.is_a_grid:
        height = min(1.2 + 0.4 * len(experiment.varied[0].values), 7)
        rows.append(Row(6, height, partial(_draw_heat, summary)))
    if not rows:
        raise QtuiError("There is nothing to draw: no run has measured that.")
    return stacked(_title(summary), rows)


def _title(summary: Summary) -> str:
    """It adds what the variants have in common, since no legend names that."""
    every = [result.settings for result in summary.variants if result.settings]
    world, agents = name_of_worlds(every), {settings.method.name for settings in every}
    rest = summary.title.removeprefix(f"{world} · ")
    return " · ".join([world, *(agents if len(agents) == 1 else ()), rest])


def curve_plot(summary: Summary, name: CurveName) -> Plot:
    bands = {i: each.band(name) for i, each in enumerate(summary.variants) if has_curve(each, name)}
    series = {i: Series(b.episodes, b.mean, (b.low, b.high)) for i, b in bands.items()}
    best = summary.best if name.is_earned else None
    y = Scale(AXIS_LABELS[name], log=name is CurveName.CHANGE)
    if name.is_noisy:
        y = y._replace(limits=later_limits([(b.episodes, b.mean) for b in bands.values()], best))
    if name is CurveName.MISTAKES:  # each is a mean since the point before, so it stands midway
        y = y._replace(limits=(0, 1.05 * max([1, *(b.high.max() for b in bands.values())])))
        for index, band in bands.items():
            middles = band.episodes - (np.diff(band.episodes, prepend=0) - 1) / 2
            series[index] = series[index]._replace(xs=middles)
    if name is CurveName.ELAPSED:  # time runs across, and the slope is how often an episode ends
        for index, band in bands.items():
            episodes, mean, low, high = (np.append(0, line) for line in band)
            series[index] = Series(mean, episodes, (low, high))
        return Plot(name, series, y, Scale("episodes"), is_sideways=True)
    return Plot(name, series, Scale("episode"), y, best)


def _measured(result: VariantResult, measure: Measure) -> tuple[float, float, float]:
    """The mean, and its interval: the table's for a score, or else cut to what seeds reached."""
    if measure is Measure.SCORE and result.trials:
        return result.mean, *(result.interval or (result.mean, result.mean))
    values = np.array([trial.measure(measure) for trial in result.trials] or [np.nan])
    mean, margin = np.ravel(mean_and_margin(values[:, None]))
    ends = mean + np.array([0, -1, 1]) * np.nan_to_num(margin)
    mean, low, high = ends.clip(values.min(), values.max()).tolist()
    return mean, low, high


def _against(summary: Summary, name: str, band: str) -> list[Row]:
    measure = summary.by

    def value_of(point: Point) -> object:
        settings = summary.variants[point.variant].settings
        return settings.as_dict().get(name) if point.value is None and settings else point.value

    every = {index: _measured(result, measure) for index, result in enumerate(summary.variants)}
    results = {index: found for index, found in every.items() if np.isfinite(found[0])}
    if not results:
        return []
    plot, labels = plot_against(summary.experiment, name, results, Scale(measure.label), value_of)
    return rows_against([plot], labels, band)


def _draw_heat(summary: Summary, part: SubFigure) -> None:
    down, across = summary.experiment.varied
    heat, measure = summary.heat(), summary.by
    side = max(0.01, (8 - len(across.values)) / 2)
    axes = part.add_subplot(part.add_gridspec(1, 3, width_ratios=(side, 8, side))[1], label="heat")
    image = axes.imshow(heat, cmap="viridis_r" if measure.lower_wins else "viridis", aspect="auto")
    part.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.03, 1)))
    axes.set(title=measure.title_of_means, xlabel=across.key, ylabel=down.key)
    for axis, varied in ((axes.xaxis, across), (axes.yaxis, down)):
        every = 1 + len(varied.values) // 13
        axis.set_ticks(
            range(len(varied.values))[::every], [*map(varied.show, varied.values[::every])]
        )
    for (row, column), mean in np.ndenumerate(heat):
        if np.isfinite(mean) and len(across.values) <= 12 and len(down.values) <= 20:
            axes.text(column, row, brief(mean), ha="center", va="center", color=ink_on(image, mean))
