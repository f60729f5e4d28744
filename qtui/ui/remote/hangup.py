"""Notices that the terminal is gone, or that the process is told to end.

It has a thread of its own, because after a stalled link the main thread may never run again.
"""

import os
import select
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from qtui.slices import STOP_SIGNALS

_SECONDS_TO_TIDY_UP = 0.9
_NO_LONGER_NEEDED = 0
"""No signal has this number."""


@contextmanager
def on_hangup(rescue: Callable[[], None], leave: Callable[[], None]) -> Iterator[list[int]]:
    """Call `rescue`, and then `leave` if there is still a terminal to restore.

    The process ends soon after, whatever the main thread is doing. Gives the signals received.
    """
    received: list[int] = []
    if sys.platform == "win32":
        yield received
        return
    wakeups, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: None)

    def watch() -> None:
        if (number := _wait_for_the_end(wakeups)) == _NO_LONGER_NEEDED:
            return
        received.append(number)
        try:
            rescue()
            if os.isatty(0):
                leave()
                time.sleep(_SECONDS_TO_TIDY_UP)
        finally:
            os._exit(128 + received[0])

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield received
    finally:
        if not received:  # otherwise it stays, to end a process that cannot tidy up
            signal.set_wakeup_fd(-1)
            os.write(wake, bytes([_NO_LONGER_NEEDED]))
            watcher.join()
            os.close(wake)
            os.close(wakeups)


def _wait_for_the_end(wakeups: int) -> int:
    while True:
        # A terminal that has hung up is no longer a tty. Asking works where poll() does not.
        if select.select([wakeups], [], [], 0.2)[0]:
            if (number := os.read(wakeups, 1)[0]) in (*STOP_SIGNALS, _NO_LONGER_NEEDED):
                return number
        elif not os.isatty(0):
            return signal.SIGHUP
