"""`qtui.compare`: variants on many seeds, and which is ahead."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qtui.analysis.diagnose import exploration_unfinished
from qtui.api.curve_rows import curve_rows
from qtui.api.export import as_path, csv_bytes, save_comparison, write
from qtui.api.planners import PlannerComparison, compare_planners
from qtui.api.result import Description, Result, settings_or_default, tell, unless_stopped
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.experiments.compare import Comparison
from qtui.experiments.panels import with_panels
from qtui.experiments.planners import planner_experiment
from qtui.experiments.summary import CURVES, Summary
from qtui.experiments.variants import (
    BUNDLES,
    Variant,
    declare_settings_of,
    make_experiment,
    make_varied,
)
from qtui.experiments.verdict import no_error
from qtui.settings import Setting
from qtui.text import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

JOBS = Setting("jobs", 1, "Runs at once. Default: one a core.", low=1, high=1024)
_COLUMNS = ("seed", "score", "best", "episodes_to_mark", "late_reward", "steps", "seconds")


@dataclass(frozen=True, repr=False)
class ComparisonResult(Result, Summary):
    """The `variants`, each with its trials, and the `verdict`."""

    interrupted: bool = False
    failure: str = ""
    """What ended it early, such as the loss of a cluster."""

    @classmethod
    def of(
        cls, summary: Summary, interrupted: bool = False, failure: str = ""
    ) -> "ComparisonResult":
        return cls(summary.experiment, summary.variants, summary.seconds, interrupted, failure)

    @property
    def progress(self) -> str:
        size = self.experiment.seeds * len(self.variants)
        return f"Stopped after {self.trials:,} of {counted(size, 'run')}."

    @property
    def cautions(self) -> list[str]:
        """Exploring to the end holds some agents back more than others, which sways the verdict."""
        every = [variant.settings for variant in self.variants if variant.settings]
        first = next(filter(None, map(exploration_unfinished, every)), None)
        return [str(first)] if first else []

    @property
    def problems(self) -> list[str]:
        ended = [f"{self.failure} {self.progress}"] if self.failure else []
        return ended + [f"{v.label} failed: {v.error}" for v in self.variants if v.error]

    def table(self, width: float = math.inf) -> list[list[str]]:
        """Headings and a row for each variant, in as many columns as fit."""
        columns, headings = self.columns(width, gap=2), self.headings
        rows = [["variant", *(headings[c] for c in columns)]]
        for result in self.variants:
            no_cells = ["failed" if result.error else "–", *[""] * len(headings)]
            cells = result.cells(self.by) or no_cells
            rows.append([result.label, *(cells[c] for c in columns)])
        return rows

    def save(self, path: str | PathLike[str]) -> None:
        """A row for each variant and seed (.csv), everything (.json), or the figure (.png...)."""
        save_comparison(self, as_path(path))

    def save_csv(self, path: Path) -> None:
        write(path, csv_bytes(self._trial_rows()))

    def save_curves(self, path: str | PathLike[str]) -> None:
        """As CSV, with a row for each variant, seed and sampled episode."""
        write(as_path(path), csv_bytes(curve_rows(self)))

    def figure(
        self, curves: str | Iterable[str] | None = None, against: str | None = None
    ) -> "Figure":
        """A panel for each of the `curves`, and one of the measure `against` a setting."""
        from qtui.render.comparison_figure import comparison_figure

        return comparison_figure(self, with_panels(self.experiment, curves, against, CURVES))

    def _trial_rows(self) -> Iterator[list[Any]]:
        varied = [each for each in self.experiment.varied if each.name not in BUNDLES]
        yield ["variant", *(each.name for each in varied), *_COLUMNS]
        for variant, result in zip(self.experiment.variants, self.variants, strict=True):
            values = [each.show(variant.choices[each.name]) for each in varied]
            for trial in result.trials:
                needed = trial.episodes_to(result.target_score)
                scores = trial.score, result.best, int(needed) if needed < math.inf else None
                effort = trial.steps, round(trial.seconds, 6)
                yield [result.label, *values, trial.seed, *scores, trial.late_reward, *effort]

    def _describe(self) -> Description:
        stopped = [self.progress] if self.interrupted else []
        lines = [self.verdict.text, *self.cautions, *stopped, *self.problems]
        return Description(self.title, lines, self.table())


def compare(
    settings: Settings | Mapping[str, Settings] | Sequence[Settings] | None = None,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: int | None = None,
    *,
    by: str | None = None,
    preset: str | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> ComparisonResult | PlannerComparison:
    """Train every combination in `vary`, such as {"alpha": [0.1, 0.5]}, on 32 seeds or `seeds`.

    `settings` may be several, in a list or by label, such as the winners of two searches.
    `by` is "score", "speed", "reward", "error" or "mean-error". `preset` may list variants.
    The agents may instead be the planners, "value-iteration" and "policy-iteration".
    """
    if isinstance(vary, Settings):
        raise QtuiError("Give the settings to compare together, as compare([first, second]).")
    if not isinstance(vary, Mapping | None):
        raise QtuiError(f'vary is a dict, such as {{"alpha": [0.1, 0.5]}}; not {vary!r}.')
    if isinstance(settings, Mapping | Sequence):
        vary = {"config": _labelled(settings), **(vary or {})}
        settings = None
    choices = {**settings_or_default(settings).chosen, **({"preset": preset} if preset else {})}
    if planners := planner_experiment(choices, (vary or {}).items()):
        return unless_stopped(compare_planners(planners))
    agents = (vary or {}).get("agent")
    declare_settings_of(agents if isinstance(agents, list | tuple) else [])
    varied = [make_varied(name, values) for name, values in (vary or {}).items()]
    comparison = Comparison(make_experiment(choices, varied, seeds, by))
    result = run_comparison(comparison, jobs, cluster)
    tell(*result.notices, *result.problems)
    return unless_stopped(result)


def _labelled(several: Mapping[str, Settings] | Sequence[Settings]) -> list[Variant]:
    """A list's labels are its agents' names, with numbers added unless they all differ."""
    every = [*several.values()] if isinstance(several, Mapping) else [*several]
    if not every or not all(isinstance(each, Settings) for each in every):
        raise QtuiError("Give settings as qtui.Settings(...), or as a list or a dict of those.")
    labels = [each.method.name for each in every]
    if isinstance(several, Mapping):
        labels = [*map(str, several)]
    elif len(set(labels)) < len(labels):
        labels = [f"{label} #{number}" for number, label in enumerate(labels, 1)]
    return [Variant(label, each.chosen) for label, each in zip(labels, every, strict=True)]


def run_comparison(
    comparison: Comparison,
    jobs: int | str | None,
    cluster: str | None,
    on_progress: Callable[[int], None] = lambda _: None,
) -> ComparisonResult:
    """Whatever has finished is returned, however it ends."""
    every, by = [*comparison.settings.values()], comparison.experiment.by
    if by and by.is_an_error and all(no_error([each]) for each in every):
        raise QtuiError(f"{no_error(every)} Judge by score, speed or reward.")
    try:
        comparison.run(None if jobs is None else JOBS.parse(jobs), cluster, on_progress)
    except KeyboardInterrupt:
        return ComparisonResult.of(comparison.summary(), interrupted=True)
    except QtuiError as error:
        if not comparison.finished:
            raise
        return ComparisonResult.of(comparison.summary(), failure=str(error))
    return ComparisonResult.of(comparison.summary())
