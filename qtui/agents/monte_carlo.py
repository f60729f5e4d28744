"""First-visit Monte Carlo control (Sutton and Barto, section 5.4).

Q(s,a) is the mean of the returns that followed the first visit to (s,a) in each episode. The
n-th return counts for 1/n, but never for less than `alpha_min`, so that returns from a worse policy
are forgotten in time.

An episode that is cut off has no whole return. The table's value of the state that it had reached,
max Q(s',·), stands in for the rest.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from qtui.agents.base import NO_UPDATE, Method, Rates, Start, Step, Update
from qtui.agents.choice import best_value, choose
from qtui.agents.trail import Trail, empty_trail
from qtui.arrays import Indices, Table
from qtui.jit import compiled
from qtui.settings import Setting, Span
from qtui.settings.shared import ACTING_ON_VALUES, GAMMA, MAX_STEPS, SHAPING

ALPHA_MIN = Setting(
    "alpha_min",
    0.0,
    "The least that a new return counts for. 0 gives the plain mean of all returns.",
    low=0,
    high=1,
    live=True,
    label="least alpha",
    search=Span(0.0001, 0.3),
)


@compiled
class MonteCarlo(NamedTuple):
    q: Table
    alpha_min: float
    returns_seen: Indices
    trail: Trail
    first_taken: Indices

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        return choose(self.q, state, rates, rng)

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        trail, update = self.trail, NO_UPDATE
        trail.add(step)
        if not step.last:
            return update
        for time in range(step.time, -1, -1):
            self.first_taken[trail.states[time], trail.actions[time]] = time
        gained = future = 0.0 if step.ended else best_value(self.q, step.next_state, rates)
        for time in range(step.time, -1, -1):
            gained = trail.rewards[time] + rates.gamma * gained
            pair = trail.states[time], trail.actions[time]
            if self.first_taken[pair] == time:
                self.returns_seen[pair] += 1
                old, share = self.q[pair], max(1 / self.returns_seen[pair], self.alpha_min)
                self.q[pair] = old + share * (gained - old)
                if pair == (step.state, step.action):
                    update = Update(True, old, share, future, self.q[pair])
        return update


def _create(start: Start) -> MonteCarlo:
    returns_seen, first_taken = np.zeros(start.shape, np.int64), np.zeros(start.shape, np.int64)
    trail = empty_trail(start.settings[MAX_STEPS])
    return MonteCarlo(start.table(), start.settings[ALPHA_MIN], returns_seen, trail, first_taken)


def _adopt(agent: MonteCarlo, table: Table) -> None:
    # It counts as so many returns, or the first real one would wipe it out.
    agent.q[:], agent.returns_seen[:] = table, 1000


METHOD = Method(
    "monte-carlo",
    "averages the returns of whole episodes",
    _create,
    settings=(ALPHA_MIN, GAMMA, *ACTING_ON_VALUES, *SHAPING),
    defaults_by_world={
        "FrozenLake": {"epsilon_min": 0.1, "episodes": 50_000},
        "Blackjack": {"epsilon_decay": 0.01, "epsilon_min": 0.2},
        # Where every step costs, the first returns are so bad that a plain mean never recovers.
        "CliffWalking": {"alpha_min": 0.01, "epsilon_decay": 0.002, "epsilon_min": 0.1},
        "Taxi": {"alpha_min": 0.03, "epsilon_decay": 0.0002, "episodes": 50_000},
    },
    explains="{cell} = {old} + {alpha} × (return {target} − {old}) = {new}; {others}",
    explains_time_out="{cell} {old} → {new}, to {target} with max Q for the rest; {others}",
    adopt=_adopt,
    waits="Monte Carlo learns nothing until the episode is over.",
)
