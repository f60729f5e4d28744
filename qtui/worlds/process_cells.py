"""The cells of a process's CSV, by column, however a spreadsheet or a person has laid them out."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from qtui.arrays import Table
from qtui.errors import QtuiError, nearest
from qtui.text import MEGABYTE

MAX_ROWS = 4_000_000
_NEEDED = ("state", "action", "next", "probability", "reward")
_ALSO_CALLED = {
    "state": "s from currentstate",
    "action": "a",
    "next": "s' s2 to nextstate newstate",
    "probability": "p t prob chance",
    "reward": "r",
    "spread": "sd std sigma",
}
_COLUMNS = {word: name for name, words in _ALSO_CALLED.items() for word in (name, *words.split())}
_REMARKS = re.compile(r"(?i)(note|remark|comment)s?|Unnamed: \d+|")
_LINES_ABOVE_HEADER = 30
_MAP_ROW = re.compile(r"[._#S][\s,;]*[._#][\s,;]*[._#]")


class CsvRows(NamedTuple):
    lines: list[int]
    """Each row's line in the file, for messages."""
    columns: dict[str, list[str]]

    def error(self, row: int | np.integer[Any], cause: str) -> QtuiError:
        return QtuiError(f"Row {self.lines[row]}: {cause}")

    def numbers(self, name: str, read: Callable[[str], float]) -> Table:
        known, cells = {}, self.columns[name]
        for cell in dict.fromkeys(cells):
            try:
                known[cell] = read(_plain_number(cell))
            except QtuiError as error:
                raise self.error(cells.index(cell), f"in {name}, {error}") from None
        return np.fromiter(map(known.__getitem__, cells), np.float64, len(cells))


def _plain_number(cell: str) -> str:
    # For wide digits and for ½; but 1½ and 10² must not become 11/2 and 102.
    if re.search(r"\d[\xbc-\xbe\u2150-\u215e\xb2\xb3\xb9\u2070-\u2079]", cell):
        return cell
    return unicodedata.normalize("NFKC", cell).replace(unicodedata.lookup("FRACTION SLASH"), "/")


def rows_in(text: str) -> tuple[CsvRows, dict[str, int]]:
    """The rows; and each name that stands alone on a row, as an ending may, with its line."""
    if text.count("\n") > MAX_ROWS:
        raise QtuiError(f"It has more rows than the limit of {MAX_ROWS:,}.")
    above, delimiter, header = _header_in(text)
    places = {name: place for place, name in enumerate(header) if name}
    source = io.StringIO(text, newline=None)
    lines = (re.sub(r"\s+", " ", line.strip()) for line in source) if delimiter == " " else source
    reader = csv.reader(islice(lines, above, None), delimiter=delimiter, skipinitialspace=True)
    rows, alone = CsvRows([], {name: [] for name in places}), {}
    state, action, reached = (places[name] for name in _NEEDED[:3])
    appenders = [(place, rows.columns[name].append) for name, place in places.items()]
    last, width = [""] * len(header), len(header)
    one_copy_of = dict[str, str]().setdefault  # a name may be repeated on millions of rows
    try:
        for raw in reader:
            cells = [*map(str.strip, raw)]
            if len(cells) != width or not cells[reached] or not (cells[state] and cells[action]):
                filled = [cell for cell in cells if cell.strip("-: ")]
                if not filled or (filled[0].startswith(("#", "```")) and len(filled) < 5):
                    continue
                cells += [""] * (width - len(cells))
                if filled == [cells[state]]:
                    alone[filled[0]] = line = above + reader.line_num
                    _refuse_a_row_in_one_cell(filled[0], line)
                    continue
                _complete(cells, last, places, width, above + reader.line_num)
            if cells[reached].startswith("--") and not cells[state].strip("-: "):
                continue  # the rule under a Markdown heading
            if cells[state][0] == "#" and " " in cells[state]:
                continue
            rows.lines.append(above + reader.line_num)
            for place, append in appenders:
                append(one_copy_of(cell := cells[place], cell))
            last = cells
    except csv.Error as error:
        raise QtuiError(f"Row {above + reader.line_num}: {error}.") from error
    if not rows.lines:
        raise QtuiError("It has a header and no rows.")
    return rows, alone


def _refuse_a_row_in_one_cell(cell: str, line: int) -> None:
    if "\n" in cell:
        first = line - cell.count("\n")
        raise QtuiError(f"Row {first}: a quotation mark is not closed on its line.")
    words = re.split(r"[\s,;|]+", cell)
    if len(words) >= len(_NEEDED) and all(re.fullmatch(r"[-+−\d./%]+", w) for w in words[-2:]):
        raise QtuiError(
            f"Row {line} is all in one cell. Separate its cells as the header's are, "
            "with no quotes round the row."
        )


def _complete(
    cells: list[str], last: list[str], places: dict[str, int], width: int, line: int
) -> None:
    """A blank state or action is the one above, as merged cells are saved."""
    if any(cells[width:]):
        raise QtuiError(
            f"Row {line} has {len(cells)} cells, and the header {width}. "
            "Put quotes round a name or a number that has a comma."
        )
    if not cells[places["state"]]:
        for name in ("state", "action"):
            cells[places[name]] = cells[places[name]] or last[places[name]]
    for name in _NEEDED[:3]:
        if not cells[places[name]]:
            raise QtuiError(f"Row {line}: its {name} is empty.")


def _header_in(text: str) -> tuple[int, str, list[str]]:
    """The header's line number, its delimiter and its columns. Titles may stand above it."""
    lines = islice(io.StringIO(text[:MEGABYTE], newline=None), _LINES_ABOVE_HEADER)
    tried = [
        (number, delimiter, _headings(line, delimiter))
        for number, line in enumerate(lines, 1)
        for delimiter in ",;\t| "
    ]
    number, delimiter, cells = max(
        tried, key=lambda each: len({*map(_column, each[2])} - {None}), default=(0, "", [])
    )
    names = [*map(_column, cells)]
    if len({*names} - {None}) < 3:
        hint = " If it is a map, use --env grid --map FILE." * bool(_MAP_ROW.search(text[:1000]))
        raise QtuiError(f"It needs a header that names its columns: {', '.join(_NEEDED)}.{hint}")
    for cell, name in zip(cells, names, strict=True):
        if not name and not _REMARKS.fullmatch(cell.strip()):
            raise QtuiError(
                f"Row {number}: there is no column called {cell.strip()[:40]!r}."
                f"{nearest(cell.lower(), _ALSO_CALLED)} They are {', '.join(_NEEDED)} and spread."
            )
    for name in _ALSO_CALLED:
        if names.count(name) > 1 or (name in _NEEDED and name not in names):
            how = "twice" if name in names else "missing"
            raise QtuiError(f"Row {number}: the column {name} is {how}.")
    return number, delimiter, [name or "" for name in names]


def _headings(line: str, delimiter: str) -> list[str]:
    """Without quotes or Markdown round them, though the heading s' keeps its prime."""
    line = re.sub(r"\([^()]*\)", "", line[:1000])  # a unit, or the arguments of T(s,a,s')
    cells = line.strip("\n#").split(None if delimiter == " " else delimiter)
    return ["s'" if cell.strip() == "s'" else cell.strip("\"'*` ") for cell in cells]


def _column(cell: str) -> str | None:
    return _COLUMNS.get(re.sub(r"[\s_-]", "", re.sub("[\u2032\u2019]", "'", cell.lower())))
