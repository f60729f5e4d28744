"""Value iteration and policy iteration (Sutton and Barto, sections 4.3 and 4.4)."""

import math
from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np

from qtui.arrays import Indices, Mask, Table
from qtui.jit import Mode
from qtui.planning.columns import LargeSweeper, suits_columns
from qtui.planning.evaluation import PolicySweeper, certain
from qtui.planning.sweeps import RowSweeper, Sweeper, Tolerance
from qtui.settings import Setting, Values
from qtui.settings.shared import GAMMA, HOLE_PENALTY, STEP_COST
from qtui.slices import Job, Pace
from qtui.worlds import World
from qtui.worlds.model import Model


class PlanningMethod(StrEnum):
    VALUE_ITERATION = "value-iteration"
    POLICY_ITERATION = "policy-iteration"
    POLICY_EVALUATION = "policy-evaluation"


VALUE_ITERATION, POLICY_ITERATION, POLICY_EVALUATION = PlanningMethod
PLANNERS = VALUE_ITERATION, POLICY_ITERATION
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
_FIRST_HISTORY = 1024
_OUTCOMES_TO_LEAP, _LEAP_EVERY = 200_000, 16


class LastSweep(NamedTuple):
    """All that went into the last sweep's backups."""

    model: Model
    reward: Table
    """By outcome, after any shaping."""
    gamma: float
    values_before: Table
    policy: Indices
    improved: bool


class Planner:
    """Solves a world sweep by sweep, for the rewards that an agent would learn from.

    It plans on the world's own table, unless it is given an estimate as `model`.
    Policy evaluation follows `chances`, by state and action.
    """

    def __init__(
        self,
        world: World,
        values: Values,
        method: PlanningMethod,
        mode: Mode,
        most_sweeps: int = MOST_SWEEPS,
        model: Model | None = None,
        chances: Table | None = None,
    ) -> None:
        model, reward = model or world.model, None
        if values[STEP_COST] or values[HOLE_PENALTY]:
            penalized = world.penalized[model.rows[model.next_state]]
            cost = values[STEP_COST] + values[HOLE_PENALTY] * penalized
            reward = model.reward - cost * model.by_outcome(world.playable[model.rows])
        is_large = method is VALUE_ITERATION and values[GAMMA] < 1 and suits_columns(model)
        kind = RowSweeper if model.has_inner_states else LargeSweeper if is_large else Sweeper
        self._sweeper = (
            kind(model, mode, reward)
            if chances is None
            else PolicySweeper(model, mode, reward, chances)
        )
        self._model, self._reward, self._chances = model, reward, chances
        self._gamma = values[GAMMA]
        self._tolerance = Tolerance(values[TOLERANCE], math.cbrt(values[TOLERANCE]))
        # On a large world, evaluating an early policy to the last digit is time thrown away.
        self._round_length = min(max(500_000 // len(model.rows), 20), _MOST_SWEEPS_A_ROUND)
        self._evaluations, self._settled = 0, False
        self._history = np.empty((_FIRST_HISTORY, 2))
        self.method, self.most_sweeps = method, most_sweeps
        self.q, self.policy = self._sweeper.q, self._sweeper.policy
        """A forbidden action's Q is minus infinity."""
        if method is POLICY_ITERATION and world.first_policy is not None:
            self.policy[:] = world.first_policy
        self.sweeps = self.rounds = self.switched = 0
        self.change = math.inf
        self.improved = chances is None
        """Whether the last sweep looked for better actions, or only evaluated the policy."""
        self.converged = False

    @property
    def done(self) -> bool:
        return self.converged or self.sweeps >= self.most_sweeps

    @property
    def changes(self) -> Table:
        """The largest change in each sweep so far."""
        return self._history[: self.sweeps, 0]

    @property
    def start_values(self) -> Table:
        """What the start was worth after each sweep so far."""
        return self._history[: self.sweeps, 1]

    @property
    def start_value(self) -> float:
        return self._sweeper.start_value

    @property
    def values(self) -> Table:
        if self._chances is None:
            values: Table = self.q[np.arange(len(self.q)), self.policy]
        else:
            values = (np.where(self._chances > 0, self.q, 0.0) * self._chances).sum(axis=1)
        return values

    @property
    def followed(self) -> Mask | None:
        """The actions that the last sweep kept to. None if it took the best."""
        if self._chances is not None:
            return self._chances > 0
        return None if self.improved else certain(self.policy, self.q.shape[1]) > 0

    def last_sweep(self) -> LastSweep:
        reward = self._model.reward if self._reward is None else self._reward
        before, policy = self._sweeper.values_before.copy(), self.policy.copy()
        return LastSweep(self._model, reward, self._gamma, before, policy, self.improved)

    def table(self) -> Table:
        """A copy of `q` whose first greedy action is the policy's, since a tie may lead nowhere."""
        q = self.q.copy()
        if self._chances is not None:
            return q
        states = np.flatnonzero(q.argmax(axis=1) != self.policy)
        q[states, self.policy[states]] = np.nextafter(q[states].max(axis=1), np.inf)
        return q

    def prepare(self) -> None:
        """Compile now, so that a clock can leave that out."""
        self._sweeper.sweep(self._gamma, True, 0, self._tolerance)

    def sweep(self, most: int = 1) -> int:
        """Make up to `most` sweeps of one kind, and return how many."""
        was_settled = self._settled
        if self.method is POLICY_ITERATION:
            evaluated = was_settled or self._evaluations >= self._round_length
            self.improved = evaluated and not self.improved
            most = 1 if self.improved else min(most, self._round_length - self._evaluations)
        most = min(most, self.most_sweeps - self.sweeps)
        if self.sweeps + most > len(self._history):
            self._history = np.vstack((self._history, np.empty((self.sweeps + most, 2))))
        history = self._history[self.sweeps :]
        swept = self._sweeper.sweep(self._gamma, self.improved, most, self._tolerance, history)
        sweeps, self.change, self.switched, self._settled = swept
        self.sweeps += sweeps
        if self.method is POLICY_ITERATION:
            self.rounds += self.improved
            self._evaluations = 0 if self.improved else self._evaluations + sweeps
            self.converged = self.improved and was_settled and not self.switched
        else:
            self.converged = self._settled
        return sweeps

    def solving(self, may_leap: bool = False) -> Job[Self]:
        """With `may_leap` the end is the same, but the sweeps may not be the textbook's."""
        pace, sweeper, model = Pace(), self._sweeper, self._model
        may_leap &= self.method is VALUE_ITERATION and self._gamma < 1
        may_leap &= len(model.chance) >= _OUTCOMES_TO_LEAP
        may_leap = may_leap and not (model.has_ending or model.cut.any())
        while not self.done:
            pace.start()
            due = _LEAP_EVERY - self.sweeps % _LEAP_EVERY if may_leap else pace.size
            pace.finish(self.sweep(min(pace.size, due)))
            is_due = may_leap and not (self.sweeps % _LEAP_EVERY or self.done)
            if is_due and isinstance(sweeper, Sweeper) and self._chances is None:
                self._leap(sweeper)
            yield
        return self

    def _leap(self, sweeper: Sweeper) -> None:
        """Where nothing ends, all values soon rise alike, by gamma times as much each sweep.

        That series can be summed at once (MacQueen 1966).
        """
        rises = sweeper.values[:-1] - sweeper.values_before
        if np.ptp(rises) < 0.1 * abs(rises.mean()):
            sweeper.raise_values(float(rises.mean()) * self._gamma / (1 - self._gamma))
