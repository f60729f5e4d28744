"""`qtui.show`, in a real terminal."""

import sys

from tests.terminal import Terminal

SCRIPT = """
import threading, time, qtui
run = qtui.Run().train(7)
qtui.show(run)
assert not any("watch" in thread.name for thread in threading.enumerate())
try:
    print("back at", run.episodes, flush=True)
    time.sleep(60)
except KeyboardInterrupt:
    time.sleep(0.3)
    print("still here")
"""


def test_the_dashboard_trains_the_run_and_gives_the_program_back():
    with Terminal(program=(sys.executable, "-c", SCRIPT)) as terminal:
        terminal.until("paused")
        terminal.press("E")
        terminal.until("107")
        terminal.press("q")
        terminal.until("back at 107")
        terminal.press("ctrl+c")
        terminal.until("still here")
        assert terminal.exit_status() == 0
