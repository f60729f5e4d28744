"""Watching a run learn: what has been asked of it, and what that changed."""

from collections import deque
from collections.abc import Collection
from time import monotonic

import numpy as np

from qtui.analysis.explain import explain_move, explain_update
from qtui.analysis.table_view import TableView
from qtui.arrays import Indices, Table
from qtui.config.settings import Settings
from qtui.files.autosave import Autosave
from qtui.lab.activity import Order
from qtui.lab.rewind import Rewind
from qtui.lab.scene import Curve, Ghost, Scene
from qtui.settings import shared
from qtui.slices import Job
from qtui.text import counted, round_step
from qtui.training import history
from qtui.training.convergence import CONVERGENCE
from qtui.training.history import CurveName
from qtui.training.loop import NEVER
from qtui.training.run import Run

_FINER = 8
_LONGEST_WAIT = 1.5
"""Seconds between slices. Any more is a pause, and not time that the run has cost."""


class Learning:
    def __init__(self, run: Run) -> None:
        self.run = run
        run.convergence.may_lag = run.world.exact and not run.curve.is_cheap
        self.autosave = Autosave(run)
        self.rewind = Rewind(run)
        self.orders: deque[Order] = deque()
        self._order_ends: int | None = None
        self._started_at = 0
        self._before: Table | None = None
        """The table before the last order, to show what that changed."""
        self._took_one_step = False
        self._advanced_at = monotonic()
        self._extra_scores: dict[int, float] = {}
        self._extra_score: Job[None] | None = None
        self._score_now = -1, 0.0

    @property
    def policy(self) -> Indices:
        return self.run.policy

    @property
    def done(self) -> bool:
        return self.run.episodes >= self._stop

    @property
    def _stop(self) -> int:
        """A run that has done its episodes goes on for as many again."""
        batch = self.run.settings[shared.EPISODES]
        return (self._started_at // batch + 1) * batch if batch else NEVER

    def rate_at(self, speed: float) -> float:
        return speed

    def start(self) -> None:
        self._started_at, self._before = self.run.episodes, None
        self._advanced_at = monotonic()
        self.rewind.mark()

    @property
    def episodes_ordered(self) -> int:
        """Where the run will be once the order under way is done."""
        return self._order_ends or self.run.episodes + (
            self.orders[0].episodes if self.orders else 0
        )

    def hurry_to(self, episodes: int) -> None:
        """Flat out. If the run is then left running, it stops where it would have from there."""
        self.start()
        self._started_at = episodes
        if episodes > self.run.episodes:
            self.orders.append(Order(episodes - self.run.episodes))

    def advance(self, steps: int) -> int:
        run, before = self.run, self.run.steps
        table = run.q.copy() if steps == 1 and not run.is_busy else None
        self._spend_a_slice(steps, self._stop)
        if run.steps > before:
            self._before, self._took_one_step = table, steps == 1
        if self.done:
            run.tell(f"{counted(run.episodes, 'episode')} done. Space goes on; g plays one.")
        return run.steps - before

    def carry_out_order(self) -> None:
        """Spend one slice on the oldest order."""
        run, order, before = self.run, self.orders[0], self.run.steps
        if self._order_ends is None:
            self.rewind.mark(one_step=not order.episodes)
            self._order_ends = run.episodes + order.episodes
            self._before = run.q.copy() if order.episodes <= 1 else None
            self._took_one_step = not order.episodes
        if order.episodes:
            self._spend_a_slice(NEVER, self._order_ends)
        else:
            run.advance(1, steer=order.steer)
        if run.steps > before and run.episodes >= self._order_ends:
            self.orders.popleft()
            self._order_ends = None

    def _spend_a_slice(self, steps: int, until: int) -> None:
        """Where scores are cheap, the screen gets more of them than the run keeps."""
        run = self.run
        if self._extra_score:
            if next(self._extra_score, True):
                self._extra_score = None
            return
        gap = int(round_step(1 + run.episodes / (_FINER * run.curve.density)))
        due, before = (run.episodes // gap + 1) * gap if run.curve.is_cheap else NEVER, run.episodes
        run.advance(steps, min(until, due))
        if before < run.episodes == due and not run.curve.waiting:
            self._extra_score = self._scoring(due, run.policy)
        self.rewind.pass_by()
        now = monotonic()
        run.seconds_in_all += min(now - self._advanced_at, _LONGEST_WAIT)
        self._advanced_at = now

    def _scoring(self, episode: int, policy: Indices) -> Job[None]:
        self._extra_scores[episode] = (yield from self.run.curve.scoring(policy)).value

    def note_score(self, score: float) -> None:
        """The score now, so that the curve's end is never stale."""
        self._score_now = self.run.steps, score

    def cancel_orders(self) -> None:
        self.orders.clear()
        self._order_ends = None

    def retune(self, settings: Settings, again: Collection[str]) -> None:
        self.run.retune(settings, again)
        self._started_at = self.run.episodes
        self.rewind.mark(asked_for=False)

    def rescue(self) -> None:
        """Autosave from another thread, though the worker may be stuck in mid-slice."""
        self.autosave.save(self.rewind.latest() if self.run.is_mid_slice else None)

    def take_back(self) -> bool:
        self._before, self._extra_score, self._score_now = None, None, (-1, 0.0)
        taken = self.rewind.take_back()
        kept = self._extra_scores.items()
        self._extra_scores = {at: score for at, score in kept if at <= self.run.episodes}
        return taken

    def curves(self) -> dict[CurveName, Curve]:
        run = self.run
        ends, means = run.binned()
        latest = run.recent().mean(axis=0).tolist() if run.episodes else [None] * 3
        latest[history.EPSILON] = run.rates.epsilon
        scores = self._extra_scores | dict(zip(run.curve.episodes, run.curve.values, strict=True))
        if self._score_now[0] == run.steps:
            scores[run.episodes] = self._score_now[1]
        curves = {CurveName.SCORE: Curve(*np.array(sorted(scores.items())).reshape(-1, 2).T)}
        curves |= {name: Curve(ends, means[:, c], latest[c]) for name, c in history.COLUMNS.items()}
        known = run.convergence_so_far()
        for name in CONVERGENCE:
            if name in known:
                curves[name] = Curve(*known[name], float(known[name][1][-1]))
            elif name is CurveName.CHANGE:
                curves[name] = Curve(np.zeros(0), np.zeros(0))
        return curves

    def ghost(self, label: str) -> Ghost:
        return Ghost(label, self.run.world.family, self.curves())

    def scene(self, optimal: Table | None) -> Scene:
        run, last_step = self.run, self.run.last_step
        changed = np.zeros((0, 0), np.bool_) if self._before is None else self._before != run.q
        explanation = "", ""
        if last_step.step.time >= 0:
            others = None
            if self._before is not None and self._took_one_step:
                others = int(changed.sum() - changed[last_step.step.state, last_step.step.action])
            explanation = explain_move(run.world, last_step), explain_update(run, others)
        return Scene(
            title=run.settings.method.name,
            progress=f"episode {run.episodes}",
            table=TableView.of_run(run, optimal),
            curves=self.curves(),
            explanation=explanation,
            agent_path=run.agent_path,
            changed=changed,
            changes=tuple(run.changes),
        )
