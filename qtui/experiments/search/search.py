"""Tries many settings on few seeds, the promising on more, and the winner on fresh ones."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from time import perf_counter
from typing import Any

import numpy as np

from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.experiments.measures import Measure
from qtui.experiments.pools import TrialTask
from qtui.experiments.runner import Runner
from qtui.experiments.search.findings import Effect, Findings, Gain, Stage
from qtui.experiments.search.space import Bounds, Space
from qtui.experiments.statistics import mean_and_margin
from qtui.experiments.trial import Trial
from qtui.settings import Setting, shared

TRIALS = Setting(
    "trials", 320, "Settings to try. Default 320, or fewer if runs are long.", low=1, high=5000
)
_FEWEST_TRIALS = 24
_STEPS, _PYTHON_STEPS = 2e9, 4e7
"""About what a search may take by default: compiled, and not."""
_RUNS_A_TRIAL = 8
_BATCH = 8
"""Never the number of cores, or that would change the answer."""
_FIRST_SEEDS, _MORE_SEEDS, _FINAL_SEEDS = 3, 8, 16
_PROMISING = 0.25
_MOST_FINALISTS = 16
_FEWEST_FRESH, _MOST_FRESH = 16, 96
_CURVE_SEEDS = 4
_FAR = 10**6
"""The search's seeds begin this far beyond the fresh ones."""
_GIVES_CURVE = {
    Measure.SCORE: Measure.SPEED,
    Measure.SPEED: Measure.SPEED,
    Measure.REWARD: None,
    Measure.ERROR: Measure.ERROR,
    Measure.MEAN_ERROR: Measure.MEAN_ERROR,
}
"""The least that a trial must measure, to have the curve that goes with a measure."""


@dataclass(eq=False)
class _Candidate:
    changes: Mapping[str, Any]
    results: dict[int, float] = field(default_factory=dict)
    """By seed."""
    curves: dict[int, Trial] = field(default_factory=dict)
    error: str = ""

    @property
    def mean(self) -> float:
        """The order in which the runs finished leaves no trace in it."""
        return math.fsum(self.results.values()) / len(self.results)

    @property
    def trials(self) -> tuple[Trial, ...]:
        return tuple(self.curves[seed] for seed in sorted(self.curves))


class _CancelledError(Exception):
    pass


