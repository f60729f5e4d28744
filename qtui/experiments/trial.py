"""One variant on one seed: the job that threads, processes and clusters are all given."""

from collections.abc import Iterator, Mapping, Sequence
from time import perf_counter
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from qtui.arrays import Indices, Table
from qtui.config.settings import Settings
from qtui.experiments.measures import Measure
from qtui.settings import shared
from qtui.slices import Job
from qtui.training import history
from qtui.training.history import CurveName
from qtui.training.run import Run
from qtui.training.score_curve import sample_budget
from qtui.training.scoring import is_slow_to_score, scoring

T = TypeVar("T")

_POINTS = 50
_MOST_POINTS = 400
_SHORT_RUN = 100
"""Up to so many episodes, the curves have a point for each."""

Curves = dict[CurveName, tuple[Indices, Table]]


class Signal(Protocol):
    def is_set(self) -> bool: ...


class CurvesOfOne(Mapping[CurveName, tuple[Indices, Table]]):
    """One seed's part of a batch's curves. Most are never read, so it is cut out on demand."""

    def __init__(self, curves: Curves, measured: dict[Measure, list[float]], place: int) -> None:
        """`measured` is shared by the batch, whose seeds are all measured at once."""
        self._curves, self._measured, self._place = curves, measured, place

    def __getitem__(self, name: CurveName) -> tuple[Indices, Table]:
        episodes, values = self._curves[name]
        return episodes, values[self._place]

    def __iter__(self) -> Iterator[CurveName]:
        return iter(self._curves)

    def __len__(self) -> int:
        return len(self._curves)

    def measure(self, measure: Measure) -> float:
        if measure not in self._measured:
            if measure.curve not in self._curves:
                return np.nan
            self._measured[measure] = measure.of_curve(*self._curves[measure.curve]).tolist()
        return self._measured[measure][self._place]


class Trial(NamedTuple):
    """Its size does not depend on the number of episodes."""

    seed: int
    steps: int
    seconds: float
    late_reward: float
    curves: Mapping[CurveName, tuple[Indices, Table]]
    """Those that are known, and were asked for."""
    reward: float = np.nan
    """The mean over all the episodes of training."""
    notices: tuple[str, ...] = ()
    """What getting ready had to say, such as that the agent runs as plain Python."""

    @property
    def score(self) -> float:
        return self.measure(Measure.SCORE)

    def measure(self, measure: Measure) -> float:
        """NaN if it is not known."""
        if measure is Measure.REWARD:
            return self.reward
        if isinstance(self.curves, CurvesOfOne):
            return self.curves.measure(measure)
        curve = self.curves.get(measure.curve)
        return float(measure.of_curve(*curve)) if curve else np.nan

    def episodes_to(self, target: float | None) -> float:
        """The first scored episode at the target that is not luck: on average it stays there."""
        if target is None:
            return np.inf
        episodes, scores = self.curves[CurveName.SCORE]
        from_then_on = np.cumsum(scores[::-1])[::-1] / np.arange(len(scores), 0, -1)
        holds = (scores >= target) & (from_then_on >= target - 1e-9)
        return float(episodes[holds].astype(float).min(initial=np.inf))


