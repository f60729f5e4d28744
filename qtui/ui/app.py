"""Wires the worker to the dashboard."""

import asyncio
from contextlib import suppress
from typing import Any, ClassVar

from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen

from qtui.errors import QtuiError
from qtui.lab.scene import Snapshot
from qtui.lab.session import Session
from qtui.lab.snapshot import take_snapshot
from qtui.lab.worker import Worker
from qtui.render.palette import palette_for
from qtui.ui import keys
from qtui.ui.dashboard import Dashboard
from qtui.ui.help import Help, command_palette
from qtui.ui.panels.editor import MapEditor
from qtui.ui.panels.form import Form
from qtui.ui.panels.world import WorldPanel
from qtui.ui.remote.app import RemoteApp
from qtui.ui.theme import theme_for

_QUIT_TIMEOUT = 1.0


class Frame(Message):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__()
        self.snapshot = snapshot


class Qtui(RemoteApp, inherit_bindings=False):
    TITLE = "qtui"
    ENABLE_COMMAND_PALETTE = False
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c,ctrl+q", "quit", show=False, priority=True)
    ]

    def __init__(self, session: Session, ascii_only: bool = False, light: bool = False) -> None:
        super().__init__(ascii_only)
        self.worker = Worker(session)
        self._first = take_snapshot(session, assess=False)
        # Assigning the theme would have the styles parsed twice before the first frame.
        self.set_reactive(App.theme, self._use_palette(light))
        self.stylesheet.set_variables(self.get_css_variables())

    def get_default_screen(self) -> Screen[Any]:
        self.dashboard = Dashboard(self.worker, self._first)
        return self.dashboard

    def on_ready(self) -> None:
        # Only now, so that nothing the worker does holds up the first frame.
        self.worker.start(lambda snapshot: self.post_message(Frame(snapshot)), self._crash)

    def on_frame(self, frame: Frame) -> None:
        self.dashboard.show(frame.snapshot)
        self.worker.want_frame()

    def on_unmount(self) -> None:
        self.worker.stop(patience=0)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown) and not event.is_forwarded:
            self.dashboard.dismiss_notices()
        await super().on_event(event)

    async def action_quit(self) -> None:
        if self.dashboard.editor.objects_to_quitting():
            return
        try:
            with suppress(TimeoutError):  # the worker is stuck, and `launch` saves what it can
                await asyncio.wait_for(self.worker.ask(Session.put_away), _QUIT_TIMEOUT)
        except QtuiError as error:
            self.dashboard.pop_until_active()
            self.dashboard.view.tell(f"Autosave failed. {error}", is_error=True)
        else:
            self.run_worker(self.leave())

    def action_help(self) -> None:
        sections = {
            "Train": keys.TRAIN,
            "Look": [*WorldPanel.BINDINGS, *keys.LOOK],
            "Anywhere": keys.ALWAYS,
            "In the form": Form.BINDINGS,
            "Editing the map": MapEditor.BINDINGS,
        }
        others = {"Comparing": keys.COMPARE, "Tuning": keys.TUNE}
        # The keys of the screen in view come first. Its section has the name of its class.
        first = {name: each for name, each in others.items() if name == type(self.screen).__name__}
        self.push_screen(Help(first | sections | others))

    def action_switch_theme(self) -> None:
        self.theme = self._use_palette(not self.palette.light)
        self.dashboard.redraw()

    def action_commands(self) -> None:
        self.push_screen(command_palette(self.screen))

    def _use_palette(self, light: bool) -> str:
        """Returns the name of its theme."""
        self.palette = palette_for(self.color_system, light)
        theme = theme_for(self.palette)
        self.register_theme(theme)
        return theme.name

    def _crash(self, error: Exception) -> None:
        def reraise() -> None:
            raise error

        self.call_later(reraise)
