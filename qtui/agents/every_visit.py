"""Every-visit Monte Carlo with a constant alpha (Sutton and Barto, section 6.1).

Once an episode is over, Q(s,a) moves by alpha towards the return that followed each visit to (s,a).
After a time-out, max Q(s',·) stands in for the rest.
"""

from typing import NamedTuple

from numpy.random import Generator

from qtui.agents.base import NO_UPDATE, Method, Rates, Step, Update
from qtui.agents.choice import best_value, choose
from qtui.agents.monte_carlo import METHOD as FIRST_VISIT
from qtui.agents.trail import Trail, empty_trail
from qtui.arrays import Table
from qtui.jit import compiled
from qtui.settings.shared import ACTING_ON_VALUES, GAMMA, MAX_STEPS, SHAPING, STEP_SIZE


@compiled
class EveryVisit(NamedTuple):
    q: Table
    trail: Trail

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        return choose(self.q, state, rates, rng)

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        self.trail.add(step)
        if not step.last:
            return NO_UPDATE
        future = 0.0 if step.ended else best_value(self.q, step.next_state, rates)
        gained = step.reward + rates.gamma * future
        update = self.trail.move_at(self.q, step.time, gained, future, rates.alpha)
        for time in range(step.time - 1, -1, -1):
            gained = self.trail.rewards[time] + rates.gamma * gained
            self.trail.move_at(self.q, time, gained, future, rates.alpha)
        return update


METHOD = Method(
    "every-visit-mc",
    "moves towards each whole return, by alpha",
    lambda start: EveryVisit(start.table(), empty_trail(start.settings[MAX_STEPS])),
    settings=(*STEP_SIZE, GAMMA, *ACTING_ON_VALUES, *SHAPING),
    defaults={"alpha": 0.003, "epsilon_min": 0.1},
    defaults_by_world={
        "FrozenLake": {"epsilon_decay": 0.00005, "epsilon_min": 0.03, "episodes": 200_000},
        "CliffWalking": {"epsilon_decay": 0.002, "alpha": 0.01, "episodes": 10_000},
        "Taxi": {"alpha": 0.01, "epsilon_decay": 0.00005, "episodes": 200_000},
    },
    explains=FIRST_VISIT.explains,
    explains_time_out=FIRST_VISIT.explains_time_out,
    waits=FIRST_VISIT.waits,
)
