"""Maps of a lake, in the forms that people type, paste and save."""

import math
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from gymnasium.envs.toy_text.frozen_lake import MAPS, generate_random_map

from qtui.errors import QtuiError, about_file
from qtui.text import decode, read_bytes

Rows = tuple[str, ...]

MAX_SIDE = 256
_MAX_MEGABYTES = 1
_TILES = "SFHG"
_FORMS = "Use 4x4, 8x8, random:SIZE[:SEED], rows such as SFF/FHG, or a file."
_COLOUR_CODE = re.compile(r"(\x1b|\\x1b|\\033)?\[\d+(;\d+)*m")
_PYTHON_NOISE = re.compile(
    r"""^\s*[\w.]+\s*(:[^=]*)?=|(np\.|numpy\.)?(as)?array\(|dtype=\S+|\bb(?=['"])|["']?\w+["']?:"""
)
_ROW_BREAK = re.compile(r"""/|\][\s,]*\[|(?<=\w\w['"])[\s,]+(?=['"]\w\w)""")
_PUNCTUATION = re.compile(r"""[\s,;|'"\[\](){}`]""")
_GYMNASIUM_CAPTION = re.compile(r"[\s'\"]*\((Left|Down|Right|Up)\)\s*")


def read_map(raw: Any) -> str:
    """The usual spelling of a map: a name, `random:SIZE:SEED`, or rows joined by slashes."""
    if isinstance(raw, list | tuple):
        raw = "\n".join(
            "".join(map(str, row)) if isinstance(row, list) else str(row) for row in raw
        )
        raw += "/"
    text = str(raw).strip()
    if text.lower() in MAPS:
        return text.lower()
    if re.match(r"random(:|$)", text.lower()):
        return "random:{}:{}".format(*_size_and_seed(text))
    if isinstance(raw, Path) or _names_a_file(text):
        path = Path(text).expanduser()
        with about_file(path):
            return spell(parse_rows(decode(read_bytes(path, _MAX_MEGABYTES))))
    if not text or re.fullmatch(r"\d+x\d+", text):
        raise QtuiError(f"There is no map called {text!r}. {_FORMS}")
    return spell(parse_rows(text))


def spell(rows: Rows) -> str:
    return "/".join(rows) + ("/" if len(rows) == 1 else "")


@lru_cache(maxsize=8)
def rows_of(spelling: str, ice: float) -> Rows:
    """The tiles of a map that `read_map` has spelled."""
    if spelling in MAPS:
        return tuple(MAPS[spelling])
    if spelling.startswith("random:"):
        size, seed = _size_and_seed(spelling)
        return tuple(generate_random_map(size, ice, seed))
    return tuple(spelling.rstrip("/").split("/"))


def square_side(text: str) -> int:
    """The side of the square that one unbroken string of tiles is read as, or 0."""
    side = math.isqrt(len(text))
    return side if side > 2 and side**2 == len(text) and not text.upper().strip(_TILES) else 0


def parse_rows(text: str) -> Rows:
    if len(text) > _MAX_MEGABYTES << 20:
        raise _too_large("The map is")
    rows = [row for line in _map_lines(text) for row in _rows_in(line)]
    if (
        len(rows) == 1
        and len(words := re.findall(r"\w\w+", text.upper())) > 1
        and "".join(words) == rows[0]
    ):
        rows = words  # rows with only spaces or commas between them
    if len(rows) == 1 and "/" not in text and (side := square_side(rows[0])):
        rows = re.findall(f".{{{side}}}", rows[0])
    return check_rows(tuple(rows))


def check_rows(rows: Rows) -> Rows:
    if not rows:
        raise QtuiError(f"The map has no rows. {_FORMS}")
    if len(rows) > MAX_SIDE or len(rows[0]) > MAX_SIDE:
        raise _too_large(f"The map, at {len(rows)}x{len(rows[0])}, is")
    for number, row in enumerate(rows, 1):
        if wrong := re.search(f"[^{_TILES}]", row):
            raise QtuiError(
                f"Map row {number}, column {wrong.start() + 1}: {wrong[0]!r} is not a tile. "
                "Use S (start), F (ice), H (hole) or G (goal)."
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


def _map_lines(text: str) -> list[str]:
    """The lines that hold tiles: not comments, captions, or a title above the map."""
    lines = [
        line.split("#")[0] for line in _COLOUR_CODE.sub("", text).replace("\\n", "\n").splitlines()
    ]
    lines = [line for line in lines if _rows_in(line) and not _GYMNASIUM_CAPTION.fullmatch(line)]
    while len(lines) > 1 and _is_title(lines[0], width=len(_rows_in(lines[-1])[-1])):
        del lines[0]
    return lines


def _rows_in(line: str) -> list[str]:
    parts = _ROW_BREAK.split(_PYTHON_NOISE.sub("", line))
    return [row for part in parts if (row := _PUNCTUATION.sub("", part).upper())]


def _is_title(line: str, width: int) -> bool:
    """Prose, as opposed to a row with mistakes in it, which must never be dropped."""
    letters = "".join(_rows_in(line))
    tiles = sum(letter in _TILES for letter in letters)
    if len(letters) == width:
        numbers_the_columns = letters.isdecimal() and len(set(letters)) == len(letters)
        return numbers_the_columns or (tiles < width / 2 and bool(re.search("[a-z]{3}", line)))
    return tiles < len(letters) / 2


def _names_a_file(text: str) -> bool:
    if "\n" in text or len(text) > 1000 or not text.upper().strip(_TILES + "/ "):
        return False
    looks_like_a_path = re.search(r"\.\w+$|^[.~/]|[a-eij-rt-z]{2}\w*(/|$)", text) and not re.search(
        "['\"]", text
    )
    return bool(looks_like_a_path) or (len(text) < 255 and Path(text).exists())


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
