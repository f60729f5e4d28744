"""The same sweeps on a large model, several states at a time.

On a floor, the twelve outcomes of four actions lead to only four neighbours. So each neighbour's
value is fetched once, into a column, and the sums over columns use the processor's vector units.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.arrays import Indices, Numbers, Table
from qtui.jit import Kernel, Mode
from qtui.planning.backups import PlanningModel, SharedBackups
from qtui.planning.sweeps import NO_HISTORY, Sweeper, Swept, Tolerance
from qtui.worlds.model import Model

LEAST_STATES, _MOST_ACTIONS = 2000, 16
_BLOCK = 256
"""States whose columns fit the fastest cache together."""


class Columns(NamedTuple):
    onward: Numbers
    """[column, state], each different from the others."""
    uses: Indices
    """[action, k] is the column of that outcome."""
    chances: tuple[float, ...]
    reward: Table
    """[action, state]"""
    fetched: Table
    changes: Table


class ValueSweeper:
    """Values alone, bit for bit those of `Sweeper`. Other states than `states` are worth 0."""

    def __init__(
        self,
        model: Model,
        backups: PlanningModel,
        states: Numbers,
        policy: Indices | None,
        mode: Mode,
    ) -> None:
        assert isinstance(backups, SharedBackups)
        at = states if policy is None else (states[:, None], policy[states, None])
        place = np.full(len(backups.onward) + 1, len(states), np.uint32)
        place[states] = np.arange(len(states))
        onward = place[backups.onward[at]].transpose(1, 2, 0)
        columns = [column.tobytes() for action in onward for column in action]
        distinct = [*dict.fromkeys(columns)]
        self._columns = Columns(
            np.array([np.frombuffer(column, np.uint32) for column in distinct]),
            np.reshape([*map(distinct.index, columns)], onward.shape[:2]),
            backups.chances,
            backups.mean_reward[at].T.copy(),
            np.zeros((len(distinct), _BLOCK)),
            np.zeros(_BLOCK),
        )
        self._model, self._mode, self._starts = model, mode, place[model.starts]
        self.values, self.before = np.zeros(len(states) + 1), np.zeros(len(states) + 1)

    @property
    def start_value(self) -> float:
        return float(self.values[self._starts] @ self._model.start_chances)

    def sweep(
        self,
        gamma: float,
        improve: bool,
        most: int,
        tolerance: Tolerance,
        history: Table = NO_HISTORY,
    ) -> Swept:
        """It takes the best of its actions, which under a policy is the only one."""
        arrays, starts = (self.values, self.before), (self._starts, self._model.start_chances)
        arguments = self._columns, *arrays, gamma, most, *tolerance, *starts, history
        sweeps, change, settled = _SWEEP.choose(self._mode, *arguments)(*arguments)
        if sweeps % 2:
            self.values, self.before = self.before, self.values
        return Swept(sweeps, change, 0, settled)


class LargeSweeper(Sweeper):
    """For value iteration with gamma below 1, where any best action will do.

    So the policy need not be followed from sweep to sweep, and only the last makes the table.
    """

    def __init__(self, model: Model, mode: Mode, reward: NDArray[Any] | None = None) -> None:
        super().__init__(model, mode, reward)
        # Holes and walls stay at 0, and may be a fifth of the states.
        counts = (model.reward if reward is None else reward) != 0
        self._live = self.states[
            np.logical_or.reduceat(counts | ~model.ended, model.first[: -1 : model.shape[1]])
        ]
        self._quick = ValueSweeper(model, self._backups, self._live, None, mode)

    def raise_values(self, amount: float) -> None:
        self._quick.values[:-1] += amount

    def sweep(
        self,
        gamma: float,
        improve: bool,
        most: int,
        tolerance: Tolerance,
        history: Table = NO_HISTORY,
    ) -> Swept:
        policy = self.policy.copy()
        sweeps = self._quick.sweep(gamma, True, most, tolerance, history).sweeps
        if sweeps:
            self.values[self._live], self.policy[:] = self._quick.before[:-1], 0
        last = super().sweep(gamma, True, min(sweeps, 1), tolerance)
        return last._replace(sweeps=sweeps, switched=int((policy != self.policy).sum()))


def suits_columns(model: Model) -> bool:
    is_large = len(model.rows) >= LEAST_STATES and model.shape[1] <= _MOST_ACTIONS
    return is_large and 0 < len(model.shared_chances) <= 3


def _sweep(
    model: Columns,
    values: Table,
    before: Table,
    gamma: float,
    most: int,
    tolerance: float,
    growth: float,
    starts: Numbers,
    start_chances: Table,
    history: Table,
) -> tuple[int, float, bool]:
    sweeps, settled, changes, fetched = 0, False, model.changes, model.fetched
    last, change = len(model.chances) - 1, np.inf
    while sweeps < most and not settled:
        sweeps, values, before = sweeps + 1, before, values
        for i in range(_BLOCK):
            changes[i] = 0.0
        for low in range(0, len(values) - 1, _BLOCK):
            high = min(low + _BLOCK, len(values) - 1)
            for column in range(len(fetched)):
                onward, into = model.onward[column, low:high], fetched[column]
                for i in range(len(onward)):
                    into[i] = before[onward[i]]
            best, old = values[low:high], before[low:high]
            for action in range(len(model.uses)):
                uses, reward = model.uses[action], model.reward[action, low:high]
                one, two = fetched[uses[0]], fetched[uses[min(1, last)]]
                three = fetched[uses[last]]
                for i in range(len(best)):
                    future = model.chances[0] * one[i]
                    if last > 0:
                        future += model.chances[min(1, last)] * two[i]
                    if last > 1:
                        future += model.chances[last] * three[i]
                    value = reward[i] + gamma * future
                    best[i] = value if action == 0 or value > best[i] else best[i]
            for i in range(len(best)):
                change = abs(best[i] - old[i])
                changes[i] = change if change > changes[i] else changes[i]
        change = 0.0
        for i in range(_BLOCK):
            change = max(change, changes[i])
        settled, state = change <= tolerance, 0
        while settled and state < len(values):
            settled, state = abs(values[state]) * (1 - growth) <= abs(before[state]), state + 1
        if sweeps <= len(history):
            start_value = 0.0
            for k in range(len(starts)):
                start_value += start_chances[k] * values[starts[k]]
            history[sweeps - 1, 0], history[sweeps - 1, 1] = change, start_value
    return sweeps, change, settled


_SWEEP = Kernel(_sweep)
