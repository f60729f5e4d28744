"""The Q-table: a row for each state in view."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from rich.cells import cell_len

from qtui.arrays import Indices, Mask
from qtui.render.canvas import Canvas, shorten
from qtui.render.layers import Layer
from qtui.render.row_names import row_names
from qtui.render.tiles import FORBIDDEN, squeeze
from qtui.text import fit
from qtui.worlds import World

UPDATED, CHANGED = "▸", "·"
_NARROWEST, _WIDEST = 5, 18


def listed_states(world: World) -> Indices:
    """A hole has its row, as in a textbook. Hundreds of hands that are never dealt do not."""
    is_few = len(world.axes) <= 2 and (bool(world.ids) or world.playable.mean() > 0.75)
    return np.flatnonzero(world.playable | is_few | bool(world.layout.names))


@lru_cache(maxsize=8)
def _headings(world: World, width: int) -> list[str]:
    """The actions' names, or their glyphs. The user's own are cut, while they still differ."""
    actions = world.actions
    cut = [shorten(each.name, width - (cell_len(each.name) > width)) for each in actions]
    if world.layout.names and len({*cut}) == len(cut):
        return cut
    names_fit = all(cell_len(action.name) < width for action in actions)
    return [each.name if names_fit and not each.offset else each.glyph for each in actions]


@dataclass(frozen=True)
class QTable:
    values: Layer
    cursor: int
    updated: tuple[int, int] | None
    changed: Mask

    def draw(self, canvas: Canvas, states: Indices) -> None:
        table, palette = self.values.table, canvas.palette
        actions = table.world.actions
        spare = canvas.width - len(actions) * _NARROWEST
        # Where the actions cannot all be shown anyway, the names take a fair share.
        room = max(spare - 1, 0) if spare >= 4 else canvas.width // 3 - 1
        names = row_names(table.world, room, canvas.width // 3)
        has_pointer = spare != names.width
        label = names.width + has_pointer
        glyph = max(len(action.glyph) for action in actions)
        has_arrows = canvas.width - label - 2 - glyph >= len(actions) * 7
        has_arrows &= not actions[0].glyph.isdecimal()  # which would be taken for part of the name
        has_arrows &= not table.world.layout.names
        has_gap = spare > label or (spare < label and (canvas.width - label) % _NARROWEST > 0)
        left = label + 2 + glyph if has_arrows else label + has_gap
        width = min(max((canvas.width - left) // len(actions), _NARROWEST), _WIDEST)
        shown = self._actions_in_view((canvas.width - left) // width)
        for column, name in enumerate(_headings(table.world, width)[shown]):
            canvas.part(left + column * width, 0, width).align("centre", 0, name, attrs="bold")
        canvas.put(has_pointer, 0, names.heading, palette.muted)
        if shown.start:
            canvas.put(left, 0, "‹", palette.key)
        if shown.stop < len(actions):
            canvas.align("right", 0, "›", palette.key)
        for y, state in enumerate(states.tolist(), 1):
            name = names.name(state)
            canvas.put(has_pointer, y, name, palette.muted)
            if state == self.cursor and has_pointer:
                text = f">{name.lstrip()}".rjust(len(name) + 1)
                canvas.put(0, y, text, palette.accent, attrs="bold")
            elif state == self.cursor:
                canvas.put(0, y, name, palette.accent, attrs="bold reverse")
            if word := table.world.layout.word(state):
                canvas.put(left + 1, y, word, palette.muted)
                continue
            if has_arrows and table.known[state] and state not in table.world.layout.exits:
                arrows = table.world.spell(table.greedy(state))
                canvas.put(label + 1, y, squeeze(arrows, glyph))
            self._draw_row(canvas.part(left, y, height=1), state, shown, width)

    def _actions_in_view(self, fitting: int) -> slice:
        table = self.values.table
        fitting, count = max(fitting, 1), table.q.shape[1]
        first = max(0, min(int(table.policy[self.cursor]) - fitting // 2, count - fitting))
        return slice(first, min(first + fitting, count))

    def _draw_row(self, line: Canvas, state: int, shown: slice, width: int) -> None:
        palette = line.palette
        table, (low, high) = self.values.table, self.values.limits
        row, known = table.q[state, shown], table.known[state]
        shades, greedy = palette.shades((row - low) / (high - low)), table.greedy(state)[shown]
        allowed = table.allows(state)
        greedy &= (
            not 1 < allowed.sum() == table.greedy(state).sum()
        )  # when all tie, none stands out
        emphasis = "bold" if width > _NARROWEST else "bold underline"
        digits = width - 1 if width == _NARROWEST else min(width - 2 - (width > 6), 5)
        for column, (value, shade) in enumerate(zip(row.tolist(), shades, strict=True)):
            cell = state, shown.start + column
            if not allowed[cell[1]]:
                line.put(
                    column * width + (width + digits + 1) // 2 - 2, 0, FORBIDDEN, palette.muted
                )
                continue
            paper, ink = (
                (shade, palette.ink_on(shade)) if known else (palette.unvisited, palette.muted)
            )
            x, text = column * width, fit(value, digits).rjust(digits)
            line.put(x, 0, " " * width, ink, paper)
            start = x + (width - digits + 1) // 2
            line.put(start, 0, text, ink, attrs=emphasis if known and greedy[column] else "")
            if known and greedy[column] and width > _NARROWEST:
                line.put(start - 1, 0, "[", ink)
                line.put(start + digits, 0, "]", ink)
            if cell == self.updated:
                line.put(
                    start - 1, 0, UPDATED, palette.ink_on(palette.accent), palette.accent, "bold"
                )
            elif self.changed.size and self.changed[cell]:
                line.put(start - 1, 0, CHANGED, ink, attrs="bold")
