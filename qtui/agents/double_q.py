"""Double Q-learning (van Hasselt 2010; Sutton and Barto, section 6.7).

A coin picks one of two tables, A. A(s,a) moves by alpha towards r + gamma × B(s', argmax A(s',·)).
The agent acts on the mean of the two, and that is the table on show.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from qtui.agents.base import TD_SUM, Method, Rates, Start, Step, Update, move_towards
from qtui.agents.choice import choose, greedy_action
from qtui.arrays import Table
from qtui.jit import compiled


@compiled
class DoubleQ(NamedTuple):
    q: Table
    pair: Table

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        return choose(self.q, state, rates, rng)

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        coin = int(rng.random() * 2)
        learner, judge = self.pair[coin], self.pair[1 - coin]
        future = 0.0
        if not step.ended:
            action, _ = greedy_action(learner, step.next_state, rates, rng)
            future = judge[step.next_state, action]
        update = move_towards(learner, step, future, rates)
        self.q[step.state, step.action] = (update.new + judge[step.state, step.action]) / 2
        return update


def _create(start: Start) -> DoubleQ:
    q = start.table()
    return DoubleQ(q, np.stack([q, q]))


def _adopt(agent: DoubleQ, table: Table) -> None:
    agent.q[:] = agent.pair[:] = table


METHOD = Method(
    "double-q",
    "two tables check each other's optimism",
    _create,
    explains=TD_SUM + " in A or B",
    adopt=_adopt,
)
