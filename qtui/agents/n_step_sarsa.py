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

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        return planned_choice(self.q, self.planned, state, rates, rng)

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        trail, oldest = self.trail, step.time - self.n_steps + 1
        trail.add(step)
        gained = future = plan_next(self.q, self.planned, step, rates, rng)
        if oldest < 0 and not step.last:
            return NO_UPDATE
        oldest = max(oldest, 0)
        for time in range(step.time, oldest - 1, -1):
            gained = trail.rewards[time] + rates.gamma * gained
            if step.last:  # the reward is needed no more, and its return is
                trail.rewards[time] = gained
        update = trail.move_at(self.q, oldest, gained, future, rates.alpha)
        for time in range(oldest + 1, step.time + 1 if step.last else 0):
            trail.move_at(self.q, time, trail.rewards[time], future, rates.alpha)
        return update

    def is_sound(self, shape: tuple[int, int]) -> bool:
        return is_a_sound_plan(self.planned, shape)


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
