"""A Textual app fit for a remote terminal: the one module that uses Textual's private parts."""

import asyncio
import codecs
import os
import sys
from contextlib import suppress
from functools import partial
from typing import Any

from rich.console import COLOR_SYSTEMS, RenderableType
from textual import events
from textual._compositor import ChopsUpdate, LayoutUpdate
from textual.app import App
from textual.message_pump import MessagePump
from textual.screen import Screen

from qtui.ui.remote.link import Link

_KEY_TIMEOUT = 0.25
_LAST_ANSWER_TIMEOUT = 0.6


class RemoteApp(App[None]):
    def __init__(self, ascii_only: bool = False) -> None:
        _tolerate_invalid_input()
        if not os.environ.get("NO_COLOR"):  # Textual would take an empty one as a request
            os.environ.pop("NO_COLOR", None)
        super().__init__(ansi_color=True)
        self.animation_level = "none"
        self.color_system = None if self.no_color else self.console.color_system
        self._link = Link(
            self._send,
            lambda delay, callback: asyncio.get_running_loop().call_later(delay, callback),
            COLOR_SYSTEMS.get(self.color_system or ""),
            ascii_only,
        )
        self._keys: asyncio.Queue[events.Event] = asyncio.Queue()
        self._delivery: asyncio.Task[None] | None = None

    async def leave(self) -> None:
        """Exit, but after the terminal's last answer, which the shell would take for typing."""
        self._link.close()
        with suppress(TimeoutError):
            async with asyncio.timeout(_LAST_ANSWER_TIMEOUT):
                while self._link.is_waiting:
                    await asyncio.sleep(0.005)
        self.exit()

    def action_redraw(self) -> None:
        self._link.forget_screen()
        self._link.flush()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.CursorPosition):
            self._link.answered()
        elif isinstance(event, events.Key | events.Paste) and self._comes_from_a_terminal(event):
            self._link.note_key()
            self._keys.put_nowait(event)
            self._delivery = self._delivery or asyncio.create_task(self._deliver_keys())
        else:
            if isinstance(event, events.Resize):
                self._link.forget_screen()
            await super().on_event(event)

    def _comes_from_a_terminal(self, event: events.Event) -> bool:
        return not (event.is_forwarded or self.is_headless)

    async def _deliver_keys(self) -> None:
        """Deliver keys one by one, each after the one before has had its effect.

        Over SSH several arrive together, and Textual would send them all to whatever has the focus
        now, although the first may be about to move it.
        """
        while True:
            event = await self._keys.get()
            with suppress(TimeoutError):
                async with asyncio.timeout(_KEY_TIMEOUT):
                    self.call_later(super().on_event, event)
                    await _caught_up(self)
                    for _ in range(2):  # the key bubbles up, and then the messages that it caused
                        for pump in (self.focused or self.screen).ancestors_with_self:
                            await _caught_up(pump)

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        if self.is_headless or not isinstance(renderable, LayoutUpdate | ChopsUpdate):
            super()._display(screen, renderable)
            return
        if self._batch_count or not self._running:
            return
        self._link.fit(*screen.outer_size)
        if isinstance(renderable, LayoutUpdate):
            for y, strips in enumerate(renderable.strips):
                self._link.paint(0, y, (segment for strip in strips for segment in strip))
        else:
            for y in {y for y, _, _ in renderable.spans}:
                for x, strip in renderable.chops[y].items():
                    self._link.paint(x, y, strip or ())
        self._link.flush()

    def _send(self, text: str) -> None:
        if self._driver and not self._exit:
            self._begin_update()
            self._driver.write(text)
            self._end_update()


async def _caught_up(pump: MessagePump) -> None:
    done = asyncio.Event()
    if pump.call_later(done.set):
        await done.wait()


def _tolerate_invalid_input() -> None:
    """One byte that is not UTF-8, such as a Latin-1 key, would crash the input thread."""
    if sys.platform != "win32":
        from textual.drivers import linux_driver

        vars(linux_driver)["getincrementaldecoder"] = lambda encoding: partial(
            codecs.getincrementaldecoder(encoding), errors="replace"
        )
