"""Many seeds of one short run, which share what it costs to set a run up and to measure it.

Each trial has the numbers that `run_trial` gives for its seed.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from time import perf_counter
from typing import Any

import numpy as np

from qtui.agents.base import Holds, Start
from qtui.agents.counts import counts_in, with_room_for
from qtui.arrays import Indices, Table, masked
from qtui.config.settings import Settings
from qtui.experiments.trial import (
    Curves,
    Trial,
    checkpoints_of,
    late_episodes,
    mistakes_curve,
    training_curves,
)
from qtui.settings import shared
from qtui.slices import Job, Pace
from qtui.training.convergence import largest_change, nearness
from qtui.training.history import BINS, REWARD, CurveName
from qtui.training.loop import Position
from qtui.training.run import Run
from qtui.training.sampled import PLAY_AND_COPY, Copies

_LEAST_SEEDS, _MOST_SEEDS = 30, 256
"""For fewer than the least, compiling another kernel would not pay."""
_MOST_CELLS = 1_000_000
"""In all the copies of one batch's tables."""
_MOST_COPIES = 101
_LEAST_BATCHES = 4
_BEGINNING = Position()


def batch_size(settings: Settings, seeds: int, variants: int) -> int:
    """1, unless the run is short and small, and all of it is qtui's own compiled code."""
    world, method = settings.world, settings.method
    if seeds < _LEAST_SEEDS or world.through_gymnasium or method.supervise or method.warm_up:
        return 1
    if not (world.exact and 0 < settings[shared.EPISODES] <= BINS):
        return 1
    fitting = _MOST_CELLS // (_MOST_COPIES * world.table_shape[0] * world.table_shape[1])
    return max(min(fitting, _MOST_SEEDS, seeds * variants // _LEAST_BATCHES), 1)


@lru_cache(maxsize=16_384)
def _first_state(seed: int) -> Mapping[str, Any]:
    """Seeding a generator takes as long as a short run, and every variant has the same seeds."""
    return np.random.default_rng(seed).bit_generator.state


class _OfOne(Mapping[CurveName, tuple[Indices, Table]]):
    """One seed's part of a batch's curves. Most are never read, so it is cut out on demand."""

    def __init__(self, curves: Curves, place: int) -> None:
        self._curves, self._place = curves, place

    def __getitem__(self, name: CurveName) -> tuple[Indices, Table]:
        episodes, values = self._curves[name]
        return episodes, values[self._place]

    def __iter__(self) -> Iterator[CurveName]:
        return iter(self._curves)

    def __len__(self) -> int:
        return len(self._curves)


class Batch:
    def __init__(self, settings: Settings, seeds: range) -> None:
        self._run = run = Run(settings)
        """It is never trained, but lends its world, its schedule and its arrays."""
        self._seeds, self._episodes = seeds, settings[shared.EPISODES]
        self._points = checkpoints_of(run)
        # The episode before each point too, for the change that the last one made.
        self._stops = np.union1d(self._points, (self._points - 1).clip(0))
        self._tables = np.empty((len(seeds), len(self._stops), *run.q.shape))
        self._visits = np.empty(self._tables.shape, np.int64)
        self._rows = np.empty((len(seeds), self._episodes, run.recent(0).shape[1]))
        player, copies = run.player, Copies(run.q, self._stops, self._tables[0], self._visits[0])
        example = player.dynamics, player.agent, player.schedule, player.record, player.rng
        self._play = PLAY_AND_COPY.choose(run.mode, *example, _BEGINNING, 0, copies)

    def prepare(self) -> None:
        """Compile what measuring needs too, so that a clock can leave that out."""
        self._run.curve.prepare(self._run.policy)
        self._run.convergence.prepare()

    def trials(self) -> Job[list[Trial]]:
        started = perf_counter()
        steps = yield from self._training()
        curves = {CurveName.SCORE: (self._points, (yield from self._scoring()))}
        curves |= training_curves(self._run.settings, np.arange(self._episodes) + 1, self._rows)
        curves |= yield from self._converging()
        earned = self._rows[:, :, REWARD]
        late = earned[:, -late_episodes(self._episodes) :].mean(axis=1).tolist()
        rewards, seconds = earned.mean(axis=1).tolist(), (perf_counter() - started) / len(steps)
        return [
            Trial(seed, steps[place], seconds, late[place], _OfOne(curves, place), rewards[place])
            for place, seed in enumerate(self._seeds)
        ]

    def _training(self) -> Job[list[int]]:
        """Returns each seed's number of steps."""
        run, player, pace, taken = self._run, self._run.player, Pace(256), []
        rng, record, has_counts = player.rng, player.record, bool(counts_in(player.agent))
        start = Start(run.settings, run.q.shape, run.world.best_reward, rng)
        create, fixed = run.settings.method.create, (player.schedule, record, rng)
        rows = record.history.recent[: self._episodes]
        for place, seed in enumerate(self._seeds):
            rng.bit_generator.state = _first_state(seed)
            record.visits.fill(0)
            agent, at = create(start), _BEGINNING
            copies = Copies(agent.q, self._stops, self._tables[place], self._visits[place])
            while at.episode < self._episodes:
                yield
                agent, steps = with_room_for(agent, pace.size) if has_counts else (agent, pace.size)
                pace.start()
                before = at.steps
                at = self._play(player.dynamics, agent, *fixed, at, before + steps, copies)
                pace.finish(at.steps - before)
            self._rows[place] = rows
            taken.append(int(at.steps))
        return taken

    def _at(self, copies: Any, episodes: Indices) -> Any:
        return copies.take(np.searchsorted(self._stops, episodes), axis=1)

    def _scoring(self) -> Job[Table]:
        """An exact score is the same for every seed, so each policy is scored once."""
        policies = masked(self._at(self._tables, self._points), self._run.allowed).argmax(axis=-1)
        flat = policies.reshape(-1, policies.shape[-1])
        is_new = np.zeros(len(flat), np.bool_)
        is_new[0] = is_new[1 + np.flatnonzero(flat[1:] != flat[:-1]) // flat.shape[1]] = True
        known, scores = {}, []
        for policy in flat[is_new]:
            if (key := policy.tobytes()) not in known:
                yield
                known[key] = (yield from self._run.curve.scoring(policy)).value
            scores.append(known[key])
        return np.array(scores)[np.cumsum(is_new).reshape(policies.shape[:2]) - 1]

    def _converging(self) -> Job[Curves]:
        run, points = self._run, self._points
        while not run.convergence.is_ready:
            yield
            run.convergence.work()
        tables = self._at(self._tables, points)
        changes = largest_change(self._at(self._tables, points[1:] - 1), tables[:, 1:])
        curves = {CurveName.CHANGE: (points[1:], changes)}
        if optimum := run.convergence.optimum:
            error, optimal = nearness(optimum, tables, run.allowed)
            if run.settings.method.holds is Holds.VALUES:
                curves[CurveName.ERROR] = points, error
            curves[CurveName.OPTIMAL] = points, optimal
            curves |= mistakes_curve(points, optimum.mistakes_in(self._at(self._visits, points)))
        return curves
