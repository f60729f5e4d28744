"""A lake or a grid, edited in its own panel."""

import random
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message

from qtui.analysis.plane import plane_through
from qtui.errors import QtuiError
from qtui.lab import commands, grid_edits, lake_edits
from qtui.lab.scene import Notice
from qtui.render.board import Board, Placing
from qtui.render.canvas import Canvas
from qtui.render.layers import OPTIMAL, make_layer
from qtui.render.ramp import draw_ramp
from qtui.text import brief
from qtui.ui import file_dialogs
from qtui.ui.dialogs import Ask
from qtui.ui.drawn import draw_tag
from qtui.ui.panels.base import Panel
from qtui.ui.panels.world import MOVES
from qtui.worlds.lake import Lake
from qtui.worlds.lake_map import Rows, parse_rows

KEEP, RESTART, DISCARD = "keep the table", "start again", "discard the edits"
_FINISH = "Keep the table, or restart"
_ABOUT_WIND = "^ and v change the wind in this column."


class MapEditor(Panel):
    hotkey = "1"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(b.key, b.action, show=False) for b in MOVES if isinstance(b, Binding)),
        Binding("space,x", "put('H')", "hole", tooltip="Make a hole, or fill it"),
        Binding("space,x,number_sign", "wall", "wall", tooltip="On a grid: a wall, or floor"),
        Binding("s", "put('S')", "start", tooltip="Move the start here"),
        Binding("g", "put('G')", "goal", tooltip="Move the goal here"),
        Binding("g", "exit", "exit", tooltip="On a grid: an exit; or type its number"),
        Binding("enter,escape,i", "finish", "done", key_display="enter", tooltip=_FINISH),
        Binding("]", "resize(0, 1)", "size", key_display="[ ] - +", tooltip="Width; height"),
        Binding("[", "resize(0, -1)", show=False),
        Binding("+,=", "resize(1, 0)", show=False),
        Binding("-", "resize(-1, 0)", show=False),
        Binding(
            "^", "change_wind(1)", "wind", key_display="^ v", tooltip="On a grid: a column's wind"
        ),
        Binding("v", "change_wind(-1)", show=False),
        Binding("r", "randomise", "random", tooltip="A random lake"),
        Binding("u", "undo", "undo", tooltip="Take back an edit"),
        Binding("w", "write", "save", tooltip="Save the map as text"),
    ]

    class Closed(Message):
        pass

    is_open = False
    _warned_about: Rows = ()
    _placing: Placing | None = None

    def open(self) -> bool:
        """Whether the world can be edited."""
        if not (rows := grid_edits.rows_to_edit(world := self.view.world)):
            self.view.tell("Only a lake or a grid can be edited. Choose one in the form.")
            return False
        self.is_open, self._drafts, self._tile = True, [rows], world.place(self.view.cursor)
        self.worker.send(commands.preview, rows)
        return True

    @property
    def _is_lake(self) -> bool:
        return isinstance(self.view.world, Lake)

    @property
    def _noun(self) -> str:
        return "lake" if self._is_lake else "grid"

    @property
    def _map(self) -> Rows:
        """A grid's draft has the wind as its last row, which is no part of the map."""
        return self.rows if self._is_lake else self.rows[:-1]

    @property
    def _shape(self) -> tuple[int, int]:
        return len(self._map), len(self.rows[0] if self._is_lake else self.rows[0].split())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("wall", "exit", "change_wind"):
            return not self._is_lake
        is_for_a_lake = action == "randomise" or (action == "put" and parameters != ("S",))
        return self._is_lake or not is_for_a_lake

    @property
    def rows(self) -> Rows:
        return self._drafts[-1]

    def notes(self) -> tuple[Notice, ...]:
        preview, best = self.view.snapshot.preview, self._best(6)
        title = preview.table.world.title if preview else f"the {self._noun}"
        also = "You can also click, or paste a map." if self._is_lake else _ABOUT_WIND
        return (
            Notice(f"Editing {title}. The best possible score is {best}."),
            Notice(f"The arrows are its optimal policy. {also}"),
        )

    def draw(self, canvas: Canvas) -> None:
        inside, preview = self.frame(canvas, "Edit"), self.view.snapshot.preview
        if not preview:
            return
        world, layer = preview.table.world, make_layer(preview.table, OPTIMAL)
        cursor = min(self._tile[0] * world.shape[1] + self._tile[1], world.table_shape[0] - 1)
        origin = self._placing.origin if self._placing else (0, 0)
        plane = plane_through(world, 0, (0, 1))
        board = Board(layer, plane, cursor=cursor, keep_in_view=cursor, origin=origin)
        self._placing = board.draw(inside)
        draw_ramp(canvas, layer)
        draw_tag(canvas, 0, f"best {self._best()}", canvas.palette.good)

    def _best(self, *digits: int) -> str:
        preview = self.view.snapshot.preview
        return brief(preview.best, *digits) if preview and preview.best is not None else "…"

    def objects_to_quitting(self) -> bool:
        """Once, if there are edits that would be lost."""
        if not self.is_open or self.rows in (self._drafts[0], self._warned_about):
            return False
        self._warned_about = self.rows
        self.view.tell(
            f"The {self._noun}'s edits are not applied. Enter keeps them; quit again to drop them.",
            True,
        )
        return True

    def action_move(self, down: int, across: int) -> None:
        row, column = self._tile[0] + down, self._tile[1] + across
        height, width = self._shape
        self._tile = min(max(row, 0), height - 1), min(max(column, 0), width - 1)
        self.redraw()

    def action_put(self, tile: str) -> None:
        edit = lake_edits.with_tile if self._is_lake else grid_edits.with_tile
        self._edit(edit, self.rows, *self._tile, tile)

    def action_wall(self) -> None:
        self.action_put("#")

    def action_exit(self, typed: str = "") -> None:
        async def submit(text: str) -> None:
            self._drafts.append(with_exit(text))
            self._show()

        with_exit = partial(grid_edits.with_tile, self.rows, *self._tile)
        hint = "A number, such as 1, -1 or 0.5. Space on the map takes an exit away."
        self.app.push_screen(
            Ask("This exit pays", hint=hint, text=typed, check=with_exit, submit=submit)
        )

    def action_change_wind(self, more: int) -> None:
        self._edit(grid_edits.with_more_wind, self.rows, self._tile[1], more)

    def on_key(self, event: events.Key) -> None:
        if not self._is_lake and event.key.isascii() and event.key.isdecimal():
            event.stop()
            self.action_exit(event.key)

    def action_resize(self, down: int, across: int) -> None:
        edit = lake_edits.resized if self._is_lake else grid_edits.resized
        self._edit(edit, self.rows, self._shape[0] + down, self._shape[1] + across)

    def action_randomise(self) -> None:
        self._edit(lake_edits.randomised, self.rows, random.randrange(1 << 30))

    def on_paste(self, event: events.Paste) -> None:
        edit = parse_rows if self._is_lake else partial(grid_edits.pasted, self.rows)
        self._edit(edit, event.text, self.view.tell)

    def on_click(self, event: events.Click) -> None:
        state = self._placing.state_at(event.x - 1, event.y - 1) if self._placing else None
        if state is not None:
            self._tile = divmod(state, self._shape[1])
            self.action_move(0, 0)
            self.action_put("H" if self._is_lake else "#")

    def action_undo(self) -> None:
        if len(self._drafts) > 1:
            self._drafts.pop()
            self._show()

    def action_write(self) -> None:
        self.app.push_screen(file_dialogs.write_map(self.view, self._map))

    def action_finish(self) -> None:
        if self.rows == self._drafts[0]:
            self._close()
            return
        options = {
            KEEP: f"and watch it adapt to the new {self._noun}",
            RESTART: "with a fresh table",
            DISCARD: "",
        }
        if not self.view.snapshot.settings.method.adopt:
            del options[KEEP]
        hint = "The old run is autosaved, and its curve stays as a ghost. Esc goes on editing."
        self.app.push_screen(
            Ask(
                f"The {self._noun} has changed",
                options=options,
                hint=hint,
                submit=self._apply_choice,
            )
        )

    async def _apply_choice(self, choice: str) -> None:
        if choice != DISCARD:
            await self.worker.ask(commands.move_to_map, self.rows, choice == KEEP)
        self._close()

    def _close(self) -> None:
        self.is_open = False
        self.worker.send(commands.preview, None)
        self.post_message(self.Closed())

    def _edit(self, edit: Callable[..., Rows], *arguments: Any) -> None:
        try:
            self._drafts.append(edit(*arguments))
        except QtuiError as error:
            self.view.tell(str(error), is_error=True)
        else:
            self._show()

    def _show(self) -> None:
        self.worker.send(commands.preview, self.rows)
        self.action_move(0, 0)
