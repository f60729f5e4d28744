"""A table kept in a dict: keyed by state, by observation, or by (state, action)."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from gymnasium import spaces

from qtui.arrays import Mask, Table
from qtui.errors import QtuiError
from qtui.files.table_containers import literal, quoted
from qtui.files.table_labels import Tell, axis_names
from qtui.files.table_policy import action_named, actions_named, policy_table
from qtui.files.table_shapes import OTHER_WORLD, numbers_in
from qtui.text import counted
from qtui.worlds import World
from qtui.worlds.observations import has_dict, leaves
from qtui.worlds.spaces import flatten

_ENDED = (None, "terminal", "end", "ended", "done")


def table_in_dict(
    given: Mapping[Any, Any], world: World, knows_buckets: bool, tell: Tell
) -> tuple[Table, bool]:
    """The table, and whether it is only a policy."""
    if not given:
        raise QtuiError("The table is an empty dict.")
    given, finder = _by_state(given, world), _StateFinder(world)
    if ended := [key for key in given if key in _ENDED and finder.state(key) is None]:
        tell(f"The key {quoted(ended)} is taken to mean that the episode has ended, and left out.")
        given = {key: value for key, value in given.items() if key not in ended}
    names, values = list(given), list(given.values())
    keys, has_rows = [_parsed(name) for name in names], any(map(_is_row, values))
    states = [finder.state(key) for key in keys]
    pairs = [] if has_rows else [finder.pair(key) for key in keys]
    by_state, by_pair = None not in states, bool(pairs) and None not in pairs
    if by_state and by_pair and not all(_is_plainly_an_action(value, world) for value in values):
        raise QtuiError(
            f"Keys such as {quoted(names[-1:])} could be (state, action) for only the first few "
            f"states, or ({axis_names(world, range(len(world.axes)))}) with state values, V(s). "
            "Save a list of the actions' values for each state, or a policy as integers."
        )
    if not by_state and not by_pair:
        found = pairs if pairs and pairs.count(None) < states.count(None) else states
        raise _unknown_keys([n for n, f in zip(names, found, strict=True) if f is None], world)
    places: list[Any] = states if by_state else pairs
    _check_repeats(names, places, "state" if by_state else "state and action")
    rows = places if by_state else [state for state, _ in places]
    _check_axes(rows, finder, knows_buckets, tell)
    known = np.zeros(world.table_shape, np.bool_)
    if is_policy := by_state and not has_rows:
        table = policy_table([_item(value) for value in values], rows, world)
        known[rows] = True
    else:
        cells = _cells(names, rows, values, world) if by_state else zip(places, values, strict=True)
        table, by_cell = np.zeros(world.table_shape), dict(cells)
        if by_cell:
            at = tuple(np.array(list(by_cell)).T)
            table[at], known[at] = _single_numbers(list(by_cell.values())), True
    _tell_missing(known, table, world, tell)
    return table, is_policy


def _by_state(given: Mapping[Any, Any], world: World) -> Mapping[Any, Any]:
    """pandas keeps a table by columns: {action: {state: value}}."""
    states, actions = world.table_shape
    if len(given) != actions or not all(map(_is_row, given.values())):
        return given
    is_named = all(isinstance(_parsed(key), str) for key in given)
    is_long = states != actions and all(len(column) == states for column in given.values())
    if not (is_named or is_long) or None in actions_named(list(given), world):
        return given
    rows: dict[Any, dict[Any, Any]] = {}
    for action, column in given.items():
        for state, value in column.items() if isinstance(column, Mapping) else enumerate(column):
            rows.setdefault(state, {})[action] = value
    return rows


def _parsed(key: Any) -> Any:
    """JSON's keys are text: "3", "(14, 10, False)", "3,1", "3_left"."""
    if not isinstance(key, str):
        return key
    if re.fullmatch(r"-?\d{1,9}", key):
        return int(key)
    if len(key) < 1000 and (value := literal(key)) is not None:
        return value
    words = re.split(r"[\s,;:|_]+", key[:1000].strip(" ()[]"))
    parts = [literal(word.title()) for word in words]
    if all(part is None for part in parts):
        return key
    return tuple(word if part is None else part for word, part in zip(words, parts, strict=True))


class _StateFinder:
    """Finds the state, or the state and action, that a key stands for."""

    def __init__(self, world: World) -> None:
        self.world, self.count = world, world.table_shape[0]
        self.axes = [axis for axis in world.axes if axis.size > 1]
        self.went_by_axes = False

    def pair(self, key: Any) -> tuple[int, int] | None:
        if not isinstance(key, tuple | list) or len(key) < 2:
            return None
        state = self.state(key[0] if len(key) == 2 else key[:-1])
        action = action_named(key[-1], self.world)
        return None if state is None or action is None else (state, action)

    def state(self, key: Any) -> int | None:
        if isinstance(key, str):
            return self._names.get(key)
        with suppress(LookupError, TypeError, ValueError, AttributeError, OverflowError):
            if isinstance(key, dict | frozenset) or _is_items(key):
                return self.world.encoder(dict(key))
            numbers = flatten(key)
            if all(number == int(number) for number in numbers):
                return self._numbered([int(number) for number in numbers])
        return None

    def _numbered(self, numbers: list[int]) -> int | None:
        world = self.world
        if len(numbers) == 1:
            state = numbers[0] - (0 if world.axes[1:] else world.axes[0].first)
            return state if 0 <= state < self.count else None
        if self._space and len(numbers) == _size(self._space):
            self.went_by_axes |= has_dict(self._space)
            return world.encoder(_observation(self._space, iter(numbers)))
        state, axes = 0, world.axes if len(numbers) == len(world.axes) else self.axes
        for number, axis in zip(numbers, axes, strict=True):
            if not 0 <= number - axis.first < axis.size:
                return None
            state = state * axis.size + number - axis.first
        self.went_by_axes = True
        return state

    @cached_property
    def _space(self) -> Any:
        """Of a user's world, whose observations may be in another order than its axes."""
        if self.world.ids or self.world.is_bucketed:
            return None
        with self.world.make_env() as env:
            return env.observation_space

    @cached_property
    def _names(self) -> dict[str, int]:
        if self.world.is_bucketed:
            return {}
        return {name: s for s in range(self.count) if (name := self.world.state_name(s))}

    def order(self) -> str:
        if self._space and has_dict(self._space):
            return ", ".join(" ".join(map(str, path)) for path, _ in leaves(self._space))
        return ", ".join(axis.name for axis in self.axes)


