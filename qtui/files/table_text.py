"""Tables as text: from numpy.savetxt, pandas or a spreadsheet."""

import csv
import re
from collections.abc import Callable

import numpy as np

from qtui.arrays import Table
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
_NAME_NOISE = re.compile(r"^(action|q|move|go|a(?=\d))")
_STATE = re.compile(r"[a-z_ ]*(\d{1,9}([.,]\d+(e\+0?\d)?)?)")
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+(e[-+]?\d+)?", re.IGNORECASE)


def parse_table(text: str, world: World, tell: Callable[[str], None]) -> Table:
    rows, above = _rows(text), []
    while rows and not _holds_numbers(rows[0][1]):
        above.append(rows.pop(0)[1])
    if not rows:
        raise QtuiError("There is no table of numbers in this file.")
    if _numbers_the_columns(rows, world):
        above.append([f"{_number(cell) or 0:g}" if cell else "" for cell in rows.pop(0)[1]])
    width = max(len(cells) for _, cells in rows)
    filled = [c for c in range(width) if any(_cell(cells, c) for _, cells in rows)]
    # Of a title, a header and a row of units, the header is the one that names most actions.
    headers = [[""] * (width - len(cells)) + cells[-width:] for cells in above[::-1]]
    header = max(headers, key=lambda names: len(_named(names, world)), default=[])
    columns = _named(header, world)
    by_name = len(set(columns)) == len(world.actions)
    spare = [c for c in filled if c not in columns] if by_name else filled[:1]
    states = _state_numbers(rows, spare, is_spare=by_name or len(filled) > len(world.actions))
    if not by_name:
        columns = filled[1:] if states else filled
        if len(names := [header[c] for c in columns if header and header[c]]) == len(world.actions):
            expected = ", ".join(action.name for action in world.actions)
            tell(f"The columns {', '.join(names)} are taken by position, as {expected}.")
    table = _numbers(rows, columns)
    return table[np.argsort(states)] if states else table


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
    filled = [cell for cell in rows[0][1] if cell][-actions:]
    if len(rows) < 2 or set(map(_number, filled)) != set(range(actions)):
        return False
    # With no row to spare it is data, unless it is written unlike the rest and a row is missing.
    is_whole = all(map(str.isdecimal, filled)) and not "".join(rows[1][1]).isdecimal()
    return len(rows) != states or is_whole


def _state_numbers(rows: list[Row], columns: list[int], is_spare: bool) -> list[int]:
    """From the first of these columns that numbers the rows, from 0 or from 1; or none."""
    for column in columns:
        matches = [_STATE.fullmatch(_cell(cells, column).lower()) for _, cells in rows]
        if all(matches):
            numbers = [round(_number(match[1]) or 0) for match in matches if match]
            first = min(min(numbers), 1)
            missing = set(range(first, first + len(numbers))) - set(numbers)
            is_whole = all(_number(m[1]) == n for m, n in zip(matches, numbers, strict=True) if m)
            if is_whole and not missing:
                return numbers
            if is_whole and is_spare and column == 0:
                raise QtuiError(f"Column 1 numbers the states, and has no row for {min(missing)}.")
    return []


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


def _named(header: list[str], world: World) -> list[int]:
    """The columns that are named after actions, in the order of the actions."""
    plain = [_NAME_NOISE.sub("", re.sub(r"[\s_()\[\]-]", "", name.lower())) for name in header]
    columns = []
    for index, action in enumerate(world.actions):
        known = {str(index), action.glyph.lower(), action.name.replace(" ", "")}
        known.update(_ALSO_CALLED.get(action.name, ()))
        columns += [column for column, name in enumerate(plain) if name in known][-1:]
    return columns
