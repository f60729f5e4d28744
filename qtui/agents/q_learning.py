"""Q-learning (Watkins 1989; Sutton and Barto, section 6.5).

Q(s,a) moves by alpha towards r + gamma × max Q(s',·).
"""

from typing import NamedTuple

from numpy.random import Generator

from qtui.agents.base import Method, Rates, Step, Update, move_towards
from qtui.agents.choice import best_value, choose
from qtui.arrays import Table
from qtui.jit import compiled


@compiled
class QLearning(NamedTuple):
    q: Table

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        return choose(self.q, state, rates, rng)

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        future = 0.0 if step.ended else best_value(self.q, step.next_state, rates)
        return move_towards(self.q, step, future, rates)


METHOD = Method(
    "q-learning",
    "learns the value of acting greedily, whatever it does",
    lambda start: QLearning(start.table()),
)
