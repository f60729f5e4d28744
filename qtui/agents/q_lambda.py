"""Watkins's Q(lambda) with replacing traces (Sutton and Barto, section 12.10).

The Q-learning error also moves the pair of k steps ago, by (gamma × lambda)^k as much,
back as far as the last action that was not greedy.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from qtui.agents.base import Method, Rates, Start, Step, Update, move_towards
from qtui.agents.choice import best_value, choose
from qtui.agents.trail import Trail, empty_trail
from qtui.arrays import Indices, Table, within
from qtui.jit import compiled
from qtui.settings import Setting, Spacing, Span
from qtui.settings.shared import MAX_STEPS, TEMPORAL_DIFFERENCE

TRACE_DECAY = Setting(
    "trace_decay",
    0.5,
    "Lambda: how much of an error is passed on to the step before.",
    low=0,
    high=1,
    live=True,
    label="lambda",
    search=Span(0, 0.95, Spacing.EVEN),
)


@compiled
class QLambda(NamedTuple):
    q: Table
    trace_decay: float
    trail: Trail
    last_taken: Indices
    """When in its episode each pair was last taken. Only that visit has a trace."""
    traced_from: Indices

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        return choose(self.q, state, rates, rng)

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        explored = self.q[step.state, step.action] < best_value(self.q, step.state, rates)
        if step.time == 0 or explored:
            self.traced_from[0] = step.time
        future = 0.0 if step.ended else best_value(self.q, step.next_state, rates)
        update = move_towards(self.q, step, future, rates)
        change, decay = update.new - update.old, rates.gamma * self.trace_decay
        self.trail.pass_back(self.q, self.last_taken, step, change, decay, self.traced_from[0])
        return update

    def is_sound(self, shape: tuple[int, int]) -> bool:
        return within(self.traced_from, len(self.trail.states))


def _create(start: Start) -> QLambda:
    trail = empty_trail(start.settings[MAX_STEPS])
    last_taken, traced_from = np.zeros(start.shape, np.int64), np.zeros(1, np.int64)
    return QLambda(start.table(), start.settings[TRACE_DECAY], trail, last_taken, traced_from)


METHOD = Method(
    "q-lambda",
    "each error also corrects the steps that led to it",
    _create,
    settings=(*TEMPORAL_DIFFERENCE, TRACE_DECAY),
    explains="{cell} {old} → {new}, towards {reward} + {gamma} × {future}; {others} too",
)
