"""The steps of the episode under way."""

from typing import NamedTuple

import numpy as np

from qtui.agents.base import Step
from qtui.arrays import Indices, Table, within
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

    def is_sound(self, shape: tuple[int, int]) -> bool:
        return within(self.states, shape[0]) and within(self.actions, shape[1])


def empty_trail(max_steps: int) -> Trail:
    return Trail(np.zeros(max_steps, np.int64), np.zeros(max_steps, np.int64), np.zeros(max_steps))
