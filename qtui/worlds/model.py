"""A world's transition table, as arrays that can be stepped and planned over."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.errors import QtuiError
from qtui.jit import compiled


@compiled
class Model(NamedTuple):
    """Outcome k of action a in state s is at [s, a, k], and happens with `chances[k]`.

    In Gymnasium's tables every uncertain move has the same chances. So the outcome can be drawn
    before the action is known, which lets the processor work on both at once.
    """

    chances: tuple[float, ...]
    next_state: NDArray[np.uint32]
    reward: NDArray[np.float64]
    ended: NDArray[np.bool_]
    starts: NDArray[np.uint32]
    """Equally likely first states."""

    def reset(self, episode: int, rng: np.random.Generator) -> int:
        count = len(self.starts)
        return int(np.int64(self.starts[int(rng.random() * count) if count > 1 else 0]))

    def step(
        self, state: int, action: int, rng: np.random.Generator
    ) -> tuple[int, float, bool, bool]:
        outcome = 0
        if len(self.chances) > 1:
            draw, threshold = rng.random(), 0.0
            for k in range(len(self.chances) - 1):
                threshold += self.chances[k]
                outcome += draw >= threshold
        at = state, action, outcome
        return int(np.int64(self.next_state[at])), self.reward[at], self.ended[at], False


def read_model(env: Any) -> Model:
    """The table `P` of one of Gymnasium's own environments."""
    rows = [row for state in range(len(env.P)) for _, row in sorted(env.P[state].items())]
    widest = max(rows, key=len)
    chances = tuple(float(outcome[0]) for outcome in widest)
    # A certain move becomes the same outcome several times over.
    padded = (outcome for row in rows for outcome in (row * len(widest))[: len(widest)])
    fields = [("chance", "f8"), ("next", "u4"), ("reward", "f8"), ("ended", "?")]
    table = np.fromiter(padded, fields).reshape(len(env.P), -1, len(widest))
    if min(chances) < 0 or not ((table["chance"] == chances) | (table["chance"] == 1)).all():
        raise QtuiError(f"The chances of a move come to {chances}. Each must be from 0 to 1.")
    starts = np.flatnonzero(env.initial_state_distrib).astype(np.uint32)
    return Model(
        chances, table["next"].copy(), table["reward"].copy(), table["ended"].copy(), starts
    )


class PlanningModel(NamedTuple):
    """A model cut down to what planning reads, since planning reads it thousands of times."""

    chances: tuple[float, ...]
    onward: NDArray[np.uint32]
    """The next state; or after an ending, one past the last state, which is worth nothing."""
    mean_reward: NDArray[np.float64]
    starts: NDArray[np.uint32]


def planning_model_of(model: Model, reward: NDArray[Any]) -> PlanningModel:
    """`reward` is by outcome: the model's own, or another to plan for."""
    onward = np.where(model.ended, len(model.ended), model.next_state).astype(np.uint32)
    return PlanningModel(model.chances, onward, (reward * model.chances).sum(axis=2), model.starts)


class Outcome(NamedTuple):
    chance: float
    next_state: int
    reward: float
    ended: bool


def outcomes(model: Model, state: int, action: int) -> list[Outcome]:
    """What an action may lead to, with repeats merged."""
    merged: dict[tuple[int, float, bool], float] = {}
    for k, chance in enumerate(model.chances):
        at = state, action, k
        result = int(model.next_state[at]), float(model.reward[at]), bool(model.ended[at])
        merged[result] = merged.get(result, 0) + chance
    return [Outcome(chance, *result) for result, chance in merged.items() if chance]
