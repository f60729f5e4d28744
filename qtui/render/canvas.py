"""A grid of cells to draw on."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Literal, Self

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style

from qtui.render.palette import Palette

Look = tuple[str, str, str]
"""Ink, paper, and attributes such as "bold underline"."""


class Canvas:
    """Text is drawn as it is, never as markup, and what falls outside is clipped."""

    def __init__(self, width: int, height: int, palette: Palette, paper: str | None = None) -> None:
        self.width, self.height, self.palette = max(width, 0), max(height, 0), palette
        blank = "", palette.paper if paper is None else paper, ""
        self._left = self._top = 0
        self._chars = [[" "] * width for _ in range(height)]
        self._looks: list[list[Look]] = [[blank] * width for _ in range(height)]

    def part(self, x: int, y: int, width: int | None = None, height: int | None = None) -> Self:
        """A window on the same cells. By default it reaches to the far edges."""
        part = object.__new__(type(self))  # copy.copy takes five times as long
        vars(part).update(vars(self))
        x, y = max(x, 0), max(y, 0)
        part._left, part._top = self._left + x, self._top + y
        part.width = max(0, min(self.width - x, self.width if width is None else width))
        part.height = max(0, min(self.height - y, self.height if height is None else height))
        return part

    def put(
        self,
        x: int,
        y: int,
        text: str,
        ink: str | None = None,
        paper: str | None = None,
        attrs: str = "",
    ) -> int:
        """Write from (x, y), and return the column after the text. No paper keeps what is there."""
        cells = cells_of(text)
        end = x + len(cells)
        start, stop = x if x > 0 else 0, end if end < self.width else self.width
        if 0 <= y < self.height and start < stop:
            span, looks = slice(self._left + start, self._left + stop), self._looks[self._top + y]
            self._chars[self._top + y][span] = cells[start - x : stop - x]
            ink = self.palette.text if ink is None else ink
            if paper is None:
                looks[span] = [(ink, look[1], attrs) for look in looks[span]]
            else:
                looks[span] = [(ink, paper, attrs)] * (stop - start)
        return end

    def align(
        self,
        side: Literal["centre", "right"],
        y: int,
        text: str,
        ink: str | None = None,
        paper: str | None = None,
        attrs: str = "",
    ) -> int:
        """Write a line in the middle or at the right, and return the column where it starts."""
        spare = self.width - cell_len(text)
        x = spare // 2 if side == "centre" else spare
        self.put(x, y, text, ink, paper, attrs)
        return x

    def fill(self, paper: str, attrs: str = "") -> None:
        for y in range(self.height):
            self.put(0, y, " " * self.width, "", paper, attrs)

    def frame(self, ink: str) -> Self:
        """Draw a border, and return the part inside it."""
        bar = "─" * (self.width - 2)
        self.put(0, 0, f"╭{bar}╮", ink)
        self.put(0, self.height - 1, f"╰{bar}╯", ink)
        for y in range(1, self.height - 1):
            self.put(0, y, "│", ink)
            self.put(self.width - 1, y, "│", ink)
        return self.part(1, 1, self.width - 2, self.height - 2)

    def lines(self) -> list[list[Segment]]:
        return [list(_segments(*line)) for line in zip(self._chars, self._looks, strict=True)]

    def __str__(self) -> str:
        return "\n".join("".join(line).rstrip() for line in self._chars)


@lru_cache(maxsize=4096)
def cells_of(text: str) -> str | list[str]:
    """One item a column: a wide character is followed by "", and an accent joins its letter."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else "?" for char in text)
    if text.isascii() or (cell_len(text) == len(text) and max(text) < "\u2e80"):
        return text
    cells: list[str] = []
    for char in text:
        if width := cell_len(char):
            cells += [char, ""][:width]
        elif cells:
            cells[-1] += char
    return cells


def shorten(text: str, width: int) -> str:
    """To `width` columns, of which a wide character takes two."""
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, max(width - 1, 0)).rstrip() + "…"


def _segments(chars: list[str], looks: list[Look]) -> Iterator[Segment]:
    start = 0
    for look, run in groupby(looks):
        stop = start + len(list(run))
        yield Segment("".join(chars[start:stop]), _style(look))
        start = stop


@lru_cache(maxsize=4096)
def _style(look: Look) -> Style:
    ink, paper, attrs = look
    return Style.parse(f"{attrs} {ink or 'default'} on {paper or 'default'}")
