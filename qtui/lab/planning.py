"""Watching value iteration or policy iteration, a sweep at a time."""

import math
from collections import deque

import numpy as np

from qtui.analysis.table_view import TableView
from qtui.api.solve import Solution
from qtui.arrays import Indices, Table
from qtui.config.settings import Settings
from qtui.jit import Mode
from qtui.lab.activity import Order
from qtui.lab.scene import Curve, Scene
from qtui.lab.speed import watching_speed
from qtui.planning.planner import POLICY_ITERATION, Planner, PlanningMethod
from qtui.text import brief, counted
from qtui.training.history import CurveName


class Planning:
    def __init__(self, settings: Settings, method: PlanningMethod, mode: Mode) -> None:
        self.orders: deque[Order] = deque()
        self.method, self._settings = method, settings
        self.solution = Solution(settings, method, mode=mode)
        self._scores: dict[int, float] = {}

    @property
    def planner(self) -> Planner:
        return self.solution.planner

    @property
    def policy(self) -> Indices:
        return self.solution.policy

    @property
    def done(self) -> bool:
        return self.planner.done

    def rate_at(self, speed: float) -> float:
        is_estimating = self.solution.is_estimating
        return math.inf if is_estimating else watching_speed(speed, natural=20, most=math.inf)

    def start(self) -> None:
        """There is nothing to prepare."""

    def advance(self, steps: int) -> int:
        if self.solution.is_estimating:
            self.solution.estimate()
            return 0
        if not self.done:
            self.planner.sweep()
        return 1

    def carry_out_order(self) -> None:
        """To policy iteration an episode is a round: evaluating the policy, then improving it."""
        if not self.advance(1):
            return
        order = self.orders.popleft()
        left = order.episodes - self.planner.improved
        if left > 0 and not self.done:
            self.orders.appendleft(Order(left))

    def cancel_orders(self) -> None:
        self.orders.clear()

    def take_back(self) -> bool:
        if (sweeps := self.planner.sweeps - 1) < 0:
            return False
        self._scores = {sweep: score for sweep, score in self._scores.items() if sweep <= sweeps}
        self.solution.restart()
        while self.planner.sweeps < sweeps:
            self.planner.sweep(sweeps - self.planner.sweeps)
        return True

    def note_score(self, score: float) -> None:
        self._scores[self.planner.sweeps] = score

    def scene(self, optimal: Table | None) -> Scene:
        planner, sweeps = self.planner, np.arange(1, self.planner.sweeps + 1)
        changes, starts = planner.changes, planner.start_values
        return Scene(
            title=("" if self.solution.exact else "estimated ") + self.method.replace("-", " "),
            progress=self._progress(),
            table=TableView.of_planner(self._settings.world, planner, optimal),
            curves={
                CurveName.SCORE: Curve(
                    np.array([*self._scores]), np.array([*self._scores.values()])
                ),
                CurveName.CHANGE: Curve(
                    sweeps, changes, planner.change if planner.sweeps else None
                ),
                CurveName.START_VALUE: Curve(sweeps, starts, planner.start_value),
            },
            explanation=self._explanation(),
            unit="sweep",
        )

    def _progress(self) -> str:
        estimator = self.solution.estimator
        if estimator and estimator.is_under_way:
            return f"estimating {100 * estimator.steps // estimator.samples}%"
        return f"sweep {self.planner.sweeps}"

    def _explanation(self) -> tuple[str, str]:
        planner, estimator = self.planner, self.solution.estimator
        if estimator and estimator.is_under_way:
            return (
                f"Estimating the table: {estimator.steps:,} of {estimator.samples:,} real steps.",
                "It counts where each action leads. The sweeps begin when that is done.",
            )
        if math.isinf(planner.change):
            round_key = ", e for a whole round" if self.method == POLICY_ITERATION else ""
            return (
                f"With no exact table, it plans on one estimated from {estimator.samples:,} steps."
                if estimator
                else "Planning knows the world's table, and updates every state in each sweep.",
                f"Press s for one sweep{round_key}, space to run, Esc to go back to the learner.",
            )
        table = " of the estimated table" if estimator else ""
        heading = f"Sweep {planner.sweeps:,}{table}: largest change {brief(planner.change)}"
        if planner.improved:
            heading += f", {counted(planner.switched, 'arrow')} turned"
        if planner.done:
            settled = "Converged" if planner.converged else "Stopped: the values never settle"
            return heading, f"{settled}. No further sweep is made."
        if not planner.improved:
            return (
                heading,
                f"Round {planner.rounds + 1}: V(s) = Σ p × (r + gamma × V(s')), by the policy",
            )
        if self.method == POLICY_ITERATION:
            return (
                heading,
                f"Round {planner.rounds} ends: each state takes its best action by these values.",
            )
        return heading, "V(s) = the best action's Σ p × (r + gamma × V(s'))"
