"""`qtui.Run`: a run that can also save, draw and describe itself."""

from collections.abc import Callable
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from qtui.agents.base import Holds
from qtui.analysis.diagnose import Finding, diagnosing
from qtui.analysis.report import Period, Report
from qtui.analysis.table_view import TableView
from qtui.analysis.value_list import is_listed, value_list
from qtui.api.export import as_path, export_run
from qtui.api.result import (
    Description,
    Result,
    kept_if_stopped,
    score_line,
    settings_or_default,
    table_json,
    tell,
)
from qtui.arrays import Table, masked
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.jit import Mode
from qtui.settings import shared
from qtui.slices import finish
from qtui.text import brief, counted
from qtui.training import history, run
from qtui.training.continuing import finding_if_continuing
from qtui.training.optimum import Problem, optimum_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Run(Result, run.Run):
    """One agent learning one world. A seed fixes the result, however it is paused or saved."""

    _report: Report | None = None

    def __init__(self, settings: Settings | None = None, *, mode: Mode | None = None) -> None:
        super().__init__(settings_or_default(settings), mode=mode)

    def train(
        self, episodes: int | None = None, watch: Callable[[Self], None] | None = None
    ) -> Self:
        """Train until so many episodes are done in all; by default, the setting `episodes`.

        `watch` is called every few milliseconds. After Ctrl+C the run is whole, and can go on.
        """
        until = self.settings[shared.EPISODES] if episodes is None else episodes
        report = Report(self.settings, self.episodes, until)

        def after_slice(_: Self) -> None:
            if new := self.episodes - report.done:
                report.add(self.recent(new)[:, history.REWARD])
                self._report = report
            if watch:
                watch(self)
            tell(*self.take_notices())

        with kept_if_stopped(self):
            return super().train(until, after_slice)

    @property
    def title(self) -> str:
        return f"{self.world.title} · {self.settings.method.name} · seed {self.settings.seed}"

    @property
    def values(self) -> Table:
        """Each state's highest Q, and 0 at an ending. NaN if the table holds no values."""
        if self.settings.method.holds is not Holds.VALUES:
            return np.full(len(self.q), np.nan)
        return np.where(self.world.playable, masked(self.q, self.allowed).max(axis=1), 0.0)

    @property
    def report(self) -> list[Period]:
        """The rewards of the latest call of `train`, period by period."""
        return self._report.periods if self._report else []

    def diagnosis(self) -> list[Finding]:
        """Why it is not doing well, the likeliest cause first."""
        return finish(diagnosing(self, self.score().value, self.best()))

    def save(self, path: str | PathLike[str]) -> None:
        """The run (.qtui), its table (.npy, .csv, .pkl), settings (.toml) or figure (.png...)."""
        tell(*export_run(self, as_path(path)))

    def figure(self) -> "Figure":
        """The policy, the score, the rewards and the convergence, as a matplotlib figure."""
        from qtui.render.figures import run_figure

        return run_figure(self)

    def to_dict(self) -> dict[str, Any]:
        """What `qtui train --json` prints."""
        score = self.score()
        return {
            "settings": self.settings.as_dict(),
            "episodes": self.episodes,
            "steps": self.steps,
            "seconds": self.seconds,
            "score": score.value,
            "exact": score.exact,
            "interval": [score.value - score.margin, score.value + score.margin],
            "best": self.best(),
            "diagnosis": [str(finding) for finding in self.diagnosis()],
            "prefill_steps": self.warm_up_steps,
            "report": [period.as_dict() for period in self.report],
            "curves": {
                str(name): {"episodes": episodes.tolist(), "values": values.tolist()}
                for name, (episodes, values) in self.convergence_curves().items()
            },
            **table_json(self.world, self.q, self.policy, self.values),
        }

    def result_lines(self) -> list[str]:
        """The score and any diagnosis, in words."""
        steps = self.world.episode_limit if self.is_continuing else None
        score = score_line(self.score(), self.best(), self.world.score_episodes, steps)
        return [
            *self._start_value_lines(),
            score,
            *(f"! {finding}" for finding in self.diagnosis()),
        ]

    @property
    def is_continuing(self) -> bool:
        """Whether the world is meant to go on for ever, so that values say more than a score."""
        return finish(finding_if_continuing(self.world, self.mode))

    def _start_value_lines(self) -> list[str]:
        if not self.is_continuing or self.settings.method.holds is not Holds.VALUES:
            return []
        model, gamma = self.world.model, brief(self.settings.gamma, 6)
        learned = model.at_the_start(self.values[model.rows])
        line = f"At gamma {gamma}, the table values the start at {learned:.4f}"
        if optimum := optimum_of(self.world, Problem.of(self.settings), self.mode):
            line += f"; its optimal value is {model.at_the_start(optimum.values[model.rows]):.4f}"
        return [line]

    def _describe(self) -> Description:
        done = f"{counted(self.episodes, 'episode')}, {counted(self.steps, 'step')}"
        try:
            table = TableView.of_run(self)
            rows = value_list(table) if self.is_continuing and is_listed(table, True) else []
            return Description(self.title, [done, *self.result_lines()], rows)
        except QtuiError as error:  # the user's environment fails while it is played
            return Description(self.title, [done, f"No score. {error}"])
