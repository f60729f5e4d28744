"""What a fixed policy is worth (Sutton and Barto, section 4.1)."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qtui.arrays import Indices, Mask, Table
from qtui.jit import Mode
from qtui.planning.sweeps import NO_HISTORY, Sweeper, Swept, Tolerance, by_row
from qtui.worlds.model import Model


def certain(policy: Indices, actions: int) -> Table:
    """The chances of a policy that always takes the same action in a state."""
    chances: Table = (np.arange(actions) == policy[:, None]).astype(np.float64)
    return chances


def following(model: Model, chances: Table, reward: NDArray[Any] | None = None) -> Model:
    """The world with one action, which is to act by `chances`, a row for each of the agent's."""
    chance = model.chance * np.repeat(chances[model.rows].ravel(), model.counts)
    states, kept = len(model.rows), chance > 0
    counts = np.bincount(model.by_outcome(np.arange(states))[kept], minlength=states)
    return replace(
        model,
        shape=(states, 1),
        first=np.append(0, counts.cumsum()),
        chance=chance[kept],
        next_state=model.next_state[kept],
        reward=(model.reward if reward is None else reward)[kept],
        ended=model.ended[kept],
        cut=model.cut[kept],
        rows=np.arange(states),
        allowed=None,
        acts_in=None,
        spread=None,
    )


def endless_states(model: Model) -> Mask:
    """The inner states from which nothing leads to an ending."""
    source, ends = model.by_outcome(np.arange(len(model.rows))), np.zeros(len(model.rows), np.bool_)
    while len(found := source[(model.ended | model.cut | ends[model.next_state]) & ~ends[source]]):
        ends[found] = True
    return ~ends


class PolicySweeper:
    """V(s) = Σ policy(a | s) × Q(s, a). `policy` has the likeliest action, the best of a tie."""

    def __init__(
        self, model: Model, mode: Mode, reward: NDArray[Any] | None, chances: Table
    ) -> None:
        self._model, self._chances = model, chances
        self._every_action = Sweeper(model, mode, reward)
        self._inner = Sweeper(following(model, chances, reward), mode)
        self.q, self.policy = np.zeros(model.shape), chances.argmax(axis=1)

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
        swept, model = self._inner.sweep(gamma, False, most, tolerance, history), self._model
        if swept.sweeps:
            self._every_action.values[:-1] = self.values_before
            self._every_action.sweep(gamma, True, 1, tolerance)
            self.q[:] = by_row(model, self._every_action.q)
        if model.allowed is not None:
            self.q[~model.allowed] = -np.inf
        likeliest = self._chances == self._chances.max(axis=1, keepdims=True)
        self.policy[:] = np.where(likeliest, self.q, -np.inf).argmax(axis=1)
        return swept
