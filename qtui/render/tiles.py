"""One tile of a board, at whatever size there is room for."""

from functools import lru_cache
from typing import NamedTuple

from qtui.render.canvas import Canvas, Look
from qtui.text import fit

AGENT, FOOTPRINT, UNVISITED, COSTLY = "●", "•", "·", "!"
FORBIDDEN, WALL = "×", "▒"
_TIES = {frozenset("←→"): "↔", frozenset("↑↓"): "↕"}


class Tile(NamedTuple):
    state: int
    paper: str
    ink: str
    arrows: str
    """Or the word for a tile that has none, such as a hole."""
    sign: str = ""
    """The short form of that word."""
    number: float | None = None
    around: tuple[tuple[str, float | None], ...] = ()
    """Each action's glyph and number, if there is room to show them all. None is forbidden."""
    badge: str = ""
    """A landmark's letter, and the signs of any items."""
    costly: bool = False
    selected: bool = False
    has_agent: bool = False
    on_path: bool = False
    is_exit: bool = False
    shows_value: bool = False
    """Even among the numbers of its actions."""
    is_lowered: bool = False
    """Whether its text is a line below the middle, to stand apart from its neighbours'."""

    def text(self, room: int) -> str:
        if self.shows_value and not self.sign and 1 < room < len(self.arrows):
            return self.arrows[: room - 1] + "+"
        return self.sign if self.sign and len(self.arrows) > room else squeeze(self.arrows, room)


@lru_cache(maxsize=1024)
def squeeze(arrows: str, room: int) -> str:
    """Ties are shown as ties, however little room there is."""
    if len(arrows) <= room:
        return arrows
    if _is_number(arrows):  # one action, with a long number
        return "#"
    return _TIES.get(frozenset(arrows), "+")


def _is_number(arrows: str) -> bool:
    return arrows.lstrip("-").isdecimal()


def shows_every_action(width: int, height: int) -> bool:
    return width >= 11 and height >= 3


