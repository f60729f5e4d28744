"""Every value and action of a small world, to four places, as a textbook prints them."""

import numpy as np

from qtui.agents.base import Holds
from qtui.analysis.explain import name_of
from qtui.analysis.plane import plane_to_print
from qtui.analysis.table_view import TableView
from qtui.worlds.registered import RegisteredWorld

MOST_STATES = 120
_MOST_TIES = 4
_SAMPLE = 5


def is_listed(table: TableView, is_continuing: bool) -> bool:
    """Whether to print every value. For Gymnasium's worlds, only if their episodes never end."""
    world = table.world
    is_wanted = is_continuing or (world.exact and not isinstance(world, RegisteredWorld))
    return is_wanted and table.holds is Holds.VALUES and int(world.playable.sum()) <= MOST_STATES


def value_list(table: TableView) -> list[list[str]]:
    """Headings, and a row for each state in which the agent acts."""
    world, rows = table.world, [["state", "value", "action"]]
    for state in np.flatnonzero(world.playable).tolist():
        names = [world.actions[action].name for action in np.flatnonzero(table.greedy(state))]
        if len(names) > _MOST_TIES:
            names[_MOST_TIES - 1 :] = [f"{len(names) - _MOST_TIES + 1} more"]
        names = ["exit"] if state in world.layout.exits else names
        name = world.describe(state) if world.layout.is_grid else name_of(world, state)
        rows.append([name, f"{table.values[state]:z.4f}", ", ".join(names)])
    return rows if len(world.actions) > 1 else [row[:2] for row in rows]


def value_sample(table: TableView) -> list[list[str]]:
    """Headings, and a few evenly spaced rows and columns of a world with two labelled axes."""
    plane, _ = plane_to_print(table)
    if len(table.world.axes) != 2 or not plane.row_labels or table.holds is not Holds.VALUES:
        return []
    rows, columns = (
        np.unique(np.linspace(0, n - 1, _SAMPLE).round().astype(int)) for n in plane.states.shape
    )
    cells = [["", *(plane.column_labels[column] for column in columns)]]
    for row in rows:
        values = table.values[plane.states[row, columns]]
        cells.append([plane.row_labels[row], *(f"{value:z.4f}" for value in values)])
    return cells


def value_map(table: TableView) -> list[str]:
    """The same in a grid's own rows and columns. Nothing for any other world."""
    world = table.world
    if not world.layout.is_grid or len(world.shape) != 2:
        return []
    exits = world.layout.exits
    cells = [
        (
            f"{table.values[state]:z.4f}",
            "exit" if state in exits else world.spell(table.greedy(state)),
        )
        if world.playable[state]
        else (world.layout.word(state), "")
        for state in range(len(table.q))
    ]
    left, right = (max(map(len, part)) for part in zip(*cells, strict=True))
    texts = [f"{value:>{left}} {arrows:{right}}" for value, arrows in cells]
    return [" ".join(row).rstrip() for row in np.reshape(texts, world.shape)]
