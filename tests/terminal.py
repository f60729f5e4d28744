"""qtui on a real pseudo-terminal, for the tests, the benchmarks and the screenshots."""

import fcntl
import os
import re
import select
import shutil
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import pyte

QTUI = (sys.executable, "-m", "qtui")
ROOT = Path(__file__).parent.parent
UNCOMPILED = {"NUMBA_DISABLE_JIT": "1"}
"""Loading numba takes longer than all the rest of a short test."""
_NAMED = {
    "space": " ",
    "enter": "\r",
    "tab": "\t",
    "esc": "\x1b",
    "home": "\x1b[H",
    "ctrl+c": "\x03",
}
_NAMED |= {
    name: f"\x1b[{code}" for name, code in zip(("up", "down", "right", "left"), "ABCD", strict=True)
}
_KITTY_AND_MODE_QUERIES = re.compile(rb"\x1b\[(?:[<>]\d*u|\?\d+\$p)")
_OF_THE_OUTER_TERMINAL = ("COLUMNS", "LINES", "NO_COLOR", "LC_ALL", "LC_CTYPE", "QTUI_THEME")


def copy_project(folder):
    """With what is compiled already, but for the files that another test is now writing."""
    being_written = shutil.ignore_patterns("*.tmp.*", "*.pyc.*")
    for part in ("qtui", "tests"):
        shutil.copytree(ROOT / part, folder / part, ignore=being_written)


class Terminal:
    """`link` is in bytes a second. Output waits its turn on it, as it would in SSH's buffers."""

    def __init__(
        self,
        *arguments,
        size=(80, 24),
        env=(),
        link=None,
        answers=True,
        controlling=True,
        program=QTUI,
        cwd=ROOT,
    ):
        self.link, self.output = link, bytearray()
        self.screen = pyte.Screen(*size)
        if answers:
            self.screen.write_process_input = lambda answer: self.send(answer.encode())
        self._parser, self._delivered, self._clock = (
            pyte.ByteStream(self.screen),
            0,
            time.monotonic(),
        )
        self._master, slave = os.openpty()
        self._set_size(size)
        variables = {k: v for k, v in os.environ.items() if k not in _OF_THE_OUTER_TERMINAL}
        variables |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            [*program, *map(str, arguments)],
            **dict.fromkeys(("stdin", "stdout", "stderr"), slave),
            env=variables | dict(env),
            cwd=cwd,
            preexec_fn=(lambda: os.login_tty(os.dup(0))) if controlling else os.setsid,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def __str__(self):
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return "\n".join("".join(row[x].data for x in range(self.screen.columns)) for row in rows)

    def send(self, data):
        os.write(self._master, data)

    def press(self, keys):
        """Keys with spaces between, sent all at once."""
        self.send("".join(_NAMED.get(key, key) for key in keys.split()).encode())

    def resize(self, size):
        self._set_size(size)
        self.screen.resize(size[1], size[0])
        self.process.send_signal(signal.SIGWINCH)

    def hang_up(self):
        if self._master is not None:
            os.close(self._master)
            self._master = None

    def run_for(self, seconds):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self._pump()

    def until(self, pattern, timeout=30):
        """Wait for a pattern to be on the screen, and return its match."""
        deadline = time.monotonic() + timeout
        while not (match := re.search(pattern, str(self))):
            while not self._pump():
                assert time.monotonic() < deadline, f"{pattern!r} is not on the screen:\n{self}"
            assert time.monotonic() < deadline, f"{pattern!r} is not on the screen:\n{self}"
        return match

    def exit_status(self, timeout=30):
        deadline = time.monotonic() + timeout
        while self._master is not None and time.monotonic() < deadline:
            if not self._pump() and self.process.poll() is not None:
                break
        return self.process.wait(max(deadline - time.monotonic(), 0.1))

    def _set_size(self, size):
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("4H", *size[::-1], 0, 0))

    def _pump(self):
        """Move output along, and say whether any reached the screen."""
        if select.select([self._master], [], [], 0.002)[0]:
            try:
                self.output += os.read(self._master, 1 << 16)
            except OSError:  # the program has ended
                time.sleep(0.002)
        now, waiting = time.monotonic(), self.output[self._delivered :]
        arrived = bytes(waiting[: int((now - self._clock) * self.link)] if self.link else waiting)
        arrived = re.sub(rb"\x1b(\[[<>?\d;$]*)?\Z", b"", arrived)  # never half an escape
        if arrived or not waiting:
            self._clock = now
        self._delivered += len(arrived)
        self._parser.feed(_KITTY_AND_MODE_QUERIES.sub(b"", arrived))
        return bool(arrived)
