"""SARSA(lambda) with replacing traces (Sutton and Barto, section 12.7).

The SARSA error also moves the pair of k steps ago, by (gamma × lambda)^k as much.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from qtui.agents.base import Method, Rates, Start, Step, Update, move_towards
from qtui.agents.q_lambda import METHOD as Q_LAMBDA
from qtui.agents.q_lambda import TRACE_DECAY
from qtui.agents.sarsa import is_a_sound_plan, no_plan, plan_next, planned_choice
from qtui.agents.trail import Trail, empty_trail
from qtui.arrays import Indices, Table
from qtui.jit import compiled
from qtui.settings.shared import MAX_STEPS


@compiled
class SarsaLambda(NamedTuple):
    q: Table
    trace_decay: float
    planned: Indices
    trail: Trail
    last_taken: Indices

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        return planned_choice(self.q, self.planned, state, rates, rng)

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        future = plan_next(self.q, self.planned, step, rates, rng)
        update = move_towards(self.q, step, future, rates)
        decay = rates.gamma * self.trace_decay
        self.trail.pass_back(self.q, self.last_taken, step, update.new - update.old, decay, 0)
        return update

    def is_sound(self, shape: tuple[int, int]) -> bool:
        return is_a_sound_plan(self.planned, shape)


def _create(start: Start) -> SarsaLambda:
    trail, last_taken = empty_trail(start.settings[MAX_STEPS]), np.zeros(start.shape, np.int64)
    return SarsaLambda(start.table(), start.settings[TRACE_DECAY], no_plan(), trail, last_taken)


METHOD = Method(
    "sarsa-lambda",
    "SARSA whose errors also correct the steps before",
    _create,
    settings=Q_LAMBDA.settings,
    explains=Q_LAMBDA.explains,
)
