"""SARSA (Sutton and Barto, section 6.4).

Q(s,a) moves by alpha towards r + gamma × Q(s',a'), where a' is the action it will take next.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from qtui.agents.base import Method, Rates, Step, Update, move_towards
from qtui.agents.choice import STEERED, choose
from qtui.arrays import Indices, Table, within
from qtui.jit import compiled

UNPLANNED = -1
STATE, ACTION, REASON = range(3)


@compiled
class Sarsa(NamedTuple):
    q: Table
    planned: Indices
    """The action that an update has counted on: in which state, which one, and why."""

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        return planned_choice(self.q, self.planned, state, rates, rng)

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        future = plan_next(self.q, self.planned, step, rates, rng)
        return move_towards(self.q, step, future, rates)

    def is_sound(self, shape: tuple[int, int]) -> bool:
        return is_a_sound_plan(self.planned, shape)


@compiled
def take_plan(planned: Indices, state: int) -> bool:
    """Whether an action was planned for this state. A plan is good for one step only."""
    planned_for, planned[STATE] = planned[STATE], UNPLANNED
    return bool(planned_for == state)


@compiled
def planned_choice(
    q: Table, planned: Indices, state: int, rates: Rates, rng: Generator
) -> tuple[int, int]:
    if take_plan(planned, state):
        return planned[ACTION], planned[REASON]
    return choose(q, state, rates, rng)


@compiled
def plan_next(q: Table, planned: Indices, step: Step, rates: Rates, rng: Generator) -> float:
    """Choose the next action now, and give its value."""
    future = 0.0
    if not step.ended:
        action, reason = choose(q, step.next_state, rates, rng)
        future = q[step.next_state, action]
        planned[ACTION], planned[REASON] = action, reason
    planned[STATE] = UNPLANNED if step.last else step.next_state
    return future


def no_plan() -> Indices:
    return np.array([UNPLANNED, 0, 0])


def is_a_sound_plan(planned: Indices, shape: tuple[int, int]) -> bool:
    return within(planned[ACTION:], np.array([shape[1], STEERED]))


METHOD = Method(
    "sarsa",
    "learns the value of what it does, exploring included",
    lambda start: Sarsa(start.table(), no_plan()),
)
