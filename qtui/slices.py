"""Long work in slices of milliseconds, because compiled code cannot be interrupted."""

import signal
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import TypeVar

T = TypeVar("T")

Job = Generator[None, None, T]
"""Work that yields between slices, and returns its result."""

SLICE_SECONDS = 0.004
STOP_SIGNALS = tuple(
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
)


def finish(job: Job[T]) -> T:
    try:
        while True:
            next(job)
    except StopIteration as end:
        result: T = end.value
        return result


class Pace:
    """Learns how many units of work fit in a slice."""

    def __init__(self, first: int = 1) -> None:
        self.size = first
        self._started = 0.0

    def start(self) -> None:
        self._started = perf_counter()

    def finish(self, units: int) -> None:
        fitting = int(units * SLICE_SECONDS / (perf_counter() - self._started + 1e-7))
        # A short slice is mostly overhead, and says little about a long one.
        if fitting > self.size or 2 * units > self.size or fitting < units:
            self.size = max(1, min(fitting, 16 * self.size))


@contextmanager
def deferred_interrupts() -> Iterator[Callable[[], None]]:
    """Hold Ctrl+C back until the function given is called, so that work stops at a safe point.

    This goes for every signal that would raise KeyboardInterrupt. A second one is not held back.
    """
    held: list[int] = []

    def hold(number: int, _: object) -> None:
        release()
        held.append(number)

    def release() -> None:
        if held:
            held.clear()
            raise KeyboardInterrupt

    on_main_thread = threading.current_thread() is threading.main_thread()
    taken = [
        number
        for number in STOP_SIGNALS
        if on_main_thread and signal.getsignal(number) is signal.default_int_handler
    ]
    for number in taken:
        signal.signal(number, hold)
    try:
        yield release
    finally:
        for number in taken:
            signal.signal(number, signal.default_int_handler)
    release()
