"""Lays an array onto a world's states, by its shape."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from qtui.arrays import Table
from qtui.errors import QtuiError
from qtui.files.table_checks import misplaced_rows
from qtui.files.table_labels import Tell, axis_names, long_axes
from qtui.files.table_policy import policy_table
from qtui.worlds import World

OTHER_WORLD = "If it is for another world, name that with --env or --map."


def as_array(value: Any) -> NDArray[Any]:
    """The cells are not made floats, since a policy may have names and blanks among them."""
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise QtuiError("The table's rows are not all of one length.") from error
    if not array.ndim:
        raise QtuiError(f"A table is an array, a list or a dict, not {type(value).__name__}.")
    return array


def numbers_in(cells: Any) -> Table:
    """JSON's null is NaN."""
    array = as_array(cells)
    if array.dtype.kind not in "fiubOU":
        raise QtuiError(f"The table holds {array.dtype}, and not numbers.")
    try:
        return np.array(array, np.float64, order="C")
    except (ValueError, TypeError, OverflowError) as error:
        at = next((at for at, cell in np.ndenumerate(array) if not _is_a_number(cell)), ())
        cell = f"{str(array[at])[:20]!r} at {list(at)}"
        raise QtuiError(f"The table has {cell}, which is not a number.") from error


def _is_a_number(cell: Any) -> bool:
    try:
        return cell is None or isinstance(float(cell), float)
    except (ValueError, TypeError, OverflowError):
        return False


def buckets_shown(shape: tuple[int, ...], world: World) -> tuple[int, ...] | None:
    """The bucket counts, if the array has an axis for each observed number (and for actions)."""
    axes, has_values = len(world.axes), shape[-1] == len(world.actions)
    if not world.is_bucketed or 0 in shape or _is_policy(shape, world):
        return None
    is_by_axis = len(shape) == axes + 1 if has_values else len(shape) == axes > 1
    return shape[:axes] if is_by_axis else None


def table_in_array(
    array: NDArray[Any], world: World, is_labelled: bool, tell: Tell
) -> tuple[Table, bool]:
    """The table, and whether it is only a policy."""
    states, actions = world.table_shape
    shape = array.shape
    if shape == (states + 1, actions):
        return _without_last_row(numbers_in(array), world, tell), False
    if shape == world.table_shape or _squeezed(shape) == _squeezed((*world.shape, actions)):
        if not is_labelled:
            _tell_axes(shape, world, "table", tell)
        return numbers_in(array).reshape(world.table_shape), False
    if array.dtype.kind == "U" and shape == world.shape[:1] != (states,):  # a string for each row
        rows = [row.split() if " " in row.strip() else list(row) for row in array.tolist()]
        return table_in_array(as_array(rows), world, is_labelled, tell)
    if _is_policy(shape, world):
        table = policy_table(array.ravel().tolist(), range(states), world)
        _tell_axes(shape, world, "policy", tell)
        return table, True
    if _is_by_axis(shape, world) and _lacks_only_unplayed(shape[:-1], world):
        whole = np.zeros((*world.shape, actions))
        whole[tuple(map(slice, shape))] = numbers_in(array)
        tell(
            f"The table stops short of {world.shape}, and has every state in which a move is made."
        )
        return table_in_array(whole, world, is_labelled, tell)
    raise QtuiError(
        f"The table has shape {shape}, and {world.title} needs {world.table_shape}. "
        + _advice_on_shape(shape, world)
    )


def _is_by_axis(shape: tuple[int, ...], world: World) -> bool:
    """Whether it has an axis for each of the world's, and a last one for the actions."""
    return len(shape) == len(world.shape) + 1 > 2 and shape[-1] == len(world.actions)


def _advice_on_shape(shape: tuple[int, ...], world: World) -> str:
    actions, order = len(world.actions), axis_names(world, range(len(world.axes)))
    if shape == world.table_shape[::-1]:
        return "It seems to be transposed: save it with a row for each state."
    if shape in (world.shape[::-1], (*world.shape[::-1], actions), (actions, *world.shape)):
        return f"Its axes seem to be in another order: save it as ({order}, action)."
    if world.is_bucketed:
        return "Give its buckets with --buckets, or another world with --env."
    if not _is_by_axis(shape, world):
        return OTHER_WORLD
    advice = f"By ({order}, action), that is {(*world.shape, actions)}."
    if not world.has_goal and all(np.less_equal(shape[:-1], world.shape)):
        advice += f" {_advice_on_missing_states(shape, world)}"
    return f"{advice} {OTHER_WORLD}"


def _advice_on_missing_states(shape: tuple[int, ...], world: World) -> str:
    """For a table of only some states, such as Blackjack's sums from 12 up."""
    short = [
        (axis, size) for axis, size in zip(world.axes, shape, strict=False) if size < axis.size
    ]
    parts = " and ".join(
        f"{size} of the {axis.size} places for {axis.name}" for axis, size in short
    )
    return (
        f"This has only {parts}, and does not say which, or what to do in the other states. "
        "Index it by the observation itself, with the actions in the order "
        f"{', '.join(action.name for action in world.actions)}."
    )


def _lacks_only_unplayed(shape: tuple[int, ...], world: World) -> bool:
    """Whether all that it leaves out is states with no move, such as Blackjack's sums over 21.

    Never for a map, since a smaller table there is for another map.
    """
    if world.is_bucketed or world.has_goal or any(np.greater(shape, world.shape)):
        return False
    playable = world.playable.reshape(world.shape)
    return bool(playable[tuple(map(slice, shape))].sum() == playable.sum())


def _squeezed(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(size for size in shape if size != 1)


def _is_policy(shape: tuple[int, ...], world: World) -> bool:
    return _squeezed(shape) in (_squeezed(world.shape), _squeezed(world.table_shape[:1]))


def _without_last_row(table: Table, world: World, tell: Tell) -> Table:
    rows = f"The table has {len(table):,} rows, one more than {world.title} has states"
    if np.ptp(table[-1]) > 0:
        raise QtuiError(
            f"{rows}, and the last is not blank, as one for 'ended' would be. "
            "Remove the row that is no state."
        )
    fits_better = misplaced_rows(table[1:], world) < misplaced_rows(table[:-1], world)
    if fits_better and not np.ptp(table[0]) > 0:
        raise QtuiError(f"{rows}, and seems to count them from 1. Remove its first row.")
    tell(f"{rows}. The last is taken to mean 'ended', and left out.")
    return table[:-1]


def _tell_axes(shape: tuple[int, ...], world: World, what: str, tell: Tell) -> None:
    """Axes of one length could be swapped, and the shape would not show it."""
    sizes = _squeezed(shape)
    if len(set(sizes)) < len(sizes):
        names = "state" if shape == world.table_shape else axis_names(world, long_axes(world))
        if what == "table":
            names += ", action"
        tell(f"The axes of this {'x'.join(map(str, sizes))} {what} are taken as ({names}).")
