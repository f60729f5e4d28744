"""Lays a world's states out flat: two of its axes at a time."""

import math

import numpy as np

from qtui.analysis.arrangement import Shape, arrangement_of
from qtui.analysis.table_view import TableView
from qtui.arrays import Indices
from qtui.text import brief
from qtui.training.optimum import Problem, optimum_of
from qtui.training.run import Run
from qtui.worlds import World
from qtui.worlds.layout import GAP, Plane, TileKind
from qtui.worlds.spaces import Axis

_TALLEST = 10
_LONGEST_CHAIN = 8
_ALWAYS_IN_SIGHT = 12
"""The longest side of a grid that fits the smallest screen."""

AxisPair = tuple[int, int]
"""Which of the world's axes runs down the page, and which across."""


def usual_axes(world: World) -> AxisPair:
    """Rows and columns where there are such; or else the two axes with the most places."""
    if not has_choice_of_axes(world):
        return 0, 1
    first, second = sorted(np.argsort(world.shape, kind="stable")[-2:].tolist())
    return oriented(world, first, second)


def oriented(world: World, first: int, second: int) -> AxisPair:
    """The first axis runs down, as in a table, unless it is long, is an x, or there are buckets."""
    axis, other = world.axes[first], world.axes[second]
    is_long = axis.size > max(other.size, _TALLEST) and "row" not in axis.name
    is_long &= len(world.actions) <= 10  # with more, tiles are too wide for a long row
    return (
        (second, first)
        if axis.edges or other.edges or axis.name == "x" or is_long
        else (first, second)
    )


def has_choice_of_axes(world: World) -> bool:
    return len(world.axes) > 1 and not world.layout.has_fixed_axes


def first_state(world: World) -> int:
    """Where the cursor starts."""
    if chart := world.layout.chart:
        return chart.first_state
    if world.exact:
        return int(world.model.start_rows[0])
    if world.is_bucketed:
        return int(np.ravel_multi_index([size // 2 for size in world.shape], world.shape))
    return int(world.playable.argmax())


def first_to_plan(world: World) -> int:
    """Where to watch planning from. Values spread from the goal, which may be out of sight."""
    layout = world.layout
    if not layout.is_grid or len(world.shape) != 2 or max(world.shape) <= _ALWAYS_IN_SIGHT:
        return first_state(world)
    goals = [state for state, terrain in layout.terrain.items() if terrain.kind is TileKind.GOAL]
    goals += [state for state, pays in layout.exits.items() if pays > 0]
    if not goals:
        return first_state(world)
    states = np.flatnonzero(world.playable)
    places = np.column_stack(np.divmod(states, world.shape[1]))
    return int(states[np.abs(places - world.place(goals[0])).sum(axis=1).argmin()])


def plane_through(world: World, state: int, axes: AxisPair) -> Plane:
    """The plane that has `state` on it."""
    if chart := world.layout.chart:
        return chart.plane
    if arrangement := arrangement_of(world):
        return arrangement.plane
    if len(world.axes) == 1:
        return _chain(world.axes[0])
    places: list[int | Indices] = [int(place) for place in np.unravel_index(state, world.shape)]
    down, across = (world.axes[axis] for axis in axes)
    places[axes[0]], places[axes[1]] = np.arange(down.size)[:, None], np.arange(across.size)
    states = np.asarray(np.ravel_multi_index(places, world.shape))
    if world.layout.is_grid:
        return Plane(states)
    upward = -1 if _runs_upward(world, down) else 1
    return Plane(states[::upward], _labels(down)[::upward], _labels(across))


def _runs_upward(world: World, axis: Axis) -> bool:
    return bool(axis.edges) or world.layout.runs_upward


def _chain(axis: Axis) -> Plane:
    """One axis in a line, which wraps like text if it is long."""
    count, labels = axis.size, _labels(axis)
    if count <= _LONGEST_CHAIN:
        return Plane(np.arange(count)[None], (), labels)
    columns = 5 if count <= 30 else 10
    states = np.pad(np.arange(count), (0, -count % columns), constant_values=GAP)
    steps = () if axis.names or axis.edges else tuple(f"+{step}" for step in range(columns))
    return Plane(states.reshape(-1, columns), labels[::columns], steps)


def next_plane(world: World, state: int, axes: AxisPair, direction: int) -> int:
    """The same tile on the next plane that has anything on it."""
    others = [axis for axis in range(len(world.axes)) if axis not in axes]
    if not others or world.layout.chart:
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


def table_to_print(run: Run) -> TableView:
    """Blackjack's chart also gets the optimal table, so that wrong actions can be marked."""
    problem = Problem.of(run.settings)
    optimum = optimum_of(run.world, problem, run.mode) if run.world.layout.chart else None
    return TableView.of_run(run, optimum.q if optimum else None)


def plane_to_print(table: TableView) -> tuple[Plane, str]:
    """The one plane to print, and a heading for it: where the agent starts, or goes most."""
    world, axes = table.world, usual_axes(table.world)
    state = first_state(world)
    if not world.exact and table.visits.any():
        state = int(table.visits.sum(axis=1).argmax())
    plane, heading = plane_through(world, state, axes), "Policy"
    if chart := world.layout.chart:
        return plane, chart.heading
    if (arrangement := arrangement_of(world)) and arrangement.shape is Shape.MAP:
        return plane, "Policy by a state's first number (down) and its second (across)"
    if arrangement:
        return plane, "Values" + " and policy" * (len(world.actions) > 1)
    if len(world.axes) == 1:
        return plane, f"Policy by {world.axes[0].name}"
    if plane.column_labels:
        side, across = (world.axes[axis] for axis in axes)
        way = "up" if _runs_upward(world, side) else "down"
        heading += f" by {side.name} ({way}) and {across.name} (across)"
    held = world.describe(state, without=axes)
    return plane, f"{heading}, at {held}" if held else heading
