"""The steps of the episode under way."""

from typing import NamedTuple

import numpy as np

from qtui.agents.base import Indices, Step, Table
from qtui.jit import compiled


@compiled
class Trail(NamedTuple):
    states: Indices
    actions: Indices
    rewards: Table

    def add(self, step: Step) -> None:
        self.states[step.time] = step.state
        self.actions[step.time] = step.action
        self.rewards[step.time] = step.reward

    def _fits(self, shape: tuple[int, int]) -> bool:
        return within(self.states, shape[0]) and within(self.actions, shape[1])


def empty_trail(max_steps: int) -> Trail:
    return Trail(np.zeros(max_steps, np.int64), np.zeros(max_steps, np.int64), np.zeros(max_steps))


def within(indices: Indices, stop: int | Indices, start: int = 0) -> bool:
    """For `_fits`, which vouches for the indices in a file: compiled code checks no bounds."""
    return bool(((start <= indices) & (indices < stop)).all())
