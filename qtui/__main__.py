"""The `qtui` program."""

import os
import sys
import threading
import time

from qtui.imports import permanent_objects

_PATIENCE = 0.3


def main() -> None:
    with permanent_objects():
        from qtui.cli import run
        from qtui.jit import is_compiling
    status = run(sys.argv[1:])
    # Such a thread cannot be stopped, and would hold up a tidy exit or crash it.
    if is_compiling() or _is_a_thread_stuck():
        sys.stdout.flush()
        os._exit(status)
    sys.exit(status)


def _is_a_thread_stuck() -> bool:
    deadline = time.monotonic() + _PATIENCE
    ours = [thread for thread in threading.enumerate() if thread.name.startswith("qtui")]
    for thread in ours:
        thread.join(deadline - time.monotonic())
    return any(thread.is_alive() for thread in ours)


if __name__ == "__main__":
    main()
