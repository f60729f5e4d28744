"""How an action is chosen from a row of the table."""

import math

from numpy.random import Generator

from qtui.agents.base import Rates
from qtui.arrays import Table
from qtui.jit import compiled

GREEDY, TIED, EXPLORED, DRAWN, STEERED = range(5)


@compiled
def best_value(q: Table, state: int, rates: Rates) -> float:
    best: float = q[state, 0]
    for action in range(1, len(rates.actions)):
        best = max(best, q[state, action])
    return best


@compiled
def choose(q: Table, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
    """An action by epsilon-greedy or by softmax, and the reason for it."""
    draw = rng.random()
    if rates.temperature > 0:
        return _softmax_choice(q, state, rates, draw), DRAWN
    if draw < rates.epsilon:
        return any_action(rates, rng), EXPLORED
    return greedy_action(q, state, rates, rng)


@compiled
def greedy_action(q: Table, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
    best, greedy, ties = best_value(q, state, rates), 0, 0
    for action in range(len(rates.actions) - 1, -1, -1):
        is_best = q[state, action] == best
        greedy = action if is_best else greedy
        ties += is_best
    if ties < 2 or not rates.random_ties:
        return greedy, GREEDY
    skip = int(rng.random() * ties)
    for action in range(len(rates.actions)):
        if q[state, action] == best:
            greedy = action if skip == 0 else greedy
            skip -= 1
    return greedy, TIED


@compiled
def any_action(rates: Rates, rng: Generator) -> int:
    return int(rng.random() * len(rates.actions))


@compiled
def expected_value(q: Table, state: int, rates: Rates) -> float:
    """The mean value of the action that `choose` would take."""
    best, total, weights = best_value(q, state, rates), 0.0, 0.0
    softmax = rates.temperature > 0
    for action in range(len(rates.actions)):
        weight = math.exp((q[state, action] - best) / rates.temperature) if softmax else 1.0
        total += weight * q[state, action]
        weights += weight
    mean = total / weights
    return mean if softmax else rates.epsilon * mean + (1 - rates.epsilon) * best


@compiled
def _softmax_choice(q: Table, state: int, rates: Rates, draw: float) -> int:
    best, total = best_value(q, state, rates), 0.0
    for action in range(len(rates.actions)):
        total += math.exp((q[state, action] - best) / rates.temperature)
    left = draw * total
    for action in range(len(rates.actions) - 1):
        left -= math.exp((q[state, action] - best) / rates.temperature)
        if left < 0:
            return action
    return len(rates.actions) - 1
