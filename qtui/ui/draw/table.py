"""The Q-table: a row for each state in view, and what the selected state's actions lead to."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from qtui.agents.base import Indices
from qtui.analysis.knowledge import Knowledge
from qtui.lab.snapshot import Scene
from qtui.text import abbreviate, counted, fit
from qtui.ui.draw.canvas import Canvas, shorten
from qtui.ui.draw.layers import Layer
from qtui.ui.draw.tiles import squeeze
from qtui.worlds import World
from qtui.worlds.model import outcomes

UPDATED, CHANGED = "▸", "·"
_NARROWEST, _WIDEST = 5, 11


def listed_states(world: World) -> Indices:
    """A hole has its row, as in a textbook. Hundreds of hands that are never dealt do not."""
    return (
        np.arange(len(world.playable)) if len(world.axes) == 2 else np.flatnonzero(world.playable)
    )


@dataclass(frozen=True)
class QTable:
    scene: Scene
    values: Layer
    cursor: int

    def draw(self, canvas: Canvas, states: Indices) -> None:
        knowledge, palette = self.scene.knowledge, canvas.palette
        actions = knowledge.world.actions
        label = len(str(len(knowledge.q) - 1)) + 1
        has_arrows = canvas.width - label - 3 >= len(actions) * 7
        left = (
            label + 3 * has_arrows
            if has_arrows
            else min(label + 1, max(canvas.width - len(actions) * _NARROWEST, label))
        )
        width = min(max((canvas.width - left) // len(actions), _NARROWEST), _WIDEST)
        shown = self._actions_in_view((canvas.width - left) // width)
        for column, action in enumerate(actions[shown]):
            name = (
                action.glyph if action.glyph in "←↓→↑" or len(action.name) >= width else action.name
            )
            canvas.part(left + column * width, 0, width).align("centre", 0, name, attrs="bold")
        if shown.stop - shown.start < len(actions):
            canvas.put(0, 0, "…", palette.muted)
        for y, state in enumerate(states.tolist(), 1):
            selected = state == self.cursor
            text = f"{'>' if selected else ''}{state}".rjust(label)
            canvas.put(
                0, y, text, palette.accent if selected else palette.muted, attrs="bold" * selected
            )
            if state in knowledge.world.inert:
                canvas.put(
                    left + 1,
                    y,
                    knowledge.world.inert[state],
                    palette.hole_ink if not palette.light else palette.muted,
                )
                continue
            if has_arrows and knowledge.known[state]:
                arrows = "".join(compress((a.glyph for a in actions), knowledge.greedy(state)))
                canvas.put(label + 1, y, squeeze(arrows, 1))
            self._draw_row(canvas.part(left, y, height=1), state, shown, width)

    def _actions_in_view(self, fitting: int) -> slice:
        knowledge = self.scene.knowledge
        fitting, count = max(fitting, 1), knowledge.q.shape[1]
        first = max(0, min(int(knowledge.policy[self.cursor]) - fitting // 2, count - fitting))
        return slice(first, min(first + fitting, count))

    def _draw_row(self, line: Canvas, state: int, shown: slice, width: int) -> None:
        scene, palette = self.scene, line.palette
        knowledge, (low, high) = scene.knowledge, self.values.limits
        row, known = knowledge.q[state, shown], knowledge.known[state]
        shades, greedy = palette.shades((row - low) / (high - low)), knowledge.greedy(state)[shown]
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
            if cell == scene.walker.last_cell:
                line.put(
                    start - 1, 0, UPDATED, palette.ink_on(palette.accent), palette.accent, "bold"
                )
            elif scene.changed.size and scene.changed[cell]:
                line.put(start - 1, 0, CHANGED, ink, attrs="bold")


def outcome_lines(
    knowledge: Knowledge, state: int, learned: list[dict[int, float]] | None, width: int
) -> list[tuple[str, str]]:
    """For each action, where it leads: by the world's table, and by the agent's counts."""
    world, lines = knowledge.world, []
    if state in world.inert:
        return []
    for index, action in enumerate(world.actions[:8]):
        tries = f"{abbreviate(knowledge.visits[state, index], 2):>4}× " if width >= 34 else ""
        true: dict[int, float] = {}
        for outcome in outcomes(world.model, state, index) if world.exact else ():
            true[outcome.next_state] = true.get(outcome.next_state, 0) + outcome.chance
        seen = learned[index] if learned else {}
        places = list(true) or sorted(seen, key=seen.__getitem__, reverse=True)[:4]
        if not places:
            lines.append(
                (action.glyph, f"tried {counted(int(knowledge.visits[state, index]), 'time')}")
            )
            continue
        names = [
            str(world.inert.get(place, place))[:4] if world.exact else str(place)
            for place in places
        ]
        if true and learned:
            parts = [
                f"{name}:{100 * true[place]:.0f}/{100 * seen.get(place, 0):.0f}"
                for name, place in zip(names, places, strict=True)
            ]
        else:
            parts = [
                f"{name}:{(true or seen)[place]:.0%}"
                for name, place in zip(names, places, strict=True)
            ]
        column = min((width - 2 - len(tries)) // max(len(parts), 3), 12)
        text = " ".join(part.rjust(column - 1) for part in parts)
        lines.append((action.glyph, shorten(tries + text, width - 2)))
    return lines
