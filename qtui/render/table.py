"""The Q-table: a row for each state in view, and what the selected state's actions lead to."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from qtui.analysis.table_view import TableView
from qtui.arrays import Indices, Mask
from qtui.render.canvas import Canvas
from qtui.render.layers import Layer
from qtui.render.tiles import squeeze
from qtui.text import abbreviate, counted, fit
from qtui.worlds import World

UPDATED, CHANGED = "▸", "·"
_MOST_ACTIONS = 8
_NARROWEST, _WIDEST = 5, 18


def listed_states(world: World) -> Indices:
    """A hole has its row, as in a textbook. Hundreds of hands that are never dealt do not."""
    return np.flatnonzero(world.playable | (len(world.axes) <= 2))


@dataclass(frozen=True)
class QTable:
    values: Layer
    cursor: int
    updated: tuple[int, int] | None
    changed: Mask

    def draw(self, canvas: Canvas, states: Indices) -> None:
        table, palette = self.values.table, canvas.palette
        actions = table.world.actions
        label = len(str(len(table.q) - 1)) + 1
        glyph = max(len(action.glyph) for action in actions)
        has_arrows = canvas.width - label - 2 - glyph >= len(actions) * 7
        left = (
            label + 2 + glyph
            if has_arrows
            else min(label + 1, max(canvas.width - len(actions) * _NARROWEST, label))
        )
        width = min(max((canvas.width - left) // len(actions), _NARROWEST), _WIDEST)
        shown = self._actions_in_view((canvas.width - left) // width)
        names_fit = all(len(action.name) < width for action in actions)
        for column, action in enumerate(actions[shown]):
            name = action.name if names_fit and not action.offset else action.glyph
            canvas.part(left + column * width, 0, width).align("centre", 0, name, attrs="bold")
        if shown.stop - shown.start < len(actions):
            canvas.put(0, 0, "…", palette.muted)
        for y, state in enumerate(states.tolist(), 1):
            selected = state == self.cursor
            text = f"{'>' if selected else ''}{state}".rjust(label)
            canvas.put(
                0, y, text, palette.accent if selected else palette.muted, attrs="bold" * selected
            )
            if word := table.world.layout.word(state):
                canvas.put(left + 1, y, word, palette.muted)
                continue
            if has_arrows and table.known[state]:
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
        greedy &= not greedy.all()  # when all tie, none stands out
        emphasis = "bold" if width > _NARROWEST else "bold underline"
        digits = width - 1 if width == _NARROWEST else min(width - 2 - (width > 6), 5)
        for column, (value, shade) in enumerate(zip(row.tolist(), shades, strict=True)):
            cell = state, shown.start + column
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


def outcome_lines(
    table: TableView, state: int, learned: list[dict[int, float]] | None, width: int
) -> list[tuple[str, str]]:
    """For each action, where it leads; and under that, what the agent has counted.

    A line is its action's glyph, or nothing for a second line, and its text.
    """
    world, lines = table.world, []
    for index, action in enumerate(world.actions[:_MOST_ACTIONS] if world.playable[state] else ()):
        tries = int(table.visits[state, index])
        seen = learned[index] if learned else {}
        chances = _true_chances(world, state, index) or dict(Counter(seen).most_common(3))
        if not chances:
            lines.append((action.glyph, f"tried {counted(tries, 'time')}"))
            continue
        margin = f"{abbreviate(tries, 2):>4}× " if width >= 34 else ""
        column = min((width - len(margin)) // 3 - 1, 11)
        names = {place: str(world.layout.word(place) or place)[:5] for place in chances}
        cells = (f"{names[place]}:{chance:.0%}".rjust(column) for place, chance in chances.items())
        lines.append((action.glyph, margin + " ".join(cells)))
        if world.exact and learned:
            text = " ".join(f"{seen.get(place, 0):.0%}".rjust(column) for place in chances)
            lines.append(("", "seen " + (" " * len(margin) + text)[len("seen") :]))
    return lines


def _true_chances(world: World, state: int, action: int) -> dict[int, float]:
    chances: dict[int, float] = {}
    for outcome in world.model.outcomes(state, action) if world.exact else ():
        chances[outcome.next_state] = chances.get(outcome.next_state, 0) + outcome.chance
    return chances
