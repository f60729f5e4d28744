"""A table of probabilities, reinforced after each episode.

Each step weighs 1 / (cooperation + the probability its action had), scaled so that the episode's
weights sum to 1. Each distinct (s,a) gains, once, alpha × the episode's reward × its weight.
Rows are then clipped at 0 and scaled to sum to 1.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from qtui.agents.base import NO_UPDATE, Holds, Method, Rates, Start, Step, Update
from qtui.agents.choice import DRAWN, EXPLORED, allows, any_action, normalize_row
from qtui.agents.trail import Trail, empty_trail
from qtui.arrays import Mask, Table
from qtui.jit import compiled
from qtui.settings import Setting, Span
from qtui.settings.shared import EPSILON_GREEDY, MAX_STEPS, SHAPING, STEP_SIZE

COOPERATION = Setting(
    "cooperation",
    1.0,
    "The higher it is, the more evenly likely and unlikely actions share the credit.",
    low=1e-6,
    live=True,
    search=Span(0.1, 10),
)


@compiled
class Probabilistic(NamedTuple):
    q: Table
    cooperation: float
    trail: Trail
    weights: Table
    """Zero, but during an update."""

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        if rates.allowed is not None:  # a row starts out even over all the actions
            _make_distribution(self.q, state, rates.allowed)
        if rng.random() < rates.epsilon:
            return any_action(state, rates, rng), EXPLORED
        draw, chosen, threshold = rng.random(), 0, 0.0
        for action in range(len(rates.actions)):
            if allows(rates.allowed, state, action):
                chosen = action if draw >= threshold else chosen
                threshold += self.q[state, action]
        return chosen, DRAWN

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        trail = self.trail
        trail.add(step)
        if not step.last:
            return NO_UPDATE
        reward = all_weights = 0.0
        for time in range(step.time + 1):
            pair = trail.states[time], trail.actions[time]
            self.weights[pair] = 1 / (self.cooperation + self.q[pair])
            all_weights += self.weights[pair]
            reward += trail.rewards[time]
        old = self.q[step.state, step.action]
        share = rates.alpha * self.weights[step.state, step.action] / all_weights
        for time in range(step.time + 1):
            pair = trail.states[time], trail.actions[time]
            gain = rates.alpha * reward * self.weights[pair] / all_weights
            self.q[pair], self.weights[pair] = max(self.q[pair] + gain, 0.0), 0.0
        if reward != 0:
            for time in range(step.time + 1):
                _make_distribution(self.q, trail.states[time], rates.allowed)
        return Update(True, old, share, 0.0, self.q[step.state, step.action])


@compiled
def _make_distribution(q: Table, state: int, allowed: Mask | None) -> None:
    if not normalize_row(q, state, allowed):
        for action in range(q.shape[1]):
            q[state, action] = 1.0
        normalize_row(q, state, allowed)


def _create(start: Start) -> Probabilistic:
    uniform = np.full(start.shape, 1 / start.shape[1])
    trail = empty_trail(start.settings[MAX_STEPS])
    return Probabilistic(uniform, start.settings[COOPERATION], trail, np.zeros(start.shape))


def _adopt(agent: Probabilistic, table: Table) -> None:
    agent.q[:] = table - np.minimum(table.min(axis=1, keepdims=True), 0)
    for state in range(len(table)):
        _make_distribution(agent.q, state, None)


METHOD = Method(
    "probabilistic",
    "reinforces each action's probability after an episode",
    _create,
    settings=(*STEP_SIZE, *EPSILON_GREEDY, *SHAPING, COOPERATION),
    is_on_reward_scale=False,
    defaults={"alpha": 0.8, "epsilon_decay": 0.0007, "epsilon_min": 0.001},
    explains="{cell} = {old} + {alpha} × all rewards, rescaled = {new}; {others}",
    waits="The probabilities change only when the episode is over.",
    holds=Holds.PROBABILITIES,
    adopt=_adopt,
)