class Search:
    """One thread calls `run`. Any may call `cancel` and read `findings`."""

    def __init__(
        self,
        settings: Settings,
        over: Mapping[str, Bounds] | None = None,
        measure: Measure = Measure.SCORE,
        trials: int | None = None,
        guided: bool = True,
    ) -> None:
        """Unless it is `guided` it tries settings at random, which is for the benchmark."""
        self._start, self._measure, self._trials, self._guided = settings, measure, trials, guided
        self._space = Space(settings, over or {}, measure)
        if measure.is_an_error and not settings.world.exact:
            raise QtuiError(f"The optimal values of {settings.world.title} are not known.")
        self._sign = -1 if measure.lower_wins else 1
        self._runner = Runner()
        self._started = perf_counter()
        self._on_progress: Callable[[Findings], None] = lambda _: None
        self.findings = Findings(settings, settings, self._space, measure, trials or TRIALS.default)

    def cancel(self) -> None:
        self._runner.cancel()

    def run(
        self,
        jobs: int | None = None,
        address: str | None = None,
        on_progress: Callable[[Findings], None] = lambda _: None,
    ) -> None:
        """`findings` keeps the best so far, if this is cancelled, is interrupted or raises."""
        self._on_progress = on_progress
        with self._runner.opened([self._start], jobs, address, _MOST_FRESH):
            self._started = perf_counter()
            try:
                self._check(self._halve(self._explore()))
            except _CancelledError:
                return

    def _explore(self) -> list[_Candidate]:
        with warnings.catch_warnings(action="ignore"):  # in a notebook, tqdm asks for widgets
            from qtui.experiments.search.sampler import Sampler

        start = _Candidate({})
        self._train([start], self._seeds(_CURVE_SEEDS), whole=True)
        planned = self._trials or self._affordable(start)
        best = self._runner.bests.get(self._start.world)
        self._note(planned=planned, best=best, baseline=self._mean(start), start_runs=start.trials)
        at_random = min(10 * _BATCH, planned // 3) if self._guided else planned
        sampler = Sampler(self._space, self._start[shared.SEED], at_random)
        tried: list[_Candidate] = []
        known: dict[tuple[Any, ...], _Candidate] = {}
        leader = start
        while len(tried) < planned:
            points = sampler.ask(min(_BATCH, planned - len(tried)))
            changes = map(self._space.changes_at, points)
            batch = [known.setdefault((*each.values(),), _Candidate(each)) for each in changes]
            tried += batch
            self._train(batch, self._seeds(_FIRST_SEEDS))
            bar = sorted(map(self._merit, tried))[int(len(tried) * (1 - _PROMISING))]
            promising = [each for each in batch if self._merit(each) >= bar]
            self._train(promising, self._seeds(_MORE_SEEDS))
            sampler.tell([*map(self._merit, batch)])
            leader = self._lead(max([leader, *promising], key=self._merit))
            self._note(
                tried=len(tried),
                failed=sum(bool(each.error) for each in tried),
                first_error=next((each.error for each in tried if each.error), ""),
            )
        return [*known.values()]

    def _halve(self, tried: list[_Candidate]) -> _Candidate:
        """Successive halving: each round doubles the seeds, and keeps the better half."""
        self._note(stage=Stage.NARROWING)
        ranked = sorted(tried, key=self._merit, reverse=True)
        count, seeds = min(max(self.findings.planned // 10, 2), _MOST_FINALISTS), _FINAL_SEEDS
        while count > 1:
            self._train(ranked[:count], self._seeds(seeds))
            ranked = sorted(ranked[:count], key=self._merit, reverse=True) + ranked[count:]
            ranked.sort(key=lambda each: bool(each.error))
            self._lead(ranked[0])
            count, seeds = count // 2, seeds * 2
        if ranked[0].error:
            raise QtuiError(f"Every trial failed. {ranked[0].error}")
        return ranked[0]

    def _check(self, found: _Candidate) -> None:
        """On seeds that have had no say in the choice."""
        self._note(stage=Stage.CHECKING)
        first = self._start[shared.SEED]
        count = min(max(self.findings.planned // 2, _FEWEST_FRESH), _MOST_FRESH)
        seeds = [(first + n) % 2**53 for n in range(count)]
        start, winner = _Candidate({}), _Candidate(found.changes)
        self._train([start, winner], seeds, whole=True)
        if start.error and winner.error:
            raise QtuiError(f"Every trial failed. {winner.error}")
        gained = None if start.error or winner.error else self._gain(winner, start)
        improved = gained.is_clear if gained else not winner.error
        kept = winner if improved else start
        self._note(
            stage=Stage.WEIGHING,
            settings=self._start.replace(**kept.changes),
            score=self._mean(kept),
            baseline=self._mean(start),
            best_runs=winner.trials if improved else (),
            start_runs=() if start.error else start.trials,
            start_error=start.error,
            fresh_seeds=count,
            improved=improved,
            gain=gained,
        )
        effects = self._weigh(winner, seeds[: max(count // 3, _FEWEST_FRESH)]) if improved else ()
        self._note(stage=Stage.DONE, effects=effects)

    def _weigh(self, winner: _Candidate, seeds: Sequence[int]) -> tuple[Effect, ...]:
        """What is lost when each setting alone is put back where it began."""
        without = {
            setting: _Candidate({**winner.changes, setting.name: self._start[setting]})
            for setting in self._space.settings
            if winner.changes[setting.name] != self._start[setting]
        }
        self._train([*without.values()], seeds)
        return tuple(
            Effect(setting, None if each.error else self._gain(winner, each))
            for setting, each in without.items()
        )

    def _lead(self, leader: _Candidate) -> _Candidate:
        """Show it as the best so far, with a curve."""
        if leader.changes and not leader.error:
            shown = _Candidate(leader.changes, curves=leader.curves)
            self._train([shown], self._seeds(_CURVE_SEEDS), whole=True)
            settings = self._start.replace(**leader.changes)
            self._note(settings=settings, score=leader.mean, best_runs=shown.trials)
        elif not leader.changes:
            self._note(score=self._mean(leader))
        return leader

    def _train(
        self, candidates: Sequence[_Candidate], seeds: Sequence[int], whole: bool = False
    ) -> None:
        """On those of the seeds that each still lacks. Only `whole` trials have their curves."""
        candidates = [each for each in dict.fromkeys(candidates) if not each.error]
        only = _GIVES_CURVE[self._measure] if whole else self._measure
        tasks = {
            index: [
                TrialTask({**self._start.chosen, **each.changes}, seed, only)
                for seed in seeds
                if seed not in (each.curves if whole else each.results)
            ]
            for index, each in enumerate(candidates)
        }
        runs, steps = self.findings.runs, self.findings.steps
        for index, outcome in self._runner.train(tasks):
            candidate = candidates[index]
            errors = [outcome] if isinstance(outcome, str) else []
            for trial in () if isinstance(outcome, str) else outcome:
                runs, steps = runs + 1, steps + trial.steps
                if math.isfinite(value := trial.measure(self._measure)):
                    candidate.results[trial.seed] = value
                    candidate.curves |= {trial.seed: trial} if whole else {}
                else:
                    errors.append(f"Its {self._measure} could not be measured.")
            # The least, so that the order in which they came leaves no trace.
            candidate.error = min(filter(None, [candidate.error, *errors]), default="")
        self._note(runs=runs, steps=steps)
        if self._runner.is_cancelled:
            raise _CancelledError

    def _affordable(self, start: _Candidate) -> int:
        if start.error:
            return 2 * _FEWEST_TRIALS
        steps = _RUNS_A_TRIAL * np.mean([trial.steps for trial in start.trials])
        budget = _PYTHON_STEPS if self._runner.needs_python else _STEPS
        return min(max(int(budget / steps), _FEWEST_TRIALS), TRIALS.default)

    def _seeds(self, count: int) -> list[int]:
        return [(self._start[shared.SEED] + _FAR + n) % 2**53 for n in range(count)]

    def _mean(self, candidate: _Candidate) -> float | None:
        return None if candidate.error else candidate.mean

    def _merit(self, candidate: _Candidate) -> float:
        return -math.inf if candidate.error else self._sign * candidate.mean

    def _gain(self, ours: _Candidate, theirs: _Candidate) -> Gain:
        differences = [ours.results[seed] - value for seed, value in sorted(theirs.results.items())]
        return Gain(*map(float, mean_and_margin(self._sign * np.array(differences))))

    def _note(self, **news: Any) -> None:
        self.findings = replace(self.findings, seconds=perf_counter() - self._started, **news)
        self._on_progress(self.findings)
