"""Tables as text: from numpy.savetxt, pandas or a spreadsheet."""

import csv
import re
from collections import Counter
from contextlib import suppress

import numpy as np

from qtui.arrays import Table
from qtui.errors import QtuiError
from qtui.files.table_labels import Tell, action_columns, covers_playable_states, row_states
from qtui.worlds import World

Row = tuple[int, list[str]]
"""A line's number and its cells."""

_PLACE = r"(?:np\.\w+\()?(\d+|True|False)_?\)??"
_TUPLE = re.compile(rf"[(\[] *{_PLACE}(?:(?:, *| +){_PLACE})+ *[)\]](?![)])")
_LEGEND = re.compile(r"(\d+) *[=:] *([a-z]+)|([a-z]+) *[=:] *(\d+)", re.IGNORECASE)
_SEPARATORS = ";\t| ,"
_COMMENT = re.compile(r'"?#(?!DIV/0!|N/A|NAME\?|NUM!|REF!|VALUE!)')
_NO_CELLS = re.compile(r"^[-+=|: ]{4,}$|\*\*|(?<=[\d\]]) +#.*")
"""A ruled line, Markdown's bold, or a comment after the numbers."""
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+(e[-+]?\d+)?", re.IGNORECASE)


def parse_table(text: str, world: World, tell: Tell) -> tuple[Table, bool]:
    """The table, and whether labels showed which way round it is."""
    with suppress(ValueError):
        return _bare_numbers(text, world), False
    lines = [_with_tuple_joined(line, world) for line in text.replace("−", "-").splitlines()]
    lines = [line.strip(" []") for line in lines]
    rows = _transposed_if_named(_rows(lines), world)
    start = next((i for i, (_, cells) in enumerate(rows) if _holds_numbers(cells, world)), None)
    if start is None:
        raise QtuiError(
            "There is no table of numbers in this file, no valid JSON, and no policy with just "
            f"one action for each of {world.table_shape[0]:,} states."
        )
    above, rows = rows[:start], rows[start:]
    if _starts_with_column_numbers(rows, world):
        line, cells = rows.pop(0)
        above.append((line, [c if (n := _number(c)) is None else f"{n:g}" for c in cells]))
    (width, numbers_end), actions = _widths(rows), len(world.actions)
    filled = [c for c in range(width) if any(_cell(cells, c) for _, cells in rows)]
    header = _header(lines, above, width, world, tell)
    if width - 1 in action_columns(header, world).values() and actions <= numbers_end < width:
        # The remarks have no heading.
        header = _header(lines, above, numbers_end, world, tell) + [""] * (width - numbers_end)
    named = action_columns(header, world)
    columns = [named[action] for action in range(actions)] if len(named) == actions else []
    spare = [c for c in filled if c not in columns] if columns or len(filled) > actions else []
    labels = {column: [_cell(cells, column) for _, cells in rows] for column in spare}
    states, used = row_states(labels, header, world, tell)
    if not columns:
        unlabelled = [column for column in filled if column not in used]
        columns = _value_columns(rows, unlabelled, numbers_end, actions, tell)
        _check_positions(header, columns, named, world, tell)
    table = _read_cells(rows, columns)
    if covers_playable_states(states, world):
        whole = np.zeros((world.table_shape[0], len(columns)))
        whole[states] = table
        return whole, True
    return table[np.argsort(states)] if states else table, bool(states or named)


def _value_columns(
    rows: list[Row], columns: list[int], numbers_end: int, actions: int, tell: Tell
) -> list[int]:
    """These columns, without those that hold remarks or only number the rows."""
    remarks = [column for column in columns if column >= numbers_end]
    if remarks and len(columns) - len(remarks) >= actions:
        columns = columns[: -len(remarks)]
        tell(f"What stands from column {remarks[0] + 1} on is taken as remarks, and left out.")
    if len(columns) == actions and len(rows) > 2 and _is_row_numbers_in_any_order(rows, columns[0]):
        return columns[1:]  # an action is missing, which the table's shape will show
    if len(columns) > actions:
        return [column for column in columns if not _is_row_numbers_in_order(rows, column)]
    return columns


