"""The Bellman backup, over and over."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from qtui.arrays import Indices, Numbers, Table
from qtui.jit import Kernel, Mode
from qtui.planning.backups import PlanningModel, planning_model_of
from qtui.worlds.model import Model

# Less than this share of a value is rounding, and no reason to change an action.
_CLEARLY_BETTER = 1e-12
NO_HISTORY = np.zeros((0, 2))


class Tolerance(NamedTuple):
    change: float
    growth: float = 1.0
    """As a share of the value. Far from a reward, values are tiny and still decide the policy."""


class Swept(NamedTuple):
    sweeps: int
    change: float
    """The largest in the last sweep."""
    switched: int
    """Actions that the last sweep changed."""
    settled: bool


class Sweeps(Protocol):
    """What each way of sweeping can do."""

    @property
    def start_value(self) -> float: ...

    def sweep(self, gamma: float, improve: bool, most: int, tolerance: Tolerance) -> Swept:
        """Up to `most` times, or until the values have settled."""


class Sweeper:
    """Values for the inner states of a model, and a policy that can tell them all apart."""

    def __init__(self, model: Model, mode: Mode, reward: NDArray[Any] | None = None) -> None:
        self._model, self._mode = model, mode
        self._backups = planning_model_of(model, reward)
        states = len(model.rows)
        self.states = np.arange(states, dtype=np.uint32)
        self.q, self.values = np.zeros((states, model.shape[1])), np.zeros(states + 1)
        self.policy = np.zeros(states, np.int64)
        if model.allowed is not None:
            self.q[~model.allowed[model.rows]] = -np.inf
            self.policy = self.q.argmax(axis=1)
        self._fresh_values = np.zeros(states)

    @property
    def start_value(self) -> float:
        return self._model.at_the_start(self.values)

    @property
    def values_before(self) -> Table:
        """Those that the last sweep read."""
        return self._fresh_values

    def raise_values(self, amount: float) -> None:
        self.values[:-1] += amount

    def sweep(
        self,
        gamma: float,
        improve: bool,
        most: int,
        tolerance: Tolerance,
        history: Table = NO_HISTORY,
    ) -> Swept:
        """Each sweep fills a row of `history`, if it has any: largest change, and start value."""
        starts = self._model.starts, self._model.start_chances
        arrays = self.q, self.values, self._fresh_values, self.policy, self.states
        arguments = self._backups, *arrays, gamma, improve, most, *tolerance, *starts, history
        sweeps, change, switched, settled = SWEEP.choose(self._mode, *arguments)(*arguments)
        return Swept(sweeps, float(change), switched, bool(settled))  # uncompiled, they are NumPy's


class RowSweeper:
    """For a policy that sees only rows."""

    def __init__(self, model: Model, mode: Mode, reward: NDArray[Any] | None = None) -> None:
        self._model, self._inner = model, Sweeper(model, mode, reward)
        self.q = by_row(model, self._inner.q)
        self.policy: Indices = self.q.argmax(axis=1)

    @property
    def start_value(self) -> float:
        return self._inner.start_value

    @property
    def values_before(self) -> Table:
        return self._inner.values_before

    def sweep(
        self,
        gamma: float,
        improve: bool,
        most: int,
        tolerance: Tolerance,
        history: Table = NO_HISTORY,
    ) -> Swept:
        if not most:
            return self._inner.sweep(gamma, improve, 0, tolerance)
        inner, values, switched = self._inner, self._inner.values[:-1], 0
        inner.sweep(gamma, True, 1, tolerance)
        before = inner.values_before
        self.q[:] = by_row(self._model, inner.q)
        if improve:
            best, kept = self.q.max(axis=1), self.q[np.arange(len(self.q)), self.policy]
            better = best - kept > _CLEARLY_BETTER * np.abs(best)
            self.policy[better], switched = self.q[better].argmax(axis=1), int(better.sum())
        values[:] = inner.q[inner.states, self.policy[self._model.rows]]
        change = float(np.abs(values - before).max())
        history[:1] = change, self.start_value
        grows = (np.abs(values) * (1 - tolerance.growth) > np.abs(before)).any()
        return Swept(1, change, switched, change <= tolerance.change and not grows)


def by_row(model: Model, q: Table) -> Table:
    """From inner states to the table's rows: the weighted mean."""
    columns = (q * model.weights[:, None]).T
    return np.column_stack([np.bincount(model.rows, each, model.shape[0]) for each in columns])


def _sweep(
    model: PlanningModel,
    q: Table,
    values: Table,
    fresh_values: Table,
    policy: Indices,
    states: Numbers,
    gamma: float,
    improve: bool,
    most: int,
    tolerance: float,
    growth: float,
    starts: Numbers,
    start_chances: Table,
    history: Table,
) -> tuple[int, float, int, bool]:
    """Synchronous sweeps over `states`, until their values have settled.

    Without `improve` they follow the policy. With it they take the best action, and the policy
    changes only for a better one: with gamma 1, an action that merely ties may lead nowhere.
    """
    sweeps, change, switched, settled = 0, np.inf, 0, False
    while sweeps < most and not settled:
        sweeps, change, switched = sweeps + 1, 0.0, 0
        for state in states:
            kept, best = policy[state], -np.inf
            if improve:
                for action in range(q.shape[1]):
                    q[state, action] = value = model.backup(values, state, action, gamma)
                    best = max(best, value)
                if best - q[state, kept] > _CLEARLY_BETTER * abs(best):
                    policy[state] = np.argmax(q[state])
                    switched += 1
            else:
                q[state, kept] = best = model.backup(values, state, kept, gamma)
            fresh_values[state] = best
            change = max(change, abs(best - values[state]))
        settled = change <= tolerance
        for state in states:
            if settled and abs(fresh_values[state]) * (1 - growth) > abs(values[state]):
                settled = False
            values[state], fresh_values[state] = fresh_values[state], values[state]
        if sweeps <= len(history):
            start_value = 0.0
            for k in range(len(starts)):
                start_value += start_chances[k] * values[starts[k]]
            history[sweeps - 1, 0], history[sweeps - 1, 1] = change, start_value
    return sweeps, change, switched, settled


SWEEP = Kernel(_sweep)
