"""The Q-table: a row for each state in view."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from rich.cells import cell_len

from qtui.arrays import Indices, Mask
from qtui.render.canvas import Canvas, shorten
from qtui.render.layers import Layer
from qtui.render.palette import Palette
from qtui.render.row_names import row_names
from qtui.render.tiles import FORBIDDEN, UNVISITED, agent_look, squeeze
from qtui.text import fit
from qtui.worlds import World

UPDATED, CHANGED = "▸", "•"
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
                canvas.put(left + 1, y, word * (word != name.strip().lower()), palette.muted)
                continue
            if has_arrows and table.known[state] and state not in table.world.layout.exits:
                arrows = table.world.spell(table.greedy(state))
                canvas.put(label + 1, y, squeeze(arrows, glyph))
            self._draw_row(canvas.part(0, y, height=1), left, state, shown, width)

    def _actions_in_view(self, fitting: int) -> slice:
        table = self.values.table
        fitting, count = max(fitting, 1), table.q.shape[1]
        first = max(0, min(int(table.policy[self.cursor]) - fitting // 2, count - fitting))
        return slice(first, min(first + fitting, count))

    def _draw_row(self, line: Canvas, left: int, state: int, shown: slice, width: int) -> None:
        palette, table = line.palette, self.values.table
        row, allowed, known = table.q[state].tolist(), table.allows(state), table.known[state]
        best = table.greedy(state)
        papers = self._papers(palette, state, best, shown) if known else None
        all_tie = len(row) == 1 or 1 < allowed.sum() == best.sum()
        marked = (best & known & (not all_tie)).tolist()  # when all tie, none stands out
        # A number that every unvisited state repeats is given once, at the cursor.
        is_blank = not known and state != self.cursor and min(row) == max(row)
        is_narrow = width == _NARROWEST
        digits = width - 1 if is_narrow else min(width - 2 - (width > 6), 5)
        for column, action in enumerate(range(shown.start, shown.stop)):
            x = left + column * width
            start = x + (width - digits + 1) // 2
            if not allowed[action]:
                line.put(x + (width + digits + 1) // 2 - 2, 0, FORBIDDEN, palette.muted)
                continue
            paper = papers[column] if papers else palette.unvisited
            ink = palette.ink_on(paper) if known else palette.text
            line.put(x + is_narrow, 0, " " * (width - is_narrow), ink, paper)
            if is_blank:
                line.put(x + (width - 1 + is_narrow) // 2, 0, UNVISITED, palette.key)
                continue
            text = fit(row[action], digits)
            start += digits - len(text)
            has_brackets = marked[action] and not is_narrow
            if has_brackets:
                start, text = start - 1, f"[{text}]"
            emphasis = "bold underline" if is_narrow else "bold"
            line.put(start, 0, text, ink, attrs=emphasis * marked[action])
            # Between two pairs of brackets there may be no room for a mark.
            is_crowded = has_brackets and start == x and column and marked[action - 1]
            if (state, action) == self.updated:
                line.put(
                    start - (not is_crowded), 0, "[" if is_crowded else UPDATED, *agent_look(line)
                )
            elif self.changed.size and self.changed[state, action] and not is_crowded:
                line.put(
                    start - 1, 0, CHANGED, ink if start > x + is_narrow else None, attrs="bold"
                )

    def _papers(self, palette: Palette, state: int, best: Mask, shown: slice) -> list[str]:
        """The greedy action has its value's colour, and the others fade as they fall behind."""
        (low, high), row = self.values.limits, self.values.table.q[state, shown]
        values, papers = row.tolist(), palette.shades((row - low) / (high - low))
        least, spread = min(values), max(values) - min(values) or 1.0
        for column, is_best in enumerate(best[shown].tolist()):
            if not is_best:
                strength = round(0.2 + 0.2 * (values[column] - least) / spread, 1)
                papers[column] = palette.tint(papers[column], strength) or palette.raised
        return papers