def _bare_numbers(text: str, world: World) -> Table:
    """Most files are just the table, as `numpy.savetxt` writes it. NumPy reads those fastest."""
    if re.search(r"[^-+.e0-9 \t\r\n,]", text) or not re.search("[0-9]", text):
        raise ValueError("it may have labels")
    table = np.loadtxt(text.splitlines(), delimiter="," if "," in text else None, ndmin=2)
    counts = (
        len(line) > 1 and (np.diff(np.sort(line)) == 1).all() for line in (table[0], table[:, 0])
    )
    if table.shape != world.table_shape or any(counts):
        raise ValueError("it may have a row or a column of numbering")
    return table


def _with_tuple_joined(line: str, world: World) -> str:
    """A label such as (2, 3) becomes (2:3), so that no separator parts it."""
    if match := _TUPLE.search(line):
        places = re.findall(r"\b\d+|True|False", match[0])
        if len(places) <= len(world.shape) and re.search(r"\d", line.replace(match[0], "", 1)):
            return line.replace(match[0], f"({':'.join(places)})", 1)
    return line


def _rows(lines: list[str]) -> list[Row]:
    """Every line but the blank ones and the comments."""
    kept = [
        (n, _NO_CELLS.sub("", line)) for n, line in enumerate(lines, 1) if not _is_comment(line)
    ]
    sample = [line for _, line in kept if re.search(r"\d", line)][-5:]
    # A remark may hold any separator, so the true one is that which yields the most numbers.
    delimiter = max(_SEPARATORS, key=lambda m: sum(_count_numbers(_split(x, m)) for x in sample))
    rows = [(number, _split(line, delimiter)) for number, line in kept]
    return [(number, cells) for number, cells in rows if any(cells)]


def _is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def _split(line: str, delimiter: str) -> list[str]:
    if "(" in line or "[" in line:  # a name such as Q(s, up) is one cell, even without quotes
        line = re.sub(r"[(\[][^()\[\]\d]{1,40}\d?[)\]]", lambda m: re.sub("[, ]", "_", m[0]), line)
    line = line.replace("]", "").rstrip(",;\t".replace(delimiter, ""))  # a spreadsheet's padding
    try:
        reader = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
        return [cell.strip() for cell in next(reader, [])]
    except csv.Error as error:
        raise QtuiError(f"This is not a table: {error}.") from error


def _widths(rows: list[Row]) -> tuple[int, int]:
    """How many columns there are, and where those end that hold mostly numbers.

    Separators within a remark make no more columns.
    """
    lengths, counts = [len(cells) for _, cells in rows], Counter[int]()
    for _, cells in rows:
        counts.update(column for column, cell in enumerate(cells) if _number(cell) is not None)
    end = max((c + 1 for c, count in counts.items() if 2 * count > len(rows)), default=max(lengths))
    return min(max(lengths), max(end + 1, min(lengths))), end


def _transposed_if_named(rows: list[Row], world: World) -> list[Row]:
    """A table whose rows are named after the actions has a column for each state."""
    actions = len(world.actions)
    names = [cells[0] for _, cells in rows[-actions:]]
    if any(_number(name) is not None for name in names) or any(map(_has_digit, names)):
        return rows
    if len(action_columns(names, world)) < actions:
        return rows
    width = len(rows[-1][1])
    kept = [cells for _, cells in rows[-actions - 1 :] if len(cells) == width]
    if len(kept) < actions:
        return rows
    return [(rows[-1][0], list(cells)) for cells in zip(*kept, strict=True)]


def _has_digit(name: str) -> bool:
    return any(map(str.isdecimal, name))


