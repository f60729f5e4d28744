"""Notices that the user has saved a Python file of theirs, and loads it in the background."""

import math
from time import monotonic

from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.lab.background import Background
from qtui.lab.reading import checked
from qtui.lab.scene import Notice
from qtui.worlds.user_modules import IMPORT_SECONDS, Script, load_file

LOOK_SECONDS = 0.08
_BLANK_SECONDS = 1.0
"""An editor may empty or remove a file before it writes. After so long, that is meant."""
_UNNOTICED_SECONDS = 0.5


def _reloaded(settings: Settings, changed: list[Script]) -> Settings:
    for script in (each for each in changed if each.text):
        load_file(script)
    return checked(settings.reloaded())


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
        self._loading: Background[Settings] | None = None
        self._loading_since = 0.0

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
            return self._outcome(self._loading, now - self._loading_since)
        elif not self._is_tried and (
            all(script.text for script in changed) or now - self._seen_since > _BLANK_SECONDS
        ):
            self._is_tried, self._loading_since = True, now
            self._loading = Background(lambda: _reloaded(settings, changed))
            self.names = " and ".join(script.path.name for script in changed)
        return None

    def refuse(self, cause: object) -> None:
        words = str(cause) + "." * (not str(cause).endswith((".", "?", ":")))
        self.notice = Notice(f"{words} The last good version is still in use.", is_error=True)

    def _outcome(self, loading: Background[Settings], seconds: float) -> Settings | None:
        if loading.future.done():
            self._loading = self.notice = None
            try:
                return loading.future.result()
            except QtuiError as error:
                self.refuse(error)
        elif seconds > IMPORT_SECONDS:
            self._stop_loading()
            self.refuse(f"Importing {self.names} had not ended after {IMPORT_SECONDS} s")
        elif seconds > _UNNOTICED_SECONDS:
            self.notice = Notice(f"Importing {self.names}… To give that up, save it again, mended.")
        return None

    def _stop_loading(self) -> None:
        if self._loading:
            self._loading.stop()
        self._loading = None


def _as_saved(script: Script) -> Script:
    try:
        return Script(script.path, script.path.read_bytes())
    except OSError:
        return Script(script.path, b"")
