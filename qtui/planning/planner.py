"""Value iteration and policy iteration (Sutton and Barto, sections 4.3 and 4.4)."""

import math
from typing import Self

import numpy as np

from qtui.arrays import Table
from qtui.jit import Mode
from qtui.planning.sweeps import SWEEP, blank_arrays
from qtui.settings import Setting, Values
from qtui.settings.shared import GAMMA, HOLE_PENALTY, STEP_COST
from qtui.slices import Job, Pace
from qtui.worlds import World
from qtui.worlds.model import planning_model_of

VALUE_ITERATION, POLICY_ITERATION = PLANNERS = ("value-iteration", "policy-iteration")
TOLERANCE = Setting(
    "tolerance",
    1e-10,
    "Planning stops when no value changes by more than this, and the tiny ones have settled.",
    low=0,
    rare=True,
)
PROBLEM = (GAMMA, STEP_COST, HOLE_PENALTY)
"""The settings that, with the world, decide the optimal table."""
# With gamma 1 the values of a policy that never finishes never settle.
MOST_SWEEPS = 100_000
_MOST_SWEEPS_A_ROUND = 1000


class Planner:
    """Solves a world sweep by sweep, for the rewards that an agent would learn from."""

    def __init__(self, world: World, values: Values, method: str, mode: Mode) -> None:
        model = world.model
        cost = values[STEP_COST] + values[HOLE_PENALTY] * world.holes[model.next_state]
        self._model = planning_model_of(model, model.reward - cost * world.playable[:, None, None])
        self._arrays = blank_arrays(self._model)
        self._states = np.arange(len(self._arrays.q), dtype=np.uint32)
        self._gamma, self._tolerance, self._mode = values[GAMMA], values[TOLERANCE], mode
        # On a large world, evaluating an early policy to the last digit is time thrown away.
        self._round_length = min(max(500_000 // len(self._states), 20), _MOST_SWEEPS_A_ROUND)
        self._evaluations, self._settled = 0, False
        self.method = method
        self.q, self.policy = self._arrays.q, self._arrays.policy
        self.sweeps = self.rounds = self.switched = 0
        self.change = math.inf
        self.improved = True
        """Whether the last sweep looked for better actions, or only evaluated the policy."""
        self.converged = False

    @property
    def done(self) -> bool:
        return self.converged or self.sweeps >= MOST_SWEEPS

    @property
    def start_value(self) -> float:
        return float(self._arrays.values[self._model.starts].mean())

    def table(self) -> Table:
        """A copy of `q` whose first greedy action is the policy's, since a tie may lead nowhere."""
        q = self.q.copy()
        states = np.flatnonzero(q.argmax(axis=1) != self.policy)
        q[states, self.policy[states]] = np.nextafter(q[states].max(axis=1), np.inf)
        return q

    def sweep(self, most: int = 1) -> int:
        """Make up to `most` sweeps of one kind, and return how many."""
        was_settled = self._settled
        if self.method == POLICY_ITERATION:
            evaluated = was_settled or self._evaluations >= self._round_length
            self.improved = evaluated and not self.improved
            most = 1 if self.improved else min(most, self._round_length - self._evaluations)
        most = min(most, MOST_SWEEPS - self.sweeps)
        problem = self._model, self._arrays, self._states, self._gamma
        arguments = *problem, self.improved, most, self._tolerance, math.cbrt(self._tolerance)
        sweep = SWEEP.choose(self._mode, *arguments)
        sweeps, self.change, self.switched, self._settled = sweep(*arguments)
        self.sweeps += sweeps
        if self.method == POLICY_ITERATION:
            self.rounds += self.improved
            self._evaluations = 0 if self.improved else self._evaluations + sweeps
            self.converged = self.improved and was_settled and not self.switched
        else:
            self.converged = self._settled
        return sweeps

    def solving(self) -> Job[Self]:
        pace = Pace()
        while not self.done:
            pace.start()
            pace.finish(self.sweep(pace.size))
            yield
        return self
