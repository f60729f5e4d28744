"""One table beside the optimal one, and beside itself an episode before."""

import math
from typing import NamedTuple

import numpy as np

from qtui.agents.choice import allows
from qtui.arrays import Indices, Mask, Numbers, Table
from qtui.jit import Kernel, compiled
from qtui.training.optimum import Optimum

_OVERFLOW = 1e99
"""What a value that has overflowed counts as, so that it ranks last and can still be drawn."""


class Nearness(NamedTuple):
    """NaN stands for what is not known."""

    error: float
    optimal: float
    """The share of states whose greedy action is."""
    mistakes: float
    """How many of all the actions taken were not optimal."""
    change: float


@compiled
class Reference(NamedTuple):
    """The optimal table, in the form that compiled code reads. With no states, there is none."""

    states: Indices
    values: Table
    is_best: Mask
    policy: Numbers
    """The greedy policy of the table that was measured last."""

    def measure(
        self, q: Table, before: Table, visits: Indices, allowed: Mask | None, actions: int
    ) -> Nearness:
        """Where the number of `actions` is known when compiling, loops over them are unrolled."""
        change = 0.0
        for state in range(q.shape[0]):
            greedy, best = 0, -math.inf
            for action in range(actions):
                new, old = q[state, action], before[state, action]
                if new != old:
                    change = max(change, _size(new - old))
                value = new if allows(allowed, state, action) else -math.inf
                if not (value <= best or math.isnan(best)):  # as in argmax, the first NaN wins
                    greedy, best = action, value
            self.policy[state] = greedy
        count = len(self.states)
        if count == 0:
            return Nearness(math.nan, math.nan, math.nan, change)
        squares, optimal, mistakes = 0.0, 0, 0
        for state in self.states:
            gap = _size(q[state, self.policy[state]] - self.values[state])
            squares += gap * gap
            optimal += self.is_best[state, self.policy[state]]
            for action in range(actions):
                mistakes += visits[state, action] * (not self.is_best[state, action])
        return Nearness(math.sqrt(squares / count), optimal / count, float(mistakes), change)


@compiled
def _size(difference: float) -> float:
    return abs(difference) if abs(difference) < _OVERFLOW else _OVERFLOW


def reference_to(optimum: Optimum | None, states: int) -> Reference:
    policy = np.zeros(states, np.uint32)
    if not optimum:
        return Reference(np.zeros(0, np.int64), np.zeros(0), np.zeros((0, 0), np.bool_), policy)
    return Reference(optimum.states, optimum.values, optimum.is_best, policy)


MEASURE = Kernel(Reference.measure)
