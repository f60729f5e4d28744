"""Panel 2: the Q-table, and under it what the selected state's actions lead to."""

from typing import ClassVar

import numpy as np
from rich.cells import cell_len
from textual import events
from textual.binding import Binding, BindingType

from qtui.agents.base import Holds
from qtui.analysis.explain import title_of
from qtui.render.canvas import Canvas, shorten
from qtui.render.layers import VALUE
from qtui.render.outcomes import outcome_lines
from qtui.render.scroll import scrolled
from qtui.render.table import QTable, listed_states
from qtui.ui.drawn import draw_tag
from qtui.ui.panels.base import Panel


class TablePanel(Panel):
    hotkey = "2"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k,left,h", "move(-1)", show=False),
        Binding("down,j,right,l", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", "move(-100_000_000)", show=False),
        Binding("end", "move(100_000_000)", show=False),
    ]
    _first = 0
    _rows = 1

    def draw(self, canvas: Canvas) -> None:
        view, scene = self.view, self.view.snapshot.scene
        inside = self.frame(
            canvas, "Q-table" if scene.table.holds is Holds.VALUES else "Probabilities"
        )
        states = listed_states(view.world)
        heading, outcomes = self._outcomes(inside.width)
        needed = len(outcomes) + 1 if outcomes else 0
        has_room = inside.height - needed > min(len(states), 17)
        if not has_room and (view.follows or inside.height < needed + 4):
            needed = 0
        self._rows = rows = max(min(inside.height - needed - 1, len(states)), 1)
        row = int(np.searchsorted(states, view.cursor))
        total = len(states)
        if view.follows:  # centre the agent's row, but not among endings, such as a cliff
            last = int(np.flatnonzero(view.world.playable).max(initial=view.cursor))
            total = int(np.searchsorted(states, last, side="right"))
        self._first = scrolled(self._first, row, rows, total, centre=view.follows)
        q_table = QTable(view.layer(VALUE), view.cursor, scene.agent_path.last_cell, scene.changed)
        q_table.draw(inside, states[self._first :][:rows])
        if rows < len(states):
            draw_tag(canvas, canvas.height - 1, f"{len(states):,} states")
        if needed:
            spare = inside.height - 1 - rows - needed
            self._draw_outcomes(canvas.part(0, rows + 2 + min(spare, 1)), heading, outcomes)

    def _outcomes(self, width: int) -> tuple[str, list[tuple[str, str]]]:
        view, model = self.view, self.view.snapshot.learned_model
        learned = None
        if model:
            learned = model[1] if model[0] == view.cursor else [{} for _ in model[1]]
        lines = outcome_lines(view.snapshot.scene.table, view.cursor, learned, width - 1)
        verb = " leads to" if view.world.exact else " has led to" if learned else ""
        return title_of(view.world, view.cursor) + verb, lines

    def _draw_outcomes(self, canvas: Canvas, heading: str, lines: list[tuple[str, str]]) -> None:
        palette = canvas.palette
        canvas.put(1, 0, "─" * (canvas.width - 2), palette.faint)
        canvas.put(1, 0, f" {shorten(heading, canvas.width - 4)} ", palette.muted)
        for y, (glyph, text) in enumerate(lines, 1):
            canvas.put(1, y, glyph, attrs="bold")
            x, ink = (2 + cell_len(glyph), None) if glyph else (2, palette.key)
            canvas.put(x, y, shorten(text, canvas.width - 1 - x), ink)

    def action_move(self, rows: int) -> None:
        states = listed_states(self.view.world)
        row = int(np.searchsorted(states, self.view.cursor)) + rows
        self.view.select(int(states[min(max(row, 0), len(states) - 1)]))

    def action_page(self, direction: int) -> None:
        self.action_move(direction * self._rows)

    def on_click(self, event: events.Click) -> None:
        states = listed_states(self.view.world)[self._first :][: self._rows]
        if 0 <= event.y - 2 < len(states):
            self.view.select(int(states[event.y - 2]))

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)
