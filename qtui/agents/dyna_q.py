"""Dyna-Q (Sutton and Barto, section 8.2).

After each Q-learning update it makes several more, on steps drawn from what it has seen.
Outcomes are drawn as often as they happened, so that the model holds on slippery ice too.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from qtui.agents.base import Method, Rates, Start, Step, Update, move_towards
from qtui.agents.choice import best_value, choose
from qtui.agents.counts import NONE, Counts, no_counts
from qtui.arrays import Indices, Table, within
from qtui.jit import compiled
from qtui.settings import Setting, Span
from qtui.settings.shared import SHAPING, TEMPORAL_DIFFERENCE

PLANNING_STEPS = Setting(
    "planning_steps",
    10,
    "Imagined steps to learn from after each real one.",
    low=0,
    high=10_000,
    live=True,
    label="planning",
    search=Span(1, 50),
)


@compiled
class DynaQ(NamedTuple):
    q: Table
    planning_steps: int
    counts: Counts
    tried: Indices
    """Each (state, action) that has been tried, in its first `tried_count[0]` rows."""
    tried_count: Indices

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        return choose(self.q, state, rates, rng)

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        if self.counts.tries[step.state, step.action] == 0:
            row = self.tried_count[0]
            self.tried[row, 0], self.tried[row, 1] = step.state, step.action
            self.tried_count[0] += 1
        self.counts.observe_step(step)
        update = self.learn_from(step, rates)
        for _ in range(self.planning_steps):
            self.learn_from(self.imagine(rng), rates)
        return update

    def learn_from(self, step: Step, rates: Rates) -> Update:
        future = 0.0 if step.ended else best_value(self.q, step.next_state, rates)
        return move_towards(self.q, step, future, rates)

    def imagine(self, rng: Generator) -> Step:
        row, seen = int(rng.random() * self.tried_count[0]), self.counts.entries
        state, action = self.tried[row, 0], self.tried[row, 1]
        entry = self.counts.first_outcome[state, action]
        draw = rng.random() * self.counts.tries[state, action]
        while seen.next_outcome[entry] != NONE and draw >= seen.times[entry]:
            draw -= seen.times[entry]
            entry = seen.next_outcome[entry]
        reward, ended = seen.total_reward[entry] / seen.times[entry], seen.ended[entry] > 0
        return Step(0, state, action, reward, seen.next_state[entry], ended, ended, reward)

    def is_sound(self, shape: tuple[int, int]) -> bool:
        tries = self.counts.tries
        counted = self.tried_count[0] == np.count_nonzero(tries) and tries.min() >= 0
        return bool(counted) and within(self.tried, np.array(shape))


def _create(start: Start) -> DynaQ:
    q, counts = start.table(), no_counts(start.shape)
    tried, tried_count = np.zeros((q.size, 2), np.int64), np.zeros(1, np.int64)
    return DynaQ(q, start.settings[PLANNING_STEPS], counts, tried, tried_count)


METHOD = Method(
    "dyna-q",
    "Q-learning that also replays what it has seen",
    _create,
    settings=(*TEMPORAL_DIFFERENCE, PLANNING_STEPS),
    fixed=SHAPING,
    explains="{cell} {old} → {new}, towards {reward} + {gamma} × {future}; {others} too",
)