def median_episodes_to(trials: Sequence[Trial], target: float | None) -> float:
    """Infinite if the median seed never gets there."""
    needed = sorted(trial.episodes_to(target) for trial in trials)
    return needed[len(needed) // 2] if needed else np.inf


def late_episodes(episodes: int) -> int:
    """The last tenth of a run, but from 100 to 1,000 episodes."""
    return min(max(episodes // 10, 100), 1000, episodes)


def run_trial(
    choices: Mapping[str, Any], seed: int, stop: Signal | None = None, only: Measure | None = None
) -> Trial | None:
    """None if it was stopped. With `only`, read no other measure: the work for them is skipped."""
    return unless_stopped(_trial(choices, seed, only), stop)


def unless_stopped(job: Job[T], stop: Signal | None) -> T | None:
    try:
        while not (stop and stop.is_set()):
            next(job)
    except StopIteration as end:
        result: T = end.value
        return result
    return None


def _trial(choices: Mapping[str, Any], seed: int, only: Measure | None) -> Job[Trial]:
    run = Run(Settings(**{**choices, "seed": seed}))
    run.player.prepare() if only else run.prepare()
    notices = tuple(run.take_notices())
    started, episodes = perf_counter(), run.settings[shared.EPISODES]
    checkpoints = checkpoints_of(run) if not only or only.is_over_the_run else np.array([episodes])
    converges, scored = (
        not only or only.curve is name for name in (CurveName.ERROR, CurveName.SCORE)
    )
    world, scores, mistakes = run.world, [], {0: 0}
    for checkpoint in checkpoints.tolist():
        episodes_before, steps_before = run.episodes, run.steps
        while run.episodes < checkpoint:
            yield
            run.play_to_sample(checkpoint) if converges else run.play(until_episode=checkpoint)
        if not only and run.convergence.optimum:
            mistakes[checkpoint] = int(run.nearness().mistakes)
        if is_slow_to_score(world) and checkpoint < episodes:
            budget = sample_budget(world, checkpoint - episodes_before, run.steps - steps_before)
            scores.append((yield from scoring(world, run.policy, seed, run.mode, budget)).value)
        elif scored:
            scores.append((yield from run.curve.scoring(run.policy, run.steps)).value)
    curves = {CurveName.SCORE: (checkpoints, np.array(scores))} if scored else {}
    curves |= {} if only else training_curves(run.settings, run.player.record.history.bins)
    curves |= mistakes_curve(*np.array([*mistakes.items()]).T) if len(mistakes) > 1 else {}
    curves |= run.convergence_curves() if converges else {}
    late = run.recent(late_episodes(episodes))[:, history.REWARD]
    late_reward = float(late.sum()) / max(len(late), 1)
    reward = float(run.totals[history.REWARD]) / episodes if episodes else np.nan
    return Trial(seed, run.steps, perf_counter() - started, late_reward, curves, reward, notices)


def checkpoints_of(run: Run) -> Indices:
    """Evenly spaced; and where scoring is cheap, closer at first, when quick learners learn."""
    episodes = run.settings[shared.EPISODES]
    if run.curve.is_cheap and episodes <= _SHORT_RUN:
        return np.arange(episodes + 1)
    points = np.linspace(0, episodes, 21 if run.curve.is_cheap else 6)
    if is_slow_to_score(run.world):
        points = np.ceil(points[1:])  # an untrained policy may well loop until the step limit
    if run.curve.is_cheap:
        early = [1, *np.geomspace(5, episodes / 5, 24)]
        points = np.append(points, [float(f"{point:.2g}") for point in early])
    return np.unique(points.round().astype(np.int64))


def training_curves(settings: Settings, sums: Table) -> Curves:
    """From the bins of one run's history, or of each of several."""
    episodes, every = settings[shared.EPISODES], settings[shared.REPORT_EVERY]
    if not every or episodes > every * _MOST_POINTS:
        every = 1 if episodes <= _SHORT_RUN else -(-episodes // _POINTS)
    ends = history.bin_ends(episodes)
    points = np.minimum(np.arange(every, episodes + every, every), episodes)
    rewards, steps = (sums[..., : len(ends), column] for column in (history.REWARD, history.STEPS))
    if len(points) == episodes:
        rewards, steps, elapsed = rewards.copy(), steps.copy(), steps.cumsum(axis=-1)
    else:
        earned, elapsed = (_totals_at(points, ends, each) for each in (rewards, steps))
        spans = np.diff(points, prepend=0)
        rewards, steps = (np.diff(each, prepend=0) / spans for each in (earned, elapsed))
    curves = {CurveName.REWARD: rewards, CurveName.STEPS: steps, CurveName.ELAPSED: elapsed}
    return {name: (points, values) for name, values in curves.items()}


def _totals_at(points: Indices, ends: Indices, sums: Table) -> Table:
    """Over all episodes up to each point. One that lies within a bin takes its share of that."""
    bins, widths = np.searchsorted(ends, points), np.diff(ends, prepend=0)
    beyond = (ends[bins] - points) / widths[bins]
    totals: Table = sums.cumsum(axis=-1).take(bins, axis=-1) - sums.take(bins, axis=-1) * beyond
    return totals


def mistakes_curve(points: Indices, so_far: Indices) -> Curves:
    """The mean for an episode, since the point before."""
    return {CurveName.MISTAKES: (points[1:], np.diff(so_far) / np.diff(points))}
