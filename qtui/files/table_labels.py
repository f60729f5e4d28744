"""What the labels of a text table say: which column is which action, which row is which state."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from qtui.errors import QtuiError
from qtui.worlds import World

Tell = Callable[[str], None]
"""Gives the user a notice of what was assumed."""

_ALSO_CALLED = {
    "left": ("l", "west"),
    "down": ("d", "south"),
    "right": ("r", "east"),
    "up": ("u", "north"),
    "stick": ("stand",),
}
_DECORATION = re.compile(r"^(qvalues?|qval|values?|q)?(action|act|move|go|a(?=\d))?")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[←↓→↑]")
_STATE_NAME = re.compile(r"s|(state|obs|observation|tile|cell)s?(id|index|idx|number|no)?")
_MEASURE_NAME = re.compile("rank|visit|count|order|action|best|policy|value|max")
_AXIS_NAMES = {"r": "row", "y": "row", "c": "column", "col": "column", "x": "column"}
_STATE_NUMBER = re.compile(r"[a-z_ ]*(\d{1,9}([.,]\d+(e\+0?\d)?)?)")
_TUPLE = re.compile(r"\(\w+(:\w+)+\)")
_PLACE = re.compile(r"\d{1,9}|true|false")


def words_in(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def action_columns(header: Sequence[str], world: World) -> dict[int, int]:
    """The column of each action that the header names, by a word or else by a number."""
    known = {
        name: index
        for index, action in enumerate(world.actions)
        for name in (
            action.glyph.lower(),
            action.name.replace(" ", ""),
            *_ALSO_CALLED.get(action.name, ()),
        )
        if not name.isdecimal()
    }
    plain: dict[int, int] = {}
    within: dict[int, list[int]] = {}
    numbered: dict[int, int] = {}
    for column, name in enumerate(header):
        words = words_in(name)
        bare = _undecorated(words)
        # "pick up" is one action, and not also "up".
        pairs = {known[pair] for pair in map(str.__add__, words, words[1:]) if pair in known}
        found = pairs or {
            known[word] for word in words if word in known and (word[1:] or not word.isascii())
        }
        if bare in known:
            plain[known[bare]] = column
        elif len(found) == 1:
            within.setdefault(found.pop(), []).append(column)
        elif re.fullmatch(r"\d{1,9}", bare):
            numbered[int(bare)] = column
    first = int(0 not in numbered and len(world.actions) in numbered)
    by_number = {n - first: c for n, c in numbered.items() if n - first < len(world.actions)}
    return by_number | {a: columns[0] for a, columns in within.items() if not columns[1:]} | plain


def _undecorated(words: list[str]) -> str:
    """`up` of Q(s,up), q_up or moveUp."""
    kept = [word for word in words if word not in ("s", "a")] or words
    return _DECORATION.sub("", "".join(kept))


def row_states(
    labels: dict[int, list[str]], header: Sequence[str], world: World, tell: Tell
) -> tuple[list[int], list[int]]:
    """The state of each row, and which of the columns in `labels` say so. Both may be empty."""
    names = {column: "".join(words_in(header[column])) for column in labels}
    named = [column for column in labels if _STATE_NAME.fullmatch(names[column])]
    axes = [column for column in labels if _axis_of(names[column], world) is not None]
    if not named and len(axes) == len(long_axes(world)) > 1:
        return _checked_states(axes, labels, header, world, tell), axes
    named += [column for column, cells in labels.items() if all(map(_TUPLE.fullmatch, cells))]
    if named:
        return _checked_states(named[:1], labels, header, world, tell), named[:1]
    others = [column for column in labels if not _MEASURE_NAME.search(names[column])]
    orders = {c: s for c in others if _is_complete(s := _states([labels[c]], [], world))}
    if orders:
        # Numbers that only count the lines say nothing, if others put them in another order.
        column = next((c for c, states in orders.items() if states != sorted(states)), min(orders))
        if len({tuple(states) for states in orders.values()}) > 1:
            tell(f"Column {column + 1} is taken as the state. Name the right one 'state' if not.")
        return _checked_states([column], labels, header, world, tell), list(orders)
    for first in range(len(others)):
        places = others[first : first + len(long_axes(world))]
        states = _states([labels[c] for c in places], [], world)
        if _is_complete(states) or covers_playable_states(states, world):
            return _checked_states(places, labels, header, world, tell), places
    if others and others[0] == 0 and _states([labels[0]], [], world):
        return _checked_states([0], labels, header, world, tell), [0]
    return [], []


def _checked_states(
    columns: list[int],
    labels: dict[int, list[str]],
    header: Sequence[str],
    world: World,
    tell: Tell,
) -> list[int]:
    """The states that these columns name. Raises if one that is needed has no row."""
    names = [header[column] for column in columns]
    states = _states([labels[column] for column in columns], names, world, tell)
    if not states:
        tell(f"The labels in column {columns[0] + 1} are not understood: rows go by position.")
    elif not (_is_complete(states) or covers_playable_states(states, world)):
        needed = set(np.flatnonzero(world.playable).tolist()) - set(states)
        missing = min(needed or set(range(len(states))) - set(states))
        raise QtuiError(
            f"Column {columns[0] + 1} names the states, and has no row for {missing}"
            + (f" ({world.describe(missing)})." if missing < world.table_shape[0] else ".")
        )
    return states


def _is_complete(states: list[int]) -> bool:
    return bool(states) and set(states) == set(range(len(states)))


def covers_playable_states(states: list[int], world: World) -> bool:
    """Whether each comes once, and only those are left out in which no move is made."""
    distinct = set(states)
    fits = len(distinct) == len(states) > 0 and max(states) < world.table_shape[0]
    return fits and distinct.issuperset(np.flatnonzero(world.playable).tolist())


def long_axes(world: World) -> list[int]:
    """The axes that have more than one place."""
    return [axis for axis, size in enumerate(world.shape) if size > 1]


def _axis_of(name: str, world: World) -> int | None:
    name = _AXIS_NAMES.get(name, name)
    axes = ["".join(words_in(axis.name)) for axis in world.axes]
    return axes.index(name) if name in axes else None


def _states(
    columns: list[list[str]],
    names: list[str],
    world: World,
    tell: Tell = lambda note: None,
) -> list[int]:
    """From state numbers, or a place on each axis, counted from 0 or 1. Empty if neither.

    A process's own names come first, even if they are numbers.
    """
    if len(columns) == 1 and (named := _by_name(columns[0], world)):
        return named
    if len(columns) == 1 and (numbers := _whole_numbers(columns[0])):
        first = min(min(numbers), 1)
        return [number - first for number in numbers]
    rows = [_PLACE.findall(" ".join(cells).lower()) for cells in zip(*columns, strict=True)]
    is_fraction = any(re.search(r"\d\.\d*[1-9]", cell) for cells in columns for cell in cells)
    if len(columns) > 1 and all(whole := [_whole_numbers(cells) for cells in columns]):
        rows = [list(map(str, places)) for places in zip(*whole, strict=True)]
    counts = {len(places) for places in rows}
    if is_fraction or counts not in ({len(world.shape)}, {len(long_axes(world))}):
        return []
    axes = list(range(len(world.shape))) if counts == {len(world.shape)} else long_axes(world)
    places = np.array([[int(p) if p.isdecimal() else int(p == "true") for p in r] for r in rows])
    places -= min(places.min(), 1)
    words = [word for name in names for word in words_in(name)]
    stated = [axis for word in words if (axis := _axis_of(word, world)) is not None]
    is_stated = sorted(stated) == axes
    for order in [stated if is_stated else axes, axes, axes[::-1]]:
        sizes = [world.shape[axis] for axis in order]
        if (places < sizes).all():
            strides = [int(np.prod(world.shape[axis + 1 :])) for axis in order]
            states: list[int] = (places @ strides).tolist()
            is_a_guess = not is_stated or "x" in words or order != stated
            if is_a_guess and states != sorted(states) and len(set(sizes)) < len(sizes):
                tell(f"The rows' labels are read as ({axis_names(world, order)}).")
            return states
    return []


def own_names(world: World) -> Sequence[str]:
    """What a process calls its states. Nothing for a world that only numbers them."""
    return world.axes[0].names if len(world.axes) == 1 else ()


def _by_name(cells: list[str], world: World) -> list[int]:
    known = {name: state for state, name in enumerate(own_names(world))}
    found = [known.get(cell, known.get(cell.removeprefix("'"), -1)) for cell in cells]
    return [] if -1 in found else found


def axis_names(world: World, axes: Iterable[int]) -> str:
    return ", ".join(world.axes[axis].name for axis in axes)


def _whole_numbers(cells: list[str]) -> list[int]:
    numbers = []
    for cell in cells:
        match = _STATE_NUMBER.fullmatch(cell.lower())
        if not match or not (number := float(match[1].replace(",", "."))).is_integer():
            return []
        numbers.append(int(number))
    return numbers
