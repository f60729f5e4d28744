"""n-step SARSA (Sutton and Barto, section 7.2).

Q(s,a) moves by alpha towards the next n rewards, plus the value of the action taken after them.
"""

from typing import NamedTuple

from numpy.random import Generator

from qtui.agents.base import NO_UPDATE, Method, Rates, Start, Step, Update
from qtui.agents.sarsa import is_a_sound_plan, no_plan, plan_next, planned_choice
from qtui.agents.trail import Trail, empty_trail
from qtui.arrays import Indices, Table
from qtui.jit import compiled
from qtui.settings import Setting, Span
from qtui.settings.shared import MAX_STEPS, TEMPORAL_DIFFERENCE

N_STEPS = Setting(
    "n_steps",
    4,
    "Rewards to wait for before an update. 1 is SARSA.",
    low=1,
    high=10_000,
    label="n",
    search=Span(1, 32),
)


@compiled
class NStepSarsa(NamedTuple):
    q: Table
    n_steps: int
    planned: Indices
    trail: Trail
    """In place of each step's reward, it holds the discounted sum of those from then on."""

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        return planned_choice(self.q, self.planned, state, rates, rng)

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        oldest = max(step.time - self.n_steps + 1, 0)
        self.add_reward(step, oldest, rates.gamma)
        future = plan_next(self.q, self.planned, step, rates, rng)
        if not step.last:
            is_due = step.time + 1 >= self.n_steps
            return self.move(oldest, self.n_steps, future, rates) if is_due else NO_UPDATE
        update = self.move(oldest, step.time - oldest + 1, future, rates)
        for time in range(oldest + 1, step.time + 1):
            self.move(time, step.time - time + 1, future, rates)
        return update

    def add_reward(self, step: Step, oldest: int, gamma: float) -> None:
        """To the return of each step that is waiting for its update."""
        self.trail.add(step)
        share = step.reward
        for time in range(step.time - 1, oldest - 1, -1):
            share *= gamma
            if share == 0:
                break
            self.trail.rewards[time] += share

    def move(self, time: int, steps_since: int, future: float, rates: Rates) -> Update:
        target = self.trail.rewards[time] + _power(rates.gamma, steps_since) * future
        return self.trail.move_at(self.q, time, target, future, rates.alpha)

    def is_sound(self, shape: tuple[int, int]) -> bool:
        return is_a_sound_plan(self.planned, shape)


@compiled
def _power(base: float, exponent: int) -> float:
    """By squaring, which is quicker than `pow`."""
    result = 1.0
    while exponent:
        result *= base if exponent & 1 else 1.0
        base, exponent = base * base, exponent >> 1
    return result


def _create(start: Start) -> NStepSarsa:
    trail = empty_trail(start.settings[MAX_STEPS])
    return NStepSarsa(start.table(), start.settings[N_STEPS], no_plan(), trail)


METHOD = Method(
    "n-step-sarsa",
    "SARSA that waits for several rewards",
    _create,
    settings=(*TEMPORAL_DIFFERENCE, N_STEPS),
    explains="{cell} = {old} + {alpha} × (return {target} − {old}) = {new}",
    steps_back=lambda settings: settings[N_STEPS] - 1,
    waits="The first update waits for n rewards.",
)
