"""The figure of a comparison of planners."""

from matplotlib.figure import Figure, SubFigure

from qtui.experiments.panels import MOST_LINES, differing
from qtui.experiments.planners import PLANNER_CURVES, PlannerSummary
from qtui.experiments.variants import Experiment
from qtui.render.figure_axes import Scale
from qtui.render.figure_style import AXIS_LABELS, GREY, wrapped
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

_TIME = "time (ms)"


def planners_figure(summary: PlannerSummary, experiment: Experiment) -> Figure:
    """`experiment` says which panels are wanted."""
    others = [name for name in differing(experiment) if name != "agent"]
    name = experiment.against or next(iter(others), None)
    cost = _cost_against(summary, name) if name else [_cost_in_bars(summary)]
    plots = [_convergence(summary, CurveName(each)) for each in experiment.curves or PLANNER_CURVES]
    # Policy iteration's curves are saw teeth, and two of them in one panel cannot be read.
    most = 2 if any(each.improvements < each.sweeps for each in summary.variants) else MOST_LINES
    return stacked(summary.title, [*cost, *rows_of_curves(experiment, plots, most=most)])


def _convergence(summary: PlannerSummary, name: CurveName) -> Plot:
    series = {
        index: Series(range(1, result.sweeps + 1), result.curves[name])
        for index, result in enumerate(summary.variants)
    }
    y = Scale(AXIS_LABELS[name], log=name is CurveName.CHANGE)
    return Plot(name, series, Scale("sweep"), y, shares_axes=False)


def _spans_much(values: list[float]) -> bool:
    return max(values) > 20 * min(values)


def _cost_against(summary: PlannerSummary, name: str) -> list[Row]:
    sweeps = [float(result.sweeps) for result in summary.variants]
    times = [1000 * result.seconds for result in summary.variants]
    plots = []
    for label, costs in (("sweeps", sweeps), (_TIME, times)):
        results = {index: (cost, cost, cost) for index, cost in enumerate(costs)}
        y = (
            Scale(label, log=True)
            if _spans_much(costs)
            else Scale(label, limits=(0, 1.08 * max(costs)))
        )
        plot, labels = plot_against(summary.experiment, name, results, y)
        plots.append(plot)
    return rows_against(plots, labels)


def _cost_in_bars(summary: PlannerSummary) -> Row:
    results, places = summary.variants, range(len(summary.variants))

    def draw(part: SubFigure) -> None:
        sweeps, time = part.subplots(1, 2, sharey=True)
        improving = [result.improvements for result in results]
        rest = [result.sweeps - result.improvements for result in results]
        sweeps.barh(places, improving, color=GREY, ec="k", label="improving the policy")
        bars = sweeps.barh(
            places, rest, left=improving, fc="white", ec="k", hatch="//", label="only evaluating it"
        )
        sweeps.bar_label(bars, [f"{result.sweeps:,}" for result in results], padding=3)
        sweeps.set_yticks(places, [wrapped(result.label, 24) for result in results])
        sweeps.set(xlabel="sweeps", xlim=(0, 1.15 * max(result.sweeps for result in results)))
        sweeps.invert_yaxis()
        sweeps.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, handlelength=1.5)
        times = [1000 * result.seconds for result in results]
        bars = time.barh(places, times, color=GREY, ec="k")
        time.bar_label(bars, [*map(brief, times)], padding=3)
        time.locator_params(axis="x", nbins=5)
        sweeps.locator_params(axis="x", nbins=5)
        time.set(xlabel=_TIME, xlim=(0, 1.15 * max(times)))

    return Row(9.4, 1.1 + 0.4 * len(results), draw)
