"""One agent learning one world."""

from bisect import bisect_left
from collections.abc import Callable, Collection
from time import perf_counter
from typing import Any, Self

import numpy as np

from qtui.agents.base import Holds, Rates, Start
from qtui.agents.counts import chances_seen, counts_in
from qtui.arrays import Indices, Mask, Table, masked
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.jit import Mode, default_mode
from qtui.settings import Setting, shared
from qtui.slices import deferred_interrupts, finish
from qtui.training import history
from qtui.training.convergence import Convergence
from qtui.training.history import CurveName
from qtui.training.loop import NEVER, UNSTEERED, Position, StepRecord
from qtui.training.nearness import Nearness
from qtui.training.player import AgentPath, Player, adapter_for
from qtui.training.schedule import Change, Schedule, schedule_after
from qtui.training.score_curve import ScoreCurve
from qtui.training.scoring import Score, finding_best
from qtui.training.warm_up import WarmUp


class Run:
    """A seed fixes the result, however the run is paused, scored or saved on the way."""

    def __init__(self, settings: Settings | None = None, *, mode: Mode | None = None) -> None:
        self.settings = settings = settings or Settings()
        self.world = world = settings.world
        self.mode = mode or default_mode()
        self.changes: list[Change] = []
        self.inherited = np.zeros(world.table_shape[0], np.bool_)
        """The states whose rows were learned before this run, in a table that it adopted."""
        self.seconds = 0.0
        """Time spent training in this process, without compiling."""
        self.seconds_in_all = 0.0
        """What it would take to do it again, which decides how long an autosave is kept."""
        seed = settings[shared.SEED]
        rng = np.random.default_rng(seed)
        supervisor = settings.method.start(
            Start(settings, world.table_shape, world.best_reward, rng)
        )
        adapter = adapter_for(world, [seed]) if world.through_gymnasium else None
        agent, schedule = supervisor.agent, schedule_after(self.changes, settings, self.world)
        self.player = Player(world, agent, schedule, rng, adapter, self.mode, supervisor)
        self.warm_up_steps = 0
        self._warm_up = WarmUp()
        self.curve = ScoreCurve(world, seed, self.mode)
        self.curve.waiting.append((0, self.policy))
        self.convergence = Convergence(settings, self.mode)

    @property
    def q(self) -> Table:
        """A row for each state and a column for each action. This is the live table."""
        q: Table = self.player.agent.q
        return q

    @property
    def policy(self) -> Indices:
        """The greedy action in each state; of equals, the first."""
        policy: Indices = masked(self.q, self.allowed).argmax(axis=1)
        return policy

    @property
    def visits(self) -> Indices:
        """How often each action has been taken in each state."""
        return self.player.record.visits

    @property
    def episodes(self) -> int:
        return self.player.at.episode

    @property
    def steps(self) -> int:
        return self.player.at.steps

    @property
    def allowed(self) -> Mask | None:
        """Which actions each state allows. None allows all."""
        return self.schedule.allowed

    @property
    def position(self) -> Position:
        return self.player.at

    @property
    def last_step(self) -> StepRecord:
        return self.player.last_step

    @property
    def schedule(self) -> Schedule:
        return self.player.schedule

    @property
    def totals(self) -> Table:
        """The columns of `recent`, summed over all episodes."""
        totals: Table = self.player.record.history.bins.sum(axis=0)
        return totals

    @property
    def is_compiled(self) -> bool:
        return self.player.is_compiled

    @property
    def is_mid_slice(self) -> bool:
        """For another thread: while this holds, the arrays are ahead of `position`."""
        return self.player.is_playing

    @property
    def agent_path(self) -> AgentPath:
        return self.player.agent_path

    def taken_at(self, time: int) -> tuple[int, int]:
        """The state and the action of a step in the latest episode."""
        trail = self.player.record.trail
        return int(trail.states[time]), int(trail.actions[time])

    def chances_seen(self, state: int) -> list[dict[int, float]] | None:
        """For each action, how often each state has followed; if the agent counts that."""
        counts = next(iter(counts_in(self.player.agent).values()), None)
        return counts and [chances_seen(counts, state, action) for action in self.schedule.actions]

    @property
    def rates(self) -> Rates:
        at = self.player.at
        return self.player.schedule.rates_in(at.episode, at.epsilon_episode)

    def recent(self, episodes: int = 100) -> Table:
        """Reward, steps, epsilon and timed-out (0 or 1) for up to the last 8,192 episodes."""
        start = self.episodes - min(episodes, self.episodes, history.RECENT)
        return history.rows(self.player.record.history, start, self.episodes)

    def binned(self) -> tuple[Indices, Table]:
        """Those columns for the whole run: where each of up to 1,024 bins ends, and its means."""
        return history.binned(self.player.record.history, self.episodes)

    def score(self) -> Score:
        """How good the greedy policy is now."""
        return finish(self.curve.scoring(self.policy, self.steps))

    def scores(self) -> tuple[list[int], list[float]]:
        """The score curve, up to now: episodes, and the score after each."""
        while self.curve.waiting:
            self.curve.work(self.steps)
        earlier = bisect_left(self.curve.episodes, self.episodes)
        episodes, values = self.curve.episodes[:earlier], self.curve.values[:earlier]
        return [*episodes, self.episodes], [*values, self.score().value]

    def convergence_curves(self) -> dict[CurveName, tuple[Indices, Table]]:
        """Episodes and values for `error`, `change` and `optimal`, where each is known."""
        while not self.convergence.is_ready:
            self.convergence.work()
        return self.convergence_so_far()

    def convergence_so_far(self) -> dict[CurveName, tuple[Indices, Table]]:
        """The same, without waiting for the optimal table to be found."""
        return self.convergence.curves(self.convergence.sample(self.episodes, self.nearness()))

    def nearness(self) -> Nearness:
        return self.convergence.nearness(self.q, self.visits, self.allowed)

    def best(self) -> float | None:
        """The best score that is possible, or None if it is not known."""
        return finish(finding_best(self.world, self.mode))

    def train(
        self, episodes: int | None = None, watch: Callable[[Self], None] | None = None
    ) -> Self:
        """Train until so many episodes are done in all; by default, the setting `episodes`.

        `watch` is called every few milliseconds. After Ctrl+C the run is whole, and can go on.
        """
        until = self.settings[shared.EPISODES] if episodes is None else episodes
        self.convergence.may_lag = False
        self.prepare()
        with deferred_interrupts() as allow_interrupt:
            while self.episodes < until or self.is_busy:
                started = perf_counter()
                self.advance(until_episode=until)
                self.seconds += (spent := perf_counter() - started)
                self.seconds_in_all += spent
                if watch:
                    watch(self)
                allow_interrupt()
        return self

    def prepare(self) -> None:
        """Compile now, so that a clock can leave that out."""
        self.player.prepare()
        self.curve.prepare(self.policy)
        self.convergence.prepare()
        self.nearness()

    def step(self, action: int | None = None) -> StepRecord:
        """Take one step and learn from it. Give an action to choose it for the agent."""
        if action is not None and action not in range(len(self.world.actions)):
            raise QtuiError(f"The actions are 0 to {len(self.world.actions) - 1}, not {action}.")
        before = self.steps
        while self.steps == before:
            self.advance(steps=1, steer=UNSTEERED if action is None else int(action))
        return self.player.last_step

    def advance(
        self, steps: int = NEVER, until_episode: int = NEVER, steer: int = UNSTEERED
    ) -> None:
        """Spend one slice on what is next: a score that is due, the prefill, or training."""
        if self.curve.waiting:
            self.curve.work(self.steps)
            return
        due = self.curve.next_after(self.episodes)
        if self.convergence.wants(due):
            self.play_to_sample(due, steps, until_episode, steer)
        else:
            self.play(steps, min(until_episode, due), steer)
        if self.episodes == due:
            self.curve.waiting.append((due, self.policy))

    def play_to_sample(
        self, due: int, steps: int = NEVER, until_episode: int = NEVER, steer: int = UNSTEERED
    ) -> None:
        """Like `play`, and convergence is sampled when `due` episodes are done."""
        convergence = self.convergence
        if convergence.holds_training_up:
            convergence.work()
            if convergence.holds_training_up:
                return
        if not (self.steps or convergence.samples):
            convergence.take(0, self.q, self.visits, self.allowed)
        is_last = self.episodes == due - 1
        if is_last and not self.position.time:
            convergence.before[:] = self.q
        self.play(steps, min(until_episode, due if is_last else due - 1), steer)
        if self.episodes == due:
            convergence.take(due, self.q, self.visits, self.allowed)

    def forget_after(self, episode: int) -> None:
        """Drop the later points of the curves."""
        self.curve.forget_after(episode)
        self.convergence.forget_after(episode)

    def play(self, steps: int = NEVER, until_episode: int = NEVER, steer: int = UNSTEERED) -> None:
        """Like `advance`, with no thought for the score curve."""
        if self._warm_up.is_due(self.player, self.settings):
            self.warm_up_steps = self._warm_up.work(self.player, self.settings)
        else:
            self.player.advance(steps, until_episode, steer)

    @property
    def is_busy(self) -> bool:
        """Whether there is work to do before the next step."""
        return bool(self.curve.waiting or self._warm_up.is_due(self.player, self.settings))

    def tell(self, notice: str) -> None:
        self.player.notices.append(notice)

    def take_notices(self) -> list[str]:
        """What the user should be told, once."""
        notices, self.player.notices = self.player.notices, []
        return notices

    def change(self, **rates: Any) -> None:
        """Change settings that may change during a run, such as `alpha`."""
        self.retune(self.settings.replace(**rates), again=rates)

    def retune(self, settings: Settings, again: Collection[str] = ()) -> None:
        """A decaying rate that is named in `again` starts afresh, even from the same value."""
        old = self.settings
        if fixed := old.fixed_differences(settings):
            raise QtuiError(f"{fixed[0].key} cannot change during a run. Start a new one for that.")
        renewed = [
            s for s in (shared.ALPHA, shared.EPSILON) if s.name in again and self._has_decayed(s)
        ]
        changed = [
            setting
            for setting in settings.of_the_agent
            if (old[setting] != settings[setting] or setting in renewed)
            and setting in old.in_effect
        ]
        if self.steps:
            now = self.episodes, self.steps
            self.changes += [Change(*now, s.name, old[s], settings[s]) for s in changed]
        if shared.EPSILON in changed:
            self.player.at = self.player.at._replace(epsilon_episode=self.episodes)
        self.apply(settings)

    def apply(self, settings: Settings) -> None:
        """Make the loop and the agent follow these settings and the record of changes."""
        self.settings, player = settings, self.player
        player.tune(
            player.supervisor.follow(player.agent, settings),
            schedule_after(self.changes, settings, self.world),
        )
        self.convergence.follow(settings)

    def settings_at(self, steps: int) -> Settings:
        """Those that were in force for the step after so many."""
        later = {change.name: change.old for change in self.changes[::-1] if change.steps > steps}
        return self.settings.replace(**later) if later else self.settings

    @classmethod
    def from_table(cls, settings: Settings, table: Table, mode: Mode | None = None) -> Self:
        """A run that begins from a table of values; by Q-learning, if its agent cannot."""
        if not settings.method.adopt or settings.method.holds is not Holds.VALUES:
            settings = settings.replace(agent=None)
        run = cls(settings, mode=mode)
        run.adopt(table)
        return run

    def adopt(self, table: Table) -> None:
        method = self.settings.method
        if not method.adopt:
            raise QtuiError(
                f"{method.name} works its table out from counts, so it cannot take one."
            )
        method.adopt(self.player.agent, table)
        self.inherited = np.ptp(table, axis=1) > 0
        self.forget_after(-1)
        self.curve.waiting.append((0, self.policy))

    def _has_decayed(self, rate: Setting[float]) -> bool:
        return bool(getattr(self.rates, rate.name) != self.settings[rate])