def _header(lines: list[str], above: list[Row], width: int, world: World, tell: Tell) -> list[str]:
    """A name for each column, from whichever title or comment line names the most actions."""
    actions = len(world.actions)
    comments = [number for number, line in enumerate(lines, 1) if _is_comment(line)]
    choices = [(number, cells, True) for number, cells in above[::-1]]
    for number in [number for number, _ in above[::-1]] + comments[::-1]:
        line = lines[number - 1].removeprefix('"#').lstrip("# ").rstrip(",;\t")
        legend = sorted((int(a or d), b or c) for a, b, c, d in _LEGEND.findall(line[:1000]))
        splits = [[name for _, name in legend], *(_split(line, mark) for mark in ",;\t| ")]
        choices += [(number, cells, len(cells) in (actions, width)) for cells in splits]
    best, most = [""] * width, -1
    source = 0
    for number, cells, fits in choices:
        # A short header leaves out the labels on the left; a long one may have remarks around it.
        end = max(width, max(action_columns(cells, world).values(), default=len(cells)) + 1)
        names = ([""] * width + cells[:end])[-width:]
        count = len(action_columns(names, world))
        if count > most and (fits or count == actions):
            best, most, source = names, count, 0 if fits else number
    order = action_columns(best, world)
    if source and sorted(order, key=order.__getitem__) != sorted(order):
        taken = ", ".join(world.actions[a].name for a in sorted(order, key=order.__getitem__))
        tell(f"The columns are taken as {taken}, from line {source}.")
    return best


def _check_positions(
    header: list[str],
    columns: list[int],
    named: dict[int, int],
    world: World,
    tell: Tell,
) -> None:
    """Columns that cannot go by name go by position, unless their names say otherwise."""
    names = [header[column] for column in columns if header[column]]
    if not len(names) == len(columns) == len(world.actions):
        return
    expected = ", ".join(action.name for action in world.actions)
    misplaced = [a for a, c in named.items() if c != columns[a] and header[c][1:]]
    if misplaced and 2 * len(named) >= len(columns) and not any(map(_has_digit, names)):
        raise QtuiError(
            f"The columns {', '.join(names)} neither name every action nor stand in the usual "
            f"order. Call them {expected}, in any order."
        )
    tell(f"The columns {', '.join(names)} are taken by position, as {expected}.")


def _is_row_numbers_in_any_order(rows: list[Row], column: int) -> bool:
    numbers = {_number(_cell(cells, column)) for _, cells in rows}
    return any(numbers == set(range(first, first + len(rows))) for first in (0, 1))


def _is_row_numbers_in_order(rows: list[Row], column: int) -> bool:
    first = _number(_cell(rows[0][1], column))
    return first in (0, 1) and all(
        _number(_cell(cells, column)) == count for count, (_, cells) in enumerate(rows, first == 1)
    )


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell)
    except ValueError:
        return None


def _count_numbers(cells: list[str]) -> int:
    return sum(_number(cell) is not None for cell in cells)


def _holds_numbers(cells: list[str], world: World) -> bool:
    """Whether it is mostly numbers, or has one for each action before a remark."""
    filled, actions = [cell for cell in cells if cell], len(world.actions)
    is_remarked = _count_numbers(filled[:actions]) == actions > 1
    return is_remarked or 2 * _count_numbers(filled) > len(filled) > 1


def _starts_with_column_numbers(rows: list[Row], world: World) -> bool:
    """Whether the first row is a header of 0, 1, 2..., as pandas writes one."""
    states, actions = world.table_shape
    filled = [cell for cell in rows[0][1] if _number(cell) is not None][-actions:]
    if len(rows) < 2 or set(map(_number, filled)) != set(range(actions)):
        return False
    # With no row to spare it is data, unless it is written unlike the rest and a row is missing.
    is_whole = all(map(str.isdecimal, filled)) and not "".join(rows[1][1]).isdecimal()
    return len(rows) != states or is_whole


def _read_cells(rows: list[Row], columns: list[int]) -> Table:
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
