"""Planners side by side: their sweeps, their time and how they converge."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any

from qtui.api.export import as_path, csv_bytes, save_comparison, write
from qtui.api.result import Description, Result
from qtui.api.solve import Solution, settings_used
from qtui.config.settings import Settings
from qtui.experiments.panels import naming_columns, with_panels
from qtui.experiments.planners import PLANNER_CURVES, PlannerResult, PlannerSummary
from qtui.experiments.variants import Experiment, Variant
from qtui.planning.planner import MOST_SWEEPS, POLICY_ITERATION
from qtui.text import brief, counted
from qtui.training.history import CurveName

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TIMINGS = 5
_LONG_SECONDS = 0.5
"""What takes longer is timed only once, since noise is then a small share of it."""


@dataclass(frozen=True, repr=False)
class PlannerComparison(Result, PlannerSummary):
    interrupted: bool = False

    @property
    def progress(self) -> str:
        size = counted(len(self.experiment.variants), "variant")
        return f"Stopped after {len(self.variants):,} of {size}."

    def table(self) -> list[list[str]]:
        """Headings, and a row for each variant."""
        rows = [["variant", "sweeps", "improving", "ms", "start value", "score"]]
        for each in self.variants:
            sweeps = f"{each.sweeps:,}{'' if each.converged else '+'}"
            score = f"{'' if each.score.exact else '~'}{brief(each.score.value, 4)}"
            effort = sweeps, f"{each.improvements:,}", brief(1000 * each.seconds)
            rows.append([each.label, *effort, brief(each.start_value, 4), score])
        return rows

    def notes(self) -> list[str]:
        """How to read the table."""
        notes = ["Every sweep counts. Those that are not improving only evaluate the policy."]
        if not all(each.converged for each in self.variants):
            notes.append("+ means that the values had not settled. Try a gamma below 1.")
        if not all(each.score.exact for each in self.variants):
            notes.append("~ marks an estimate. The time leaves out estimating the table.")
        return notes

    def save(self, path: str | PathLike[str]) -> None:
        """A row for each variant (.csv), everything (.json), or the figure (.png...)."""
        save_comparison(self, as_path(path))

    def save_csv(self, path: Path) -> None:
        headings, named = self._named()
        rows = [[*names, *result.measured().values()] for names, result in named]
        write(path, csv_bytes([[*headings, *self.variants[0].measured()], *rows]))

    def save_curves(self, path: str | PathLike[str]) -> None:
        """As CSV, with a row for each variant and sweep."""
        headings, named = self._named()
        rows: list[list[Any]] = [[*headings, "sweep", "change", "start_value"]]
        for names, result in named:
            curves = zip(*(result.curves[name].tolist() for name in PLANNER_CURVES), strict=True)
            rows += ([*names, sweep, *values] for sweep, values in enumerate(curves, 1))
        write(as_path(path), csv_bytes(rows))

    def figure(
        self, curves: str | Iterable[str] | None = None, against: str | None = None
    ) -> "Figure":
        """Sweeps and time, `against` a setting if one varies; and the `curves` of convergence."""
        from qtui.render.planner_figure import planners_figure

        return planners_figure(self, with_panels(self.experiment, curves, against, PLANNER_CURVES))

    def to_dict(self) -> dict[str, Any]:
        """What `qtui compare --json` prints for planners."""
        complete = len(self.variants) == len(self.experiment.variants)
        return {"complete": complete, "winner": None, "variants": [*map(_json, self.variants)]}

    def _named(self) -> tuple[list[str], Iterator[tuple[list[str], PlannerResult]]]:
        headings, names = naming_columns(self.experiment, [v.settings for v in self.variants])
        return headings, zip(names, self.variants, strict=True)

    def _describe(self) -> Description:
        lines = self.notes() + ([self.progress] if self.interrupted else [])
        return Description(self.title, lines, self.table())


def _json(result: PlannerResult) -> dict[str, Any]:
    used = settings_used(result.settings.world.exact)
    return {
        "label": result.label,
        "method": result.method,
        "settings": {k: v for k, v in result.settings.as_dict().items() if k in used},
        **result.measured(),
        "curves": {n.replace(" ", "_"): curve.tolist() for n, curve in result.curves.items()},
    }


def settings_of(variant: Variant) -> Settings:
    return Settings(**{name: value for name, value in variant.choices.items() if name != "agent"})


def compare_planners(
    experiment: Experiment, on_progress: Callable[[int], None] = lambda _: None
) -> PlannerComparison:
    """One at a time, so that none slows another. Ctrl+C returns those that have finished."""
    every, results = [*map(settings_of, experiment.variants)], []
    try:
        for variant, settings in zip(experiment.variants, every, strict=True):
            results.append(_measure(variant.label, Solution(settings, variant.choices["agent"])))
            on_progress(len(results))
    except KeyboardInterrupt:
        return PlannerComparison(experiment, results, interrupted=True)
    return PlannerComparison(experiment, results)


def _measure(label: str, solution: Solution) -> PlannerResult:
    solution.prepare()
    estimating = solution.seconds
    solution.plan(as_the_textbook=True)
    seconds, planner = solution.seconds - estimating, solution.planner
    score = solution.score()
    if seconds < _LONG_SECONDS:
        seconds = min(_time_again(solution) for _ in range(_TIMINGS))
    curves = {CurveName.CHANGE: planner.changes, CurveName.START_VALUE: planner.start_values}
    return PlannerResult(
        label,
        str(solution.method),
        solution.settings,
        planner.rounds if solution.method is POLICY_ITERATION else planner.sweeps,
        planner.converged,
        seconds,
        score,
        solution.best(),
        {name: curve.copy() for name, curve in curves.items()},
    )


def _time_again(solution: Solution) -> float:
    """Without the pauses for Ctrl+C, which on a small world take longer than the sweeps."""
    solution.restart()
    planner, started = solution.planner, perf_counter()
    while not planner.done:
        planner.sweep(MOST_SWEEPS)
    return perf_counter() - started
