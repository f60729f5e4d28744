"""One variant on one seed: the job that threads, processes and clusters are all given."""

from collections.abc import Mapping
from time import perf_counter
from typing import Any, NamedTuple, Protocol

import numpy as np

from qtui.arrays import Indices, Table
from qtui.config.settings import Settings
from qtui.settings import shared
from qtui.slices import Job
from qtui.training import history
from qtui.training.history import CurveName
from qtui.training.run import Run
from qtui.training.score_curve import sample_budget
from qtui.training.scoring import is_dear, scoring

_POINTS = 50
_MOST_POINTS = 400


class Signal(Protocol):
    def is_set(self) -> bool: ...


class Trial(NamedTuple):
    """Its size does not depend on the number of episodes."""

    seed: int
    steps: int
    seconds: float
    late_reward: float
    curves: dict[CurveName, tuple[Indices, Table]]

    @property
    def score(self) -> float:
        return float(self.curves[CurveName.SCORE][1][-1])

    def episodes_to(self, target: float | None) -> float:
        """The first scored episode at the target that is not luck: on average it stays there."""
        if target is None:
            return np.inf
        episodes, scores = self.curves[CurveName.SCORE]
        from_then_on = np.cumsum(scores[::-1])[::-1] / np.arange(len(scores), 0, -1)
        holds = (scores >= target) & (from_then_on >= target - 1e-9)
        return float(episodes[holds].astype(float).min(initial=np.inf))


def late_episodes(episodes: int) -> int:
    """The last tenth of a run, but from 100 to 1,000 episodes."""
    return min(max(episodes // 10, 100), 1000, episodes)


def run_trial(choices: Mapping[str, Any], seed: int, stop: Signal | None = None) -> Trial | None:
    """None if it was stopped."""
    job = _trial(choices, seed)
    try:
        while not (stop and stop.is_set()):
            next(job)
    except StopIteration as end:
        trial: Trial = end.value
        return trial
    return None


def _trial(choices: Mapping[str, Any], seed: int) -> Job[Trial]:
    run = Run(Settings(**{**choices, "seed": seed}))
    run.prepare()
    started, episodes = perf_counter(), run.settings[shared.EPISODES]
    world, checkpoints, scores = run.world, _checkpoints(run), []
    for checkpoint in checkpoints.tolist():
        episodes_before, steps_before = run.episodes, run.steps
        while run.episodes < checkpoint:
            yield
            run.play(until_episode=checkpoint)
        if is_dear(world) and checkpoint < episodes:
            budget = sample_budget(world, checkpoint - episodes_before, run.steps - steps_before)
            score = yield from scoring(world, run.policy, seed, run.mode, budget)
        else:
            score = yield from run.curve.scoring(run.policy, run.steps)
        scores.append(score.value)
    late = run.recent(late_episodes(episodes))[:, history.REWARD]
    curves = {CurveName.SCORE: (checkpoints, np.array(scores)), **_training_curves(run)}
    return Trial(
        seed, run.steps, perf_counter() - started, float(late.sum()) / max(len(late), 1), curves
    )


def _checkpoints(run: Run) -> Indices:
    """Evenly spaced; and where scoring is cheap, closer at first, when quick learners learn."""
    episodes = run.settings[shared.EPISODES]
    points = np.linspace(0, episodes, 21 if run.curve.is_cheap else 6)
    if is_dear(run.world):
        points = np.ceil(points[1:])  # an untrained policy may well loop until the step limit
    if run.curve.is_cheap and episodes > 50:
        early = np.geomspace(10, episodes / 5, 12)
        points = np.append(points, [float(f"{point:.2g}") for point in early])
    return np.unique(points.round().astype(np.int64))


def _training_curves(run: Run) -> dict[CurveName, tuple[Indices, Table]]:
    every = run.settings[shared.REPORT_EVERY]
    if not every or run.episodes > every * _MOST_POINTS:
        every = max(-(-run.episodes // _POINTS), 1)
    edges = np.append(np.arange(0, run.episodes, every), run.episodes)
    ends, means = run.binned()
    totals = np.cumsum(means * np.diff(ends, prepend=0)[:, None], axis=0)
    curves = {}
    for name, column in ((CurveName.REWARD, history.REWARD), (CurveName.STEPS, history.STEPS)):
        so_far = np.interp(edges, np.append(0, ends), np.append(0, totals[:, column]))
        curves[name] = edges[1:], np.diff(so_far) / np.diff(edges)
    return curves
