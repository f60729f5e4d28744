"""What a policy can expect within a step limit, exactly."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qtui.arrays import Indices, Mask, Numbers
from qtui.jit import Kernel, Mode
from qtui.planning.backups import planning_model_of
from qtui.planning.columns import LEAST_STATES, ValueSweeper, suits_columns
from qtui.planning.sweeps import RowSweeper, Sweeper, Sweeps, Tolerance
from qtui.slices import Job, Pace
from qtui.worlds.model import Model

# No later sweep changes a value by more than the last did, so stopping early costs at most this.
_NEGLIGIBLE = 1e-12


def expected_return(
    model: Model, limit: int, policy: Indices | None, mode: Mode, reward: NDArray[Any] | None = None
) -> Job[float]:
    """The undiscounted return of a policy; for None, of the best that sees the inner states."""
    states, limit = reachable(model, policy, mode), min(limit, model.limit or limit)
    work = len(states) * len(model.chance) // len(model.counts)
    pace = Pace(first=1 + (400_000 if mode is Mode.COMPILED else 4000) // work)
    actions = None if policy is None else policy[model.rows]
    if len(states) >= LEAST_STATES and suits_columns(model):
        quick = ValueSweeper(model, planning_model_of(model, reward), states, actions, mode)
        return (yield from _looking_ahead(quick, limit, policy is None, pace))
    sweeper = Sweeper(model, mode, reward)
    sweeper.states = states
    if actions is not None:
        sweeper.policy = actions
    return (yield from _looking_ahead(sweeper, limit, policy is None, pace))


def best_return(model: Model, limit: int, mode: Mode) -> Job[float | None]:
    """The most that a policy can expect. Unknown if what it cannot see would change its actions."""
    best = yield from expected_return(model, limit, None, mode)
    if not model.has_inner_states:
        return best
    limit = min(limit, model.limit or limit)
    reached = yield from _looking_ahead(RowSweeper(model, mode), limit, True, Pace())
    return best if math.isclose(reached, best, rel_tol=1e-9, abs_tol=1e-9) else None


def reachable(model: Model, policy: Indices | None, mode: Mode) -> Numbers:
    """The inner states in which an episode can act, following the policy or (for None) any."""
    found, seen = np.zeros(len(model.rows), np.int64), np.zeros(len(model.rows), np.bool_)
    found[: len(model.starts)], seen[model.starts] = model.starts, True
    table = model.first, model.next_state, model.ended, model.rows, model.shape[1]
    choice = found if policy is None else policy, policy is None
    arguments = *table, *choice, found, len(model.starts), seen
    return np.sort(found[: _REACH.choose(mode, *arguments)(*arguments)]).astype(np.uint32)


def _looking_ahead(sweeper: Sweeps, limit: int, best: bool, pace: Pace) -> Job[float]:
    left, tolerance = limit, Tolerance(_NEGLIGIBLE / limit)
    while True:
        pace.start()
        swept = sweeper.sweep(1.0, best, min(left, pace.size), tolerance)
        pace.finish(swept.sweeps)
        left -= swept.sweeps
        if left == 0 or swept.settled:
            return sweeper.start_value
        yield


def _reach(
    first: Indices,
    next_state: Numbers,
    ended: Mask,
    rows: Indices,
    actions: int,
    policy: Indices,
    freely: bool,
    found: Indices,
    count: int,
    seen: Mask,
) -> int:
    """Extend the first `count` states in `found` by all that they lead to."""
    done = 0
    while done < count:
        state, done = found[done], done + 1
        pair = state * actions + (0 if freely else policy[rows[state]])
        for k in range(first[pair], first[pair + (actions if freely else 1)]):
            if not (ended[k] or seen[next_state[k]]):
                found[count], seen[next_state[k]] = next_state[k], True
                count += 1
    return count


_REACH = Kernel(_reach)
