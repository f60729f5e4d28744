"""What every world provides."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Protocol

import gymnasium
import numpy as np
from numpy.typing import NDArray

from qtui.errors import QtuiError
from qtui.settings import Values
from qtui.settings.shared import ENGINE, ENV, ENV_ARG, MAX_STEPS, Group
from qtui.worlds.adapter import Adapter, make_env
from qtui.worlds.model import Model, Prospects, prospects_of
from qtui.worlds.spaces import Axis, Encoder, whole_number_encoder

MAX_CELLS = 4_000_000


class Dynamics(Protocol):
    """The part of a world that the training loop steps: a compiled NamedTuple."""

    def reset(self, episode: int, rng: np.random.Generator) -> int:
        """The first state, or a negative number if the world has failed."""

    def step(
        self, state: int, action: int, rng: np.random.Generator
    ) -> tuple[int, float, bool, bool]:
        """Next state (negative on failure), reward, ended, and cut off by the world itself."""


class Action(NamedTuple):
    glyph: str
    name: str

    @property
    def is_a_direction(self) -> bool:
        return self.glyph in "←↓→↑"


LEFT, DOWN, RIGHT, UP = map(Action, "←↓→↑", ("left", "down", "right", "up"))


class World:
    """The description of a world. It never changes, so runs may share it."""

    family: ClassVar[str]
    """Gymnasium's name for it, without a version."""
    settings: Group = ()
    has_holes: ClassVar[bool] = False
    has_goal: ClassVar[bool] = False
    """Whether an episode is meant to come to an ending, rather than to last."""
    score_episodes: ClassVar[int] = 100
    """Episodes behind an estimated score."""
    exact: bool = False
    """Whether `model` describes it, so that scores can be exact."""
    best_reward: float | None = None
    """The most that one step can earn, where that is known."""
    actions: tuple[Action, ...]
    axes: tuple[Axis, ...]
    """A state's number is its place in the grid of these axes."""

    def __init__(self, values: Values) -> None:
        self.env_id = values[ENV]
        self.env_args = values[ENV_ARG]
        self.max_steps = values[MAX_STEPS]
        self.through_gymnasium = values[ENGINE] == "gymnasium"

    @classmethod
    def defaults(cls, chosen: Values) -> Mapping[str, Any]:
        """Settings with which Q-learning learns this world."""
        return {}

    @classmethod
    def translate(cls, chosen: Mapping[str, Any]) -> dict[str, Any]:
        """Turn arguments for `gymnasium.make` into the settings that mean the same."""
        return dict(chosen)

    @property
    def title(self) -> str:
        return self.env_id

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(axis.size for axis in self.axes)

    @property
    def table_shape(self) -> tuple[int, int]:
        return math.prod(self.shape), len(self.actions)

    @cached_property
    def inert(self) -> Mapping[int, str]:
        """States in which the agent never acts, each with a word for why."""
        return {}

    @cached_property
    def playable(self) -> NDArray[np.bool_]:
        playable = np.ones(self.table_shape[0], np.bool_)
        playable[list(self.inert)] = False
        return playable

    @cached_property
    def holes(self) -> NDArray[np.bool_]:
        holes = np.zeros(self.table_shape[0], np.bool_)
        holes[[state for state, word in self.inert.items() if word == "hole"]] = True
        return holes

    @property
    def model(self) -> Model:
        raise QtuiError(
            f"{self.title} has no transition table that qtui can trust, so it cannot be solved "
            "exactly. Train on it instead."
        )

    @cached_property
    def prospects(self) -> Prospects:
        return prospects_of(self.model, self.model.reward)

    @property
    def encoder(self) -> Encoder:
        return whole_number_encoder([0], [self.table_shape[0]])

    @property
    def make_args(self) -> dict[str, Any]:
        return self.env_args

    def make_env(self) -> gymnasium.Env[Any, Any]:
        """The real Gymnasium environment."""
        return make_env(self.env_id, self.max_steps, self.make_args)

    def adapter(self, seed: list[int]) -> Adapter:
        return Adapter(self.make_env(), self.encoder, seed)

    def twin(self) -> Dynamics:
        """Fresh compiled dynamics, for a world that is not stepped through Gymnasium."""
        return self.model

    def describe(self, state: int) -> str:
        """A state in the world's own terms."""
        places = np.unravel_index(state, self.shape)
        return ", ".join(
            f"{axis.name} {axis.label(int(place))}"
            for axis, place in zip(self.axes, places, strict=True)
            if axis.size > 1
        )

    def move_made(self, state: int, action: int, next_state: int) -> int:
        """The action that a step amounted to, after any slip."""
        return action

    def check_size(self, cure: str) -> None:
        states, actions = self.table_shape
        if states * actions > MAX_CELLS:
            raise QtuiError(
                f"{self.title} needs a table of {states:,} states × {actions:,} actions, "
                f"and the limit is {MAX_CELLS:,} cells. {cure}"
            )
