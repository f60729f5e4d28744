"""A policy with no values: an action for each state, as a number, a name, a letter or an arrow."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qtui.arrays import Table
from qtui.errors import QtuiError
from qtui.files.table_labels import action_columns
from qtui.worlds import World
from qtui.worlds.base import Action

Cells = NDArray[Any] | dict[Any, Any]
_ARROWS = {"←": "<⬅◀◄⇐", "↓": "v⬇▼⇓", "→": ">➡▶►⇒", "↑": "^⬆▲⇑"}
_COMPASS = {"w": "←", "s": "↓", "e": "→", "n": "↑"}
_SEPARATOR = re.compile(r"->|[\s,;:|│\[\]()'\"“”\u2018\u2019]+")
_RULE = re.compile(r"[\s,;|]*|[-+=|:─-╿\s]*[-=─]{3}[-+=|:─-╿\s]*|\"?#.*[a-zA-Z]{2}.*")
_MOST_TITLES = 6
_NEEDS = "Save a value for each state and action, or an action for each state."


def action_named(name: Any, world: World) -> int | None:
    if isinstance(name, str):
        return _action_called(name.strip().replace("\ufe0f", "")[:40], world)
    if not isinstance(name, Real | np.bool_):
        return None
    number: Any = name
    first = _first_number(world.actions[0])
    is_one = first <= number < first + len(world.actions) and number == int(number)
    return int(number) - first if is_one else None


def _first_number(action: Action) -> int:
    return int(action.glyph) if action.glyph.lstrip("-").isdecimal() else 0


@lru_cache(maxsize=256)
def _action_called(name: str, world: World) -> int | None:
    if (number := _number(name)) is not None:
        return action_named(number, world)
    name = next((a for a, others in _ARROWS.items() if name.lower() in list(others)), name)
    if re.fullmatch(r"\D*\d+\D*", name):  # a2 may be counted from 0 or from 1
        exact = [i for i, action in enumerate(world.actions) if action.name == name]
        return next(iter(exact), None)
    return next(iter(action_columns([name], world)), None)


def actions_named(names: Sequence[Any], world: World) -> list[int | None]:
    """S is south only beside N, E or W: on a lake it may be the start."""
    letters = {name.lower() for name in names if isinstance(name, str)}
    if letters & {"n", "e", "w"} and world.actions[0].offset:
        names = [_COMPASS.get(n.lower(), n) if isinstance(n, str) else n for n in names]
    elif {"u", "d"} <= letters and any(action.glyph == "D" for action in world.actions):
        raise QtuiError("D could be down or drop off. Use arrows, or the actions' names.")
    return [action_named(name, world) for name in names]


def policy_table(names: Sequence[Any], states: Sequence[int], world: World) -> Table:
    """With 1 for each action named. Anything may stand for a state in which no move is made."""
    actions, table = actions_named(names, world), np.zeros(world.table_shape)
    for state, name, action in zip(states, names, actions, strict=True):
        if action is not None:
            table[state, action] = 1
        elif world.playable[state]:
            raise _no_action(name, state, world)
    plays = world.playable[list(states)].tolist()
    is_like_values = all(type(n) is float and n == p for n, p in zip(names, plays, strict=True))
    if is_like_values and any(plays) and not all(plays) and world.pays_for_the_goal_alone:
        raise QtuiError(
            "This is 1.0 wherever a move is made, and 0.0 elsewhere: it could be state values, "
            f"V(s), or a policy. {_NEEDS} Actions are best saved as integers."
        )
    return table


def _no_action(name: Any, state: int, world: World) -> QtuiError:
    number = _number(name) if isinstance(name, str) else name
    first, count = _first_number(world.actions[0]), len(world.actions)
    known = ", ".join(f"{first + n} {action.name}" for n, action in enumerate(world.actions[:8]))
    shown = f"State {state} has {repr(name)[:20]}, which is not an action ({known})."
    if isinstance(number, int | float) and number == number and number not in (-1, first + count):
        return QtuiError(
            f"This has one number for each state, and seems to be state values, V(s), which do "
            f"not say what to do. {shown} {_NEEDS}"
        )
    return QtuiError(shown)


def policy_in_text(text: str, world: World) -> Cells | None:
    """Its cells, if the text has one for each state, after any titles and labels."""
    states = world.table_shape[0]
    if len(text) > 60 * states + 2000:
        return None
    for action in world.actions:
        text = text.replace(action.name, action.name.replace(" ", "_"))
    lines = [line for line in text.replace("\ufe0f", "").splitlines() if not _RULE.fullmatch(line)]
    for rows in _splits(lines):
        for start in range(min(len(rows), _MOST_TITLES)):
            if (found := _cells(rows[start:], world, "[" in text)) is not None:
                return found
            if not _is_title(lines[start], world):
                break
    return None


def _splits(lines: list[str]) -> Iterator[list[list[str]]]:
    """Into words; into cells, of which some may be blank; into letters."""
    words = [[word for word in _SEPARATOR.split(line) if word] for line in lines]
    yield words
    cells = [re.split(r"[,;\t|]", line.strip(" |")) for line in lines]
    if any("" in map(str.strip, row) for row in cells):
        yield [[cell.strip(" \"'") for cell in row] for row in cells]
    if words and len(words[-1]) == 1 and not re.search(r"\d\.\d", lines[-1]):
        yield [list("".join(row)) for row in words]


def _is_title(line: str, world: World) -> bool:
    words = [word for word in _SEPARATOR.split(line) if word]
    if words == [str(n) for n in range(len(words))]:  # as pandas heads its columns
        return True
    others = [w for w in words if _number(w) is None and action_named(w, world) is None]
    return any(len(word) > 2 for word in others) and 2 * len(others) >= len(words)


def _cells(rows: list[list[str]], world: World, may_wrap: bool) -> Cells | None:
    states, widths = world.table_shape[0], {len(row) for row in rows}
    if len(widths) > 1:
        is_wrapped = may_wrap and sum(map(len, rows)) == states
        return _array([[cell for row in rows for cell in row]]) if is_wrapped else None
    width = widths.pop()
    if len(rows) * width == states:
        return _array(rows)
    labels = [_number(row[0]) for row in rows if row]
    if width == 2 and len(rows) == states > 2 and set(labels) == set(range(states)):
        return dict(zip(labels, _array([row[1:] for row in rows]).ravel().tolist(), strict=True))
    is_indexed = len(rows) > 1 and labels == list(range(len(rows)))
    if is_indexed and (len(rows), width - 1) == world.shape:
        return _array([row[1:] for row in rows])
    return None


def _array(rows: list[list[str]]) -> NDArray[Any]:
    def value(cell: str) -> Any:
        number = _number(cell)
        return cell if number is None else int(cell) if re.fullmatch(r"-?\d{1,9}", cell) else number

    return np.array([[value(cell) for cell in row] for row in rows], object)


def _number(cell: str) -> float | None:
    try:
        return float(cell)
    except ValueError:
        return None
