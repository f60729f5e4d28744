"""Tables as text: from numpy.savetxt, pandas or a spreadsheet."""

import csv
import re
from collections.abc import Callable

import numpy as np

from qtui.agents.base import Table
from qtui.errors import QtuiError
from qtui.worlds import World

Row = tuple[int, list[str]]
"""A line's number and its cells."""

_ALSO_CALLED = {
    "left": ("l", "west"),
    "down": ("d", "south"),
    "right": ("r", "east"),
    "up": ("u", "north"),
    "stick": ("stand",),
}
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+(e[-+]?\d+)?", re.IGNORECASE)


def parse_table(text: str, world: World, tell: Callable[[str], None]) -> Table:
    rows = _rows(text)
    header: list[str] = []
    while rows and not _holds_numbers(rows[0][1]):
        header = rows.pop(0)[1]
    if not rows:
        raise QtuiError("There is no table of numbers in this file.")
    if not header[1:] and _numbers_the_columns(rows, world):
        header = rows.pop(0)[1]
    width = max(len(cells) for _, cells in rows)
    used = [c for c in range(width) if any(c < len(cells) and cells[c] for _, cells in rows)]
    states = _state_numbers([_cell(cells, used[0]) for _, cells in rows], len(used), world)
    if states is not None:
        used = used[1:]
    table = _numbers(rows, used)
    if states is not None:
        table = table[np.argsort(states)]
    names = [name for name in header if name][-len(used) :]
    if len(names) == len(used) == len(world.actions):
        table = table[:, _column_order(names, world, tell)]
    return table


def _rows(text: str) -> list[Row]:
    lines = [line.strip(" []") for line in text.replace("−", "-").splitlines()]
    sample = "\n".join([line for line in lines if re.search(r"\d", line) and line[0] != "#"][-5:])
    delimiter = next((mark for mark in ";\t|" if mark in sample), ",")
    if delimiter == "," and re.search(r"[\d.] +[-+.\d]", sample.rpartition("\n")[2]):
        split = [line.lstrip("# ").split() for line in lines]
    else:
        try:
            bare = (line.lstrip("# ").replace("]", "") for line in lines)
            split = [
                next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                for line in bare
            ]
        except csv.Error as error:
            raise QtuiError(f"This is not a table: {error}.") from error
    rows = [(number, [cell.strip() for cell in cells]) for number, cells in enumerate(split, 1)]
    return [
        (number, cells)
        for number, cells in rows
        if any(cells)
        and (not lines[number - 1].startswith("#") or _could_be_a_header(number, cells))
    ]


def _could_be_a_header(number: int, cells: list[str]) -> bool:
    """numpy.savetxt writes its header as a comment."""
    return number <= 3 and not _holds_numbers(cells)


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell)
    except ValueError:
        return None


def _holds_numbers(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return 2 * sum(_number(cell) is not None for cell in filled) > len(filled) > 1


def _numbers_the_columns(rows: list[Row], world: World) -> bool:
    """Whether the first row is a header of 0, 1, 2..., as pandas writes one."""
    states, actions = world.table_shape
    filled = [cell for cell in rows[0][1] if cell]
    if len(rows) < 2 or sorted(filled[-actions:]) != sorted(map(str, range(actions))):
        return False
    return len(rows) != states or not all(cell.isdecimal() for cell in rows[1][1] if cell)


def _state_numbers(cells: list[str], columns: int, world: World) -> list[int] | None:
    """The first column's, if it is one too many and numbers the rows, from 0 or from 1."""
    matches = [re.fullmatch(r"[a-z_ ]*(\d{1,9})([.,]0+(e\+0+)?)?", cell.lower()) for cell in cells]
    if columns != len(world.actions) + 1 or not all(matches):
        return None
    numbers = [int(match[1]) for match in matches if match]
    first = min(min(numbers), 1)
    if missing := set(range(first, first + len(numbers))) - set(numbers):
        raise QtuiError(f"The first column numbers the states, and has no row for {min(missing)}.")
    return numbers


def _numbers(rows: list[Row], columns: list[int]) -> Table:
    table = np.zeros((len(rows), len(columns)))
    has_points = any("." in cell for _, cells in rows for cell in cells)
    for index, (line, cells) in enumerate(rows):
        for place, column in enumerate(columns):
            cell = _cell(cells, column)
            value = _number(cell)
            if value is None or (has_points and re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell)):
                cause = f"{cell[:20]!r} is not a plain number" if cell else "the cell is empty"
                raise QtuiError(f"Line {line}, column {column + 1}: {cause}.")
            table[index, place] = value
    return table


def _column_order(names: list[str], world: World, tell: Callable[[str], None]) -> list[int]:
    """For each action, the column that is named after it."""
    plain = [
        re.sub(
            r"^(action|q|a)?(?=\d)|^(action|q|move|go)",
            "",
            re.sub(r"[\s_()\[\]-]", "", name.lower()),
        )
        for name in names
    ]
    order = []
    for index, action in enumerate(world.actions):
        known = {str(index), action.glyph.lower(), action.name.replace(" ", "")}
        known.update(_ALSO_CALLED.get(action.name, ()))
        order += [column for column, name in enumerate(plain) if name in known][:1]
    if sorted(order) == list(range(len(names))):
        return order
    expected = ", ".join(action.name for action in world.actions)
    tell(f"The columns {', '.join(names)} are taken by position, as {expected}.")
    return list(range(len(names)))
