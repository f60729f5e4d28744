"""Maps of a gridworld: `.` is floor, `#` a wall, `S` a start, and a number an exit that pays it."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from qtui.errors import QtuiError
from qtui.settings.setting import LARGEST
from qtui.text import number_in

Tiles = tuple[tuple[str, ...], ...]

FLOOR, WALL, START = ".", "#", "S"
MAX_SIDE = 256
_ALSO_WRITTEN = {"_": FLOOR, "·": FLOOR, "…": FLOOR, "s": START}
_HELP = "Use . (floor), # (wall), S (start), or a number for an exit that pays it."
_UNSPACED = re.compile(r"(?!.*\d\d)(?![-+]?\d*\.?\d+\.?$)([._#Ss]|-?\d){2,}")
"""A row of one-digit exits and other tiles with nothing between them, such as S.#-1."""
_ROW_BREAK = re.compile(r"\r\n?|\n|/|\][\s,]*\[")
_EMPTY_LINE = re.compile(r"\n[ \t\r,;]*\n")


def usual_step_limit(rows: Sequence[Sequence[str]]) -> int:
    """For a grid or a lake."""
    return max(100, 25 * max(len(rows), len(rows[0])))


def is_like_a_grid(text: str) -> bool:
    """Whether it has more of a grid's tiles than of a lake's."""
    words = re.findall(r"[\w.#+-]+", text.upper())
    of_a_lake = sum(len(word.replace("S", "")) for word in words if not word.strip("SFHG"))
    of_a_grid = [word for word in words if not word.strip("._#S+-0123456789")]
    return len("".join(of_a_grid)) > 1 + of_a_lake and not "".join(of_a_grid).isdecimal()


def spell_grid(tiles: Tiles) -> str:
    return "/".join(" ".join(row) for row in tiles)


@lru_cache(maxsize=8)
def tiles_of(spelling: str) -> Tiles:
    return tuple(tuple(row.split()) for row in spelling.split("/"))


def parse_grid(text: str, tell: Callable[[str], None]) -> Tiles:
    text = re.sub(r"^\s*\w+\s*=\s*(?=\[)", "", text).replace("\\n", "\n")
    if "[" in text:  # a Python list, in which a blank is floor
        text = re.sub(r"""(['"]) ?\1""", FLOOR, text)
    rows = [(line, cells) for line in _ROW_BREAK.split(text) if any(cells := _cells(line))]
    for end in (0, -1):
        while len(rows) > 1 and _is_prose(rows[end][1]):
            tell(f"The line {rows.pop(end)[0].strip(' ,;')[:40]!r} is taken as a title, not a row.")
    filled = [column for _, cells in rows for column, cell in enumerate(cells) if cell]
    margins = slice(min(filled, default=0), max(filled, default=0) + 1)
    tiles = [cells[margins] for _, cells in rows]
    if len(tiles) > MAX_SIDE or margins.stop - margins.start > MAX_SIDE:
        raise QtuiError(f"The map is larger than the limit of {MAX_SIDE}x{MAX_SIDE}.")
    grid = check_grid(
        tuple(
            tuple(read_tile(cell, row, column) for column, cell in enumerate(cells, 1))
            for row, cells in enumerate(tiles, 1)
        )
    )
    if _EMPTY_LINE.search(text, text.find(rows[0][0]), text.rfind(rows[-1][0])):
        tell("An empty row is passed over. If it is floor, fill it with dots.")
    if not any(FLOOR in row for row in grid) and sum(row.count("0") for row in grid) > 1:
        tell("A 0 is an exit that pays nothing. For floor, write a dot.")
    if len(top := grid[0]) > 2 and top in (_counting(0, len(top)), _counting(1, len(top))):
        tell("Row 1 is read as exits. If it only numbers the columns, delete it.")
    return grid


def _counting(first: int, count: int) -> tuple[str, ...]:
    return tuple(map(str, range(first, first + count)))


def check_grid(tiles: Tiles) -> Tiles:
    for number, row in enumerate(tiles, 1):
        if len(row) != len(tiles[0]):
            raise QtuiError(
                f"Map row {number} has {len(row)} tiles and row 1 has {len(tiles[0])}. "
                "Make them equally long, with spaces between the tiles."
            )
    if not any(FLOOR in row or START in row for row in tiles):
        raise QtuiError(f"The map has nowhere to stand. {_HELP}")
    return tiles


def _cells(line: str) -> list[str]:
    line = re.sub(r"^[\s\[]*\[|\][\s\],]*$|`", "", line).strip(" |")
    if "[" in line or re.fullmatch(r"[-:| ]*", line):  # or the rule under a Markdown heading
        line = line.strip("-:| ")
    delimiter = next((delimiter for delimiter in ";\t|," if delimiter in line), None)
    cells = [cell.strip(" '\"\xa0") for cell in line.split(delimiter)]
    if delimiter == "," and not cells[-1] and "'" in line:
        cells.pop()
    if len(filled := [*filter(None, cells)]) == 1 and not _is_prose(filled):
        if _UNSPACED.fullmatch(filled[0]):
            return re.findall(r"-?\d|.", filled[0])
        return filled[0].split() if " " in filled[0] else cells
    return cells


def _is_prose(cells: list[str]) -> bool:
    """As opposed to a row with mistakes, which must never be dropped."""
    words = " ".join(cells).split()
    long_words = sum(bool(re.search(r"[^\W\d_]{2}", word)) for word in words)
    is_labelled = any(re.search(r"\w\w:$", word) for word in words[:2])
    is_wordy = is_labelled or 2 * long_words >= len(words) > 0
    return is_wordy and not {FLOOR, "_", START} & {*words}


def read_tile(cell: str, row: int, column: int) -> str:
    if (tile := _ALSO_WRITTEN.get(cell, cell)) in (FLOOR, WALL, START):
        return tile
    try:
        pays = number_in(cell)
    except QtuiError as error:
        cause = str(error).replace("a number", "a tile")
        is_several = len(cell) > 1 and re.search(r"[.#_]|^S\b", cell)
        hint = "Put spaces between tiles, and / between rows. " if is_several else ""
        raise QtuiError(f"Map row {row}, column {column}: {cause} {hint}{_HELP}") from None
    if abs(pays) > LARGEST:
        raise QtuiError(f"Map row {row}, column {column}: an exit pays at most {LARGEST:,.0f}.")
    return repr(pays + 0.0).removesuffix(".0")
