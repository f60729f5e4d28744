"""What the rows of a table are called, in the fullest form that there is room for."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from qtui.render.canvas import shorten
from qtui.worlds import World

_MOST_MEASURED = 600


class RowNames(NamedTuple):
    width: int
    name: Callable[[int], str]
    heading: str = ""


@lru_cache(maxsize=8)
def forms_of(world: World) -> list[RowNames]:
    """The fullest first. Numbers are offered only where states have no names."""
    if (names := world.layout.names) and len(world.axes) == 1:
        longest = max(map(cell_len, names))
        is_numeric = all(map(str.isdecimal, names))
        return [RowNames(longest, lambda state: names[state].rjust(longest * is_numeric))]
    states = np.flatnonzero(world.playable)
    sample = [*states[:: 1 + len(states) // _MOST_MEASURED].tolist(), *states[-1:].tolist()]
    width = max((len(world.state_name(state)) for state in sample), default=0)
    if not width or world.is_bucketed:
        digits = len(str(world.table_shape[0] - 1))
        return [RowNames(digits, lambda state: str(state).rjust(digits))]
    forms = [RowNames(width, lambda state: shorten(world.state_name(state), width))]
    if len(world.axes) > 1:
        forms += [_in_columns(world, heading) for heading in (8, 3, 1)]
    if world.layout.is_grid and all(_differ_by_initial(world, a) for a in range(len(world.axes))):
        initials = "".join(axis.name[:1] for axis in world.axes)
        forms.append(
            RowNames(
                len(initials), lambda s: "".join(label[:1] for label in world.labels(s)), initials
            )
        )
    return forms


def row_names(world: World, room: int, most: int) -> RowNames:
    """Within `room` if any form allows; or else the briefest, cut to `most`."""
    forms = forms_of(world)
    if fitting := [form for form in forms if form.width <= room]:
        return fitting[0]
    briefest = min(forms, key=lambda form: form.width)
    width = min(briefest.width, most)
    return RowNames(width, lambda s: shorten(briefest.name(s), width), briefest.heading[:width])


def _labels(world: World, axis: int) -> list[str]:
    size = world.shape[axis]
    places = range(size) if size <= _MOST_MEASURED else (0, size - 1)
    return [world.axes[axis].label(place) for place in places]


def _differ_by_initial(world: World, axis: int) -> bool:
    return len({label[:1] for label in _labels(world, axis)}) == world.shape[axis]


def _in_columns(world: World, longest_heading: int) -> RowNames:
    """A column for each axis, under as much of its name as is allowed."""
    whole = [axis.name for axis in world.axes]
    # agent_row and agent_col differ by their last words; first lot and second lot, by their first.
    words = ([re.split("[ _]", name)[end] for name in whole] for end in (-1, 0))
    names = max(
        whole,
        *words,
        key=lambda each: (
            len({name[:longest_heading] for name in each}),
            max(map(len, each)) <= longest_heading,
        ),
    )
    widths = {
        index: max(*map(len, _labels(world, index)), len(names[index][:longest_heading]))
        for index, axis in enumerate(world.axes)
        if axis.size > 1
    }

    def line(words: list[str]) -> str:
        return " ".join(words[axis][:width].rjust(width) for axis, width in widths.items())

    heading = line(names)
    return RowNames(len(heading), lambda state: line(world.labels(state)), heading)
