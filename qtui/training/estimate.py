"""A table to plan on where the true one is not known: counts of what real steps led to."""

from collections import Counter
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from qtui.agents.counts import Counts, Entries, no_counts
from qtui.arrays import Mask
from qtui.config.registry import WORLD_SETTINGS
from qtui.config.settings import Settings
from qtui.jit import Mode
from qtui.training.loop import NEVER
from qtui.training.run import Run
from qtui.worlds import World
from qtui.worlds.model import Model

COMPILED_SAMPLES, GYMNASIUM_SAMPLES = 500_000, 200_000
_STARTS_COUNTED = 1000


class _Finished(NamedTuple):
    seed: int
    samples: int
    model: Model


_latest: WeakKeyDictionary[World, _Finished] = WeakKeyDictionary()
"""So that another planner, or another gamma, need not take the steps again."""


class Estimator:
    """Lets `sweeping` play, which tries what it knows least and then keeps to good paths.

    A bucket lumps unlike states together, so its odds depend on how it is entered. Those that
    matter are the odds under a good policy, and steps taken at random would give others.
    """

    def __init__(self, settings: Settings, samples: int | None, mode: Mode) -> None:
        self._settings, self._world, self._mode = settings, settings.world, mode
        usual = GYMNASIUM_SAMPLES if self._world.through_gymnasium else COMPILED_SAMPLES
        self.samples = samples or usual
        self._run: Run | None = None
        self._starts: Counter[int] = Counter()
        known = _latest.get(self._world)
        if known and known[:2] == (settings.seed, self.samples):
            self.model, self.steps = known.model, self.samples
        else:
            self.model, self.steps = _model_of(no_counts(self._world.table_shape), {0: 1}), 0
            """Until all the steps are taken, a table in which nothing happens."""

    @property
    def done(self) -> bool:
        return self.steps == self.samples

    @property
    def is_under_way(self) -> bool:
        return 0 < self.steps < self.samples

    def prepare(self) -> Run:
        """Compile now, so that a clock can leave that out."""
        if not self._run:
            others = {*self._settings.chosen} - {*WORLD_SETTINGS, "seed"}
            plain = dict.fromkeys(others) | {"agent": "sweeping"}
            self._run = Run(self._settings.replace(**plain), mode=self._mode)
            self._run.player.prepare()
        return self._run

    def work(self) -> None:
        """Spend one slice."""
        run = self.prepare()
        episode, counts_starts = run.episodes, run.episodes < _STARTS_COUNTED
        run.play(self.samples - run.steps, episode + 1 if counts_starts else NEVER)
        if counts_starts and (run.episodes > episode or run.steps == self.samples):
            self._starts[int(run.player.record.trail.states[0])] += 1
        if run.steps == self.samples:
            self.model = _model_of(run.player.agent.counts, self._starts, run.allowed)
            _latest[self._world] = _Finished(self._settings.seed, self.samples, self.model)
        self.steps = run.steps


def _model_of(counts: Counts, starts: dict[int, int], allowed: Mask | None = None) -> Model:
    """Each outcome's chance is its share of the tries.

    What was never seen must not look tempting. So an untried action stays where it is, for the
    worst reward seen or 0, and a step into a state that was never left stays too.
    """
    (states, actions), tries = counts.tries.shape, counts.tries.ravel()
    seen = Entries._make(column[1 : counts.newest[0] + 1] for column in counts.entries)
    was_left, ended = counts.tries.sum(axis=1) > 0, seen.ended > 0
    tried, untried = seen.state * actions + seen.action, np.flatnonzero(tries == 0)
    reward, stays = seen.total_reward / seen.times, untried // actions
    order = np.argsort(pairs := np.append(tried, untried), kind="stable")
    reached = np.where(ended | was_left[seen.next_state], seen.next_state, seen.state)
    times = np.array([*starts.values()])
    return Model(
        (states, actions),
        np.append(0, np.bincount(pairs).cumsum()),
        np.append(seen.times / tries[tried], np.ones(len(untried)))[order],
        np.append(reached, stays).astype(np.uint32)[order],
        np.append(reward, np.where(was_left[stays], reward.min(initial=0), 0))[order],
        np.append(ended, ~was_left[stays])[order],
        np.zeros(len(pairs), np.bool_),
        np.array([*starts], np.uint32),
        times / times.sum(),
        np.arange(states),
        None if allowed is None or allowed.all() else allowed.copy(),
    )
