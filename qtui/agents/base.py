"""What every agent is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.random import Generator

from qtui.agents.supervisor import Supervisor
from qtui.arrays import Mask, Numbers, Table
from qtui.jit import compiled
from qtui.settings import Values
from qtui.settings.shared import INITIAL_Q, INITIAL_SPREAD, TEMPORAL_DIFFERENCE, Group


class Holds(StrEnum):
    """What the cells of a table are."""

    VALUES = "values"
    PROBABILITIES = "probabilities"


class Step(NamedTuple):
    """One move and what came of it."""

    time: int
    """Moves made before it in its episode."""
    state: int
    action: int
    reward: float
    """What the agent learns from: `earned`, less any step cost and hole penalty."""
    next_state: int
    ended: bool
    """Whether the episode came to an ending, which has no future. A time-out is not one."""
    last: bool
    """Whether the episode is over, by an ending or a time-out."""
    earned: float


class Rates(NamedTuple):
    """The settings as they stand in this episode."""

    alpha: float
    gamma: float
    epsilon: float
    temperature: float
    """0 unless exploring by softmax."""
    random_ties: bool
    actions: tuple[int, ...]
    """A tuple's length is known when compiling, so loops over the actions are unrolled."""
    allowed: Mask | None
    """Which actions each state allows. The functions in `choice` heed it."""
    is_prediction: bool
    """Whether there is one action only, so that choosing it takes no draw."""
    guesses: Numbers
    """By state, modulo a power of 2, the action that was last greedy. It changes no result."""


class Update(NamedTuple):
    """The numbers that an update used, kept so that it can be explained."""

    made: bool
    old: float
    alpha: float
    """The weight that the news got."""
    future: float
    """The next state's worth, as the update took it; 0 if it took none."""
    new: float


NO_UPDATE = Update(False, 0.0, 0.0, 0.0, 0.0)
FAILED_UPDATE = Update(False, 0.0, -1.0, 0.0, 0.0)
"""From the user's code. It stops the loop, as does an action below 0."""


class Agent(Protocol):
    """A compiled NamedTuple. Its arrays are what it knows, and are saved with the run.

    A field that has the name of a setting follows that setting when it changes.
    """

    @property
    def q(self) -> Table:
        """The table on show. Its greedy policy is the one that is scored."""

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        """An action, and why it was chosen: one of the reasons in `choice`."""

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update: ...


@dataclass(frozen=True)
class Start:
    """What an agent may know before its first step."""

    settings: Values
    shape: tuple[int, int]
    best_reward: float | None
    rng: Generator

    def table(self) -> Table:
        q = np.full(self.shape, self.settings[INITIAL_Q])
        if spread := self.settings[INITIAL_SPREAD]:
            q += spread * self.rng.random(self.shape)
        return q


def _copy_table(agent: Agent, table: Table) -> None:
    agent.q[:] = table


TD_SUM = "{cell} = {old} + {alpha} × ({reward} + {gamma} × {future} − {old}) = {new}"


@dataclass(frozen=True)
class Method:
    """An agent as the form, the flags and the explanations know it."""

    name: str
    summary: str
    create: Callable[[Start], Agent]
    _: KW_ONLY
    settings: Group = TEMPORAL_DIFFERENCE
    defaults: Mapping[str, Any] = field(default_factory=dict)
    defaults_by_world: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    defaults_by_size: Mapping[str, Callable[[int], Mapping[str, Any]]] = field(default_factory=dict)
    """For worlds that come in many sizes: from the number of states."""
    fixed: Group = ()
    """Settings that are live for other agents, but that this one has built into what it knows."""
    explains: str = TD_SUM
    """The sum behind an update, with slots for its numbers: see `explain_update`."""
    explains_time_out: str = ""
    """Where that sum is another after a time-out."""
    steps_back: Callable[[Values], int] = lambda settings: 0
    """How long ago the pair that an update is about was taken."""
    waits: str = "The last step of an episode is not learned from."
    """What to say after a step that brought no update."""
    holds: Holds = Holds.VALUES
    adopt: Callable[[Any, Table], None] | None = _copy_table
    """Carries on from a table that came from elsewhere."""
    warm_up: Callable[[Any, Values], tuple[Any, int]] | None = None
    """A stand-in that has so many episodes still to play before the run begins."""
    is_on_reward_scale: bool = True
    """Whether its table is, so that defaults which follow a world's rewards suit it."""
    own: Group = ()
    """Those of its settings that the user's code declares. They always have effect."""
    counts: Group = ()
    """Those of `own` that take any number, but whose default is written as a whole one."""
    supervise: Callable[[Start], Supervisor] | None = None

    def start(self, start: Start) -> Supervisor:
        return self.supervise(start) if self.supervise else Supervisor(self.create(start))


@compiled
def move_towards(q: Table, step: Step, future: float, rates: Rates) -> Update:
    """Q(s,a) += alpha × (r + gamma × future − Q(s,a))"""
    old = q[step.state, step.action]
    new = old + rates.alpha * (step.reward + rates.gamma * future - old)
    q[step.state, step.action] = new
    return Update(True, old, rates.alpha, future, new)
