"""Checks on a table of the right shape: are its rows in order, and did it obey a mask?"""

from itertools import permutations

import numpy as np

from qtui.arrays import Mask, Table
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.files.table_labels import axis_names
from qtui.text import brief, counted
from qtui.worlds import World

_MOST_AXES = 4
_TOO_MANY_MISPLACED = 8


def _filled(table: Table) -> Mask:
    """The rows that learning has touched."""
    filled: Mask = (np.nan_to_num(table) != np.nan_to_num(table[:, :1])).any(axis=1)
    return filled


def misplaced_rows(table: Table, world: World) -> int:
    """How many are filled though no move is ever made in their state."""
    return int((_filled(table) & ~world.playable).sum())


def check_row_order(table: Table, world: World) -> list[str]:
    """Notices, if the rows may be in the wrong order. Raises if they clearly are.

    No move is made in a state such as a hole, so its row should be blank.
    """
    filled, playable = _filled(table), world.playable
    wrong, empty = int((filled & ~playable).sum()), int((playable & ~filled).sum())
    if wrong and len(table) == table.shape[1] and _fits(_filled(table.T), world):
        raise QtuiError(
            "The table seems to be transposed: its columns are blank for the states in which no "
            "move is made, and its rows are not. Save it with a row for each state."
        )
    if min(wrong, empty) < 2:
        return []
    evidence = (
        f"It has values for {counted(wrong, 'state')} in which no move is ever made, and none "
        f"for {empty:,} real ones."
    )
    axes = range(len(world.shape))
    usual = f"({axis_names(world, axes)}, action)"
    for order in permutations(axes) if len(axes) <= _MOST_AXES else ():
        if _fits(
            filled.reshape([world.shape[a] for a in order]).transpose(np.argsort(order)), world
        ):
            raise QtuiError(
                f"The table's rows are in another order. {evidence} They seem to go by "
                f"({axis_names(world, order)}), the last changing fastest. Save it as {usual}."
            )
    if wrong >= _TOO_MANY_MISPLACED and 2 * wrong > filled.sum() and 2 * empty > playable.sum():
        raise QtuiError(
            f"The table's rows are in another order, or for another world. {evidence} "
            f"Save it as {usual}, or as a dict keyed by observation."
        )
    return [f"The table may be for another world, or have its rows in another order. {evidence}"]


def _fits(filled: Mask, world: World) -> bool:
    """Most real states must be filled too: a few rows would fit by chance."""
    flat, playable = filled.ravel(), world.playable
    return not (flat & ~playable).any() and bool(2 * flat.sum() > playable.sum())


def obeyed_mask(table: Table, allowed: Mask | None) -> bool:
    """Whether the forbidden cells all kept their first value, while others changed."""
    if allowed is None or allowed.all():
        return False
    forbidden = np.unique(table[~allowed])
    return len(forbidden) == 1 and bool((table[allowed] != forbidden[0]).any())


def notice_on_edges(settings: Settings) -> str:
    spans = ", ".join(
        f"{axis.name} {brief(axis.edges[0])} to {brief(axis.edges[-1])}"
        for axis in settings.world.axes
        if axis.size > 1 and axis.edges
    )
    return (
        f"The table has {'x'.join(map(str, settings.world.shape))} buckets, and does not record "
        f"their edges. They are taken as even over {spans}. Give others with --ranges "
        "LOW:HIGH,..., and add --rounding digitize if you used np.digitize on np.linspace edges."
    )
