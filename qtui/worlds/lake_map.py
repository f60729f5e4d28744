"""Maps of a lake, in the forms that people type, paste and save."""

import math
import os
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from gymnasium.envs.toy_text.frozen_lake import MAPS, generate_random_map

from qtui.errors import QtuiError, about_file
from qtui.settings import Setting
from qtui.text import MEGABYTE, decode, read_bytes, user_path
from qtui.worlds.grid_map import MAX_SIDE, is_like_a_grid, parse_grid, spell_grid

Rows = tuple[str, ...]

_MAX_MEGABYTES = 1
_TILES = "SFHG"
_BLANK = " "
"""Stands for an empty cell, so that the tiles after it keep their columns."""
_FORMS = "Use 4x4, 8x8, random:SIZE[:SEED], rows such as SFF/FHG, or a file."
_COLOUR_CODE = re.compile(r"(\x1b|\\x1b|\\033)?\[\d+(;\d+)*m")
_PYTHON_NOISE = re.compile(
    r"""^\s*[\w.]+\s*(:[^=]*)?=|(np\.|numpy\.)?(as)?array\(|dtype=\S+|\bb(?=['"])|["']?\w+["']?:"""
)
_COMMENT = re.compile(r"(^|\s)#(?!( [SFHG#])+\s*$)(\s.*|$|\w+ \w\w.*)")
_PATH = re.compile(r"\.\w+$|^[.~/]|[a-eij-rt-z]{2}\w*(/|$)")
"""An extension, a leading dot, or a word that is not made of tiles."""
_NO_PATH = re.compile(r"""['"]|(^|[ /])[._#] |[^/]\.\.|\.\.[^/]""")
"""The quotes of code, or a grid's tiles."""
_FOR_WALLS = ' For walls, use --env grid, with a map such as "S . #/. . 1".'
_ROW_BREAK = re.compile(r"""/|\][\s,]*\[|(?<=\w\w['"])[\s,]+(?=['"]\w\w)""")
_MAP_BREAK = re.compile(r"""[:=]|(?<=\w\w['"])[\s,]*[\])]|\]\s*\]""")
"""A new name, or the end of a list of rows."""
_PUNCTUATION = re.compile(r"""[\s,;|'"\[\](){}`]""")
_GYMNASIUM_CAPTION = re.compile(r"[\s'\"]*\((Left|Down|Right|Up)\)\s*")


class Spelling(str):
    """A map's text, with what its author should know about how it was read."""

    notes: list[str]


def read_map(raw: Any) -> str:
    """The usual spelling of a map: a name, `random:SIZE:SEED`, or rows joined by slashes."""
    if isinstance(raw, Spelling):
        return raw
    if isinstance(raw, list | tuple):
        raw = "\n".join(_joined(row) if isinstance(row, list | tuple) else str(row) for row in raw)
        raw += "/"
    text = str(raw).strip()
    if text.lower() in MAPS:
        return text.lower()
    if re.match(r"random(:|$)", text.lower()):
        return "random:{}:{}".format(*_size_and_seed(text))
    if isinstance(raw, Path) or _names_a_file(text):
        path = user_path(text)
        with about_file(path):
            return _spelled(decode(read_bytes(path, _MAX_MEGABYTES)))
    if not text or re.fullmatch(r"\d+x\d+", text):
        hint = f" Did you mean random:{text.partition('x')[0]}?" if text else ""
        raise QtuiError(f"There is no map called {text!r}.{hint} {_FORMS}")
    return _spelled(str(raw))


MAP = Setting(
    "map",
    "4x4",
    "A lake (4x4, 8x8, random:SIZE[:SEED], rows such as SFF/FHG) or a grid; or a file of one.",
    read=read_map,
    suggestions={
        "4x4": "Gymnasium's small lake",
        "8x8": "Gymnasium's large lake",
        "random:6:0": "a random lake: size 6, seed 0",
        "random:16:0": "a random lake: size 16, seed 0",
    },
    metavar="MAP",
)


def _joined(cells: Sequence[Any]) -> str:
    words = [str(cell).strip() or "." for cell in cells]
    return ("" if all(map(str.isalpha, words)) else " ").join(words)


def is_a_lake(spelling: str) -> bool:
    return spelling in MAPS or spelling.startswith("random:") or "G" in spelling


