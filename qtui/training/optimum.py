"""The optimal table, and another beside it: how far off its values are, and which actions lose."""

from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from qtui.arrays import Indices, Mask, Table, state_values, ties
from qtui.jit import Mode
from qtui.planning.exact import reachable
from qtui.planning.planner import MOST_SWEEPS, PROBLEM, TOLERANCE, VALUE_ITERATION, Planner
from qtui.settings import Values
from qtui.slices import Job, finish
from qtui.training.scoring import finding_best
from qtui.worlds import World

PLANNED_TIE = 1e-7
"""Planning leaves this much between actions that are equally good."""
_TOLERANCE = 1e-13
_SETTLED = 1e-9
"""Rounding can keep large values from ever meeting the tolerance."""


class Problem(NamedTuple):
    """What, with the world, decides the optimal table."""

    gamma: float
    step_cost: float = 0.0
    hole_penalty: float = 0.0

    @classmethod
    def of(cls, settings: Values) -> "Problem":
        return cls(*(settings[setting] for setting in PROBLEM))


@dataclass(frozen=True, eq=False)
class Optimum:
    q: Table
    values: Table
    states: Indices
    """Those that count: an episode can come to them, and act there."""
    cells: Mask
    """The allowed actions of those states."""
    is_best: Mask
    """By state and action, with every action that ties."""
    sweeps: float
    """Those that it took to converge; infinite if it only came close."""

    def value_error(self, q: Table) -> float:
        return float(np.abs(q[self.cells] - self.q[self.cells]).max(initial=0))

    def costly_states(self, policy: Indices) -> list[int]:
        """Those whose action loses value, the greatest loss first."""
        states = self.states[~self.is_best[self.states, policy[self.states]]]
        losses = self.values[states] - self.q[states, policy[states]]
        costly: list[int] = states[np.argsort(-losses, kind="stable")].tolist()
        return costly


_solved: WeakKeyDictionary[World, dict[tuple[Problem, int], Optimum | None]] = WeakKeyDictionary()


def optimum_of(world: World, problem: Problem, mode: Mode) -> Optimum | None:
    return finish(finding_optimum(world, problem, mode))


def finding_optimum(
    world: World, problem: Problem, mode: Mode, most_sweeps: int = MOST_SWEEPS
) -> Job[Optimum | None]:
    """Solved once. None if no table is known to be optimal, or if the values never settle."""
    known, key = _solved.setdefault(world, {}), (problem, min(most_sweeps, MOST_SWEEPS))
    for (other, _), found in [*known.items()]:
        if found and other == problem and found.sweeps <= most_sweeps:
            return found
    if key not in known:
        known[key] = yield from _solving(world, *key, mode)
    return known[key]


def _solving(world: World, problem: Problem, most_sweeps: int, mode: Mode) -> Job[Optimum | None]:
    if (yield from finding_best(world, mode)) is None:
        return None
    model, size = world.model, 1.0
    if not model.has_ending and problem.gamma < 1:  # values are then too large for the last digits
        size = min(max(np.abs(model.reward).max() / (1 - problem.gamma), 1), _SETTLED / _TOLERANCE)
    values = Values({**problem._asdict(), TOLERANCE.name: _TOLERANCE * size})
    planner = Planner(world, values, VALUE_ITERATION, mode, most_sweeps)
    yield from planner.solving(may_leap=True)
    if planner.change > _SETTLED:
        return None
    q = planner.q
    counts = np.zeros(len(q), np.bool_)
    counts[model.rows[reachable(model, None, mode)]] = True
    counts &= world.playable
    cells = counts[:, None] & np.isfinite(q)
    sweeps = planner.sweeps if planner.converged else np.inf
    return Optimum(q, state_values(q), np.flatnonzero(counts), cells, ties(q, PLANNED_TIE), sweeps)
