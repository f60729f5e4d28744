"""The Bellman backup, over and over."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.arrays import Indices, Table
from qtui.jit import Kernel, compiled
from qtui.worlds.model import PlanningModel

States = NDArray[np.uint32]
"""Unsigned, so that compiled code need not allow for indices from the end."""

# Less than this share of a value is rounding, and no reason to change an action.
_CLEARLY_BETTER = 1e-12


class SweepArrays(NamedTuple):
    """What a sweep reads and writes."""

    q: Table
    values: Table
    fresh_values: Table
    policy: Indices


def blank_arrays(model: PlanningModel) -> SweepArrays:
    states, actions, _ = model.onward.shape
    policy = np.zeros(states, np.int64)
    return SweepArrays(np.zeros((states, actions)), np.zeros(states + 1), np.zeros(states), policy)


@compiled
def _backup(model: PlanningModel, values: Table, state: int, action: int, gamma: float) -> float:
    """Σ p × (r + gamma × V(s'))"""
    future = 0.0
    for k in range(len(model.chances)):
        future += model.chances[k] * values[model.onward[state, action, k]]
    return float(model.mean_reward[state, action] + gamma * future)


def _sweep(
    model: PlanningModel,
    arrays: SweepArrays,
    states: States,
    gamma: float,
    improve: bool,
    most: int,
    tolerance: float,
    growth: float,
) -> tuple[int, float, int, bool]:
    """Synchronous sweeps over `states`, until no value changes by more than `tolerance`.

    Nor may one grow by more than the share `growth` of itself: far from a reward, values are
    smaller than any tolerance, and still decide the policy.

    Without `improve` they follow the policy. With it they take the best action, and the policy
    changes only for a better one: with gamma 1, an action that merely ties may lead nowhere.
    Returns the sweeps made, the last one's largest change and changed actions, and if it settled.
    """
    q, values, fresh_values, policy = arrays
    sweeps, change, switched, settled = 0, np.inf, 0, False
    while sweeps < most and not settled:
        sweeps, change, switched = sweeps + 1, 0.0, 0
        for state in states:
            kept, best = policy[state], -np.inf
            if improve:
                for action in range(q.shape[1]):
                    q[state, action] = value = _backup(model, values, state, action, gamma)
                    best = max(best, value)
                if best - q[state, kept] > _CLEARLY_BETTER * abs(best):
                    policy[state] = np.argmax(q[state])
                    switched += 1
            else:
                q[state, kept] = best = _backup(model, values, state, kept, gamma)
            fresh_values[state] = best
            change = max(change, abs(best - values[state]))
        settled = change <= tolerance
        for state in states:
            if settled and abs(fresh_values[state]) * (1 - growth) > abs(values[state]):
                settled = False
            values[state] = fresh_values[state]
    return sweeps, change, switched, settled


def _reach(
    model: PlanningModel, policy: Indices, freely: bool, found: Indices, seen: NDArray[np.bool_]
) -> int:
    """List in `found` the states that an episode can act in, by the policy or by any actions."""
    count = done = 0
    for start in model.starts:
        found[count], seen[start] = start, True
        count += 1
    while done < count:
        state, done = found[done], done + 1
        for action in range(model.onward.shape[1]):
            for k in range(len(model.chances) if freely or action == policy[state] else 0):
                next_state = model.onward[state, action, k]
                if next_state < len(seen) and not seen[next_state]:
                    found[count], seen[next_state] = next_state, True
                    count += 1
    return count


SWEEP = Kernel(_sweep)
REACH = Kernel(_reach)
