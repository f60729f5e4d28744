"""`qtui.solve`: the optimal table, by planning."""

from os import PathLike
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np

from qtui.analysis.table_view import TableView
from qtui.analysis.value_list import is_listed, value_list
from qtui.api.export import FIGURES, as_path, export_run, run_format, write_figure
from qtui.api.result import (
    Description,
    Result,
    kept_if_stopped,
    score_line,
    settings_or_default,
    table_json,
    tell,
)
from qtui.arrays import Indices, Table
from qtui.config.registry import WORLD_SETTINGS
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.files.tables import checked_table
from qtui.jit import Mode, default_mode
from qtui.planning.planner import (
    MOST_SWEEPS,
    PLANNERS,
    POLICY_ITERATION,
    PROBLEM,
    TOLERANCE,
    VALUE_ITERATION,
    Planner,
    PlanningMethod,
)
from qtui.settings import Setting
from qtui.settings.shared import SEED
from qtui.slices import Job, deferred_interrupts, finish
from qtui.text import brief, counted
from qtui.training.continuing import finding_if_continuing
from qtui.training.estimate import COMPILED_SAMPLES, GYMNASIUM_SAMPLES, Estimator
from qtui.training.run import Run
from qtui.training.scoring import Score, finding_best, near_best, scoring

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qtui.api.evaluate import Gradable

METHOD = Setting("method", str(VALUE_ITERATION), "How to plan.", choices=[*map(str, PLANNERS)])
SWEEPS = Setting("sweeps", MOST_SWEEPS, "Stop after so many sweeps.", low=1, high=MOST_SWEEPS)
SAMPLES = Setting(
    "samples",
    COMPILED_SAMPLES,
    "Steps from which to estimate the table of a world that has none: by default "
    f"{COMPILED_SAMPLES:,}, or {GYMNASIUM_SAMPLES:,} through Gymnasium.",
    low=1,
    high=1e12,
)


def settings_used(exact: bool = False) -> tuple[str, ...]:
    """The seed matters only to a table that is estimated."""
    used = *WORLD_SETTINGS, *(setting.name for setting in (*PROBLEM, TOLERANCE))
    return used if exact else (*used, SEED.name)


def solve(
    settings: Settings | None = None,
    method: str = METHOD.default,
    sweeps: int | None = None,
    samples: int | None = None,
    policy: "Gradable | None" = None,
) -> "Solution":
    """Plan by "value-iteration" or "policy-iteration", until the values settle or for `sweeps`.

    For a world that has no exact table, one is first estimated from `samples` real steps.
    With a `policy`, which is "random" or anything that `evaluate` takes, it finds its values.
    """
    solution = make_solution(settings_or_default(settings), method, sweeps, samples, policy)
    with kept_if_stopped(solution):
        solution.plan()
    return solution


def make_solution(
    settings: Settings,
    method: str,
    sweeps: int | str | None,
    samples: int | str | None,
    policy: "Gradable | None",
) -> "Solution":
    """Before its first sweep."""
    if policy is None:
        return Solution(settings, method, sweeps, samples=samples)
    if method != METHOD.default:
        raise QtuiError(
            f"A policy is evaluated as it is, so it cannot go with the method {method}."
        )
    from qtui.api.policy import PolicyValues  # here, since that module imports this one

    return PolicyValues(settings, policy, sweeps)


