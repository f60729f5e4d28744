"""Watching value iteration or policy iteration, a sweep at a time."""

import math
from collections import deque

import numpy as np

from qtui.analysis.explain import mark_of
from qtui.analysis.table_view import TableView
from qtui.arrays import Indices, Table
from qtui.config.settings import Settings
from qtui.jit import Mode
from qtui.lab.activity import Order
from qtui.lab.scene import Curve, Scene
from qtui.lab.speed import watching_speed
from qtui.planning.planner import MOST_SWEEPS, POLICY_ITERATION, Planner, PlanningMethod
from qtui.settings.shared import SEED
from qtui.slices import Pace, finish
from qtui.text import brief, counted, round_step
from qtui.training.history import CurveName
from qtui.training.score_curve import ScoreCurve

_SCORES_ACROSS = 250


class Planning:
    def __init__(self, settings: Settings, method: PlanningMethod, mode: Mode) -> None:
        self.orders: deque[Order] = deque()
        self.method, self._settings = method, settings
        from qtui.api.solve import Solution  # not before the first frame

        self.solution = Solution(settings, method, mode=mode)
        self._scores: dict[int, float] = {}
        self._curve = ScoreCurve(settings.world, settings[SEED], mode)
        self._hurry_to, self._pace = 0, Pace()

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

    def go_as_far_as(self, other: "Planning") -> None:
        """Order sweeps up to the other's last, or to the end if that is where it was."""
        self._hurry_to = MOST_SWEEPS if other.done else max(other.planner.sweeps, other._hurry_to)
        if self._hurry_to:
            self.orders.append(Order())

    def start(self) -> None:
        """There is nothing to prepare."""

    def advance(self, steps: int) -> int:
        if self.solution.is_estimating:
            self.solution.estimate()
            return 0
        if not self.done:
            self._sweep(1)
        return 1

    def carry_out_order(self) -> None:
        """To policy iteration an episode is a round: evaluating the policy, then improving it."""
        if self._hurry_to and not self.solution.is_estimating:
            self._hurry()
            return
        if not self.advance(1):
            return
        order = self.orders.popleft()
        left = order.episodes - self.planner.improved
        if left > 0 and not self.done:
            self.orders.appendleft(Order(left))

    def _hurry(self) -> None:
        self._pace.start()
        left = self._hurry_to - self.planner.sweeps
        self._pace.finish(self._sweep(min(left, self._pace.size)))
        if self.done or self.planner.sweeps >= self._hurry_to:
            self._hurry_to = 0
            self.orders.popleft()

    def _sweep(self, most: int) -> int:
        """Where scores are cheap, they are taken closely enough to fill the widest chart."""
        planner = self.planner
        if not (self._settings.world.exact and self._curve.is_cheap):
            return planner.sweep(most)
        gap = int(round_step(1 + planner.sweeps // _SCORES_ACROSS))
        made = planner.sweep(min(most, gap - planner.sweeps % gap))
        if planner.sweeps % gap == 0:
            self.note_score(finish(self._curve.scoring(self.policy)).value)
        return made

    def cancel_orders(self) -> None:
        self._hurry_to = 0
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
            last_sweep=planner.last_sweep() if planner.sweeps else None,
        )

    def _progress(self) -> str:
        estimator = self.solution.estimator
        if estimator and estimator.is_under_way:
            return f"estimating {100 * estimator.steps // estimator.samples}%"
        return f"sweep {self.planner.sweeps}"

    def _explanation(self) -> tuple[str, str]:
        """After a sweep, the second line is left for the backup of the state under the cursor."""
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
        heading = f"Sweep {planner.sweeps:,}" + " of the estimate" * bool(estimator)
        if self.method == POLICY_ITERATION:
            kind = "improves" if planner.improved else "evaluates"
            heading += f", round {planner.rounds + (not planner.improved)} {kind}"
        heading += f": largest change {brief(planner.change)}"
        if planner.done:
            heading += ". Converged." if planner.converged else ". The values never settle."
        elif planner.improved and (mark := mark_of(self._settings.world)) != "value":
            verb = "turned" if mark == "arrow" else "changed"
            heading += f", {counted(planner.switched, mark)} {verb}"
        return heading, ""