def draw_tile(
    canvas: Canvas, x: int, y: int, width: int, height: int, tile: Tile, has_gap: bool
) -> None:
    """Without a gap beside it, it keeps a column free so that numbers do not run together."""
    if tile.sign == WALL:
        for line in range(height):
            canvas.put(x, y + line, WALL * width, tile.ink, tile.paper)
        if tile.selected:
            area, text = canvas.part(x, y, width, height), "[#]" if width >= 3 else "#"
            area.align("centre", (height - 1) // 2, text, attrs="bold reverse")
        return
    if height == 1:
        canvas.put(
            x, y, *_one_line_tile(tile, width, agent_look(canvas) if tile.has_agent else None)
        )
        return
    area = canvas.part(x, y, width, height)
    area.fill(tile.paper)
    middle, is_large = (height - 1) // 2 + tile.is_lowered, shows_every_action(width, height)
    # A badge or the agent sits beside the arrow if it can, and else takes the number's place.
    beside = (width - 3) // 2 if middle == 0 else width
    if tile.shows_value and tile.selected and len(tile.badge) > beside and width >= 4:
        tile = tile._replace(badge="")  # the value under the cursor matters more
    badge_row = 0 if len(tile.badge) <= beside else height - 1
    is_playable = tile.number is not None or tile.arrows == UNVISITED
    agent_row = 0 if beside > 0 and (is_playable or middle) else height - 1
    if tile.is_exit and height >= 4 and width >= len(tile.arrows) + 4:
        area.frame(tile.ink)
    if tile.around:
        _draw_sides(area, tile)
    if (
        tile.number is not None
        and not (tile.is_exit and len(tile.arrows) >= width)
        and (tile.shows_value or not tile.around)
        and width >= 4 - has_gap
        and not (badge_row or (agent_row and tile.has_agent))
    ):
        digits = min(max(width - 1, 3), 4 + (tile.shows_value and width > 6))
        attrs = "bold" if tile.around else ""
        area.align("centre", middle + 1, number_text(tile.number, digits), tile.ink, attrs=attrs)
    _draw_middle(area, middle, tile, room=3 if tile.around and width < 19 else width)
    if is_large and height > 3 and not tile.is_exit:
        area.put(1, height - 1, str(tile.state), tile.ink, attrs="dim")
    area.put(int(is_large), badge_row, tile.badge, tile.ink, attrs="bold")
    if tile.has_agent:
        chip = f" {AGENT} " if is_large else AGENT
        area.put(width - len(chip), agent_row, chip, *agent_look(area))
    elif tile.on_path and (agent_row == 0 or width < 3):
        area.put(width - 1 - is_large, agent_row, FOOTPRINT, tile.ink)


def number_text(number: float, width: int) -> str:
    text = fit(number, width, whole=isinstance(number, int))
    return "…" if text in ("0k", "0M", "0G") else text  # -100 in three columns is not 0


def _draw_middle(area: Canvas, y: int, tile: Tile, room: int) -> None:
    is_one = tile.sign or _is_number(tile.arrows)
    text = tile.text(
        room if is_one else max(1, room - 2 + (tile.shows_value and not tile.selected))
    )
    x = area.align("centre", y, text, tile.ink, attrs="" if text.islower() else "bold")
    end = x + len(text)
    if tile.costly:
        end = area.put(end, y, COSTLY, tile.ink, attrs="bold")
    is_hemmed_in = tile.around and tile.costly and area.width < 13
    if tile.selected and x > 0 and end < area.width and not is_hemmed_in:
        area.put(x - 1, y, "[", tile.ink, attrs="bold")
        area.put(end, y, "]", tile.ink, attrs="bold")
    elif tile.selected:
        area.put(x, y, text, tile.ink, attrs="bold reverse")


def _draw_sides(area: Canvas, tile: Tile) -> None:
    digits = 4 if area.width >= 15 else 3
    middle, inset = (area.height - 1) // 2, max((area.width - 15) // 4, 1)
    if tile.selected:  # the numbers make way for the brackets
        inset = max(min(inset, (area.width - 5 - tile.costly) // 2 - digits), 0)
    reach = 1 + (area.height >= 7 or tile.shows_value)
    for glyph, number in tile.around:
        text = FORBIDDEN if number is None else number_text(number, digits)
        attrs = "dim" if tile.shows_value else "bold" if glyph in tile.arrows else ""
        if glyph in "↑↓":
            y = middle + (reach if glyph == "↓" else -reach)
            area.align("centre", y, text, tile.ink, attrs=attrs)
        elif glyph in "←→":
            x = inset if glyph == "←" else area.width - inset - len(text)
            area.put(x, middle, text, tile.ink, attrs=attrs)


@lru_cache(maxsize=1024)
def _one_line_tile(tile: Tile, width: int, agent: Look | None) -> tuple[str, str, str, str]:
    """The text and the look of a single line. There may be thousands, of a few kinds."""
    ink, paper, attrs = tile.ink, tile.paper, "bold" if tile.number is not None else ""
    is_number = _is_number(tile.arrows)
    room = width - 2 + (is_number and width >= 3 and not tile.selected)
    glyph = tile.text(max(room, 1) if tile.arrows[-1].isdecimal() else 1)
    if tile.is_exit:
        glyph = tile.text(width - 2 * (tile.selected and width >= 3))
    elif tile.shows_value and width >= 3 and not (tile.selected or tile.costly):
        glyph = tile.text(2)
    if len(tile.badge) > 1 or (tile.badge and width < 3 and glyph == UNVISITED):
        glyph = tile.badge[-1]
    if agent:
        (ink, paper, attrs), glyph = agent, AGENT
    after = COSTLY if tile.costly else " "
    if tile.is_exit and not tile.selected:
        text, attrs = glyph.center(width), "bold"
    elif width >= 3:
        before = tile.badge[:1] or (FOOTPRINT if tile.on_path else " ")
        before *= not is_number or len(glyph) + 2 <= width
        text = (f"[{glyph}]" if tile.selected else (before + glyph + after)[:width]).center(width)
    else:
        text = (glyph + after)[:width]
        if tile.costly and width == 1:  # there is no room for its mark
            text, attrs = text.lower(), ""
        attrs += " underline" * tile.on_path + " reverse" * (tile.selected and not agent)
    return text, ink, paper, attrs


def agent_look(canvas: Canvas) -> Look:
    palette = canvas.palette
    attrs = "bold" if palette.has_colour else "reverse"
    return palette.ink_on(palette.accent), palette.accent, attrs
