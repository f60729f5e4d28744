"""Watching a run learn: what has been asked of it, and what that changed."""

from collections import deque
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from qtui.analysis.explain import explain_move, explain_update
from qtui.analysis.knowledge import Knowledge
from qtui.arrays import Indices, Table
from qtui.files.autosave import Autosave
from qtui.lab.rewind import Rewind
from qtui.lab.snapshot import Curve, Ghost, Scene, Walker
from qtui.settings import shared
from qtui.training import history
from qtui.training.loop import NEVER, UNSTEERED
from qtui.training.resolve import Settings
from qtui.training.run import Run

_COLUMNS = {"reward": history.REWARD, "steps": history.STEPS, "epsilon": history.EPSILON}


class Order(NamedTuple):
    """So many episodes, or else one step."""

    episodes: int = 0
    steer: int = UNSTEERED


class Learning:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.autosave = Autosave(run)
        self.rewind = Rewind(run)
        self.orders: deque[Order] = deque()
        self._order_ends: int | None = None
        self._started_at = 0
        self._before: Table | None = None
        """The table before the last order, to show what that changed."""
        self._took_one_step = False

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
        self.rewind.mark()

    def advance(self, steps: int) -> int:
        run, before = self.run, self.run.steps
        if run.curve.waiting:
            run.curve.work()
        else:
            self._took_one_step = steps == 1
            self._before = run.q.copy() if self._took_one_step else None
            run.advance(steps, self._stop)
            self.rewind.pass_by()
        return run.steps - before

    def carry_out_order(self) -> None:
        """Spend one slice on the oldest order."""
        run, order = self.run, self.orders[0]
        if self._order_ends is None:
            self.rewind.mark(one_step=not order.episodes)
            self._order_ends = run.episodes + order.episodes
            self._before = run.q.copy() if order.episodes <= 1 else None
            self._took_one_step = not order.episodes
        if order.episodes:
            run.advance(until_episode=self._order_ends)
            self.rewind.pass_by()
        else:
            run.advance(1, steer=order.steer)
        if run.curve.waiting and run.curve.is_cheap:
            run.curve.work()
        if run.episodes >= self._order_ends:
            self.orders.popleft()
            self._order_ends = None

    def cancel_orders(self) -> None:
        self.orders.clear()
        self._order_ends = None

    def retune(self, settings: Settings, again: Collection[str]) -> None:
        self.run.retune(settings, again)
        self._started_at = self.run.episodes
        self.rewind.mark(asked_for=False)

    def rescue(self) -> None:
        """Autosave from another thread, though the worker may be stuck in mid-slice."""
        self.autosave.save(self.rewind.latest() if self.run.player.is_playing else None)

    def take_back(self) -> bool:
        self._before = None
        return self.rewind.take_back()

    def curves(self) -> dict[str, Curve]:
        run = self.run
        ends, means = run.binned()
        latest = run.recent().mean(axis=0).tolist() if run.episodes else [None] * 3
        latest[history.EPSILON] = run.rates.epsilon
        curves = {"score": Curve(np.array(run.curve.episodes), np.array(run.curve.values))}
        return curves | {name: Curve(ends, means[:, c], latest[c]) for name, c in _COLUMNS.items()}

    def ghost(self, label: str) -> Ghost:
        return Ghost(label, self.run.world.family, self.curves())

    def scene(self, optimal: Table | None) -> Scene:
        run, moment = self.run, self.run.player.moment
        changed = np.zeros((0, 0), np.bool_) if self._before is None else self._before != run.q
        explanation = "", ""
        if moment.step.time >= 0:
            others = None
            if self._before is not None and self._took_one_step:
                others = int(changed.sum() - changed[moment.step.state, moment.step.action])
            explanation = explain_move(run.world, moment), explain_update(run, others)
        return Scene(
            title=run.settings.method.name,
            progress=f"episode {run.episodes}",
            knowledge=Knowledge.of_run(run, optimal),
            curves=self.curves(),
            explanation=explanation,
            walker=Walker.of(run.player, run.world),
            changed=changed,
            changes=tuple(run.changes),
        )
