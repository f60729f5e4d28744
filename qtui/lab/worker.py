"""The thread that owns the session. It takes commands, and gives snapshots when asked for one."""

import asyncio
import math
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any, TypeVar

from qtui.lab.own_code import follow_files, seconds_until_look
from qtui.lab.scene import Snapshot
from qtui.lab.session import Session
from qtui.lab.snapshot import seconds_between_frames, take_snapshot

T = TypeVar("T")

_Task = Callable[[], None]
_DRAWING_SECONDS = 0.02
"""While paused, the rest after a command's frame, so that scoring does not slow its drawing."""


class Worker:
    """At most one snapshot is ever on its way, so frames are dropped and never queued."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._tasks: SimpleQueue[_Task] = SimpleQueue()
        self._thread: threading.Thread | None = None
        self._stopping = False
        self._frame_wanted = self._has_news = True
        self._frame_due = 0.0
        self._is_answering = False

    def start(self, show: Callable[[Snapshot], Any], crash: Callable[[Exception], Any]) -> None:
        self._thread = threading.Thread(target=self._serve, args=(show, crash), daemon=True)
        self._thread.start()

    def send(self, command: Callable[..., Any], *arguments: Any) -> None:
        """Have `command(session, *arguments)` run. If it is refused, a snapshot says why."""

        def task() -> None:
            with self._session.surviving():
                command(self._session, *arguments)
            self._show_at_once()

        self._tasks.put(task)

    async def ask(self, command: Callable[..., T], *arguments: Any) -> T:
        """Like `send`, for a caller that deals with the answer or the refusal itself."""
        answer: Future[T] = Future()
        answer.set_running_or_notify_cancel()

        def task() -> None:
            try:
                answer.set_result(command(self._session, *arguments))
            except Exception as error:
                answer.set_exception(error)
            self._show_at_once()

        self._tasks.put(task)
        return await asyncio.wrap_future(answer)

    def want_frame(self) -> None:
        self._tasks.put(lambda: setattr(self, "_frame_wanted", True))

    def stop(self, patience: float) -> None:
        """Stop after the commands already sent. A user's environment may hang, hence `patience`."""
        self._tasks.put(lambda: setattr(self, "_stopping", True))
        if self._thread:
            self._thread.join(patience)

    def _show_at_once(self) -> None:
        self._has_news, self._frame_due, self._is_answering = True, 0.0, True

    def _serve(self, show: Callable[[Snapshot], Any], crash: Callable[[Exception], Any]) -> None:
        try:
            self._offer_frame(show)
            while not self._stopping:
                with self._session.surviving():
                    self._has_news |= follow_files(self._session)
                    self._has_news |= self._session.work()
                self._has_news |= bool(self._session.notices)
                self._take_commands(self._idle_seconds())
                self._offer_frame(show)
        except Exception as error:
            crash(error)

    @property
    def _is_frame_next(self) -> bool:
        return self._has_news and self._frame_wanted and not self._stopping

    def _offer_frame(self, show: Callable[[Snapshot], Any]) -> None:
        while self._is_frame_next and monotonic() >= self._frame_due:
            rest = _DRAWING_SECONDS * (self._is_answering and not self._session.is_training)
            self._has_news = self._frame_wanted = self._is_answering = False
            show(take_snapshot(self._session))
            self._frame_due = monotonic() + seconds_between_frames(self._session)
            until = monotonic() + rest
            while not (self._has_news or self._stopping) and (wait := until - monotonic()) > 0:
                self._take_commands(wait)

    def _idle_seconds(self) -> float:
        wait = min(self._session.idle_seconds(), seconds_until_look(self._session))
        return min(wait, self._frame_due - monotonic()) if self._is_frame_next else wait

    def _take_commands(self, wait: float) -> None:
        with suppress(Empty):
            self._tasks.get(wait > 0, wait if 0 < wait < math.inf else None)()
            while not self._stopping:
                self._tasks.get_nowait()()
