"""A model cut down to what a Bellman backup reads, since planning reads it thousands of times."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from qtui.arrays import Numbers, Table
from qtui.jit import compiled
from qtui.worlds.model import Model

_LONG_SUM = 32


@compiled
class SharedBackups(NamedTuple):
    chances: tuple[float, ...]
    onward: Numbers
    """The next state; or after an ending, one past the last state, which is worth nothing."""
    mean_reward: Table

    def backup(self, values: Table, state: int, action: int, gamma: float) -> float:
        """Σ p × (r + gamma × V(s'))"""
        future = 0.0
        for k in range(len(self.chances)):
            future += self.chances[k] * values[self.onward[state, action, k]]
        return float(self.mean_reward[state, action] + gamma * future)


@compiled
class AnyBackups(NamedTuple):
    first: Numbers
    chance: Table
    onward: Numbers
    mean_reward: Table

    def backup(self, values: Table, state: int, action: int, gamma: float) -> float:
        future, pair = 0.0, np.uint32(state * self.mean_reward.shape[1] + action)
        first, end = self.first[pair], self.first[np.uint32(pair + 1)]
        if end - first > _LONG_SUM:  # in four parts, so that no addition waits for the last
            chance, onward = self.chance[first:end], self.onward[first:end]
            a = b = c = 0.0
            for k in range(len(chance) // 4):
                a += chance[4 * k] * values[onward[4 * k]]
                b += chance[4 * k + 1] * values[onward[4 * k + 1]]
                c += chance[4 * k + 2] * values[onward[4 * k + 2]]
                future += chance[4 * k + 3] * values[onward[4 * k + 3]]
            future, first = future + (a + b + c), np.uint32(end - len(chance) % 4)
        for k in range(first, end):
            future += self.chance[k] * values[self.onward[k]]
        return float(self.mean_reward[state, action] + gamma * future)


PlanningModel = SharedBackups | AnyBackups

_for_own_reward: WeakKeyDictionary[Model, PlanningModel] = WeakKeyDictionary()


def planning_model_of(model: Model, reward: NDArray[Any] | None = None) -> PlanningModel:
    """`reward` is by outcome, if not the model's own. A forbidden action pays minus infinity."""
    if reward is None:
        if model not in _for_own_reward:
            _for_own_reward[model] = planning_model_of(model, model.reward)
        return _for_own_reward[model]
    onward = np.where(model.ended | model.cut, len(model.rows), model.next_state).astype(np.uint32)
    made: PlanningModel
    if chances := model.shared_chances:
        mean_reward = (model.by_shared_chance(reward) * chances).sum(axis=2)
        made = SharedBackups(chances, model.by_shared_chance(onward), mean_reward)
    else:
        sums = np.add.reduceat(reward * model.chance, model.first[:-1]).reshape(-1, model.shape[1])
        made = AnyBackups(model.first.astype(np.uint32), model.chance, onward, sums)
    if model.allowed is not None:
        made.mean_reward[~model.allowed[model.rows]] = -np.inf
    return made
