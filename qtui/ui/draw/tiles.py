"""One tile of a board, at whatever size there is room for."""

from functools import lru_cache
from typing import NamedTuple

from qtui.text import fit
from qtui.ui.draw.canvas import Canvas

AGENT, FOOTPRINT = "●", "•"


class Tile(NamedTuple):
    paper: str
    ink: str
    arrows: str
    """Or the word for a tile that has none, such as a hole."""
    number: float | None = None
    around: tuple[tuple[str, float], ...] = ()
    """Each action's glyph and number."""
    badge: str = ""
    costly: bool = False
    selected: bool = False
    has_agent: bool = False
    on_path: bool = False


@lru_cache(maxsize=1024)
def squeeze(arrows: str, room: int) -> str:
    """Ties are shown as ties, however little room there is."""
    if len(arrows) <= room:
        return arrows
    if arrows.isalpha() and len(arrows) > 3:
        return arrows[0].upper()
    return {frozenset("←→"): "↔", frozenset("↑↓"): "↕"}.get(frozenset(arrows), "+")


def shows_every_action(width: int, height: int) -> bool:
    return width >= 11 and height >= 3


def draw_tile(canvas: Canvas, x: int, y: int, width: int, height: int, tile: Tile) -> None:
    if height == 1 and width <= 4:
        _draw_small(canvas, x, y, width, tile)
        return
    area = canvas.part(x, y, width, height)
    area.fill(tile.paper)
    middle = (height - 1) // 2
    has_sides = shows_every_action(width, height) and tile.around
    if has_sides:
        _draw_sides(area, tile)
    elif tile.number is not None and height > 1 and width >= 3 and not (tile.badge and width < 6):
        area.align(
            "centre",
            middle + 1,
            format_number(tile.number, min(width - (width > 4), 5 if width > 8 else 4)),
            tile.ink,
        )
    _draw_middle(area, middle, tile, room=3 if has_sides and width < 17 else width)
    if tile.badge:
        area.put(int(width > 8), height - 1 if width < 6 else 0, tile.badge, tile.ink, attrs="bold")
    corner = width - 1 - (width > 8)
    if tile.has_agent:
        chip = f" {AGENT} " if width > 8 else AGENT
        row = height - 1 if width < 6 else 0
        area.put(width - len(chip), row, chip, *_agent_look(area))
    elif tile.on_path:
        area.put(
            corner, height - 1 if width < 6 and tile.number is None else 0, FOOTPRINT, tile.ink
        )


def format_number(number: float, width: int) -> str:
    return fit(number, width, whole=isinstance(number, int))


def _draw_middle(area: Canvas, y: int, tile: Tile, room: int) -> None:
    is_word = tile.arrows.isalpha() and len(tile.arrows) > 3
    text = squeeze(tile.arrows, room if is_word else max(1, room - 2))
    x = area.align("centre", y, text, tile.ink, attrs="" if text.islower() else "bold")
    end = x + len(text)
    if tile.costly:
        end = (
            area.put(end, y, "!", tile.ink, attrs="bold")
            if end + tile.selected < area.width or not tile.selected
            else end
        )
    if not tile.selected:
        return
    if x > 0 and end < area.width:
        area.put(x - 1, y, "[", tile.ink, attrs="bold")
        area.put(end, y, "]", tile.ink, attrs="bold")
    else:
        area.put(x, y, text, tile.ink, attrs="bold reverse")


def _draw_sides(area: Canvas, tile: Tile) -> None:
    digits = 4 if area.width >= 15 else 3
    middle, inset = (area.height - 1) // 2, int(area.width >= 17) + int(area.width >= 23)
    reach = 1 + (area.height >= 7)
    for glyph, number in tile.around:
        text = format_number(number, digits)
        attrs = "bold" if glyph in tile.arrows else ""
        if glyph in "↑↓":
            area.align(
                "centre", middle + (reach if glyph == "↓" else -reach), text, tile.ink, attrs=attrs
            )
        elif glyph in "←→":
            x = inset if glyph == "←" else area.width - inset - len(text)
            area.put(x, middle, text, tile.ink, attrs=attrs)


def _draw_small(canvas: Canvas, x: int, y: int, width: int, tile: Tile) -> None:
    ink, paper, attrs = tile.ink, tile.paper, "underline" if tile.on_path else ""
    glyph = squeeze(tile.arrows, 1)
    if tile.badge and (width < 3 or len(tile.badge) > 1) and (glyph == "·" or len(tile.badge) > 1):
        glyph = tile.badge[-1]
    if tile.has_agent:
        (ink, paper, attrs), glyph = _agent_look(canvas), AGENT
    after = "!" if tile.costly else " "
    if width == 1:
        text, attrs = glyph, attrs + " italic" * tile.costly
    elif width == 2:
        text = glyph + after
    elif tile.selected:
        text = f"[{glyph}]"
    else:
        text = (tile.badge[:1] or (FOOTPRINT if tile.on_path else " ")) + glyph + after
        attrs = attrs.replace("underline", "")
    if tile.selected and width < 3:
        attrs = "bold underline reverse"
    canvas.put(x, y, text.ljust(width), ink, paper, attrs)


def _agent_look(canvas: Canvas) -> tuple[str, str, str]:
    palette = canvas.palette
    return (
        palette.ink_on(palette.accent),
        palette.accent,
        "bold" if palette.has_colour else "reverse",
    )