def _spelled(text: str) -> Spelling:
    """As a lake, or else as a grid. No text is both, since a lake has a G and a grid cannot."""
    notes: list[str] = []
    try:
        spelling = Spelling(spell(parse_rows(text, notes.append)))
    except QtuiError as error:
        if len(text) > _MAX_MEGABYTES * MEGABYTE or not is_like_a_grid(text):
            if re.search(r"(?m)\b[SFHG] #\s*$", text) and _FOR_WALLS not in str(error):
                raise QtuiError(f"{error}{_FOR_WALLS}") from None  # it was taken as a comment
            raise
        notes.clear()
        spelling = Spelling(spell_grid(parse_grid(text, notes.append)))
    spelling.notes = notes
    return spelling


def spell(rows: Rows) -> str:
    return "/".join(rows) + ("/" if len(rows) == 1 else "")


@lru_cache(maxsize=8)
def rows_of(spelling: str, ice: float) -> Rows:
    """The tiles of a map that `read_map` has spelled."""
    if spelling in MAPS:
        return tuple(MAPS[spelling])
    if not is_a_lake(spelling):
        raise QtuiError("That map is a gridworld's, and not a lake's. Add --env grid.")
    if spelling.startswith("random:"):
        size, seed = _size_and_seed(spelling)
        return tuple(generate_random_map(size, ice, seed))
    return tuple(spelling.rstrip("/").split("/"))


def parse_rows(text: str, tell: Callable[[str], None] = lambda note: None) -> Rows:
    if len(text) > _MAX_MEGABYTES * MEGABYTE:
        raise _too_large("The map is")
    plain = _COLOUR_CODE.sub("", text).replace("\\n", "\n")
    every_line = [
        "" if _GYMNASIUM_CAPTION.fullmatch(line) else _COMMENT.sub("", line)
        for line in plain.splitlines()
    ]
    _refuse_a_second_map(every_line)
    numbers = [number for number, line in enumerate(every_line) if _rows_in(line)]
    if not all(
        _is_title(every_line[number]) or _has_no_tile(every_line[number]) for number in numbers
    ):
        while _is_title(title := every_line[numbers[0]]):
            tell(f"The line {title.strip()[:40]!r} is taken as a title, not a row.")
            del numbers[0]
    lines = every_line[numbers[0] : numbers[-1] + 1] if numbers else []
    if any(re.fullmatch(r"[,;]{2,}", line) for line in lines):
        tell("A row of empty cells is passed over. If it is ice, fill it with F.")
    rows = _without_margins([row for line in lines for row in _rows_in(line)])
    if len(rows) == 1 and "/" not in text and _BLANK not in rows[0]:
        rows = _split_into_rows(lines[0], rows[0], tell)
    return check_rows(tuple(rows))


def _refuse_a_second_map(lines: list[str]) -> None:
    """A map may have several starts and goals, but not in parts that are each a whole map."""
    parts: list[tuple[int, set[str]]] = []
    is_new = True
    for number, line in enumerate(lines, 1):
        for index, piece in enumerate(_MAP_BREAK.split(line)):
            rows = _rows_in(re.sub(r"""["']?\b\w*[^\WSFHGsfhgb]\w*["']?""", "", piece))
            if rows and (is_new or index):
                parts.append((number, set()))
            if rows:
                parts[-1][1].update(*rows)
            is_new = not rows
    whole = [number for number, tiles in parts if tiles >= {"S", "G"}]
    if len(whole) > 1:
        raise QtuiError(
            f"There is more than one map here: a second begins on line {whole[1]}. Keep only one."
        )
    words = [found for line in lines if (found := re.findall(r"\b[SFHG]{2,}\b", line.upper()))]
    if len(words) > 1 and len({len(found) for found in words}) == 1 and "/" not in "".join(lines):
        beside = [set("".join(column)) >= {"S", "G"} for column in zip(*words, strict=True)]
        if sum(beside) > 1:
            raise QtuiError("There is more than one map here, side by side. Keep only one.")


def _without_margins(rows: list[str]) -> list[str]:
    """A map need not begin in a spreadsheet's first column."""
    start = min((len(row) - len(row.lstrip(_BLANK)) for row in rows), default=0)
    end = max((len(row.rstrip(_BLANK)) for row in rows), default=0)
    return [row[start:end] for row in rows]


