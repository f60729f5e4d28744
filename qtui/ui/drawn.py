"""Widgets that draw themselves on a canvas, and refresh only the lines that changed."""

from typing import Protocol, cast

from rich.segment import Segment
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from qtui.render.canvas import Canvas, shorten
from qtui.render.palette import Palette


class _HasPalette(Protocol):
    palette: Palette


class Drawn(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._lines: list[list[Segment]] = []
        self._drawn_at: Size | None = None
        self._placed: Region | None = Region()

    @property
    def palette(self) -> Palette:
        return cast(_HasPalette, self.app).palette

    def draw(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def place(self, region: Region | None) -> None:
        """Move to a part of the screen, or for None out of sight."""
        if region != self._placed:
            self._placed, self.display = region, region is not None
            if region is not None:
                self.styles.offset = region.offset
                self.styles.width, self.styles.height = region.size

    def redraw(self) -> None:
        if self.display and self._drawn_at == (size := self.size):
            before, self._lines = self._lines, self._picture(size)
            lines = enumerate(zip(before, self._lines, strict=True))
            if changed := [Region(0, y, size.width, 1) for y, (old, new) in lines if old != new]:
                self.refresh(*changed)
        else:
            self._drawn_at = None
            if self.display:
                self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._drawn_at != (size := self.size):
            self._lines, self._drawn_at = self._picture(size), size
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if self._drawn_at and y < len(self._lines):
            return Strip(self._lines[y], self._drawn_at.width)
        return Strip([])

    def _picture(self, size: Size) -> list[list[Segment]]:
        canvas = Canvas(size.width, size.height, self.palette)
        self.draw(canvas)
        return canvas.lines()


def draw_frame(canvas: Canvas, title: str, hotkey: str = "", focused: bool = False) -> Canvas:
    """A border that carries a title and its key. Returns the inside."""
    palette = canvas.palette
    inside = canvas.frame(palette.accent if focused else palette.faint)
    x = canvas.put(1, 0, f" {hotkey}" if hotkey else "", palette.key, attrs="bold")
    attrs = "bold reverse" if focused and not palette.has_colour else "bold"
    title = shorten(title, canvas.width - x - 3)
    canvas.put(x, 0, f" {title} ", palette.accent if focused else None, attrs=attrs)
    return inside


def draw_tag(canvas: Canvas, y: int, text: str, ink: str | None = None) -> None:
    """A few words at the right end of a border."""
    if text:
        canvas.part(0, y, canvas.width - 1).align(
            "right", 0, f" {text} ", canvas.palette.muted if ink is None else ink
        )
