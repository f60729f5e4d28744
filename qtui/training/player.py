"""An agent in a world: the state that the loop works on, and the calling of it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from qtui.agents.base import NO_UPDATE, Agent, Indices, Rates, Step, Update
from qtui.agents.choice import GREEDY
from qtui.agents.counts import room, with_room
from qtui.agents.trail import empty_trail
from qtui.jit import Kernel, Mode, compiled
from qtui.settings import Values
from qtui.slices import Pace
from qtui.training.history import RECENT, empty_history
from qtui.training.loop import NEVER, NO_MOMENT, UNSTEERED, Position, Record, play
from qtui.training.schedule import Schedule, make_schedule
from qtui.worlds import World
from qtui.worlds.adapter import Adapter

PLAY = Kernel(play)


class Player:
    def __init__(
        self,
        world: World,
        agent: Any,
        schedule: Schedule,
        rng: Generator,
        adapter: Adapter | None,
        mode: Mode,
    ) -> None:
        self.agent = agent
        self.schedule = schedule
        self.rng = rng
        self.adapter = adapter
        self.dynamics = adapter.dynamics if adapter else world.twin()
        visits = np.zeros(world.table_shape, np.int64)
        self.record = Record(empty_trail(world.max_steps), visits, empty_history())
        self.at = Position()
        self.moment = NO_MOMENT
        self.mode = mode
        self.needs_replay = False
        """Whether a real environment has to be brought to where `at` says it is."""
        self._pace = Pace(first=16)
        self._play = play

    @property
    def is_compiled(self) -> bool:
        return self._play is not play

    @property
    def body(self) -> tuple[float, ...]:
        """The true observation, in a world of moving bodies."""
        body = self.adapter.observation if self.adapter else getattr(self.dynamics, "body", None)
        return tuple(body.ravel().tolist()) if isinstance(body, np.ndarray) else ()

    def prepare(self) -> None:
        """Compile the loop, or in eager mode see whether that has been done."""
        if not self.is_compiled:
            self._play = PLAY.choose(self.mode, *self._arguments(), Position(), 0, 0, 0)

    def advance(
        self, steps: int = NEVER, until_episode: int = NEVER, steer: int = UNSTEERED
    ) -> None:
        """Play for one slice of time, or less if one of the limits comes first."""
        self.prepare()
        self.catch_up()
        steps = min(steps, self._pace.size)
        if hasattr(self.agent, "counts"):
            self.agent = self.agent._replace(counts=with_room(self.agent.counts))
            steps = min(steps, room(self.agent.counts))
        before = self.at
        limits = before.steps + steps, min(until_episode, before.episode + RECENT)
        self._pace.start()
        at, moment = self._play(*self._arguments(), before, *limits, steer)
        self.at, self.moment = (at, moment) if self.is_compiled else (_plain(at), _plain(moment))
        self._pace.finish(self.at.steps - before.steps)
        if self.adapter and moment.step.time < 0:
            self.needs_replay = True
            self.adapter.raise_failure()

    def catch_up(self) -> None:
        if self.adapter and self.needs_replay and self.at.time:
            self.adapter.replay(self.at.episode, self.record.trail.actions[: self.at.time].tolist())
        self.needs_replay = False

    def _arguments(self) -> tuple[Any, Agent, Schedule, Record, Generator]:
        return self.dynamics, self.agent, self.schedule, self.record, self.rng


def _plain(value: Any) -> Any:
    """Uncompiled code returns NumPy's scalars where compiled code returns Python's."""
    if isinstance(value, tuple):
        return type(value)(*map(_plain, value))
    return value.item() if isinstance(value, np.generic) else value


@compiled
class Follower(NamedTuple):
    """Follows a policy, and learns nothing."""

    policy: Indices

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        return self.policy[state], GREEDY

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        return NO_UPDATE


def follow(
    world: World, policy: Indices, seed: list[int], mode: Mode, in_gymnasium: bool = False
) -> Player:
    """A player of its own for a policy, which draws nothing from the training generator."""
    schedule = make_schedule(Values({}), world)
    adapter = world.adapter(seed) if in_gymnasium or world.through_gymnasium else None
    return Player(world, Follower(policy), schedule, np.random.default_rng(seed), adapter, mode)
