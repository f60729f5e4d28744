"""What every world provides."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import compress
from typing import Any, ClassVar, NamedTuple, Protocol

import gymnasium
import numpy as np
from numpy.typing import NDArray

from qtui.errors import QtuiError
from qtui.settings import Values
from qtui.settings.shared import ENGINE, ENV, ENV_ARG, MAX_STEPS, Group
from qtui.worlds.adapter import Adapter, make_env
from qtui.worlds.model import Model, PlanningModel, planning_model_of
from qtui.worlds.registration import class_of, find_spec, is_built_in
from qtui.worlds.spaces import Axis, Encoder, whole_number_encoder

MAX_CELLS = 4_000_000
_OF_MAKE = ("max_episode_steps", "disable_env_checker")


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
    arguments: ClassVar[Mapping[str, str]] = {}
    """Arguments of `gymnasium.make` that are settings here, each with the setting's name."""
    best_reward: float | None = None
    """The most that one step can earn, where that is known."""
    actions: tuple[Action, ...]
    axes: tuple[Axis, ...]
    """A state's number is its place in the grid of these axes."""

    def __init__(self, values: Values) -> None:
        self.env_id = values[ENV]
        self.spec = find_spec(self.env_id)
        given = self.spec.kwargs | values[ENV_ARG]
        self.env_args = {key: value for key, value in given.items() if key not in self.arguments}
        """Those of the registration, under the user's."""
        self.max_steps = values[MAX_STEPS]
        self.through_gymnasium = values[ENGINE] == "gymnasium"

    @classmethod
    def defaults(cls, chosen: Values) -> Mapping[str, Any]:
        """Settings with which Q-learning learns this world."""
        return {}

    @classmethod
    def settings_in(cls, args: Mapping[str, Any]) -> dict[str, Any]:
        """The settings that mean what these arguments mean to `gymnasium.make`."""
        return {name: args[key] for key, name in cls.arguments.items() if key in args}

    @classmethod
    def registered(cls, env_id: str) -> dict[str, Any]:
        """What the registration sets. A built-in one's step limit is qtui's to set."""
        spec = find_spec(env_id)
        limit = None if is_built_in(spec) else spec.max_episode_steps
        return cls.settings_in(spec.kwargs) | _limit_in({"max_episode_steps": limit})

    @classmethod
    def translate(cls, chosen: Mapping[str, Any]) -> dict[str, Any]:
        """Turn the user's arguments for `gymnasium.make` into the settings that mean the same."""
        args, spec = chosen.get("env_arg", {}), find_spec(chosen.get("env", ENV.default))
        rest = {key: value for key, value in args.items() if key not in (*cls.arguments, *_OF_MAKE)}
        if len(rest) == len(args):
            return dict(chosen)
        named = {cls.arguments.get(key) for key in args}
        meant = {k: v for k, v in cls.settings_in(spec.kwargs | args).items() if k in named}
        return {**chosen, **meant, **_limit_in(args), "env_arg": rest}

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
    def planning_model(self) -> PlanningModel:
        return planning_model_of(self.model, self.model.reward)

    @property
    def encoder(self) -> Encoder:
        return whole_number_encoder([0], [self.table_shape[0]])

    @property
    def make_args(self) -> dict[str, Any]:
        return self.env_args

    def make_env(self) -> gymnasium.Env[Any, Any]:
        """The real Gymnasium environment."""
        return make_env(self.spec, self.max_steps, self.make_args)

    def adapter(self, seed: list[int]) -> Adapter:
        is_tidy = class_of(self.spec).startswith("gymnasium.envs.")  # it draws from np_random alone
        return Adapter(self.make_env(), self.encoder, seed, seeds_globals=not is_tidy)

    def dynamics(self) -> Dynamics:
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

    def spell(self, chosen: Iterable[bool]) -> str:
        """The glyphs of some of the actions. Numbers are kept apart, or 1 and 2 would be 12."""
        glyphs = compress((action.glyph for action in self.actions), chosen)
        return ("" if self.actions[0].is_a_direction else "/").join(glyphs)

    def move_made(self, state: int, action: int, next_state: int, reward: float) -> int:
        """The action that a step amounted to, after any slip."""
        return action

    def mishap(self, reward: float) -> str:
        """Words for a step that does not end where it was going."""
        return ""

    def check_size(self, cure: str) -> None:
        states, actions = self.table_shape
        if states * actions > MAX_CELLS:
            raise QtuiError(
                f"{self.title} needs a table of {states:,} states × {actions:,} actions, "
                f"and the limit is {MAX_CELLS:,} cells. {cure}"
            )


def _limit_in(args: Mapping[str, Any]) -> dict[str, Any]:
    """To Gymnasium, None is the usual limit and -1 is none."""
    limit = args.get("max_episode_steps")
    if isinstance(limit, int | float) and (limit == -1 or limit > MAX_STEPS.high):
        limit = MAX_STEPS.high
    return {} if limit is None else {"max_steps": limit}
