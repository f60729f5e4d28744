"""An environment's own picture of itself, as text with colour codes."""

from functools import lru_cache

from rich.cells import cell_len
from rich.color import Color
from rich.console import Console
from rich.segment import Segment
from rich.text import Text

from qtui.render.canvas import Canvas

_LONGEST = 20_000

Picture = list[list[Segment]]


@lru_cache(maxsize=8)
def read_picture(text: str) -> Picture:
    """Its lines, without blank ones at either end. Codes other than colours are dropped."""
    styled = Text.from_ansi(text[:_LONGEST].replace("\r\n", "\n"))
    styled.expand_tabs(8)
    lines = list(Segment.split_lines(styled.render(Console())))
    used = [y for y, line in enumerate(lines) if any(part.text.strip() for part in line)]
    return lines[used[0] : used[-1] + 1] if used else []


def size_of(picture: Picture) -> tuple[int, int]:
    widths = (cell_len("".join(part.text for part in line).rstrip()) for line in picture)
    return max(widths, default=0), len(picture)


def draw_picture(canvas: Canvas, picture: Picture) -> None:
    palette = canvas.palette
    for y, line in enumerate(picture[: canvas.height]):
        x = 0
        for text, style, _ in line:
            ink, paper = (_name(style.color), _name(style.bgcolor)) if style else (None, None)
            attrs = [a for a in ("bold", "reverse", "underline") if style and getattr(style, a)]
            if not palette.has_colour:
                ink, paper, attrs = None, None, attrs + ["reverse"] * bool(paper)
            elif paper and not ink:
                ink = palette.ink_on(paper)
            x = canvas.put(x, y, text, ink, paper, " ".join(attrs))


def _name(colour: Color | None) -> str | None:
    return None if colour is None or colour.is_default else colour.name
