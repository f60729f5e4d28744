"""A call on a thread of its own, since an import may take long or never end."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Generic, TypeVar

from qtui.slices import SLICE_SECONDS, Job
from qtui.watchdog import EndlessError, watching

T = TypeVar("T")


class Background(Generic[T]):
    def __init__(self, call: Callable[[], T]) -> None:
        self.future: Future[T] = Future()
        self._is_stopped = False
        threading.Thread(target=self._run, args=(call,), daemon=True).start()

    def stop(self) -> None:
        self._is_stopped = True

    def _run(self, call: Callable[[], T]) -> None:
        try:
            with suppress(EndlessError), watching(lambda: self if self._is_stopped else None, 0):
                self.future.set_result(call())
        except Exception as error:
            self.future.set_exception(error)


def in_background(call: Callable[[], T]) -> Job[T]:
    """Closing the job stops the call."""
    background = Background(call)
    try:
        while wait([background.future], SLICE_SECONDS).not_done:
            yield
    finally:
        background.stop()
    return background.future.result()
