"""A class's files: finding them in folders, and the CSV of their grades."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from qtui.files.atomic import replacing

COLUMNS = (
    *("file", "world", "gamma", "score", "exact", "best", "value_error", "costly_count"),
    *("costly_states", "optimal_for", "mean", "deviation", "episodes", "notices", "error"),
)
# A spreadsheet may have saved it again, with other separators and quotes.
_HEADINGS = re.compile(rb"\W*" + rb"\W+".join(name.encode() for name in COLUMNS[:4]))
_LIKE_A_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def files_in(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """At any depth, with 2 before 10. An empty or unreadable folder stands for itself."""
    entries = []
    with suppress(OSError):
        entries = [p for p in folder.iterdir() if not p.name.startswith((".", "__MACOSX"))]
    if not entries:
        yield folder
    above |= {folder.resolve()}
    for path in sorted(entries, key=_natural):
        if not path.is_dir():
            yield path
        elif path.resolve() not in above:
            yield from files_in(path, above)


def _natural(path: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"(\d+)", path.name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name


def is_grade_sheet(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return bool(_HEADINGS.match(file.read(64)))
    return False


def write_grade_sheet(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    sheet = io.StringIO()
    writer = csv.DictWriter(sheet, COLUMNS)
    writer.writeheader()
    writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)
    text = sheet.getvalue()
    with replacing(path) as file:
        # Without a byte order mark, Excel garbles a name such as José.
        file.write(text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace"))


def _cell(value: Any) -> Any:
    """A spreadsheet would take some text for a formula."""
    return f"'{value}" if isinstance(value, str) and _LIKE_A_FORMULA.match(value) else value
