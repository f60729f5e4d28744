"""Many seeds of one short run, which share what it costs to set a run up and to measure it.

Each trial has the numbers that `run_trial` gives for its seed.
"""

from time import perf_counter
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.random import Generator

from qtui.agents.base import Agent, Holds, Start
from qtui.agents.counts import sized_for
from qtui.arrays import Indices, Table
from qtui.config.settings import Settings
from qtui.experiments.measures import Measure
from qtui.experiments.trial import (
    Curves,
    CurvesOfOne,
    Trial,
    checkpoints_of,
    late_episodes,
    mistakes_curve,
    training_curves,
)
from qtui.settings import shared
from qtui.slices import Job, Pace
from qtui.training.history import REWARD, STEPS, CurveName
from qtui.training.loop import Record
from qtui.training.many_seeds import PLAY_SEEDS, Place, Results
from qtui.training.nearness import Nearness
from qtui.training.restart import Restart, in_one_block
from qtui.training.run import Run
from qtui.training.schedule import Schedule
from qtui.worlds import World
from qtui.worlds.dynamics import Dynamics

_LEAST_SEEDS, _MOST_SEEDS = 30, 1024
"""For fewer than the least, compiling another kernel would not pay."""
_MOST_EPISODES = 300_000
"""In one batch, as its results are shown only when it ends."""
_MOST_ACTIONS, _MOST_POLICIES = 1_000_000, 101
"""In all the policies of one batch; and how many a run may have."""
_MOST_OUTCOMES = 1_000_000
"""Over the seeds of one batch, each of which may need room to count all of the world's."""
_LEAST_BATCHES = 4

_scores_in: WeakKeyDictionary[World, dict[bytes, float]] = WeakKeyDictionary()
"""By policy, since batches meet many of the same."""


def batch_size(settings: Settings, seeds: int, variants: int) -> int:
    """1, unless the run is short and small, and all of it is qtui's own compiled code."""
    world, method = settings.world, settings.method
    if seeds < _LEAST_SEEDS or world.through_gymnasium or method.supervise or method.warm_up:
        return 1
    if not (world.exact and (episodes := settings[shared.EPISODES])):
        return 1
    fitting = (
        _MOST_ACTIONS // (_MOST_POLICIES * world.table_shape[0]),
        _MOST_EPISODES // episodes,
        _MOST_OUTCOMES // len(world.model.chance),
    )
    return max(min(*fitting, _MOST_SEEDS, seeds * variants // _LEAST_BATCHES), 1)


class Batch:
    def __init__(self, settings: Settings, seeds: range) -> None:
        self._run = run = Run(settings)
        """It is never trained, but lends its world, its schedule and its arrays."""
        self._seeds, self._episodes = seeds, settings[shared.EPISODES]
        self._points = checkpoints_of(run)

    def prepare(self) -> None:
        """Compile now, so that a clock can leave that out."""
        PLAY_SEEDS.choose(self._run.mode, *self._arguments(), Place(), 0)
        self._run.curve.prepare(self._run.policy)
        self._run.convergence.prepare()

    def trials(self) -> Job[list[Trial]]:
        started, run = perf_counter(), self._run
        while not run.convergence.is_ready:
            yield
            run.convergence.work()
        results = yield from self._training()
        curves = {CurveName.SCORE: (self._points, (yield from self._scoring(results)))}
        curves |= training_curves(run.settings, results.bins)
        curves |= self._convergence_curves(Nearness(*results.nearness))
        rewards = results.bins[..., REWARD].sum(axis=1) / self._episodes
        columns = results.steps.tolist(), results.late_reward.tolist(), rewards.tolist()
        seconds = (perf_counter() - started) / len(self._seeds)
        measured: dict[Measure, list[float]] = {}
        return [
            Trial(seed, steps, seconds, late, CurvesOfOne(curves, measured, place), reward)
            for place, (seed, steps, late, reward) in enumerate(
                zip(self._seeds, *columns, strict=True)
            )
        ]

    def _training(self) -> Job[Results]:
        arguments, place, pace = self._arguments(), Place(), Pace(256)
        play, results = PLAY_SEEDS.choose(self._run.mode, *arguments, place, 0), arguments[-1]
        while place.seed < len(self._seeds):
            yield
            pace.start()
            with np.errstate(all="ignore"):
                place = play(*arguments, place, pace.size)
            pace.finish(pace.size)
        return results

    def _arguments(
        self,
    ) -> tuple[Dynamics, Agent, Schedule, Record, Generator, Restart, Results]:
        run, player = self._run, self._run.player
        changing, restart = in_one_block(self._all_that_changes, player.rng, self._seeds)
        agent, visits, bins, doublings = changing
        log = player.record.history._replace(bins=bins, doublings=doublings)
        record = player.record._replace(visits=visits, history=log)
        seeds, points = len(self._seeds), len(self._points)
        results = Results(
            self._points,
            agent.q,
            run.convergence.before,
            run.convergence.reference,
            late_episodes(self._episodes),
            np.empty((len(Nearness._fields), seeds, points)),
            np.empty((1 + seeds * points, len(run.q)), np.uint32),
            np.zeros(1, np.int64),
            np.empty((seeds, points), np.uint32),
            np.empty((seeds, len(bins), STEPS + 1)),
            np.empty(seeds),
            np.empty(seeds, np.int64),
        )
        return player.dynamics, agent, player.schedule, record, player.rng, restart, results

    def _all_that_changes(self) -> tuple[Any, Indices, Table, Indices]:
        run, record = self._run, self._run.player.record
        start = Start(run.settings, run.q.shape, run.world.best_reward, run.player.rng)
        agent = sized_for(run.settings.method.create(start), len(run.world.model.chance))
        return agent, record.visits, record.history.bins[: self._episodes], record.history.doublings

    def _scoring(self, results: Results) -> Job[Table]:
        """An exact score is the same for every seed, so each policy is scored once."""
        known, scores = _scores_in.setdefault(self._run.world, {}), [np.nan]
        for policy in results.policies[1 : results.newest[0] + 1]:
            if (score := known.get(key := policy.tobytes())) is None:
                yield
                score = (yield from self._run.curve.scoring(policy.astype(np.int64))).value
                if len(known) * len(policy) < _MOST_ACTIONS:
                    known[key] = score
            scores.append(score)
        return np.take(scores, results.policy_at)

    def _convergence_curves(self, near: Any) -> Curves:
        run, points = self._run, self._points
        curves = {CurveName.CHANGE: (points[1:], near.change[:, 1:])}
        if run.convergence.optimum:
            if run.settings.method.holds is Holds.VALUES:
                curves[CurveName.ERROR] = points, near.error
            curves[CurveName.OPTIMAL] = points, near.optimal
            curves |= mistakes_curve(points, near.mistakes)
        return curves
