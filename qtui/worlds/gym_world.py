"""Any other Gymnasium environment, known by its spaces and by a little random play."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from qtui.errors import QtuiError, WorldError
from qtui.settings import Values
from qtui.settings.shared import ENV, MAX_STEPS
from qtui.worlds import observations
from qtui.worlds.base import DOWN, LEFT, MAX_CELLS, RIGHT, UP, Action
from qtui.worlds.buckets import BUCKETING, BUCKETS, bucket_encoder, cut_into_buckets
from qtui.worlds.grid_axes import (
    DIRECTIONS,
    GridAxes,
    Transition,
    arrange_as_grid,
    find_grid_axes,
    random_play,
)
from qtui.worlds.layout import Chart, Layout, Place, Plane
from qtui.worlds.naming import Names, check_count, names_in
from qtui.worlds.observations import Number, Part, part_at
from qtui.worlds.registered import RegisteredWorld
from qtui.worlds.registration import find_spec
from qtui.worlds.spaces import Axis, Encoder, Reader, whole_number_encoder

MAX_ACTIONS = 256
_ARROWS = {action.offset: action.glyph for action in (LEFT, DOWN, RIGHT, UP)}


class GymWorld(RegisteredWorld):
    family = "Gymnasium"
    scales_defaults = True
    settings = BUCKETING
    reads_code = may_mask = True

    def __init__(self, values: Values) -> None:
        super().__init__(values)
        self._grid_axes: GridAxes | None = None
        self._counts = [int(count) for count in values[BUCKETS].split("x")]
        with self.make_env() as env:
            space, self.actions = env.observation_space, self._actions_of(env.action_space)
            self._names = names = names_in(self.env_id, env)
            played = cache(lambda: random_play(env))
            parts = [self._part(*leaf, played) for leaf in observations.leaves(space)]
            numbers = self._named([number for part in parts for number in part.numbers], names)
            read = observations.reader(space, parts)
            if all(number.whole for number in numbers):
                self.settings = ()
                self._use_whole_numbers(space, numbers, read, played)
            else:
                self._use_buckets(values, numbers, read)
        self._name_actions(names)
        check_count(self.env_id, "states", len(names.states), self.table_shape[0])
        self.check_size("Use fewer buckets." if self.settings else "Give it fewer observations.")

    @classmethod
    def defaults(cls, chosen: Values) -> Mapping[str, Any]:
        step_limit = find_spec(chosen[ENV]).max_episode_steps
        return {"max_steps": step_limit or MAX_STEPS.default, "episodes": 2000}

    @cached_property
    def best_reward(self) -> float | None:  # type: ignore[override]
        return float(self.model.reward.max()) if self.exact else None

    @property
    def encoder(self) -> Encoder:
        return self._encoder

    @cached_property
    def title(self) -> str:
        return self.spec.id

    @cached_property
    def layout(self) -> Layout:
        grid, plain = self._grid_axes, replace(super().layout, title="States")
        if grid and grid.pair == (0, 1) and not grid.runs_upward:
            return replace(plain, title="Grid", is_grid=True)
        if grid and grid.runs_upward and len(self.axes) == 2:
            states = np.arange(self.table_shape[0]).reshape(self.shape).transpose(grid.pair)
            down, across = (self.axes[axis] for axis in grid.pair)
            rows, columns = (tuple(map(a.label, range(a.size))) for a in (down, across))
            heading = f"Policy by {down.name} (up) and {across.name} (across)"
            first = next(iter(plain.starts), 0)
            chart = Chart(Plane(states[::-1], rows[::-1], columns), heading, first)
            return replace(plain, title="Grid", chart=chart)
        return plain

    def state_name(self, state: int) -> str:
        if self._names.states:
            return self._names.states[state]
        if self.axes[0].name == "x0":
            return ", ".join(self.labels(state))
        is_named = len(self.axes) == 1 and self.axes[0].name != "state"
        return self.describe(state) if is_named else super().state_name(state)

    def _actions_of(self, space: spaces.Space[Any]) -> tuple[Action, ...]:
        if not isinstance(space, spaces.Discrete):
            kind = "continuous" if isinstance(space, spaces.Box) else type(space).__name__
            raise QtuiError(
                f"{self.env_id} has {kind} actions, and a table needs a column for each. "
                "Wrap it so that its action space is Discrete."
            )
        if space.n > MAX_ACTIONS:
            raise QtuiError(f"{self.env_id} has {space.n:,} actions; the limit is {MAX_ACTIONS}.")
        return tuple(Action(str(n), f"action {n}") for n in space.start + np.arange(space.n))

    def _name_actions(self, names: Names) -> None:
        """An arrow shows the way that an action was seen to go, or else the way that it says."""
        check_count(self.env_id, "actions", len(names.actions), len(self.actions))
        words = names.actions or [action.name for action in self.actions]
        offsets: list[Place | None] = [DIRECTIONS.get(word.lower()) for word in words]
        if self._grid_axes:
            seen = self._grid_axes.drawn_offsets
            offsets = [made or said for made, said in zip(seen, offsets, strict=True)]
        self.actions = tuple(
            Action(_ARROWS[offset], word, offset)
            if offset and offsets.count(offset) == 1
            else Action(action.glyph, word)
            for action, word, offset in zip(self.actions, words, offsets, strict=True)
        )

    def _part(
        self, path: observations.KeyPath, space: Any, played: Callable[[], list[Transition]]
    ) -> Part:
        if observations.may_be_one_hot(space) and not self._is_never_one_hot(space):
            with suppress(LookupError, TypeError):  # training will say what is wrong with them
                seen = [part_at(each, path) for old, _, new in played() for each in (old, new)]
                if part := observations.one_hot_part(path, space.shape, seen):
                    return part
        return observations.plain_part(self.env_id, path, space)

    def _is_never_one_hot(self, space: Any) -> bool:
        """With the gymnasium engine, an array that fits a table is never taken for one-hot."""
        size = math.prod(space.shape)
        if not self.engine_is_gymnasium or size > observations.MAX_AXES:
            return False
        counts = self._counts if space.dtype.kind == "f" else [2]
        return math.prod(counts if counts[1:] else counts * size) * len(self.actions) <= MAX_CELLS

    def _named(self, numbers: list[Number], names: Names) -> list[Number]:
        if not numbers:
            raise QtuiError(f"{self.env_id} observes nothing: its observation space is empty.")
        usual = [f"x{index}" for index in range(len(numbers))] if numbers[1:] else ["state"]
        usual = [number.name or name for number, name in zip(numbers, usual, strict=True)]
        if not (names.grid and len(numbers) == 1):
            check_count(self.env_id, "axes", len(names.axes), len(numbers))
            usual = names.axes or usual
        return [number._replace(name=name) for number, name in zip(numbers, usual, strict=True)]

    def _use_buckets(self, values: Values, numbers: list[Number], read: Reader) -> None:
        bounds = [(n.low, n.high + 1 if n.whole else n.high) for n in numbers]
        sizes = [int(n.high - n.low + 1) if n.whole else None for n in numbers]
        buckets, axes = cut_into_buckets(values, [n.name for n in numbers], bounds, sizes)
        self.axes, self._encoder = axes, bucket_encoder(buckets, read)

    def _use_whole_numbers(
        self,
        space: spaces.Space[Any],
        numbers: list[Number],
        read: Reader,
        played: Callable[[], list[Transition]],
    ) -> None:
        axes = [Axis(name, int(high - low) + 1, int(low)) for name, low, high, _ in numbers]
        encode = whole_number_encoder([a.first for a in axes], [a.size for a in axes], read)
        names = self._names
        if names.grid:
            axes = self._as_declared_grid(axes, names.grid)
        elif len(axes) == 1 and len(names.states) == axes[0].size:
            axes[0] = axes[0]._replace(names=tuple(names.states))
        if axes[1:] and math.prod(axis.size for axis in axes) <= MAX_CELLS:
            shape, moves = [axis.size for axis in axes], []
            with suppress(WorldError, TypeError, ValueError):  # training will say what is wrong
                for before, action, after in played():
                    old, new = (np.unravel_index(encode(each), shape) for each in (before, after))
                    moves.append((old, action, new))
            actions = names.actions or [""] * len(self.actions)
            self._grid_axes = find_grid_axes([axis.name for axis in axes], actions, moves)
        if self._grid_axes:
            # A Dict's keys have no order that a user's own table could rely on.
            may_reorder = observations.has_dict(space) and not names.states
            axes, encode, self._grid_axes = arrange_as_grid(
                axes, encode, self._grid_axes, may_reorder
            )
        self.axes, self._encoder = tuple(axes), observations.cached_encoder(space, encode)

    def _as_declared_grid(self, axes: list[Axis], grid: tuple[int, int]) -> list[Axis]:
        """One axis becomes two, and the states keep their numbers."""
        if axes[1:]:
            if sorted(grid) != sorted(axis.size for axis in axes[:2]):
                raise QtuiError(f"The grid of {self.env_id}, {grid}, is not its first two axes.")
            words = ("row", "column") if grid[0] == axes[0].size else ("x", "y")
            renamed = [axis._replace(name=word) for axis, word in zip(axes, words, strict=False)]
            return [*renamed, *axes[2:]] if axes[0].name == "x0" else axes
        if min(grid) < 1 or math.prod(grid) != axes[0].size:
            raise QtuiError(f"The grid of {self.env_id}, {grid}, is not {axes[0].size:,} states.")
        check_count(self.env_id, "axes", len(self._names.axes), 2)
        first, second = self._names.axes or ("row", "column")
        sizes = grid[::-1] if first.lower() in ("x", "col", "column") else grid
        return [Axis(first, sizes[0]), Axis(second, sizes[1])]


WORLD = GymWorld
