"""The Bellman backup, over and over."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.jit import Kernel
from qtui.worlds.model import Model

Policy = NDArray[np.int64]
Floats = NDArray[np.float64]

# Less than this share of a value is rounding, and no reason to change an action.
_CLEARLY_BETTER = 1e-12


class Sheet(NamedTuple):
    """What a sweep reads and writes."""

    q: Floats
    values: Floats
    fresh_values: Floats
    policy: Policy


def blank_sheet(model: Model) -> Sheet:
    states, actions, _ = model.next_state.shape
    policy = np.zeros(states, np.int64)
    return Sheet(np.zeros((states, actions)), np.zeros(states), np.zeros(states), policy)


def _sweep(
    model: Model,
    sheet: Sheet,
    states: Policy,
    gamma: float,
    improve: bool,
    most: int,
    tolerance: float,
) -> tuple[int, float, int]:
    """Synchronous sweeps over `states`, until no value changes by more than `tolerance`.

    Without `improve` they follow the policy. With it they take the best action, and the policy
    changes only for a better one: with gamma 1, an action that merely ties may lead nowhere.
    Returns the sweeps made, and the largest change and the changed actions in the last.
    """
    q, values, fresh_values, policy = sheet
    sweeps, change, switched = 0, np.inf, 0
    while sweeps < most and change > tolerance:
        sweeps, change, switched = sweeps + 1, 0.0, 0
        for state in states:
            kept, best = policy[state], -np.inf
            for action in range(0 if improve else kept, q.shape[1] if improve else kept + 1):
                value = 0.0
                for k in range(len(model.chances)):
                    at = state, action, k
                    future = values[model.next_state[at]] * (not model.ended[at])
                    value += model.chances[k] * (model.reward[at] + gamma * future)
                q[state, action], best = value, max(best, value)
            if best - q[state, kept] > _CLEARLY_BETTER * abs(best):
                policy[state] = np.argmax(q[state])
                switched += 1
            fresh_values[state] = best
            change = max(change, abs(best - values[state]))
        for state in states:
            values[state] = fresh_values[state]
    return sweeps, change, switched


def _reach(
    model: Model, policy: Policy, freely: bool, found: Policy, seen: NDArray[np.bool_]
) -> int:
    """List in `found` the states that an episode can act in, by the policy or by any actions."""
    count = done = 0
    for start in model.starts:
        found[count], seen[start] = start, True
        count += 1
    while done < count:
        state, done = found[done], done + 1
        for action in range(model.ended.shape[1]):
            for k in range(len(model.chances) if freely or action == policy[state] else 0):
                next_state = model.next_state[state, action, k]
                if not (seen[next_state] or model.ended[state, action, k]):
                    found[count], seen[next_state] = next_state, True
                    count += 1
    return count


SWEEP = Kernel(_sweep)
REACH = Kernel(_reach)
