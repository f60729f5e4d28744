"""How an action is chosen from a row of the table. One that is not allowed never counts."""

import math

import numpy as np
from numpy.random import Generator

from qtui.agents.base import Rates
from qtui.arrays import Mask, Table
from qtui.jit import compiled

GREEDY, TIED, EXPLORED, DRAWN, STEERED = range(5)


@compiled
def allows(allowed: Mask | None, state: int, action: int) -> bool:
    if allowed is None:  # which is known when compiling, so a world without a mask pays nothing
        return True
    return bool(allowed[state, action])


@compiled
def value_of(q: Table, state: int, action: int, rates: Rates) -> float:
    return q[state, action] if allows(rates.allowed, state, action) else -math.inf


@compiled
def best_value(q: Table, state: int, rates: Rates) -> float:
    best = value_of(q, state, 0, rates)
    for action in range(1, len(rates.actions)):
        best = max(best, value_of(q, state, action, rates))
    return best


@compiled
def choose(q: Table, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
    """An action by epsilon-greedy or by softmax, and the reason for it."""
    if len(rates.actions) == 1 and rates.is_prediction:  # the first is known when compiling
        return 0, GREEDY
    draw = rng.random()
    if rates.temperature > 0:
        return _softmax_choice(q, state, rates, draw), DRAWN
    if draw < rates.epsilon:
        return any_action(state, rates, rng), EXPLORED
    return greedy_action(q, state, rates, rng)


@compiled
def greedy_action(q: Table, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
    # Checking a guess is quicker than searching: the processor need not wait for the answer.
    place = state & (len(rates.guesses) - 1)
    guess, rivals = int(np.int64(rates.guesses[place])), 0
    value = value_of(q, state, guess, rates)
    for action in range(len(rates.actions)):
        rivals += not value_of(q, state, action, rates) < value
    if rivals == 1:
        return guess, GREEDY
    best, greedy, ties = best_value(q, state, rates), 0, 0
    for action in range(len(rates.actions) - 1, -1, -1):
        is_best = value_of(q, state, action, rates) == best
        greedy = action if is_best else greedy
        ties += is_best
    rates.guesses[place] = greedy
    if ties < 2 or not rates.random_ties:
        return greedy, GREEDY
    skip = int(rng.random() * ties)
    for action in range(len(rates.actions)):
        if value_of(q, state, action, rates) == best:
            greedy = action if skip == 0 else greedy
            skip -= 1
    return greedy, TIED


@compiled
def any_action(state: int, rates: Rates, rng: Generator) -> int:
    count = 0
    for action in range(len(rates.actions)):
        count += allows(rates.allowed, state, action)
    chosen = int(rng.random() * count)
    for action in range(len(rates.actions)):
        chosen += action <= chosen and not allows(rates.allowed, state, action)
    return chosen


@compiled
def expected_value(q: Table, state: int, rates: Rates) -> float:
    """The mean value of the action that `choose` would take."""
    best, total, weights = best_value(q, state, rates), 0.0, 0.0
    softmax = rates.temperature > 0
    for action in range(len(rates.actions)):
        if allows(rates.allowed, state, action):
            weight = math.exp((q[state, action] - best) / rates.temperature) if softmax else 1.0
            total += weight * q[state, action]
            weights += weight
    mean = total / weights
    return mean if softmax else rates.epsilon * mean + (1 - rates.epsilon) * best


@compiled
def normalize_row(q: Table, state: int, allowed: Mask | None) -> bool:
    """Scale a row to sum to 1, and say whether that could be done without turning it over."""
    total = 0.0
    for action in range(q.shape[1]):
        total += q[state, action] if allows(allowed, state, action) else 0.0
    if total <= 1e-100:
        return False
    for action in range(q.shape[1]):
        q[state, action] = q[state, action] / total if allows(allowed, state, action) else 0.0
    return True


@compiled
def _softmax_choice(q: Table, state: int, rates: Rates, draw: float) -> int:
    best, total, chosen = best_value(q, state, rates), 0.0, 0
    for action in range(len(rates.actions)):
        total += math.exp((value_of(q, state, action, rates) - best) / rates.temperature)
    left = draw * total
    for action in range(len(rates.actions)):
        if left >= 0 and allows(rates.allowed, state, action):
            left -= math.exp((q[state, action] - best) / rates.temperature)
            chosen = action
    return chosen
