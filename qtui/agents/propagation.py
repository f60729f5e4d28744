"""Reward handed backward along the counted transitions, with no Bellman update.

A step into t that earns a reward hands x = alpha × reward back from t. With W(s,a) the share of
arrivals in t that came by (s,a), each Q(s,a) gains x × W(s,a), and each state s other than t hands
back gamma × x × the sum of W(s,·) in turn. The sum is linear, so amounts are passed back a level at
a time, merged per state, rather than by recursion.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from qtui.agents.base import NO_UPDATE, Method, Rates, Start, Step, Update
from qtui.agents.choice import choose
from qtui.agents.counts import NONE, Counts, no_counts
from qtui.arrays import Indices, Table
from qtui.jit import compiled
from qtui.settings import Setting, Span
from qtui.settings.shared import ACTING_ON_VALUES, GAMMA, LEARN_LAST_STEP, STEP_SIZE

LEVELS = Setting(
    "levels",
    200,
    "The most steps back that a reward is handed.",
    low=1,
    high=10_000,
    live=True,
    search=Span(5, 500),
)
SMALLEST_TOTAL = 1e-6


@compiled
class Propagation(NamedTuple):
    q: Table
    levels: int
    counts: Counts
    arrivals: Indices
    amounts: Table
    """What each state has to hand back, on this level and the next. Zero between updates."""
    holders: Indices
    """The states that have something to hand back, on this level and the next."""

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        return choose(self.q, state, rates, rng)

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        self.counts.observe_step(step)
        self.arrivals[step.next_state] += 1
        if step.earned == 0:
            return NO_UPDATE
        old, amount = self.q[step.state, step.action], rates.alpha * step.earned
        self.holders[0, 0], self.amounts[0, step.next_state] = step.next_state, amount
        holders = 1
        for level in range(self.levels):
            holders, total = self.hand_back(level & 1, holders, rates.gamma)
            if abs(total) < SMALLEST_TOTAL or level == self.levels - 1:
                for place in range(holders):
                    self.amounts[1 - (level & 1), self.holders[1 - (level & 1), place]] = 0.0
                break
        return Update(True, old, rates.alpha, 0.0, self.q[step.state, step.action])

    def hand_back(self, side: int, holders: int, gamma: float) -> tuple[int, float]:
        """Pass one level on. Returns how many states hold the next level, and its total."""
        seen, onward, count, total = self.counts.entries, self.amounts[1 - side], 0, 0.0
        for place in range(holders):
            target = self.holders[side, place]
            per_arrival = self.amounts[side, target] / max(self.arrivals[target], 1)
            self.amounts[side, target] = 0.0
            entry = self.counts.first_arrival[target]
            while entry != NONE:
                source, gain = seen.state[entry], per_arrival * seen.times[entry]
                self.q[source, seen.action[entry]] += gain
                if source != target and gamma * gain != 0:
                    if onward[source] == 0 and count < len(onward):
                        self.holders[1 - side, count] = source
                        count += 1
                    onward[source] += gamma * gain
                    total += gamma * gain
                entry = seen.next_arrival[entry]
        return count, total


def _create(start: Start) -> Propagation:
    states = start.shape[0]
    return Propagation(
        start.table(),
        start.settings[LEVELS],
        no_counts(start.shape),
        arrivals=np.zeros(states, np.int64),
        amounts=np.zeros((2, states)),
        holders=np.zeros((2, states), np.int64),
    )


METHOD = Method(
    "propagation",
    "hands each reward back along the ways that led to it",
    _create,
    settings=(*STEP_SIZE, GAMMA, *ACTING_ON_VALUES, LEARN_LAST_STEP, LEVELS),
    is_on_reward_scale=False,
    defaults={"alpha": 0.8, "gamma": 0.95, "initial_q": 0.0, "epsilon_decay": 0.0007},
    explains="{alpha} × {reward} = {weighted} handed back: {cell} {old} → {new}, and {others}",
    waits="No reward, so nothing to hand back. The step is only counted.",
)
