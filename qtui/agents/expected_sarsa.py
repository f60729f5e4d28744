"""Expected SARSA (Sutton and Barto, section 6.6).

Q(s,a) moves by alpha towards r + gamma × the mean of Q(s',·) under the exploring policy.
"""

from typing import NamedTuple

from numpy.random import Generator

from qtui.agents.base import Method, Rates, Step, Update, move_towards
from qtui.agents.choice import choose, expected_value
from qtui.arrays import Table
from qtui.jit import compiled


@compiled
class ExpectedSarsa(NamedTuple):
    q: Table

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        return choose(self.q, state, rates, rng)

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        future = 0.0 if step.ended else expected_value(self.q, step.next_state, rates)
        return move_towards(self.q, step, future, rates)


METHOD = Method(
    "expected-sarsa",
    "SARSA without the noise of sampling the next action",
    lambda start: ExpectedSarsa(start.table()),
)
