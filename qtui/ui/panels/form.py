"""Panel 4: the settings. It checks as one types, and explains the field in focus."""

import re
from pathlib import PurePath
from typing import Any, ClassVar

from textual import events
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from qtui.config.registry import AGENT
from qtui.errors import QtuiError
from qtui.lab import commands, own_code
from qtui.lab.scene import Notice
from qtui.render.canvas import Canvas, shorten
from qtui.render.scroll import scrolled
from qtui.settings import Setting
from qtui.settings.shared import MAX_STEPS
from qtui.ui.dialogs import Ask
from qtui.ui.drawn import draw_tag
from qtui.ui.fields import (
    PRESET,
    checker_for,
    describe,
    groups_of,
    has_list,
    is_number,
    is_unused,
    nudged,
    options_of,
    rows_for,
)
from qtui.ui.panels.base import Panel

_EDITOR_WIDTH = 9


class Form(Panel):
    hotkey = "4"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "edit", "edit", tooltip="Edit, or just start typing"),
        Binding(
            "right,l", "nudge(1)", "change", key_display="←→", tooltip="The next value down or up"
        ),
        Binding("left,h", "nudge(-1)", show=False),
        Binding(
            "delete,backspace", "reset", "default", key_display="del", tooltip="Back to the default"
        ),
        Binding("escape", "leave", "leave", key_display="esc", tooltip="Cancel, or leave the form"),
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup,home", "move(-100)", show=False),
        Binding("pagedown,end", "move(100)", show=False),
    ]
    _name_in_focus = "alpha"
    _first = 0
    _error = ""

    def compose(self) -> ComposeResult:
        self._editor = Input(select_on_focus=False, max_length=40)
        self._editor.cursor_blink = self._editor.can_focus = self._editor.display = False
        yield self._editor

    @property
    def rows(self) -> list[Setting[Any] | None]:
        return rows_for(self.view.snapshot.settings)

    @property
    def field(self) -> Setting[Any]:
        fields = {field.name: field for field in self.rows if field}
        return fields.get(self._name_in_focus, fields["agent"])

    @property
    def is_editing(self) -> bool:
        return self._editor.can_focus

    def notes(self) -> tuple[Notice, ...]:
        about, more = describe(self.field, self.view.snapshot)
        return (Notice(self._error, True),) if self._error else (Notice(about), Notice(more))

    def draw(self, canvas: Canvas) -> None:
        inside, rows = self.frame(canvas, "Settings"), self.rows
        chosen = self.field
        self._first = scrolled(self._first, rows.index(chosen), inside.height, len(rows))
        margin = int(inside.width > 22)
        area = inside.part(0, 0, min(inside.width, 60))
        for y, field in enumerate(rows[self._first :][: inside.height]):
            if field:
                self._draw_field(area.part(0, y, height=1), field, margin, field is chosen)
        if len(rows) > self._first + inside.height:
            draw_tag(canvas, canvas.height - 1, "more ↓")

    def _draw_field(self, line: Canvas, field: Setting[Any], margin: int, is_current: bool) -> None:
        palette, settings = line.palette, self.view.snapshot.settings
        in_focus = is_current and self.is_active
        attrs = "reverse" if in_focus and not palette.raised else ""
        if in_focus:
            line.fill(palette.raised, attrs)
        line = line.part(margin, 0, line.width - 2 * margin)
        label = field.label or field.name.replace("_", " ")
        if is_dimmed := not in_focus and is_unused(field, self.view.snapshot):
            attrs = "dim"
        end = line.put(0, 0, label, palette.accent if in_focus else palette.muted, attrs=attrs)
        value = _fitted(self._value_of(field, line.width - end), line.width - end - 1)
        if is_dimmed:
            line.align("right", 0, value, palette.muted, attrs=attrs)
        elif field.name in settings.chosen:
            line.align("right", 0, value, palette.key, attrs=f"{attrs} bold")
        else:
            line.align("right", 0, value, attrs=attrs)

    def _value_of(self, field: Setting[Any], room: int) -> str:
        snapshot, settings = self.view.snapshot, self.view.snapshot.settings
        # Once the best score is known the model is built, so asking for its limit is quick.
        if field is MAX_STEPS and field.name not in settings.chosen and snapshot.best is not None:
            return field.show(settings.world.episode_limit)
        value = "choose" if field is PRESET else field.show(settings[field]) or "–"
        is_rows = field.name == "map" and "/" in value and not PurePath(value).suffix[1:].isalpha()
        if is_rows and (len(value) >= room or " " in value):  # the tiles would say nothing
            value = "{}x{} tiles".format(*settings.world.shape)
        return f"{value} ▾" if has_list(field) and len(value) + 3 <= room else value

    async def action_move(self, step: int) -> None:
        if self.is_editing and not await self._submit():
            return
        fields = [field for field in self.rows if field]
        index = min(max(fields.index(self.field) + step, 0), len(fields) - 1)
        self._name_in_focus = fields[index].name
        self._show_error("")

    async def action_nudge(self, direction: int) -> None:
        value = nudged(self.field, self.view.snapshot.settings, direction)
        if value is None:
            await self.action_edit()
        else:
            await self._apply(self.field, value)

    async def action_reset(self) -> None:
        if self.field is not PRESET:
            await self._apply(self.field, None)

    async def action_edit(self) -> None:
        field, settings = self.field, self.view.snapshot.settings
        if field.kind is bool:
            await self._apply(field, not settings[field])
        elif is_number(field):
            self._start_editing(field.show(settings[field]))
            self._editor.select_all()
        else:
            self._ask(field, "" if has_list(field) else field.show(settings[field]))

    def action_leave(self) -> None:
        if not self.is_editing:
            raise SkipAction  # the dashboard takes the focus back
        self._stop_editing()

    def on_key(self, event: events.Key) -> None:
        char, field = event.character or "", self.field
        if self.is_editing or not event.is_printable:
            return
        if is_number(field) and char in "0123456789.-":
            self._start_editing(char)
        elif field.read and (char.isdecimal() or (char.isupper() and char != "E")):  # not a command
            self._ask(field, char)
        else:
            return
        event.stop()

    def on_paste(self, event: events.Paste) -> None:
        if self.field.read:
            self._ask(self.field, pasted=event.text)

    async def on_click(self, event: events.Click) -> None:
        rows = self.rows[self._first :][: self.size.height - 2]
        if event.widget is self and 0 < event.y <= len(rows) and (field := rows[event.y - 1]):
            self._name_in_focus = field.name
            self._show_error("")
            if event.x > self.size.width // 2:
                await self.action_edit()

    async def on_mouse_scroll_down(self) -> None:
        await self.action_move(1)

    async def on_mouse_scroll_up(self) -> None:
        await self.action_move(-1)

    def on_input_changed(self, event: Input.Changed) -> None:
        try:
            if self.is_editing and event.value.strip("-. "):
                self.field.parse(event.value)
            self._show_error("")
        except QtuiError as error:
            self._show_error(str(error))

    async def on_input_submitted(self) -> None:
        await self._submit()

    def on_input_blurred(self) -> None:
        if self.is_editing and self.screen.focused is not self._editor:
            self._stop_editing()

    async def _submit(self) -> bool:
        if applied := await self._apply(self.field, self._editor.value):
            self._stop_editing()
        return applied

    async def _apply(self, field: Setting[Any], value: Any) -> bool:
        try:
            await self._send(field, value)
        except QtuiError as error:
            self._show_error(str(error))
            return False
        self._show_error("")
        return True

    async def _send(self, field: Setting[Any], value: Any) -> None:
        if field is PRESET:
            await self.worker.ask(commands.load_preset, value)
        elif field is AGENT:
            await self.worker.ask(own_code.choose_agent, self.view.own_agents.get(value, value))
        else:
            await self.worker.ask(commands.change, {field.name: value})

    def _ask(self, field: Setting[Any], typed: str = "", pasted: str = "") -> None:
        settings = self.view.snapshot.settings
        dialog = Ask(
            (field.label or field.key).strip().capitalize(),
            hint=field.help,
            options=options_of(field, settings, self.view.own_agents if field is AGENT else ()),
            groups=groups_of(field),
            current=field.show(settings[field]),
            text=typed,
            pasted=pasted,
            check=checker_for(field),
            submit=lambda value: self._send(field, value),
        )
        self.app.push_screen(dialog)

    def _start_editing(self, text: str) -> None:
        editor, right = self._editor, min(self.size.width - 1, 61) - (self.size.width > 24)
        editor.styles.offset = right - _EDITOR_WIDTH, 1 + self.rows.index(self.field) - self._first
        editor.styles.width = _EDITOR_WIDTH
        editor.display = editor.can_focus = True
        editor.value, editor.cursor_position = text, len(text)
        self.screen.set_focus(editor, scroll_visible=False)

    def _stop_editing(self) -> None:
        self._editor.can_focus = False
        if self.screen.focused is self._editor:
            self.screen.set_focus(self)
        self._editor.display = False
        self._show_error("")

    def _show_error(self, error: str) -> None:
        self._error, self.view.is_in_form = error, True
        self.view.changed()


def _fitted(value: str, width: int) -> str:
    """Of a path that is too long, the file's name says the most. A tiny number gets a power."""
    if len(value) > width and re.fullmatch(r"0\.0000\d+", value):
        value = f"{float(value):g}".replace("e-0", "e-")
    if len(value) > width and (path := PurePath(value)).parent.name and path.suffix[1:].isalpha():
        value = f"…/{path.name}"
    return shorten(value, width)