def _split_into_rows(line: str, tiles: str, tell: Callable[[str], None]) -> list[str]:
    """One line may be rows with spaces or commas between them, or a square with nothing."""
    if len(words := re.findall(r"\w\w+", line.upper())) > 1 and "".join(words) == tiles:
        return words
    side = math.isqrt(len(tiles))
    if len(tiles) == 4:
        tell(f"The map is read as one row of 4. For 2x2, write {tiles[:2]}/{tiles[2:]}.")
    if side < 3 or side**2 != len(tiles):
        return [tiles]
    tell(f"The map is read as {side}x{side}. End it with / for a single row.")
    return re.findall(f".{{{side}}}", tiles)


def check_rows(rows: Rows) -> Rows:
    if not rows:
        raise QtuiError(f"The map has no rows. {_FORMS}")
    if len(rows) > MAX_SIDE or len(rows[0]) > MAX_SIDE:
        raise _too_large(f"The map, at {len(rows)}x{len(rows[0])}, is")
    for number, row in enumerate(rows, 1):
        if wrong := re.search(f"[^{_TILES}]", row):
            cause = "the cell is empty" if wrong[0] == _BLANK else f"{wrong[0]!r} is not a tile"
            hint = _FOR_WALLS if "#" in "".join(rows) else ""
            raise QtuiError(
                f"Map row {number}, column {wrong.start() + 1}: {cause}. "
                f"Use S (start), F (ice), H (hole) or G (goal).{hint}"
            )
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise QtuiError(
                f"Map row {number}, column {min(len(row), len(rows[0])) + 1}: this row has "
                f"{len(row)} tiles and row 1 has {len(rows[0])}. Make them equally long."
            )
    for tile, name in (("S", "start"), ("G", "goal")):
        if not any(tile in row for row in rows):
            raise QtuiError(f"The map has no {name}. Mark one tile with {tile}.")
    return rows


def _rows_in(line: str) -> list[str]:
    parts = _ROW_BREAK.split(_PYTHON_NOISE.sub("", line))
    return [row for part in parts if (row := _tiles_in(part)).strip(_BLANK)]


def _tiles_in(row: str) -> str:
    delimiter = next((each for each in ",;|\t" if each in row), ",")
    cells = [_PUNCTUATION.sub("", cell).upper() for cell in row.split(delimiter)]
    is_a_tile_a_cell = all(len(cell) < 2 for cell in cells)
    return "".join(cell or _BLANK * is_a_tile_a_cell for cell in cells)


def _has_no_tile(line: str) -> bool:
    return set("".join(_rows_in(line))).isdisjoint(_TILES)


def _is_title(line: str) -> bool:
    """Prose or column numbers, as opposed to a row with mistakes, which must never be dropped."""
    letters = "".join(_rows_in(line)).replace(_BLANK, "")
    numbers = re.findall(r"\d+", line)
    if letters.isdecimal():
        first = int(numbers[:1] == ["1"])
        return len(numbers) > 1 and numbers == [str(first + n) for n in range(len(numbers))]
    others = [letter for letter in letters if letter not in _TILES]
    is_varied = len(set(others)) > 2 or (len(set(others)) > 1 and bool(numbers))
    return is_varied and 2 * len(others) > len(letters) and bool(re.search(r"\w\w", line))


def _names_a_file(text: str) -> bool:
    if not text.isprintable() or len(text) > 1000 or not text.upper().strip(_TILES + "/ "):
        return False
    if re.fullmatch(r"[-+−\d\s._#SsGge/,;]+", text):  # a grid
        return False
    looks_like_a_path = _PATH.search(text) and not _NO_PATH.search(text)
    return os.path.exists(text) or bool(looks_like_a_path)  # noqa: PTH110


def _size_and_seed(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"random:(\d{1,18})(?::(\d{1,18}))?", text.lower())
    if not match:
        raise QtuiError("A random map needs a size, and may have a seed: random:12 or random:12:7.")
    size = int(match[1])
    if size > MAX_SIDE:
        raise _too_large(f"The map, at {size}x{size}, is")
    if size < 2:
        raise QtuiError("A random map needs a size of at least 2, for a start and a goal.")
    return size, int(match[2] or 0)


def _too_large(subject: str) -> QtuiError:
    return QtuiError(f"{subject} larger than the limit of {MAX_SIDE}x{MAX_SIDE}.")