class Solution(Result):
    """A planned table, with the history of the sweeps that made it."""

    def __init__(
        self,
        settings: Settings,
        method: str,
        sweeps: int | str | None = None,
        mode: Mode | None = None,
        samples: int | str | None = None,
    ) -> None:
        self.settings, self.world, self._mode = settings, settings.world, mode or default_mode()
        self.method = PlanningMethod(METHOD.parse(method))
        self._most_sweeps = SWEEPS.parse(SWEEPS.default if sweeps is None else sweeps)
        samples = None if samples is None else SAMPLES.parse(samples)
        self.estimator = None if self.world.exact else Estimator(settings, samples, self._mode)
        self.restart()
        self.seconds = 0.0

    def prepare(self) -> None:
        """Do all that comes before the first sweep: estimate the table if need be, and compile."""
        if self.estimator and self.is_estimating:
            self.estimator.prepare()
            self._run_timed(self._estimating())
        self.planner.prepare()

    def plan(self, as_the_textbook: bool = False) -> None:
        """Sweep to the end. After Ctrl+C the solution is whole, and this can go on.

        `as_the_textbook` rules out shortcuts, which reach the same table by other sweeps.
        """
        self.prepare()
        may_take_shortcuts = not as_the_textbook and self._most_sweeps == MOST_SWEEPS
        self._run_timed(self.planner.solving(may_take_shortcuts))

    def _run_timed(self, job: Job[Any]) -> None:
        started = perf_counter() - self.seconds
        with deferred_interrupts() as allow_interrupt:
            for _ in job:
                self.seconds = perf_counter() - started
                allow_interrupt()

    def _estimating(self) -> Job[None]:
        while self.is_estimating:
            self.estimate()
            yield

    def estimate(self) -> None:
        """Spend one slice on the steps that must be counted before the first sweep."""
        if self.estimator and self.is_estimating:
            self.estimator.work()
            if self.estimator.done:
                self.restart()

    def restart(self) -> None:
        """Go back to before the first sweep."""
        model, most = self.estimator.model if self.estimator else None, self._most_sweeps
        self.planner = Planner(self.world, self.settings, self.method, self._mode, most, model)
        self._scores: dict[int, Score] = {}

    @property
    def is_estimating(self) -> bool:
        return bool(self.estimator and not self.estimator.done)

    @property
    def exact(self) -> bool:
        """Whether the table planned on is the world's own, and not an estimate."""
        return not self.estimator

    @property
    def q(self) -> Table:
        """An action that is not allowed has minus infinity.

        In an estimated table it has the lowest value instead: that world's masks are not known
        beforehand, so the numbers alone must keep a greedy policy from taking it.
        """
        q = self.planner.table()
        return q if self.exact else np.maximum(q, q[np.isfinite(q)].min() - 1)

    @property
    def policy(self) -> Indices:
        return self.planner.policy.copy()

    @property
    def values(self) -> Table:
        return np.where(self.world.playable, self.planner.values, 0.0)

    @property
    def sweeps(self) -> int:
        return self.planner.sweeps

    @property
    def converged(self) -> bool:
        return self.planner.converged

    @property
    def history(self) -> list[dict[str, float]]:
        """For each sweep: its number, its largest change, and what the start was then worth."""
        pairs = zip(self.planner.changes.tolist(), self.planner.start_values.tolist(), strict=True)
        return [
            {"sweep": sweep, "change": change, "start_value": value}
            for sweep, (change, value) in enumerate(pairs, 1)
        ]

    @property
    def title(self) -> str:
        method = self.method + ("" if self.exact else " on an estimated table")
        return f"{self.world.title} · {method} · gamma {brief(self.settings.gamma, 6)}"

    def score(self) -> Score:
        """How good the policy is, undiscounted and within the step limit."""
        if self.sweeps not in self._scores:
            self._scores = {self.sweeps: finish(self._scoring())}
        return self._scores[self.sweeps]

    def _scoring(self) -> Job[Score]:
        return scoring(self.world, self.policy, self.settings[SEED], self._mode)

    @property
    def is_continuing(self) -> bool:
        """Whether the world is meant to go on for ever, so that values say more than a score."""
        return finish(finding_if_continuing(self.world, self._mode))

    def best(self) -> float | None:
        return finish(finding_best(self.world, self._mode))

    def notices(self) -> list[str]:
        """Why the score may be less than the user expects."""
        if self.is_estimating:
            return ["Nothing is planned yet: the table was still being estimated."]
        if not self.converged:
            cure = " Try a gamma below 1." if self.sweeps == MOST_SWEEPS else ""
            return [f"The values had not settled after {counted(self.sweeps, 'sweep')}.{cure}"]
        gamma, best = self.settings.gamma, self.best()
        if (
            best is None
            or self.score().value >= near_best(best)
            or gamma == 1
            or self.is_continuing
        ):
            return []
        return [
            f"This table is optimal for gamma {brief(gamma, 6)}, which discounts distant rewards. "
            "The score does not: try a gamma nearer 1."
        ]

    def result_lines(self) -> list[str]:
        """The work done and the score, in words."""
        effort = counted(self.sweeps, "sweep")
        if self.method is POLICY_ITERATION:
            effort += f" in {counted(self.planner.rounds, 'round')}"
        worth = f"the start is worth {self.planner.start_value:.6f}"
        steps_played = self.world.episode_limit if self.is_continuing else None
        score = score_line(self.score(), self.best(), self.world.score_episodes, steps_played)
        if self.sweeps == MOST_SWEEPS and not self.converged:
            worth = f"the start has come to {self.planner.start_value:.6f}, and has not settled"
        basis = []
        if self.estimator:
            worth = f"by that table, the start is worth {brief(self.planner.start_value, 4)}"
            steps = counted(self.estimator.steps, "real step")
            basis = [f"The table is estimated from {steps}, with seed {self.settings[SEED]}."]
        return [*basis, f"{effort}, {brief(self.seconds, 2)} s; {worth}", score]

    def save(self, path: str | PathLike[str]) -> None:
        """In any of the formats of `Run.save`."""
        tell(*self.export(as_path(path)))

    def export(self, path: Path) -> list[str]:
        """Returns what the user should know about the file."""
        if run_format(path) not in FIGURES:
            return export_run(
                Run.from_table(self.settings, checked_table(self.q, self.world)), path
            )
        write_figure(self.figure(), path)
        return []

    def figure(self) -> "Figure":
        """The policy, and how the values converged, as a matplotlib figure."""
        from qtui.render.figures import plan_figure

        return plan_figure(self.settings, self.planner, self.score())

    def to_dict(self) -> dict[str, Any]:
        """What `qtui solve --json` prints."""
        score, used = self.score(), settings_used(self.exact)
        return {
            "settings": {k: v for k, v in self.settings.as_dict().items() if k in used},
            "method": str(self.method),
            "score": score.value,
            "exact": self.exact,
            "interval": [score.value - score.margin, score.value + score.margin],
            "samples": self.estimator and self.estimator.steps,
            "best": self.best(),
            "start_value": self.planner.start_value,
            "sweeps": self.sweeps,
            "rounds": self.planner.rounds,
            "converged": self.converged,
            "seconds": self.seconds,
            "history": self.history,
            **table_json(self.world, self.planner.table(), self.policy, self.values),
        }

    def _describe(self) -> Description:
        table = TableView.of_planner(self.world, self.planner)
        rows = value_list(table) if is_listed(table, self.is_continuing) else []
        return Description(self.title, [*self.result_lines(), *self.notices()], rows)
