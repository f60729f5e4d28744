"""Small random decision processes, and plain reference answers for them."""

from typing import ClassVar

import numpy as np

from qtui.worlds.base import Action, World
from qtui.worlds.model import Outcome, make_model
from qtui.worlds.spaces import Axis


def random_process(seed, masked=False):
    """Outcomes by state and action, the starts, and a mask or None."""
    rng = np.random.default_rng(seed)
    states, actions = int(rng.integers(2, 7)), int(rng.integers(2, 5))

    def outcomes():
        chances = rng.dirichlet(np.ones(rng.integers(1, 6)))
        return [
            Outcome(p, int(rng.integers(states)), float(rng.integers(-3, 6)), rng.random() < 0.15)
            for p in chances.tolist()
        ]

    table = [[outcomes() for _ in range(actions)] for _ in range(states)]
    starts = dict(enumerate(rng.dirichlet(np.ones(rng.integers(1, states + 1))).tolist()))
    allowed = rng.random((states, actions)) < 0.6
    allowed[np.arange(states), rng.integers(actions, size=states)] = True
    return table, starts, allowed if masked else None


def plain_return(process, limit, policy=None):
    table, starts, allowed = process
    values = np.zeros(len(table))
    for _ in range(limit):
        q = np.array(
            [
                [sum(p * (r + values[to] * (not end)) for p, to, r, end, _ in each) for each in row]
                for row in table
            ]
        )
        q = q if allowed is None else np.where(allowed, q, -np.inf)
        values = q.max(axis=1) if policy is None else q[np.arange(len(q)), policy]
    return sum(chance * values[state] for state, chance in starts.items())


def model_of(process):
    table, starts, allowed = process
    listed = (outcomes for row in table for outcomes in row)
    return make_model((len(table), len(table[0])), listed, starts, allowed=allowed)


class Masked(World):
    """In state s, only the actions other than s are allowed. The forbidden one would pay most."""

    family = "Masked"
    ids: ClassVar = {"masked": "a world for tests"}
    exact = True
    actions = tuple(Action(str(n), f"action {n}") for n in range(3))
    axes = (Axis("state", 3),)
    allowed = ~np.eye(3, dtype=bool)
    model = make_model(
        (3, 3),
        (
            [Outcome(0.7, a, 100.0 if a == s else -1.0 - a, False), Outcome(0.3, s, -1.0, True)]
            for s in range(3)
            for a in range(3)
        ),
        {0: 0.9, 2: 0.1},
        allowed=allowed,
    )
