"""An agent in a world: the state that the loop works on, and the calling of it."""

from contextlib import nullcontext
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.random import Generator

from qtui.agents.base import NO_UPDATE, Agent
from qtui.agents.counts import with_room_for
from qtui.agents.supervisor import Supervisor
from qtui.agents.trail import empty_trail
from qtui.arrays import Mask, within
from qtui.errors import QtuiError
from qtui.jit import Kernel, Mode
from qtui.slices import Pace
from qtui.training.history import RECENT, empty_history
from qtui.training.loop import NEVER, NO_STEP, UNSTEERED, Position, Record, play
from qtui.training.schedule import Schedule
from qtui.worlds import World
from qtui.worlds.adapter import Adapter
from qtui.worlds.dynamics import AnyChances, dynamics_of

PLAY = Kernel(play)
SCORING, WARM_UP, DEMO = 1, 2, 3
"""Added to a seed, each gives random numbers that training never sees."""
_FIRST_SLICE = 16
_LONGEST_PATH_SHOWN = 400
_gives_masks: WeakKeyDictionary[World, bool] = WeakKeyDictionary()


class AgentPath(NamedTuple):
    """Where the agent is, and how it came there."""

    state: int | None = None
    path: tuple[int, ...] = ()
    body: tuple[float, ...] = ()
    """The true observation, in a world of moving bodies."""
    last_cell: tuple[int, int] | None = None
    text: str = ""
    """The `ansi` rendering of an environment that is stepped, if it offers one."""


def adapter_for(world: World, seed: list[int]) -> Adapter:
    """One that gathers the masks as it goes, where they count and no table holds them."""
    adapter = world.adapter(seed)
    if world.obeys_masks and world.allowed is None:
        if world not in _gives_masks:
            _gives_masks[world] = world.adapter(seed).gives_masks()
        if _gives_masks[world]:
            adapter.allowed = np.ones(world.table_shape, np.bool_)
    return adapter


