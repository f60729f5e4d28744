"""The steps of the episode under way."""

from typing import NamedTuple

import numpy as np

from qtui.agents.base import Step, Update
from qtui.arrays import Indices, Table, within
from qtui.jit import compiled

FAINTEST_TRACE = 1e-6


@compiled
class Trail(NamedTuple):
    states: Indices
    actions: Indices
    rewards: Table

    def add(self, step: Step) -> None:
        self.states[step.time] = step.state
        self.actions[step.time] = step.action
        self.rewards[step.time] = step.reward

    def move_at(self, q: Table, time: int, target: float, future: float, alpha: float) -> Update:
        pair = self.states[time], self.actions[time]
        old = q[pair]
        q[pair] = old + alpha * (target - old)
        return Update(True, old, alpha, future, q[pair])

    def pass_back(
        self, q: Table, last_taken: Indices, step: Step, change: float, decay: float, until: int
    ) -> None:
        """Add a step, and a fading share of its change to the latest visit of each earlier pair."""
        self.add(step)
        last_taken[step.state, step.action] = step.time
        trace = 1.0
        for time in range(step.time - 1, until - 1, -1):
            trace *= decay
            if trace < FAINTEST_TRACE:
                break
            pair = self.states[time], self.actions[time]
            if last_taken[pair] == time:
                q[pair] += trace * change

    def is_sound(self, shape: tuple[int, int]) -> bool:
        return within(self.states, shape[0]) and within(self.actions, shape[1])


def empty_trail(max_steps: int) -> Trail:
    return Trail(np.zeros(max_steps, np.int64), np.zeros(max_steps, np.int64), np.zeros(max_steps))
