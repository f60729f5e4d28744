"""Runs kept in the user's state folder without being asked."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import platformdirs

from qtui.errors import QtuiError, about_file
from qtui.files.atomic import UNFINISHED
from qtui.files.run_file import SUFFIX, read_header, save_run
from qtui.files.run_header import Header
from qtui.training.checkpoint import Checkpoint
from qtui.training.run import Run

PERIOD_SECONDS = 30
NEWEST_KEPT = 30
LONGEST_KEPT = 10
"""The older runs that trained longest, so that restarts cannot push out a night's training."""
_DAY = 24 * 60 * 60


def autosave_folder() -> Path:
    state = os.environ.get("QTUI_STATE_DIR") or platformdirs.user_state_dir("qtui", appauthor=False)
    return Path(state) / "autosaves"


def autosaves() -> Iterator[tuple[Path, Header]]:
    """Those that can be read, newest first."""
    for path in _newest_first(f"*{SUFFIX}"):
        with suppress(QtuiError):
            yield path, read_header(path)


class Autosave:
    """Keeps one run, in a file that no other run or instance writes to."""

    def __init__(self, run: Run) -> None:
        name = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{secrets.token_hex(3)}{SUFFIX}"
        self.path = autosave_folder() / name
        self._run = run
        self._saved: object = self._progress()
        self._tried_at = time.monotonic()
        self._warned: object = None

    @property
    def has_news(self) -> bool:
        return self._saved is None or (self._run.steps > 0 and self._progress() != self._saved)

    @property
    def seconds_until_due(self) -> float:
        return max(0.0, self._tried_at + PERIOD_SECONDS - time.monotonic())

    def save_if_due(self) -> None:
        if not self.seconds_until_due:
            self.save()

    def save(self, earlier: Checkpoint | None = None) -> None:
        self._tried_at = time.monotonic()
        if self.has_news or earlier:
            with about_file(self.path.parent, "create"):
                self.path.parent.mkdir(parents=True, exist_ok=True)
            save_run(self._run, self.path, earlier)
            self._saved = self._progress()
            _prune()

    def save_or_refuse_once(self) -> None:
        """Before a run is let go. If it cannot be kept, the user has to ask twice."""
        try:
            self.save()
        except QtuiError as error:
            warned, self._warned = self._warned, self._progress()
            if warned != self._warned:
                raise QtuiError(
                    f"{error} Press w to save the run elsewhere, or repeat this to let it go."
                ) from error

    def keep_from_the_start(self) -> None:
        """For a run that holds the user's work before its first step, such as an edited lake."""
        self._saved = None

    def _progress(self) -> object:
        return self._run.position, self._run.last_step, self._run.settings


def _newest_first(pattern: str) -> list[Path]:
    dated = []
    with suppress(OSError):
        for path in autosave_folder().glob(pattern):
            with suppress(OSError):  # another instance has just pruned it
                dated.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(dated, reverse=True)]


def _prune() -> None:
    older = []
    for path in _newest_first(f"*{SUFFIX}")[NEWEST_KEPT:]:
        with suppress(QtuiError):  # what cannot be read may belong to a newer qtui
            older.append((read_header(path).seconds, path))
    with suppress(OSError):
        for _, path in sorted(older, reverse=True)[LONGEST_KEPT:]:
            path.unlink()
            path.with_suffix(".csv").unlink(missing_ok=True)
        for path in _newest_first(f".*{UNFINISHED}"):
            if path.stat().st_mtime < time.time() - _DAY:
                path.unlink()
