"""Notices that the user has saved a Python file of theirs, and loads it in the background."""

import math
import threading
from concurrent.futures import Future
from contextlib import suppress
from time import monotonic

from qtui.agents.own.load import IMPORT_SECONDS
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.lab.scene import Notice
from qtui.watchdog import EndlessError, watching
from qtui.worlds.user_modules import Script, load_file

LOOK_SECONDS = 0.08
_BLANK_SECONDS = 1.0
"""An editor may empty or remove a file before it writes. After so long, that is meant."""
_UNNOTICED_SECONDS = 0.5


class Loading:
    """On a thread of its own, since an import may take long or never end."""

    def __init__(self, settings: Settings, changed: list[Script]) -> None:
        self.names = " and ".join(script.path.name for script in changed)
        self.result: Future[Settings] = Future()
        self.is_wanted = True
        self._started = monotonic()
        threading.Thread(target=self._load, args=(settings, changed), daemon=True).start()

    @property
    def seconds(self) -> float:
        return monotonic() - self._started

    @property
    def is_overdue(self) -> bool:
        return self.seconds > IMPORT_SECONDS

    def _load(self, settings: Settings, changed: list[Script]) -> None:
        try:
            with suppress(EndlessError):
                with watching(lambda: self if self.is_overdue or not self.is_wanted else None, 0):
                    for script in (each for each in changed if each.text):
                        load_file(script)
                (settings := settings.reloaded()).check()
                self.result.set_result(settings)
        except Exception as error:
            self.result.set_exception(error)


class Watcher:
    def __init__(self) -> None:
        self.notice: Notice | None = None
        """Why the files are not in use as they are saved. It stands for as long as that holds."""
        self.names = ""
        """Of the files that changed last."""
        self._in_use: list[Script] = []
        self._seen: list[Script] = []
        self._seen_since = self._looked_at = -math.inf
        self._is_tried = False
        self._loading: Loading | None = None

    def seconds_until_due(self, settings: Settings) -> float:
        if not (self._in_use or settings.scripts):
            return math.inf
        return max(self._looked_at + LOOK_SECONDS - monotonic(), 0.0)

    def look(self, settings: Settings) -> Settings | None:
        """Gives settings with the new code, once, when that has been loaded."""
        self._looked_at = now = monotonic()
        saved = [_as_saved(script) for script in settings.scripts]
        if (settings.scripts, saved) != (self._in_use, self._seen):
            # Not yet: a file that is half written will differ again at the next look.
            self._stop_loading()
            if settings.scripts != self._in_use:
                self.notice = None
            self._in_use, self._seen, self._seen_since = settings.scripts, saved, now
            self._is_tried = False
        elif not (changed := [script for script in saved if script not in self._in_use]):
            self.notice = None
        elif self._loading:
            return self._outcome(self._loading)
        elif not self._is_tried and (
            all(script.text for script in changed) or now - self._seen_since > _BLANK_SECONDS
        ):
            self._is_tried, self._loading = True, Loading(settings, changed)
            self.names = self._loading.names
        return None

    def refuse(self, cause: object) -> None:
        words = str(cause) + "." * (not str(cause).endswith((".", "?", ":")))
        self.notice = Notice(f"{words} The last good version is still in use.", is_error=True)

    def _outcome(self, loading: Loading) -> Settings | None:
        if loading.result.done():
            self._loading = self.notice = None
            try:
                return loading.result.result()
            except QtuiError as error:
                self.refuse(error)
        elif loading.is_overdue:
            self._stop_loading()
            self.refuse(f"Importing {self.names} had not ended after {IMPORT_SECONDS} s")
        elif loading.seconds > _UNNOTICED_SECONDS:
            self.notice = Notice(f"Importing {self.names}… To give that up, save it again, mended.")
        return None

    def _stop_loading(self) -> None:
        if self._loading:
            self._loading.is_wanted, self._loading = False, None


def _as_saved(script: Script) -> Script:
    try:
        return Script(script.path, script.path.read_bytes())
    except OSError:
        return Script(script.path, b"")