class Player:
    def __init__(
        self,
        world: World,
        agent: Any,
        schedule: Schedule,
        rng: Generator,
        adapter: Adapter | None,
        mode: Mode,
        supervisor: Supervisor | None = None,
    ) -> None:
        self.world = world
        self.supervisor = supervisor or Supervisor(agent)
        self.agent: Any = agent
        self.rng = rng
        self.adapter = adapter
        self.schedule = self._with_masks(schedule)
        self.dynamics = adapter.dynamics if adapter else world.dynamics()
        if schedule.exploring_starts:
            self.dynamics = dynamics_of(world.exploring_starts_model)
        visits = np.zeros(world.table_shape, np.int64)
        self.record = Record(empty_trail(world.max_steps), visits, empty_history())
        self.at = Position()
        self.last_step = NO_STEP
        self.mode = mode
        self.needs_replay = False
        """Whether a real environment has to be brought to where `at` says it is."""
        self.notices: list[str] = []
        self.is_playing = False
        """While this holds, the arrays are ahead of `at`."""
        self._first_slice = 1 if adapter else _FIRST_SLICE  # one real step may take long
        self._pace = Pace(self._first_slice)
        self._play = play

    @property
    def is_compiled(self) -> bool:
        return self._play is not play

    @property
    def masks_seen(self) -> Mask | None:
        """The latest mask of each state, where they are gathered in play."""
        return self.adapter.allowed if self.adapter else None

    @property
    def agent_path(self) -> AgentPath:
        step = self.last_step.step
        if step.time < 0:
            starts = self.world.model.start_rows.tolist() if self.world.exact else []
            return AgentPath(starts[0] if len(starts) == 1 else None)
        path = self.record.trail.states[: step.time + 1][-_LONGEST_PATH_SHOWN:].tolist()
        body = self.adapter.observation if self.adapter else getattr(self.dynamics, "body", None)
        body = tuple(body.ravel().tolist()) if isinstance(body, np.ndarray) else ()
        text = self.adapter.text() if self.adapter and not self.needs_replay else ""
        last_cell = step.state, step.action
        return AgentPath(step.next_state, (*path, step.next_state), body, last_cell, text)

    def prepare(self) -> None:
        """Compile the loop, or in eager mode see whether that has been done."""
        if not self.is_compiled:
            self._play = self.supervisor.loop(self._loop_for, self.mode, self.notices.append)
        if self.is_compiled:
            self.agent = self.supervisor.for_compiled_loop(
                self.agent, self.mode, self.notices.append
            )

    def _loop_for(self, mode: Mode) -> Any:
        return PLAY.choose(mode, *self._arguments(), Position(), 0, 0, 0)

    def advance(
        self, steps: int = NEVER, until_episode: int = NEVER, steer: int = UNSTEERED
    ) -> None:
        """Play for one slice of time, or less if one of the limits comes first."""
        self.prepare()
        self.catch_up()
        self.agent, steps = with_room_for(self.agent, min(steps, self._pace.size))
        before, step_before = self.at, self.last_step
        generator = self.rng.bit_generator.state if steer != UNSTEERED else {}
        limits = before.steps + steps, min(until_episode, before.episode + RECENT)
        self._pace.start()
        in_use = self.adapter.in_use() if self.adapter else nullcontext()
        with self.supervisor.watching(self.agent), in_use:
            self.is_playing = True
            at, last_step = self._play(*self._arguments(), before, *limits, steer)
        self.at, self.last_step = (
            (at, last_step) if self.is_compiled else (_plain(at), _plain(last_step))
        )
        self.is_playing = False
        self._pace.finish(self.at.steps - before.steps)
        if last_step.update.alpha < 0:
            rates = self.schedule.rates_in(at.episode, at.epsilon_episode)
            self.supervisor.failed(at.state, last_step.step, rates)
            self.last_step = self.last_step._replace(update=NO_UPDATE)
        self.supervisor.raise_failure()
        if last_step.step.time >= 0:
            return
        if self.adapter:
            self.needs_replay = True
            self.adapter.raise_failure()
        if steer != UNSTEERED:
            self.at, self.last_step, self.rng.bit_generator.state = before, step_before, generator
            self.needs_replay = False
            raise self._forbidden(int(at.state), steer)

    def tune(self, agent: Agent, schedule: Schedule) -> None:
        self.agent, self.schedule = agent, self._with_masks(schedule)
        self._pace = Pace(self._first_slice)  # a step may now cost far more than it did

    def _with_masks(self, schedule: Schedule) -> Schedule:
        return schedule if self.masks_seen is None else schedule._replace(allowed=self.masks_seen)

    def _forbidden(self, state: int, action: int) -> QtuiError:
        world, allowed = self.world, self.schedule.allowed
        choices = world.spell(allowed[state]) if allowed is not None else ""
        return QtuiError(
            f"At {world.describe(state)}, {world.actions[action].name} is forbidden. "
            f"Allowed: {choices}."
        )

    def catch_up(self) -> None:
        if self.needs_replay and self.at.time and not self._is_back_in_its_episode():
            self.at = self.at._replace(time=0, earned=0.0)
            self.notices.append(
                f"Episode {self.at.episode + 1:,} starts again, as the environment does not repeat "
                "it. It has changed, or it draws from a generator that qtui cannot seed."
            )
        self.needs_replay = False

    def _is_back_in_its_episode(self) -> bool:
        at, trail, dynamics = self.at, self.record.trail, self.dynamics
        if self.adapter:
            states = [*trail.states[: at.time].tolist(), at.state]
            return self.adapter.replay(at.episode, trail.actions[: at.time].tolist(), states)
        if isinstance(dynamics, AnyChances):
            return within(dynamics.inner, len(dynamics.rows)) and bool(
                dynamics.rows[dynamics.inner[0]] == at.state
            )
        return True

    def _arguments(self) -> tuple[Any, Agent, Schedule, Record, Generator]:
        return self.dynamics, self.agent, self.schedule, self.record, self.rng


def _plain(value: Any) -> Any:
    """Uncompiled code returns NumPy's scalars where compiled code returns Python's."""
    if isinstance(value, tuple):
        return type(value)(*map(_plain, value))
    return value.item() if isinstance(value, np.generic) else value
