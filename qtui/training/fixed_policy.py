"""Playing a fixed policy, for scores and demonstrations."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from qtui.agents.base import NO_UPDATE, Rates, Step, Update
from qtui.agents.choice import GREEDY, allows
from qtui.arrays import Indices
from qtui.jit import Mode, compiled
from qtui.settings import Values
from qtui.training.player import Player, adapter_for
from qtui.training.schedule import make_schedule
from qtui.worlds import World


@compiled
class FixedPolicy(NamedTuple):
    """Follows a policy, and learns nothing."""

    policy: Indices

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        if not allows(rates.allowed, state, self.policy[state]):  # its mask was not known before
            for action in range(len(rates.actions)):
                if allows(rates.allowed, state, action):
                    return action, GREEDY
        return self.policy[state], GREEDY

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        return NO_UPDATE


def follow(
    world: World, policy: Indices, seed: list[int], mode: Mode, in_gymnasium: bool = False
) -> Player:
    """A player of its own for a policy, which draws nothing from the training generator."""
    schedule = make_schedule(Values({}), world)
    adapter = adapter_for(world, seed) if in_gymnasium or world.through_gymnasium else None
    return Player(world, FixedPolicy(policy), schedule, np.random.default_rng(seed), adapter, mode)
