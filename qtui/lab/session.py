"""The commands behind the dashboard's keys. Only the worker thread calls them."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any, TypeVar

from qtui.config.settings import Settings
from qtui.errors import AgentError, QtuiError, WorldError
from qtui.files.autosave import Autosave
from qtui.lab.activity import Activity, Goal, Order, Subject
from qtui.lab.demo import Demo
from qtui.lab.evaluator import Evaluator
from qtui.lab.lake_edits import carry_over
from qtui.lab.learning import Learning
from qtui.lab.map_preview import MapPreview
from qtui.lab.planning import Planning
from qtui.lab.reading import UNNOTICED_SECONDS, Reading, Wait
from qtui.lab.scene import Ghost, Notice
from qtui.lab.speed import DEFAULT_SPEED, Throttle, next_speed
from qtui.lab.watcher import Watcher
from qtui.planning.planner import PLANNERS, PlanningMethod
from qtui.training.history import CurveName
from qtui.training.run import Run

T = TypeVar("T")

MOST_GHOSTS = 3
_AT_ONCE_SECONDS = 0.025
_CATCH_UP_SECONDS = 0.3
_FIRST_STEP_SECONDS = 0.8
"""The first step comes after the optimal table is found, which is slow until compiled."""


class Session:
    def __init__(
        self, run: Run, speed: float = DEFAULT_SPEED, reading: Wait[Any] | None = None
    ) -> None:
        self.learning, self.evaluator = Learning(run), Evaluator(run)
        self.planning: Planning | None = None
        self.demo: Demo | None = None
        self.map_preview: MapPreview | None = None
        self.reading = reading
        """While there is one, the run is not trained."""
        self.speed = speed
        self.running = False
        self.selected = 0
        self.ghosts: deque[Ghost] = deque(maxlen=MOST_GHOSTS)
        self.notices: list[Notice] = []
        self.throttle = Throttle()
        self.watcher = Watcher()
        self.goal: Goal | None = None
        """One that is put off: until a table is read, or the user's failing code is mended."""
        self._demos = 0
        self._rewound_to: int | None = None

    @property
    def run(self) -> Run:
        return self.learning.run

    @property
    def is_put_off(self) -> bool:
        """Whether a command is waiting to be finished. If not, a reading's run only stands in."""
        return bool(self.reading and self.reading.then)

    @property
    def _reading_of_the_run(self) -> Wait[Any] | None:
        return self.reading.interrupted if self.reading and self.reading.then else self.reading

    @property
    def wanted(self) -> Settings:
        """While these are being read, asking for one of their values would wait for that."""
        reading = self._reading_of_the_run
        return reading.settings if isinstance(reading, Reading) else self.run.settings

    @property
    def heading(self) -> Goal:
        running = self.running and not self.demo and not self.planning
        return Goal(self.learning.episodes_ordered, running, self.planner)

    @property
    def subject(self) -> Subject:
        return self.planning or self.learning

    @property
    def activity(self) -> Activity:
        return self.demo or self.subject

    @property
    def rate(self) -> float:
        return self.activity.rate_at(self.speed)

    @property
    def planner(self) -> PlanningMethod | None:
        return self.planning.method if self.planning else None

    @property
    def is_training(self) -> bool:
        return (self.running and not self.demo) or bool(self.subject.orders)

    def when_ready(self, command: Callable[..., Any], *arguments: Any) -> None:
        """Carry out a command that drives the run: now, or once its table has been read."""
        if self.reading:
            self.reading.waiting.append((command, *arguments))
        else:
            command(self, *arguments)

    def wait_for(self, wait: Wait[T], then: Callable[["Session", T], None]) -> None:
        """Finish a command with the result: now if that is quick, and else from `work`."""
        if wait.work(UNNOTICED_SECONDS):
            then(self, wait.result)
        else:
            wait.then, wait.interrupted = then, self._reading_of_the_run
            self.reading, self.goal = wait, None

    def stop_reading(self) -> None:
        if not (reading := self.reading):
            return
        self.reading = reading.interrupted
        reading.stop()
        if reading.then:
            self.tell(f"Stopped. {reading.name} was not opened.")
        else:
            self._go_on_after(reading)
            self.tell("Reading stopped. Gymnasium is stepped instead, and scores are estimates.")

    def _read_on(self, reading: Wait[Any]) -> None:
        try:
            if not reading.work():
                return
        except QtuiError:
            self.reading = reading.interrupted
            raise
        settings, self.reading = self.wanted, reading.interrupted
        if reading.then:
            reading.then(self, reading.result)
        else:
            run = Run(settings, mode=self.run.mode)
            self.learning, self.evaluator = Learning(run), Evaluator(run)
            for notice in filter(None, [run.world.why_inexact]):
                self.tell(notice)
        self._go_on_after(reading)

    def _go_on_after(self, reading: Wait[Any]) -> None:
        self.pursue_goal()
        for command in reading.waiting:
            self.when_ready(*command)

    def pursue_goal(self) -> None:
        goal, self.goal = self.goal, None
        if goal and goal.planner:
            self.plan(goal.planner)
            self.toggle()
        elif goal:
            self.learning.hurry_to(goal.episodes)
            self.running = goal.running
            self.throttle.restart()

    def toggle(self) -> None:
        self.goal = None
        if self.running or self.subject.orders:
            self.pause()
        else:
            self.demo, self.running = None, True
            self.subject.start()
            self.throttle.restart()

    def pause(self) -> None:
        self.running, self.demo, self.goal = False, None, None
        self.subject.cancel_orders()

    def order(self, order: Order) -> None:
        """A step or some episodes, whatever the speed. What takes long goes on in `work`."""
        self.running, self.demo = False, None
        self.subject.orders.append(order)
        self.catch_up(_AT_ONCE_SECONDS)

    def catch_up(self, seconds: float = _CATCH_UP_SECONDS) -> None:
        """Finish what earlier keys asked for, unless that takes too long to wait."""
        deadline = monotonic() + seconds
        while self.subject.orders and monotonic() < deadline:
            self.subject.carry_out_order()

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
            self.demo, self.running = Demo(self.run, self.subject.policy, self._demos), True
            self.throttle.restart()

    def take_back(self) -> None:
        self.catch_up()
        self.pause()
        future = self.learning.ghost("before rewinding")
        is_first = self._rewound_to != self.run.steps
        if not self.subject.take_back():
            self.tell("There is nothing left to take back.")
        elif not self.planning:
            if is_first and len(future.curves[CurveName.REWARD].xs):
                self.ghosts.append(future)
            self._rewound_to = self.run.steps

    def plan(self, method: PlanningMethod | None) -> None:
        """Watch a planner, or for None the learner again. The run waits as it is."""
        planning = Planning(self.run.settings, method, self.run.mode) if method else None
        self.pause()
        self.planning = planning

    def plan_again(self, old: Planning, running: bool) -> None:
        """On the present settings, and straight to where the old plan had come."""
        planning = Planning(self.run.settings, old.method, self.run.mode)
        planning.go_as_far_as(old)
        self.planning, self.demo, self.running = planning, None, running
        self.catch_up()

    def next_planner(self) -> None:
        methods = [None, *PLANNERS, None]
        self.plan(methods[methods.index(self.planner) + 1])

    def put_away(self) -> None:
        self.catch_up(_CATCH_UP_SECONDS if self.run.steps else _FIRST_STEP_SECONDS)
        self.pause()
        self.learning.autosave.save_or_refuse_once()
        self.map_preview = None

    def rescue(self) -> None:
        """Keep what can be kept, from any thread: the run, and after it a lake being edited."""
        self.learning.rescue()
        map_preview, self.map_preview = self.map_preview, None
        if map_preview and map_preview.settings != self.run.settings:
            edited = Run(map_preview.settings)
            if edited.settings.method.adopt:
                carry_over(self.run, edited)
            (autosave := Autosave(edited)).keep_from_the_start()
            autosave.save()

    def take_over(self, run: Run) -> None:
        """Put the present run away safely, and go on with this one."""
        self.put_away()
        if self.run.episodes:
            label = _what_differs(self.run.settings_at(self.run.steps - 1), run.settings)
            self.ghosts.append(self.learning.ghost(label))
            self.tell("A new run. The last one is a ghost on the curves, and o opens its autosave.")
        self.switch_to(run)

    def switch_to(self, run: Run) -> None:
        self.learning, self.evaluator = Learning(run), Evaluator(run)
        self.planning = self._rewound_to = self.reading = None

    def tell(self, text: str) -> None:
        self.notices.append(Notice(text))

    @contextmanager
    def surviving(self) -> Iterator[None]:
        """A failure that is the user's to mend pauses the run, and leaves it whole."""
        try:
            yield
        except QtuiError as error:
            goal = self.goal or self.heading
            self.pause()
            self.goal = goal if isinstance(error, AgentError | WorldError) else None
            self.notices.append(Notice(str(error), is_error=True))

    def idle_seconds(self) -> float:
        """How long `work` has nothing to do."""
        if self.reading or self.subject.orders or self.evaluator.is_busy or self.run.is_busy:
            return 0.0
        if self.map_preview and self.map_preview.is_busy:
            return 0.0
        autosave = self.learning.autosave
        until_save = autosave.seconds_until_due if autosave.has_news else math.inf
        return min(until_save, self.throttle.wait(self.rate) if self.running else math.inf)

    def work(self) -> bool:
        """Do a slice of whatever is to be done, and say whether there is anything new to show."""
        try:
            self.learning.autosave.save_if_due()
        except QtuiError as error:
            self.notices.append(
                Notice(f"Autosave failed. {error} Press w to save elsewhere.", True)
            )
        if self.reading:
            self._read_on(self.reading)
            return True
        if self.map_preview and self.map_preview.is_busy:
            self.map_preview.work()
            return True
        has_news = self.evaluator.is_busy and self.evaluator.work()
        if self.subject.orders:
            self.subject.carry_out_order()
            return True
        if self.run.is_busy:
            self.run.advance()
            return has_news or not self.run.is_busy
        steps = self.throttle.allowance(self.rate) if self.running else 0
        if steps:
            self.throttle.spend(self.activity.advance(steps))
            self.running = not self.activity.done
        return has_news or steps > 0


def _what_differs(old: Settings, new: Settings) -> str:
    """A name for the old run's ghost."""
    if old.world.title != new.world.title:
        return old.world.title
    if old.method.name != new.method.name:
        return old.method.name
    different = old.differences(new)
    if old.scripts != new.scripts:
        different = [setting for setting in different if setting in old.method.own]
        if not different:
            return "before the edit"
    return f"{different[0].key} {different[0].show(old[different[0]])}" if different else "last run"
