"""Figures for a report. Importing this needs matplotlib."""

import io
import textwrap
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qtui.analysis.table_view import TableView
from qtui.config.settings import Settings
from qtui.experiments.summary import CURVES, Summary
from qtui.planning.planner import Planner
from qtui.render.policy_figure import draw_policy, ink_on
from qtui.text import brief
from qtui.training import history
from qtui.training.history import CurveName
from qtui.training.run import Run
from qtui.training.scoring import Score

# Okabe and Ito's colours, which stay apart with any kind of colour blindness.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000", "#999999")
_STYLE: dict[Any, Any] = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "font.size": 9.5,
    "legend.frameon": False,
    "savefig.dpi": 170,
    "svg.fonttype": "none",
    "text.parse_math": False,  # users' labels stay text
}


class StyledFigure(Figure):
    """matplotlib reads much of a style only as it draws, so this one carries its own."""

    def draw(self, renderer: Any) -> None:
        with matplotlib.rc_context(_STYLE):
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context(_STYLE):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        """Jupyter shows a plain `Figure` only once pyplot has been used."""
        self.savefig(buffer := io.BytesIO(), format="png", dpi=100)
        return buffer.getvalue()


def run_figure(run: Run) -> Figure:
    """A table that was planned or imported has no curves to go with it."""
    with matplotlib.rc_context(_STYLE):
        figure = StyledFigure((11 if run.episodes else 6, 5), layout="constrained")
        layout: Any = [["map", "score"], ["map", "reward"]] if run.episodes else [["map"]]
        axes = figure.subplot_mosaic(layout)
        draw_policy(figure, axes["map"], TableView.of_run(run))
        result = _in_words(run.score())
        about = f"score {result}"
        if run.episodes:
            about = f"{run.settings.method.name} · {run.episodes:,} episodes"
            _draw_scores(axes["score"], run, f"Score of the greedy policy: {result}")
            _draw_rewards(axes["reward"], run)
        figure.suptitle(f"{run.world.title} · {about}", weight="bold")
        return figure


def plan_figure(settings: Settings, planner: Planner, score: Score) -> Figure:
    world, values = settings.world, planner.start_values
    changes = np.where(planner.changes > 0, planner.changes, np.nan)  # a log scale has no 0
    with matplotlib.rc_context(_STYLE):
        figure = StyledFigure((11, 5), layout="constrained")
        axes = figure.subplot_mosaic([["map", "value"], ["map", "change"]])
        about = f"gamma {settings.gamma:g} · {planner.sweeps:,} sweeps · score {_in_words(score)}"
        method = planner.method + ("" if world.exact else " on an estimated table")
        figure.suptitle(f"{world.title} · {method}\n{about}", weight="bold")
        draw_policy(figure, axes["map"], TableView.of_planner(world, planner))
        sweeps = np.arange(1, len(values) + 1)
        axes["value"].plot(sweeps, values, color=_COLOURS[0])
        axes["change"].plot(sweeps, changes, color=_COLOURS[1])
        axes["change"].set_yscale("log" if np.isfinite(changes).any() else "linear")
        axes["change"].yaxis.set_major_formatter("{x:g}")
        axes["change"].minorticks_off()
        for name, title in (("value", "Value of the start"), ("change", "Largest change")):
            _finish_curve(axes[name], title, None)
            axes[name].set_xlabel("sweep")
        return figure


def _in_words(score: Score) -> str:
    kind = "exact" if score.exact else f"estimated, ± {brief(score.margin, 2)}"
    return f"{brief(score.value, 4)} ({kind})"


def _draw_scores(axes: Axes, run: Run, title: str) -> None:
    axes.plot(*run.scores(), ".", color=_COLOURS[0], markersize=4, clip_on=False)
    _finish_curve(axes, title, run.best())
    if run.world.exact:
        axes.legend(loc="best")
    for change in run.changes:
        axes.axvline(change.episode, color="grey", linestyle=":", linewidth=1)


def _draw_rewards(axes: Axes, run: Run) -> None:
    ends, means = run.binned()
    rewards = means[:, history.REWARD]
    axes.plot(ends, rewards, color=_COLOURS[1], alpha=0.25, linewidth=0.8)
    axes.plot(ends, history.smoothed(rewards), color=_COLOURS[1])
    _finish_curve(axes, CURVES[CurveName.REWARD], None)


def comparison_figure(summary: Summary) -> Figure:
    with matplotlib.rc_context(_STYLE):
        panels = 2 + summary.experiment.is_a_grid
        shown = [result for result in summary.variants if result.trials][:40]
        columns = min(
            max(len(shown), 1), 130 // (8 + max((len(s.label) for s in shown), default=0)) or 1
        )
        figure = StyledFigure(
            (4.2 * panels + 2, 4.4 + 0.22 * (len(shown) // columns)), layout="constrained"
        )
        axes = figure.subplots(1, panels)
        verdict = textwrap.fill(summary.verdict.text, 120)
        figure.suptitle(f"{summary.title}\n{verdict}", fontsize=11)
        for plot, name in zip(axes, (CurveName.SCORE, CurveName.REWARD), strict=False):
            for index, result in enumerate(shown):
                band, colour = result.band(name), _COLOURS[index % len(_COLOURS)]
                dashes = ("-", "--", ":", "-.")[index // len(_COLOURS) % 4]
                plot.plot(band.episodes, band.mean, dashes, color=colour, label=result.label)
                if name is CurveName.SCORE and result.worst is not None:
                    plot.plot(band.episodes[-1], result.worst, "x", color=colour, clip_on=False)
                plot.fill_between(
                    band.episodes,
                    band.low,
                    band.high,
                    color=colour,
                    alpha=0.18 if len(shown) < 6 else 0.07,
                    linewidth=0,
                )
            _finish_curve(plot, f"{CURVES[name]}: mean and 95% band", summary.best)
        axes[0].plot([], [], "x", color="grey", label="worst seed")
        figure.legend(
            *axes[0].get_legend_handles_labels(),
            loc="outside lower center",
            ncols=columns + 2 * (columns == len(shown)),
        )
        if summary.experiment.is_a_grid:
            _draw_heat(figure, axes[2], summary)
        return figure


def _finish_curve(axes: Axes, title: str, best: float | None) -> None:
    if best is not None:
        axes.axhline(
            best,
            color="grey",
            linestyle="--",
            linewidth=1,
            label=f"best possible, {brief(best, 4)}",
        )
    axes.set(title=title, xlabel="episode")
    axes.margins(x=0)
    axes.grid(alpha=0.25)


def _draw_heat(figure: Figure, axes: Axes, summary: Summary) -> None:
    heat, (down, across) = summary.heat(), summary.experiment.varied
    image = axes.imshow(heat, cmap="viridis", aspect="auto")
    figure.colorbar(image)
    axes.set(title="Mean final score", xlabel=across.key, ylabel=down.key)
    axes.set_xticks(range(len(across.values)), list(map(across.show, across.values)))
    axes.set_yticks(range(len(down.values)), list(map(down.show, down.values)))
    for (row, column), mean in np.ndenumerate(heat):
        if np.isfinite(mean) and len(across.values) <= 8:
            axes.text(column, row, brief(mean), ha="center", va="center", color=ink_on(image, mean))
