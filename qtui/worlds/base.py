"""What every world provides."""

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any, ClassVar, NamedTuple

import gymnasium
import numpy as np

from qtui.arrays import Mask, distinct
from qtui.errors import QtuiError
from qtui.settings import Values
from qtui.settings.shared import ENGINE, ENV, MASK, MAX_STEPS, Group
from qtui.slices import Job
from qtui.worlds.adapter import Adapter
from qtui.worlds.dynamics import Dynamics, dynamics_of
from qtui.worlds.layout import END, NEVER_REACHED, Layout, Place
from qtui.worlds.model import Model
from qtui.worlds.model_env import ModelEnv
from qtui.worlds.progress import Progress
from qtui.worlds.spaces import Axis, Encoder, whole_number_encoder

MAX_CELLS = 4_000_000
_MOST_STARTS_SHOWN = 8


class Action(NamedTuple):
    glyph: str
    name: str
    offset: Place | None = None
    """Rows down and columns across, for an action that is a direction."""


LEFT, RIGHT = Action("←", "left", (0, -1)), Action("→", "right", (0, 1))
UP, DOWN = Action("↑", "up", (-1, 0)), Action("↓", "down", (1, 0))


class World:
    """The description of a world. It never changes, so runs may share it."""

    family: ClassVar[str]
    """Its name, without a version."""
    ids: ClassVar[Mapping[str, str]] = {}
    """What `--env` calls it, each with a few words."""
    settings: Group = ()
    suggestions: ClassVar[Mapping[str, Mapping[str, str]]] = {}
    """By setting, the values to offer in this world in place of the usual ones."""
    shaping: ClassVar[Group] = ()
    """Agents' settings that mean something only in worlds like this."""
    scales_defaults: ClassVar[bool] = False
    """Whether its defaults are worked out from its size and rewards, since none are tuned."""
    has_goal: bool = False
    """Whether an episode is meant to come to an ending, rather than to last."""
    score_episodes: ClassVar[int] = 100
    """Episodes behind an estimated score."""
    pays_for_the_goal_alone: bool = False
    """Whether a score is the chance of reaching the goal."""
    how_to_ease: str = ""
    """Advice for when no policy does well."""
    best_reward: float | None = None
    """The most that one step can earn, where that is known."""
    first_policy: ClassVar[int | None] = None
    """The action that policy iteration begins with in every state, if not the first allowed."""
    may_mask: ClassVar[bool] = False
    """Whether it may give action masks, which the setting `mask` obeys."""
    actions: tuple[Action, ...]
    axes: tuple[Axis, ...]
    """A state's number is its place in the grid of these axes."""

    def __init__(self, values: Values) -> None:
        self.env_id = values[ENV]
        self.max_steps = values[MAX_STEPS]
        self.engine_is_gymnasium = values[ENGINE] == "gymnasium"
        self.obeys_masks = self.may_mask and values[MASK]
        self.env_args: dict[str, Any] = {}
        self.notices: list[str] = []

    @classmethod
    def defaults(cls, chosen: Values) -> Mapping[str, Any]:
        """Settings with which Q-learning learns this world."""
        return {}

    @classmethod
    def registered(cls, env_id: str) -> dict[str, Any]:
        """Settings that come with the id, and override the defaults."""
        return {}

    @classmethod
    def translate(cls, chosen: Mapping[str, Any]) -> dict[str, Any]:
        """The user's choices, with what they gave in other terms turned into settings."""
        return dict(chosen)

    @cached_property
    def title(self) -> str:
        return self.env_id

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(axis.size for axis in self.axes)

    @property
    def table_shape(self) -> tuple[int, int]:
        return math.prod(self.shape), len(self.actions)

    @property
    def is_bucketed(self) -> bool:
        """Whether an axis cuts a continuous number into buckets."""
        return any(axis.edges for axis in self.axes)

    @cached_property
    def exact(self) -> bool:
        """Whether `model` describes it, so that scores can be exact."""
        return type(self).model is not World.model

    @cached_property
    def through_gymnasium(self) -> bool:
        return self.engine_is_gymnasium

    def reading(self, progress: Progress) -> Job[None]:
        """Slow work that `exact` would otherwise wait for."""
        yield from ()

    @property
    def why_inexact(self) -> str:
        """A sentence for the user, if qtui tried to read a table out of its code and could not."""
        return ""

    @cached_property
    def allowed(self) -> Mask | None:
        """Which actions each state allows, where that is known beforehand. None allows all."""
        return self.model.allowed if self.exact else None

    @property
    def has_ending(self) -> bool:
        """Whether any episode can end by itself, as far as is known."""
        return not self.exact or self.model.has_ending

    @property
    def episode_limit(self) -> int:
        """The step limit, or the world's own if that comes first."""
        return min(self.max_steps, (self.exact and self.model.limit) or self.max_steps)

    @cached_property
    def layout(self) -> Layout:
        """By default, with the starts and the endings that its model shows."""
        if not self.exact:
            return Layout(self.family)
        model = self.model
        starts, reached = model.start_rows.tolist(), model.rows[model.next_state]
        is_real = True if model.acts_in is None else model.by_outcome(model.acts_in[model.rows])
        goes_on = reached[~(model.ended | model.cut)]
        met, left = distinct(reached[is_real]), distinct(goes_on, starts)
        ends = np.setdiff1d(met, left, assume_unique=True).tolist()
        shown = starts if len(starts) <= _MOST_STARTS_SHOWN else ()
        idle = [] if model.acts_in is None else np.flatnonzero(~model.acts_in).tolist()
        terrain = dict.fromkeys(idle, NEVER_REACHED) | dict.fromkeys(ends, END)
        return Layout(self.family, terrain=terrain, starts=shown)

    @cached_property
    def playable(self) -> Mask:
        """The states in which the agent acts."""
        playable = np.ones(self.table_shape[0], np.bool_)
        playable[list(self.layout.terrain)] = False
        return playable

    @cached_property
    def penalized(self) -> Mask:
        """The endings that `hole_penalty` applies to."""
        return np.zeros(self.table_shape[0], np.bool_)

    @cached_property
    def model(self) -> Model:
        raise QtuiError(
            f"{self.title} has no transition table that qtui can trust, so it cannot be solved "
            "exactly."
        )

    @cached_property
    def exploring_starts_model(self) -> Model:
        """With every state in which the agent acts as a start."""
        if not self.exact or self.through_gymnasium:
            raise QtuiError(
                f"Exploring starts need a world's table, to begin in any state. {self.title} "
                + ("is stepped through Gymnasium." if self.exact else "has none.")
            )
        model = self.model
        met = distinct(model.starts, model.next_state[~(model.ended | model.cut)])
        starts = met[self.playable[model.rows[met]]].astype(np.uint32)
        return replace(model, starts=starts, start_chances=np.full(len(starts), 1 / len(starts)))

    def dynamics(self) -> Dynamics:
        """Fresh and compiled, for a world that is not stepped through Gymnasium."""
        return dynamics_of(self.model)

    @property
    def encoder(self) -> Encoder:
        """From what `make_env` observes to a state's number."""
        return whole_number_encoder([0], [self.table_shape[0]])

    def make_env(self) -> gymnasium.Env[Any, Any]:
        return gymnasium.wrappers.TimeLimit(ModelEnv(self.model), self.max_steps)

    def adapter(self, seed: list[int]) -> Adapter:
        return Adapter(self.make_env(), self.encoder, seed, seeds_globals=False)

    def labels(self, state: int) -> list[str]:
        """Its place on each axis."""
        places = np.unravel_index(state, self.shape)
        return [axis.label(int(place)) for axis, place in zip(self.axes, places, strict=True)]

    def describe(self, state: int, without: Container[int] = ()) -> str:
        """A state in the world's own terms, leaving out some axes."""
        return ", ".join(
            f"{self.axes[axis].name} {label}"
            for axis, label in enumerate(self.labels(state))
            if self.shape[axis] > 1 and axis not in without
        )

    def state_name(self, state: int) -> str:
        """A few words for its row of the table. Nothing where its number says as much."""
        is_a_number = len(self.axes) == 1 and not (self.axes[0].names or self.axes[0].edges)
        is_a_tile = self.layout.is_grid and len(self.axes) <= 2
        return "" if is_a_number or is_a_tile else self.describe(state)

    def text_of(self, state: int) -> str:
        """The environment's own `ansi` picture of a state, if it has one."""
        return ""

    def place(self, state: int) -> Place:
        """Where a state is on a grid."""
        return divmod(state // math.prod(self.shape[2:]), self.shape[1])

    def spell(self, chosen: Iterable[bool]) -> str:
        """The glyphs of some of the actions. Numbers are kept apart, or 1 and 2 would be 12."""
        glyphs = compress((action.glyph for action in self.actions), chosen)
        return ("" if self.actions[0].offset else "/").join(glyphs)

    def move_made(self, state: int, action: int, next_state: int, reward: float) -> int:
        """The action that a step amounted to, after any slip."""
        if not self.layout.is_grid:
            return action
        (row, column), (next_row, next_column) = self.place(state), self.place(next_state)
        offsets = [move.offset for move in self.actions]
        made = next_row - row, next_column - column
        return offsets.index(made) if made in offsets else action

    def mishap(self, reward: float) -> str:
        """Words for a step that sends the agent back, such as a fall off the cliff."""
        return ""

    def check_size(self, cure: str) -> None:
        check_cells(self.title, self.table_shape, cure)


def check_cells(title: str, shape: tuple[int, int], cure: str = "") -> None:
    if shape[0] * shape[1] > MAX_CELLS:
        raise QtuiError(
            f"{title} needs a table of {shape[0]:,} states × {shape[1]:,} actions, "
            f"and the limit is {MAX_CELLS:,} cells. {cure}".strip()
        )


def actions_called(names: Sequence[str]) -> tuple[Action, ...]:
    """Each is drawn as an arrow or its initial; or all as numbers, if two would look alike."""
    arrows = {action.name: action.glyph for action in (LEFT, DOWN, RIGHT, UP)}
    glyphs = [arrows.get(n.lower(), n[0].upper()) if n[0].isalpha() else n for n in names]
    if len(set(glyphs)) < len(names) or max(map(len, glyphs)) > 3:
        glyphs = [str(number) for number in range(len(names))]
    return tuple(map(Action, glyphs, names))
