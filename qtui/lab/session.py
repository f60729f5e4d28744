"""The commands behind the dashboard's keys. Only the worker thread calls them."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from qtui.agents.counts import chances_seen
from qtui.errors import QtuiError
from qtui.jit import is_compiling
from qtui.lab.assessor import Assessor
from qtui.lab.demo import Demo
from qtui.lab.lake_edits import carry_over
from qtui.lab.learning import Learning, Order
from qtui.lab.planning import Planning
from qtui.lab.sketching import Sketching
from qtui.lab.snapshot import Ghost, Notice, Snapshot
from qtui.lab.speed import DEFAULT_SPEED, Throttle, next_speed
from qtui.planning.planner import PLANNERS
from qtui.presets import preset_names
from qtui.settings import shared
from qtui.text import abbreviate, counted
from qtui.training.resolve import Settings
from qtui.training.run import Run
from qtui.training.schedule import describe_epsilon
from qtui.worlds.lake_map import Rows, spell

MOST_GHOSTS = 3
_AT_ONCE_SECONDS = 0.025
_CATCH_UP_SECONDS = 0.3
_WATCHABLE = 50
_BELONG_TO_A_WORLD = (
    "map",
    "ice",
    "slippery",
    "buckets",
    "ranges",
    "rounding",
    "max_steps",
    "env_arg",
    "episodes",
    "mark",
)


class Session:
    def __init__(self, run: Run, speed: float = DEFAULT_SPEED) -> None:
        self.learning, self.assessor = Learning(run), Assessor(run)
        self.planning: Planning | None = None
        self.demo: Demo | None = None
        self.sketching: Sketching | None = None
        self.speed = speed
        self.running = False
        self.selected = 0
        self.ghosts: deque[Ghost] = deque(maxlen=MOST_GHOSTS)
        self.notices: list[Notice] = []
        self._throttle = Throttle()
        self._demos = 0
        self._rewound_to: int | None = None

    @property
    def run(self) -> Run:
        return self.learning.run

    @property
    def _subject(self) -> Learning | Planning:
        return self.planning or self.learning

    @property
    def _rate(self) -> float:
        return (self.demo or self._subject).rate_at(self.speed)

    def toggle(self) -> None:
        if self.running or self._subject.orders:
            self.pause()
        else:
            self.demo, self.running = None, True
            self._subject.start()
            self._throttle.restart()

    def pause(self) -> None:
        self.running, self.demo = False, None
        self._subject.cancel_orders()

    def order(self, order: Order) -> None:
        """A step or some episodes, whatever the speed. What takes long goes on in `work`."""
        self.running, self.demo = False, None
        self._subject.orders.append(order)
        self.catch_up(_AT_ONCE_SECONDS)

    def catch_up(self, seconds: float = _CATCH_UP_SECONDS) -> None:
        """Finish what earlier keys asked for, unless that takes too long to wait."""
        deadline = monotonic() + seconds
        while self._subject.orders and monotonic() < deadline:
            self._subject.carry_out_order()

    def steer(self, action: int) -> None:
        if action < len(self.run.world.actions):
            self.order(Order(steer=action))

    def change_speed(self, direction: int) -> None:
        self.speed = next_speed(self.speed, direction)

    def select(self, state: int) -> None:
        self.selected = state

    def demonstrate(self) -> None:
        was_playing = self.demo and self.running
        self.pause()
        if not was_playing:
            self._demos += 1
            self.demo, self.running = Demo(self.run, self._subject.policy, self._demos), True
            self._throttle.restart()

    def take_back(self) -> None:
        self.catch_up()
        self.pause()
        future = self.learning.ghost("before rewinding")
        is_first = self._rewound_to != self.run.steps
        if not self._subject.take_back():
            self.tell("There is nothing left to take back.")
        elif not self.planning:
            if is_first and len(future.curves["reward"].xs):
                self.ghosts.append(future)
            self._rewound_to = self.run.steps

    def plan(self, method: str | None) -> None:
        """Watch a planner, or for None the learner again. The run waits as it is."""
        planning = Planning(self.run.settings, method, self.run.mode) if method else None
        self.pause()
        self.planning = planning

    def next_planner(self) -> None:
        methods = [None, *PLANNERS, None]
        self.plan(methods[methods.index(self.planning.method if self.planning else None) + 1])

    def restart(self) -> None:
        if self.planning:
            self.plan(self.planning.method)
        else:
            self.begin(self.run.settings)

    def change(self, changes: dict[str, Any]) -> None:
        """Apply rates to the live run, or start a new run for anything else."""
        self.catch_up()
        old = self.run.settings
        if changes.get("env", old.env) != old.env:
            changes = dict.fromkeys(_BELONG_TO_A_WORLD) | changes
        new = old.replace(**changes)
        if all(setting.live for setting in old.differences(new)):
            self.learning.retune(new)
            self.assessor.replan()
        else:
            self.begin(new, keep_planning=old.method is new.method)
        if self.planning:
            self.plan(self.planning.method)
        self.notices += map(Notice, new.notices)

    def load_preset(self, name: str) -> None:
        """Or, for a name that is no preset, the defaults of this world."""
        is_preset = name in preset_names()
        self.begin(Settings(preset=name) if is_preset else Settings(env=self.run.settings.env))

    def sketch(self, rows: Rows | None) -> None:
        """Show how good a lake could be, without touching the run."""
        self.pause()
        self.sketching = None
        if rows:
            self.sketching = Sketching(self.run.settings.replace(map=spell(rows)), self.run.mode)
            self.sketching.work()

    def move_to_lake(self, rows: Rows, keep_table: bool) -> None:
        run = Run(self.run.settings.replace(map=spell(rows)), mode=self.run.mode)
        if keep_table:
            carry_over(self.run, run)
        self.take_over(run, keep_planning=True)
        self.plan(self.planning.method if self.planning else None)

    def apply_remedy(self) -> None:
        finding = self.assessor.finding
        if not finding:
            raise QtuiError("There is no diagnosis, so there is no remedy to apply.")
        if not finding.changes:
            raise QtuiError(f"No setting cures this by itself: {finding.remedy}.")
        self.change(dict(finding.changes))
        self.assessor.finding = None
        self.tell(f"Applied: {finding.remedy}.{'' if self.running else ' Press space to run.'}")

    def begin(self, settings: Settings, keep_planning: bool = False) -> None:
        self.take_over(Run(settings, mode=self.run.mode), keep_planning)

    def put_away(self) -> None:
        self.catch_up()
        self.pause()
        self.learning.autosave.save_or_refuse_once()

    def take_over(self, run: Run, keep_planning: bool = False) -> None:
        """Put the present run away safely, and go on with this one."""
        self.put_away()
        if self.run.episodes:
            self.ghosts.append(self.learning.ghost(_what_differs(self.run.settings, run.settings)))
        self.learning, self.assessor = Learning(run), Assessor(run)
        self._rewound_to = None
        if not (keep_planning and run.world.exact):
            self.planning = None
        if run.warm_up_steps and not run.steps:
            self.tell(run.describe_warm_up())

    def tell(self, text: str) -> None:
        self.notices.append(Notice(text))

    @contextmanager
    def surviving(self) -> Iterator[None]:
        """A failure that is the user's to mend pauses the run, and leaves it whole."""
        try:
            yield
        except QtuiError as error:
            self.pause()
            self.notices.append(Notice(str(error), is_error=True))

    def idle_seconds(self) -> float:
        """How long `work` has nothing to do."""
        if self._subject.orders or self.assessor.is_busy or self.run.curve.waiting:
            return 0.0
        if self.sketching and self.sketching.is_busy:
            return 0.0
        autosave = self.learning.autosave
        until_save = autosave.seconds_until_due if autosave.has_news else math.inf
        return min(until_save, self._throttle.wait(self._rate) if self.running else math.inf)

    def work(self) -> bool:
        """Do a slice of whatever is to be done, and say whether there is anything new to show."""
        try:
            self.learning.autosave.save_if_due()
        except QtuiError as error:
            self.notices.append(
                Notice(f"Autosave failed. {error} Press w to save elsewhere.", True)
            )
        if self.sketching and self.sketching.is_busy:
            self.sketching.work()
            return True
        has_news = self.assessor.is_busy and self.assessor.work()
        if self._subject.orders:
            self._subject.carry_out_order()
        elif self.running:
            has_news |= self._play()
            return has_news
        elif self.run.curve.waiting:
            self.run.curve.work()
            return has_news or not self.run.curve.waiting
        else:
            return has_news or bool(self.notices)
        return True

    def _play(self) -> bool:
        activity = self.demo or self._subject
        if self.run.curve.waiting and activity is not self.learning:
            self.run.curve.work()
        steps = self._throttle.allowance(self._rate)
        if steps:
            self._throttle.spend(activity.advance(steps))
        if activity.done:
            self.running = False
            if activity is self.learning:
                self.tell(
                    f"{counted(self.run.episodes, 'episode')} done. Space goes on; g plays one."
                )
        return steps > 0

    @property
    def frame_seconds(self) -> float:
        """Flat out, drawing takes time from training."""
        if not (self.running or self._subject.orders):
            return 0.03
        return 0.125 if self._rate == math.inf else 0.04 if self._rate <= _WATCHABLE else 0.08

    def snapshot(self, assess: bool = True) -> Snapshot:
        run, assessor, policy = self.run, self.assessor, self._subject.policy
        training = (self.running and not self.demo) or bool(self._subject.orders)
        if assess:
            with self.surviving():
                assessor.assess(policy, training and not self.planning)
        is_current = assessor.is_current(policy)
        if self.planning and assessor.score and is_current:
            self.planning.note_score(assessor.score.value)
        scene = self._subject.scene(assessor.optimal)
        notices, self.notices = tuple(self.notices), []
        return Snapshot(
            settings=run.settings,
            scene=self.demo.over(scene) if self.demo else scene,
            episodes=run.episodes,
            running=self.running or training,
            speed=self._speed_in_words(),
            is_watchable=not training or (self.running and self._rate <= _WATCHABLE),
            is_compiling=training and is_compiling() and not run.player.is_compiled,
            score=assessor.score,
            score_is_stale=not is_current,
            best=assessor.best,
            finding=None if self.planning else assessor.finding,
            ghosts=() if self.planning else tuple(self.ghosts),
            epsilon=describe_epsilon(run.player.schedule, run.settings[shared.EPISODES]),
            learned_model=self._learned_model(),
            sketch=self.sketching.sketch if self.sketching else None,
            notices=notices,
        )

    def _speed_in_words(self) -> str:
        if self._rate < math.inf:
            unit = "sweep" if self.planning and not self.demo else "step"
            return f"{abbreviate(self._rate)} {unit}{'s' * (self._rate != 1)}/s"
        measured = self._throttle.measured
        return f"max, {abbreviate(measured, 2)}/s" if self.running and measured else "max speed"

    def _learned_model(self) -> tuple[int, list[dict[int, float]]] | None:
        counts, (states, actions) = getattr(self.run.player.agent, "counts", None), self.run.q.shape
        if counts is None or self.planning or self.selected >= states:
            return None
        return self.selected, [chances_seen(counts, self.selected, a) for a in range(actions)]


def _what_differs(old: Settings, new: Settings) -> str:
    """A name for the old run's ghost."""
    if old.world.title != new.world.title:
        return old.world.title
    if old.method is not new.method:
        return old.method.name
    different = old.differences(new)
    return f"{different[0].key} {different[0].show(old[different[0]])}" if different else "last run"
