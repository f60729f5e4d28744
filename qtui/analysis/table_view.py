"""A table at one instant, and what can be read from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qtui.agents.base import Holds
from qtui.arrays import Indices, Mask, Table, masked, state_values, ties
from qtui.planning.planner import Planner
from qtui.training.optimum import PLANNED_TIE
from qtui.training.run import Run
from qtui.worlds import World


@dataclass(frozen=True, eq=False)
class TableView:
    world: World
    q: Table
    """Finite throughout. What stands for a forbidden action means nothing."""
    visits: Indices
    known: Mask
    """The states that something has been learned about. Only these have arrows."""
    policy: Indices
    optimal: Table | None = None
    holds: Holds = Holds.VALUES
    tie: float = 0.0
    """How near two values must be to count as equal."""
    allowed: Mask | None = None
    followed: tuple[Mask, Table] | None = None
    """While a policy is evaluated, its actions and values, which stand in for the greedy ones."""

    @classmethod
    def of_run(cls, run: Run, optimal: Table | None = None) -> "TableView":
        q, visits = run.q.copy(), run.visits.copy()
        if not np.isfinite(q).all():  # a table that has overflowed is still to be drawn
            q = np.nan_to_num(q, posinf=1e99, neginf=-1e99)
        known = (row_sums(visits) > 0) | run.inherited
        holds = run.settings.method.holds
        allowed = None if run.allowed is None else run.allowed.copy()
        return cls(run.world, q, visits, known, run.policy, optimal, holds, allowed=allowed)

    @classmethod
    def of_planner(
        cls, world: World, planner: Planner, optimal: Table | None = None
    ) -> "TableView":
        allowed, visits = ~np.isneginf(planner.q), np.zeros(world.table_shape, np.int64)
        q = np.where(allowed, planner.q, 0.0)
        # Until the end, a row of zeros is one that no reward has reached yet. In an estimated
        # table it may be a state that was never seen, so it stays unknown.
        is_solved = world.exact and (planner.converged or planner.followed is not None)
        known, policy = world.playable & (q.any(axis=1) | is_solved), planner.policy.copy()
        mask = None if allowed.all() else allowed
        followed = None if (actions := planner.followed) is None else (actions, planner.values)
        return cls(
            world, q, visits, known, policy, optimal, Holds.VALUES, PLANNED_TIE, mask, followed
        )

    @cached_property
    def values(self) -> Table:
        return self.followed[1] if self.followed else state_values(masked(self.q, self.allowed))

    @cached_property
    def share_visited(self) -> float:
        return float(self.known[self.world.playable].mean())

    def allows(self, states: Indices | int) -> Mask:
        return (
            np.ones_like(self.q[states], np.bool_) if self.allowed is None else self.allowed[states]
        )

    def choices(self, states: Indices | int) -> Table:
        """Their rows, with minus infinity for what is forbidden."""
        return masked(self.q[states], self.allows(states))

    def greedy(self, states: Indices | int) -> Mask:
        """For each action in these states, whether it is the best or ties with it."""
        return self.followed[0][states] if self.followed else ties(self.choices(states), self.tie)

    def optimal_actions(self, states: Indices | int) -> Mask:
        assert self.optimal is not None
        return ties(self.optimal[states], PLANNED_TIE)

    def costly(self, states: Indices) -> Mask:
        """Where the arrow gives value away. One that ties with the best does not."""
        if self.optimal is None:
            return np.zeros(states.shape, np.bool_)
        is_right = (self.optimal_actions(states) & self.greedy(states)).any(axis=-1)
        costly: Mask = self.known[states] & ~is_right
        return costly

    def losses(self, states: Indices) -> Table:
        """The value that is given away by the arrow in each of these states."""
        assert self.optimal is not None
        rows = self.optimal[states]
        return state_values(rows) - state_values(masked(rows, self.greedy(states)))


def row_sums(counts: Indices) -> Indices:
    """As `counts.sum(axis=1)`, which is slow on short rows."""
    sums: Indices = np.einsum("sa->s", counts)
    return sums