def _size(space: Any) -> int:
    return sum(math.prod(leaf.shape) for _, leaf in leaves(space))


def _observation(space: Any, numbers: Iterator[int]) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: _observation(part, numbers) for key, part in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(_observation(part, numbers) for part in space)
    array = np.array([*islice(numbers, math.prod(space.shape))], space.dtype).reshape(space.shape)
    return array if space.shape else int(array)


def _is_items(key: Any) -> bool:
    """As tuple(observation.items()) gives."""
    return isinstance(key, tuple) and isinstance(key[0], tuple) and isinstance(key[0][0], str)


def _is_row(value: Any) -> bool:
    return isinstance(value, Mapping | list | tuple) or getattr(value, "ndim", 0) > 0


def _item(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic | np.ndarray) else value


def _is_plainly_an_action(value: Any, world: World) -> bool:
    value = _item(value)
    return (
        value is None
        or isinstance(value, str)
        or (type(value) is int and -1 <= value < len(world.actions))
    )


def _cells(
    names: list[Any], states: list[int], rows: list[Any], world: World
) -> Iterator[tuple[tuple[int, int], Any]]:
    """Each (state, action), with its value."""
    count = len(world.actions)
    for name, state, row in zip(names, states, rows, strict=True):
        actions: Any = range(count)
        if isinstance(row, Mapping):
            actions = actions_named(list(row), world)
            if None in actions:
                raise QtuiError(
                    f"Under {quoted([name])}, {quoted([list(row)[actions.index(None)]])} is not "
                    f"an action. They are {quoted(action.name for action in world.actions)}."
                )
            _check_repeats(list(row), actions, "action")
            row = row.values()
        elif not _is_row(row) or len(row) not in (0, count):
            raise QtuiError(
                f"The key {quoted([name])} has {counted(len(row) if _is_row(row) else 1, 'value')}"
                f", and {world.title} has {count} actions."
            )
        yield from (((state, a), value) for a, value in zip(actions, row, strict=False))


def _single_numbers(values: list[Any]) -> Table:
    if (numbers := numbers_in(values)).ndim != 1:
        raise QtuiError("This dict is nested too deeply: each state and action has one number.")
    return numbers


def _unknown_keys(names: list[Any], world: World) -> QtuiError:
    if all(isinstance(_parsed(name), str) for name in names):
        return QtuiError(
            f"This dict has {quoted(names)}, which are not states, and no table called q, "
            "q_table or policy."
        )
    axes = ", ".join(f"{a.name} {a.first} to {a.first + a.size - 1}" for a in world.axes)
    advice = "Give its buckets with --buckets." if world.is_bucketed else OTHER_WORLD
    return QtuiError(
        f"The key {quoted(names[:1])} is no state of {world.title} ({axes}), nor a state and an "
        f"action. {advice}"
    )


def _check_repeats(names: list[Any], places: list[Any], what: str) -> None:
    first: dict[Any, int] = {}
    for index, place in enumerate(places):
        if (other := first.setdefault(place, index)) != index:
            keys = f"{quoted([names[other]])} and {quoted([names[index]])}"
            raise QtuiError(f"The keys {keys} are the same {what}. Keep one of them.")


def _check_axes(states: list[int], finder: _StateFinder, knows_buckets: bool, tell: Tell) -> None:
    world = finder.world
    if world.is_bucketed and not knows_buckets:
        tops = tuple(int(places.max()) + 1 for places in np.unravel_index(states, world.shape))
        if tops != world.shape:
            raise QtuiError("A dict does not show how many buckets it has. Give --buckets.")
    elif finder.went_by_axes and len({axis.size for axis in finder.axes}) < len(finder.axes):
        tell(f"The keys are read as ({finder.order()}).")


def _tell_missing(known: Mask, table: Table, world: World, tell: Tell) -> None:
    """Say which values the dict lacks, in the states where a move can be made."""
    if known.all():
        return
    has_any, total = known.any(axis=1), int(world.playable.sum())
    if count := int((world.playable & ~has_any).sum()):
        tell(
            f"The dict lacks {count:,} of {counted(total, 'state')}. Every action counts as 0 "
            f"there, so the first ({world.actions[0].name}) is taken."
        )
    gaps = ~known & (has_any & world.playable)[:, None]
    if count := int((gaps if world.allowed is None else gaps & world.allowed).sum()):
        wins = int(gaps[np.arange(len(table)), table.argmax(axis=1)].sum())
        tell(
            f"The dict lacks {counted(count, 'value')} in states that it has. Each counts as 0"
            + (f", which makes it the best in {counted(wins, 'state')}." if wins else ".")
        )
