"""A table beside the optimal one: how far off its values are, and which actions lose value."""

from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from qtui.analysis.table_view import TableView, state_values
from qtui.arrays import Indices, Mask, Table
from qtui.jit import Mode
from qtui.planning.exact import reachable
from qtui.planning.planner import TOLERANCE, VALUE_ITERATION, Planner
from qtui.settings import Values
from qtui.slices import finish
from qtui.training.scoring import finding_best
from qtui.worlds import World

_TOLERANCE = 1e-13
_SETTLED = 1e-9
"""Rounding can keep large values from ever meeting the tolerance."""


class Problem(NamedTuple):
    """What, with the world, decides the optimal table."""

    gamma: float
    step_cost: float = 0.0
    hole_penalty: float = 0.0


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

    def value_error(self, q: Table) -> float:
        return float(np.abs(q[self.cells] - self.q[self.cells]).max(initial=0))

    def costly_states(self, policy: Indices) -> list[int]:
        """Those whose action loses value, the greatest loss first."""
        states = self.states[~self.is_best[self.states, policy[self.states]]]
        losses = self.values[states] - self.q[states, policy[states]]
        costly: list[int] = states[np.argsort(-losses, kind="stable")].tolist()
        return costly


_solved: WeakKeyDictionary[World, dict[Problem, Optimum | None]] = WeakKeyDictionary()


def optimum_of(world: World, problem: Problem, mode: Mode) -> Optimum | None:
    """Solved once. None if no table is known to be optimal, or if the values never settle."""
    known = _solved.setdefault(world, {})
    if problem not in known:
        known[problem] = _solve(world, problem, mode)
    return known[problem]


def _solve(world: World, problem: Problem, mode: Mode) -> Optimum | None:
    if finish(finding_best(world, mode)) is None:
        return None
    values = Values({**problem._asdict(), TOLERANCE.name: _TOLERANCE})
    planner = finish(Planner(world, values, VALUE_ITERATION, mode).solving())
    if planner.change > _SETTLED:
        return None
    q, model = planner.q, world.model
    counts = np.zeros(len(q), np.bool_)
    counts[model.rows[reachable(model, None, mode)]] = True
    counts &= world.playable
    is_best = TableView.of_planner(world, planner, q).optimal_actions(np.arange(len(q)))
    cells = counts[:, None] & np.isfinite(q)
    return Optimum(q, state_values(q), np.flatnonzero(counts), cells, is_best)
