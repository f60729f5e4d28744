"""The textbook's experiments as a notebook has them: a NumPy table and a Python loop for each run.

Each gives the numbers of its figure. The worlds are written inline, which is quicker than stepping
Gymnasium. It imports nothing of qtui.
"""

from itertools import pairwise

import numpy as np

MOVES = (0, -1), (1, 0), (0, 1), (-1, 0)
WIND = 0, 0, 0, 1, 1, 1, 2, 2, 1, 0
WALLS = {(1, 2), (2, 2), (3, 2), (4, 5), (0, 7), (1, 7), (2, 7)}


def greedy(values, rng):
    best = np.flatnonzero(values == values.max())
    return best[rng.integers(len(best))] if len(best) > 1 else best[0]


def choose(values, rng):
    return rng.integers(len(values)) if rng.random() < 0.1 else greedy(values, rng)


def walk(size, rng):
    states = [size // 2 + 1]
    while 0 < states[-1] <= size:
        states.append(states[-1] + (1 if rng.random() < 0.5 else -1))
    return states


def random_walk(rng, agent, alpha, **_):
    values, true, errors = np.array([0, *[0.5] * 5, 1]), np.arange(1, 6) / 6, []
    for _ in range(100):
        states = walk(5, rng)
        for state, following in pairwise(states):
            target = values[following if agent == "sarsa" else states[-1]]
            values[state] += alpha * (target - values[state])
        errors.append(np.sqrt(np.mean((values[1:-1] - true) ** 2)))
    return errors


def n_step_walk(rng, n_steps, alpha, **_):
    values, true, errors = np.array([-1.0, *[0] * 19, 1]), np.arange(-9, 10) / 10, []
    for _ in range(10):
        states = walk(19, rng)
        for time, state in enumerate(states[:-1]):
            target = values[states[min(time + n_steps, len(states) - 1)]]
            values[state] += alpha * (target - values[state])
        errors.append(np.sqrt(np.mean((values[1:-1] - true) ** 2)))
    return np.mean(errors)


def windy(rng, **_):
    q, steps, elapsed = np.zeros((7, 10, 4)), 0, []
    for _ in range(170):
        state = 3, 0
        action = choose(q[state], rng)
        while state != (3, 7):
            (row, column), (down, across) = state, MOVES[action]
            row = max(min(max(row + down, 0), 6) - WIND[column], 0)
            reached = row, min(max(column + across, 0), 9)
            following = choose(q[reached], rng)
            q[state][action] += 0.5 * (q[reached][following] - 1 - q[state][action])
            state, action, steps = reached, following, steps + 1
        elapsed.append(steps)
    return elapsed


def max_bias(rng, agent, **_):
    tables = 2 if agent == "double-q" else 1
    at_a, at_b, lefts = np.zeros((tables, 2)), np.zeros((tables, 10)), []
    for _ in range(300):
        action = choose(at_a[0] + at_a[1] if tables == 2 else at_a[0], rng)
        lefts.append(action == 0)
        if action == 0:
            own = int(rng.random() * tables)
            future = at_b[1 - own, greedy(at_b[own], rng)] if tables == 2 else at_b[0].max()
            at_a[own, 0] += 0.1 * (future - at_a[own, 0])
            action = choose(at_b[0] + at_b[1] if tables == 2 else at_b[0], rng)
            own = int(rng.random() * tables)
            at_b[own, action] += 0.1 * (rng.normal(-0.1) - at_b[own, action])
    return lefts


def dyna_maze(rng, planning_steps, **_):
    q, model, tried, lengths = np.zeros((6, 9, 4)), {}, [], []

    def learn(state, action):
        reached = model[state, action]
        q[state][action] += 0.1 * ((reached == (0, 8)) + 0.95 * q[reached].max() - q[state][action])

    for _ in range(50):
        state, steps = (2, 0), 0
        while state != (0, 8):
            action = choose(q[state], rng)
            row, column = state[0] + MOVES[action][0], state[1] + MOVES[action][1]
            is_free = 0 <= row < 6 and 0 <= column < 9 and (row, column) not in WALLS
            if (state, action) not in model:
                tried.append((state, action))
            model[state, action] = (row, column) if is_free else state
            learn(state, action)
            for index in rng.integers(len(tried), size=planning_steps) if planning_steps else ():
                learn(*tried[index])
            state, steps = model[state, action], steps + 1
        lengths.append(steps)
    return lengths
