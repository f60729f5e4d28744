"""The figures of one run and of one plan: a policy, with curves beside it."""

import math
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qtui.analysis.plane import plane_to_print, table_to_print
from qtui.analysis.table_view import TableView
from qtui.arrays import Indices, Table
from qtui.config.settings import Settings
from qtui.planning.planner import Planner
from qtui.render.figure_axes import Scale, finish_axes, later_limits
from qtui.render.figure_style import AXIS_LABELS, BLUE, ORANGE, RED, new_figure
from qtui.render.policy_figure import draw_policy
from qtui.text import brief, counted
from qtui.training import history
from qtui.training.history import CurveName
from qtui.training.run import Run
from qtui.training.scoring import Score

Panels = Mapping[str, Callable[[Axes], None]]


def run_figure(run: Run) -> Figure:
    """A table that was planned or imported has no curves to go with it."""
    table, result = table_to_print(run), _in_words(run.score())
    if not run.episodes:
        return _policy_with_curves(f"{run.world.title} · score {result}", table, {})
    panels: dict[str, Callable[[Axes], None]] = {
        "score": partial(_draw_scores, run, f"Final score {result}"),
        "reward": partial(_draw_rewards, run),
    }
    for name, curve in run.convergence_curves().items():
        panels[name] = partial(_draw_curve, name, "episode", *curve)
    about = f"{run.settings.method.name} · {counted(run.episodes, 'episode')}"
    return _policy_with_curves(f"{run.world.title} · {about}", table, panels)


def plan_figure(settings: Settings, planner: Planner, score: Score) -> Figure:
    world, sweeps = settings.world, np.arange(1, planner.sweeps + 1)
    method = planner.method + ("" if world.exact else " on an estimated table")
    about = f"{counted(planner.sweeps, 'sweep')} · score {_in_words(score)}"
    panels = {
        "value": partial(_draw_curve, CurveName.START_VALUE, "sweep", sweeps, planner.start_values),
        "change": partial(_draw_curve, CurveName.CHANGE, "sweep", sweeps, planner.changes),
    }
    title = f"{world.title} · {method} · gamma {settings.gamma:g}\n{about}"
    return _policy_with_curves(title, TableView.of_planner(world, planner), panels)


def _policy_with_curves(title: str, table: TableView, panels: Panels) -> Figure:
    """Two panels stand beside the policy, and the rest in a row below. A wide map has a row."""
    rows, columns = plane_to_print(table)[0].states.shape
    is_wide, names = columns > 2 * rows and not table.world.layout.names, [*panels]
    beside, below = ([], names) if is_wide else (names[:2], names[2:])
    if len(below) == 1:
        beside, below = names, []
    top = min(1.7 + 8 * rows / columns, 5 if rows > 1 else 3) if is_wide else 5.6 if panels else 4.6
    heights = [top, *[2.5] * math.ceil(len(below) / 3)]
    with new_figure(title, 11 if panels else 6, sum(heights) + 0.4) as figure:
        first, *others = figure.subfigures(len(heights), squeeze=False, height_ratios=heights).flat
        policy, *right = first.subfigures(
            1, 1 + bool(beside), False, width_ratios=(4, 3)[: 1 + bool(beside)]
        ).flat
        draw_policy(policy, policy.add_subplot(label="map"), table)
        for place, name in enumerate(beside, 1):
            panels[name](right[0].add_subplot(len(beside), 1, place, label=name))
        for part, row in zip(others, (below[:-3], below[-3:])[-len(others) :], strict=False):
            for place, name in enumerate(row, 1):
                panels[name](part.add_subplot(1, len(row), place, label=name))
        return figure


def _in_words(score: Score) -> str:
    kind = "exact" if score.exact else f"estimated, ± {brief(score.margin, 2)}"
    return f"{brief(score.value, 4)} ({kind})"


def _draw_curve(name: CurveName, unit: str, xs: Indices, ys: Table, axes: Axes) -> None:
    is_log = name is CurveName.CHANGE and bool((ys > 0).any())
    ys = np.where(ys > 0, ys, np.nan) if is_log else ys  # a log scale has no 0
    # A run's change is that of single episodes, far apart, so a line between them would mislead.
    is_sampled = name is CurveName.CHANGE and unit == "episode"
    style = "." if is_sampled else ".-" if len(xs) < 30 else "-"
    axes.plot(xs, ys, style, color=BLUE, markersize=4)
    finish_axes(axes, Scale(unit), Scale(AXIS_LABELS[name], log=is_log), ticks=5)


def _draw_scores(run: Run, title: str, axes: Axes) -> None:
    axes.plot(*run.scores(), ".", color=BLUE, markersize=4, clip_on=False)
    finish_axes(axes, Scale("episode"), Scale(AXIS_LABELS[CurveName.SCORE]), run.best())
    axes.set_title(title)
    for place, change in enumerate(run.changes):
        label = "_" if place else "a setting changed"
        axes.axvline(change.episode, color="grey", linestyle=":", linewidth=1, label=label)
    if run.best() is not None or run.changes:
        axes.legend(loc="best")


def _draw_rewards(run: Run, axes: Axes) -> None:
    ends, means = run.binned()
    rewards = means[:, history.REWARD]
    raw = "each episode" if ends[0] == 1 else f"mean of {ends[0]:,} episodes"
    axes.plot(ends, rewards, color=ORANGE, alpha=0.35, linewidth=0.6, label=raw)
    axes.plot(ends, history.smoothed(rewards), color=RED, label="moving mean")
    y = Scale(AXIS_LABELS[CurveName.REWARD], limits=later_limits([(ends, rewards)], None))
    finish_axes(axes, Scale("episode"), y)
    axes.legend(
        loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, ncols=2, handlelength=1.5
    )
