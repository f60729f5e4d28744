"""One variant on one seed: the job that threads, processes and clusters are all given."""

from collections.abc import Mapping, Sequence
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
        return self._last(CurveName.SCORE)

    def measure(self, measure: Measure) -> float:
        """NaN if it is not known."""
        match measure:
            case Measure.SCORE:
                return self.score
            case Measure.SPEED:
                return self.mean_of(CurveName.SCORE)
            case Measure.REWARD:
                return self.reward
            case Measure.ERROR:
                return self._last(CurveName.ERROR)
            case Measure.MEAN_ERROR:
                return self._mean_after_episodes(CurveName.ERROR)

    def mean_of(self, name: CurveName) -> float:
        """Over the episodes, with straight lines between samples and a level one to the first."""
        if name not in self.curves:
            return np.nan
        episodes, values = self.curves[name]
        if not episodes[-1]:
            return float(values[-1])
        between = np.diff(episodes) @ (values[1:] + values[:-1]) / 2
        return float((episodes[0] * values[0] + between) / episodes[-1])

    def _mean_after_episodes(self, name: CurveName) -> float:
        """Each sample stands for the episodes since the one before, so the first is left out."""
        if not (curve := self.curves.get(name)) or not (total := curve[0].item(-1)):
            return np.nan
        episodes, values = curve
        return float(values[1:].dot(episodes[1:] - episodes[:-1])) / total

    def _last(self, name: CurveName) -> float:
        return float(curve[1][-1]) if (curve := self.curves.get(name)) else np.nan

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
        early = np.geomspace(5, episodes / 5, 24)
        points = np.append(points, [float(f"{point:.2g}") for point in early])
    return np.unique(points.round().astype(np.int64))


def training_curves(settings: Settings, sums: Table) -> Curves:
    """From the bins of one run's history, or of each of several."""
    episodes, every = settings[shared.EPISODES], settings[shared.REPORT_EVERY]
    if not every or episodes > every * _MOST_POINTS:
        every = 1 if episodes <= _SHORT_RUN else -(-episodes // _POINTS)
    ends = history.bin_ends(episodes)
    points = np.minimum(np.arange(every, episodes + every, every), episodes)
    bins, widths = np.searchsorted(ends, points), np.diff(ends, prepend=0)
    beyond, spans, curves = ends[bins] - points, np.diff(points, prepend=0), {}
    for name, column in ((CurveName.REWARD, history.REWARD), (CurveName.STEPS, history.STEPS)):
        totals = sums[..., : len(ends), column]
        so_far = totals.cumsum(axis=-1).take(bins, axis=-1)
        if beyond.any():  # a point within a bin takes its share
            so_far -= totals.take(bins, axis=-1) * (beyond / widths[bins])
        curves[name] = points, np.diff(so_far, prepend=0) / spans
    return curves | {CurveName.ELAPSED: (points, so_far)}


def mistakes_curve(points: Indices, so_far: Indices) -> Curves:
    """The mean for an episode, since the point before."""
    return {CurveName.MISTAKES: (points[1:], np.diff(so_far) / np.diff(points))}
