"""Lays a world's states out flat: two of its axes at a time."""

import math
from dataclasses import dataclass

import numpy as np

from qtui.analysis.table_view import TableView
from qtui.arrays import Indices
from qtui.text import brief
from qtui.worlds import World
from qtui.worlds.blackjack import Blackjack
from qtui.worlds.spaces import Axis
from qtui.worlds.tabular import GridWorld

GAP = -1
Axes = tuple[int, int]
"""Which of the world's axes runs down the page, and which across."""


@dataclass(frozen=True)
class Plane:
    states: Indices
    """The state on each tile, or GAP."""
    row_labels: tuple[str, ...] = ()
    column_labels: tuple[str, ...] = ()

    def find(self, state: int | None) -> tuple[int, int] | None:
        places = np.flatnonzero(self.states == state).tolist() if state is not None else []
        return divmod(places[0], self.states.shape[1]) if places else None

    def moved(self, state: int, down: int, across: int) -> int:
        """The next state in a direction, over any gap; the same one at the edge."""
        row, column = self.find(state) or (0, 0)
        rows, columns = self.states.shape
        while 0 <= (row := row + down) < rows and 0 <= (column := column + across) < columns:
            if self.states[row, column] != GAP:
                return int(self.states[row, column])
        return state


def usual_axes(world: World) -> Axes:
    """Rows and columns where there are such; or else the two axes with the most places."""
    if len(world.axes) == 1 or isinstance(world, GridWorld | Blackjack):
        return 0, 1
    first, second = sorted(np.argsort(world.shape, kind="stable")[-2:].tolist())
    return second, first


def has_choice_of_axes(world: World) -> bool:
    return len(world.axes) > 1 and not isinstance(world, GridWorld | Blackjack)


def first_state(world: World) -> int:
    """Where the cursor starts."""
    if isinstance(world, Blackjack):
        return int(np.ravel_multi_index((16, 10, 0), world.shape))
    if world.exact:
        return int(world.model.start_rows[0])
    if any(axis.edges for axis in world.axes):
        return int(np.ravel_multi_index([size // 2 for size in world.shape], world.shape))
    return int(world.playable.argmax())


def plane_through(world: World, state: int, axes: Axes) -> Plane:
    """The plane that has `state` on it."""
    count = world.table_shape[0]
    if isinstance(world, Blackjack):
        return _strategy_chart(world)
    if len(world.axes) == 1:
        columns = count if count <= 8 else min(math.ceil(math.sqrt(count)), 10)
        states = np.pad(np.arange(count), (0, -count % columns), constant_values=GAP)
        return Plane(states.reshape(-1, columns), tuple(map(str, range(0, count, columns))))
    places: list[int | Indices] = [int(place) for place in np.unravel_index(state, world.shape)]
    down, across = (world.axes[axis] for axis in axes)
    places[axes[0]], places[axes[1]] = np.arange(down.size)[:, None], np.arange(across.size)
    states = np.asarray(np.ravel_multi_index(places, world.shape))
    if isinstance(world, GridWorld):
        return Plane(states)
    upward = -1 if down.edges else 1
    return Plane(states[::upward], _labels(down)[::upward], _labels(across))


def next_plane(world: World, state: int, axes: Axes, direction: int) -> int:
    """The same tile on the next plane that has anything on it."""
    others = [axis for axis in range(len(world.axes)) if axis not in axes]
    if not others or isinstance(world, Blackjack):
        return state
    sizes = [world.shape[axis] for axis in others]
    places = np.array(np.unravel_index(state, world.shape))
    number = int(np.ravel_multi_index(tuple(places[others]), sizes))
    while True:
        number = (number + direction) % math.prod(sizes)
        places[others] = np.unravel_index(number, sizes)
        found = int(np.ravel_multi_index(tuple(places), world.shape))
        if world.playable[found] or found == state:
            return found


def _labels(axis: Axis) -> tuple[str, ...]:
    if not axis.edges:
        return tuple(map(axis.label, range(axis.size)))
    middles = np.convolve(axis.edges, [0.5, 0.5], "valid").round(9).tolist()
    return tuple(brief(middle, 2) for middle in middles)


def _strategy_chart(world: Blackjack) -> Plane:
    """Sums down the side, the dealer's card along the top; hard hands beside soft ones."""
    hands = np.arange(world.table_shape[0]).reshape(world.shape)[21:3:-1, 1:]
    hands = np.where(world.playable[hands], hands, GAP)
    states = np.hstack([hands[..., 0], np.full((len(hands), 1), GAP), hands[..., 1]])
    return Plane(states, tuple(map(str, range(21, 3, -1))), (*"A23456789T", "", *"A23456789T"))


def telling_plane(table: TableView) -> tuple[Plane, str]:
    """The one plane to print, and a heading for it: where the agent starts, or goes most."""
    world, axes = table.world, usual_axes(table.world)
    state = first_state(world)
    if not world.exact and table.visits.any():
        state = int(table.visits.sum(axis=1).argmax())
    plane, heading = plane_through(world, state, axes), "Policy"
    if isinstance(world, Blackjack):
        return plane, "Policy by sum and dealer's card; on the right, with a usable ace"
    if plane.column_labels:
        heading += f" by {world.axes[axes[0]].name} (down) and {world.axes[axes[1]].name} (across)"
    held = held_axes(world, state, axes)
    return plane, f"{heading}, at {held}" if held else heading


def held_axes(world: World, state: int, axes: Axes) -> str:
    """Where a state's plane lies on the axes that are not shown."""
    places = np.unravel_index(state, world.shape)
    return ", ".join(
        f"{axis.name} {axis.label(int(places[index]))}"
        for index, axis in enumerate(world.axes)
        if index not in axes and axis.size > 1
    )
