"""Where the states of a process go on the page, judged by their names and their transitions."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from qtui.arrays import Indices, distinct
from qtui.worlds import World
from qtui.worlds.layout import GAP, Plane

_NUMBER = r"-?\d{1,15}(?:\.\d+)?"
_ONE_NUMBER = re.compile(rf"(?:[^\W\d]+ ?|\$)?({_NUMBER})")
_TWO_NUMBERS = re.compile(rf"[(\[]? ?({_NUMBER}) ?[,; ] ?({_NUMBER}) ?[)\]]?")
_RINGS = (
    *((1,), (2,), (2, 1), (2, 2), (2, 2, 1), (2, 2, 2)),
    *((3, 2, 2), (3, 2, 3), (3, 2, 2, 2), (3, 2, 2, 3)),
)
"""For a diagram of 1 to 10 states, how many stand in each row."""
_RINGS_BY_SIZE = {sum(rows): rows for rows in _RINGS}
_SHORTEST_CHAIN = 5


class Shape(Enum):
    DIAGRAM = auto()
    CHAIN = auto()
    MAP = auto()
    LIST = auto()


class Arrangement(NamedTuple):
    shape: Shape
    plane: Plane


@lru_cache(maxsize=4)
def arrangement_of(world: World) -> Arrangement | None:
    """None for a world that has axes of its own to be drawn by."""
    names = world.layout.names
    if not names or len(world.axes) > 1 or world.layout.has_fixed_axes:
        return None
    if plane := _map(world):
        return Arrangement(Shape.MAP, plane)
    is_small, line = len(names) in _RINGS_BY_SIZE, _by_neighbours(world)
    if is_small and (line is None or world.playable.sum() < _SHORTEST_CHAIN):
        return Arrangement(Shape.DIAGRAM, _ring(_by_depth(world) if line is None else line))
    if line := _by_number(world) or line:
        return Arrangement(Shape.CHAIN, Plane(np.array([line])))
    return Arrangement(Shape.LIST, Plane(np.arange(len(names))[:, None]))


def links_of(world: World) -> Indices:
    """Each pair of a state and one that it can lead to, once."""
    model, count = world.model, len(world.playable)
    real = np.broadcast_to(world.playable[:, None], world.table_shape)
    real = real if model.allowed is None else real & model.allowed
    pairs = model.by_outcome(np.arange(count)) * count + model.next_state
    pairs = distinct(pairs[np.repeat(real.ravel(), model.counts) & (model.chance > 0)])
    return np.column_stack(np.divmod(pairs, count))


def _numbers(world: World, pattern: re.Pattern[str]) -> dict[int, tuple[float, ...]]:
    """The numbers in each state's name. Empty if two are alike, or a playable state has none."""
    found = {}
    for state, name in enumerate(world.layout.names):
        if match := pattern.fullmatch(name):
            found[state] = tuple(map(float, match.groups()))
        elif world.playable[state]:
            return {}
    return found if len({*found.values()}) == len(found) else {}


def _by_number(world: World) -> list[int]:
    found = _numbers(world, _ONE_NUMBER)
    others = [state for state in range(len(world.playable)) if state not in found]
    return [*sorted(found, key=found.__getitem__), *others] if found else []


def _map(world: World) -> Plane | None:
    if not (found := _numbers(world, _TWO_NUMBERS)):
        return None
    (downs, rows), (acrosses, columns) = (
        np.unique(numbers, return_inverse=True) for numbers in np.array([*found.values()]).T
    )
    if len(downs) * len(acrosses) > 4 * len(found) or min(len(downs), len(acrosses)) < 2:
        return None
    states = np.full((len(downs), len(acrosses)), GAP)
    states[rows, columns] = [*found]
    others = np.setdiff1d(np.arange(len(world.playable)), states)
    below = np.pad(others, (0, -len(others) % len(acrosses)), constant_values=GAP)
    labels = (tuple(f"{number:.15g}" for number in axis) for axis in (downs, acrosses))
    return Plane(np.vstack([states, below.reshape(-1, len(acrosses))]), *labels)


def _by_neighbours(world: World) -> list[int] | None:
    """The states in a line, if each leads only to those beside it, or to an ending."""
    links, playable = links_of(world), world.playable
    inner = links[playable[links[:, 1]] & (links[:, 0] != links[:, 1])]
    if len(inner) > 2 * len(playable):
        return None
    beside: dict[int, set[int]] = {state: set() for state in np.flatnonzero(playable).tolist()}
    for first, second in inner.tolist():
        beside[first].add(second)
        beside[second].add(first)
    tips = [state for state, others in beside.items() if len(others) < 2]
    if not tips or max(map(len, beside.values())) > 2:
        return None
    line = [min(tips, key=world.layout.names.__getitem__)]
    while onward := beside[line[-1]] - {*line[-2:]}:
        line += onward
    if len(line) < len(beside):
        return None
    ends = np.flatnonzero(~playable)
    # Of several endings, one that only the first state leads to stands before the line.
    before = np.setdiff1d(ends, links[links[:, 0] != line[0], 1])[: len(ends) > 1]
    return [*before.tolist(), *line, *np.setdiff1d(ends, before).tolist()]


def _by_depth(world: World) -> list[int]:
    """Each state is followed, where it can be, by one that it leads to."""
    links, left = links_of(world).tolist(), [*range(len(world.playable))]
    order = [left.pop(int(world.model.start_rows[0]))]
    while left:
        order.append(next((state for state in left if [order[-1], state] in links), left[0]))
        left.remove(order[-1])
    return order


def _ring(order: list[int]) -> Plane:
    """Clockwise from the top left."""
    rows = _RINGS_BY_SIZE[len(order)]
    last, right = len(rows) - 1, max(rows) - 1
    places = [(0, column) for column in range(rows[0])] + [(row, right) for row in range(1, last)]
    if last:
        places += [(last, column) for column in {1: [0], 2: [right, 0], 3: [2, 1, 0]}[rows[-1]]]
    places += [(row, 0) for row in range(last - 1, 0, -1)]
    states = np.full((len(rows), max(rows)), GAP)
    states[tuple(np.transpose(places))] = order
    return Plane(states)
