"""SARSA (Sutton and Barto, section 6.4).

Q(s,a) moves by alpha towards r + gamma × Q(s',a'), where a' is the action it will take next.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from qtui.agents.base import Indices, Method, Rates, Step, Table, Update, move_towards
from qtui.agents.choice import STEERED, choose
from qtui.agents.trail import within
from qtui.jit import compiled

UNPLANNED = -1


@compiled
class Sarsa(NamedTuple):
    q: Table
    planned: Indices
    """The next action and the reason for it, once an update has counted on them."""

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        action, self.planned[0] = self.planned[0], UNPLANNED
        return choose(self.q, state, rates, rng) if action < 0 else (action, self.planned[1])

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        self.planned[0], future = UNPLANNED, 0.0
        if not step.ended:
            action, reason = choose(self.q, step.next_state, rates, rng)
            future = self.q[step.next_state, action]
            if not step.last:
                self.planned[0], self.planned[1] = action, reason
        return move_towards(self.q, step, future, rates)

    def _fits(self, shape: tuple[int, int]) -> bool:
        return within(self.planned, np.array([shape[1], STEERED]), start=UNPLANNED)


METHOD = Method(
    "sarsa",
    "learns the value of what it does, exploring included",
    lambda start: Sarsa(start.table(), np.array([UNPLANNED, 0])),
)
