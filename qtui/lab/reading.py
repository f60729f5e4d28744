"""What a command may have to wait for, in slices: an import, a file, or a world's table."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any, Generic, TypeVar

from qtui.config.registry import WORLD_SETTINGS
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.files.run_file import is_run_file, read_header
from qtui.files.run_header import check_trusted
from qtui.slices import Job
from qtui.worlds.data_file import is_data_file
from qtui.worlds.progress import Progress

T = TypeVar("T")

UNNOTICED_SECONDS = 0.33
"""What takes less is waited for, so that nothing flickers."""


class Wait(Generic[T]):
    """The present run stays as it is meanwhile, and stopping leaves it so."""

    result: T

    def __init__(self, name: str, job: Job[T], progress: Progress | None = None) -> None:
        self.name, self._job, self._progress = name, job, progress or Progress()
        self.waiting: list[tuple[Any, ...]] = []
        """The commands that keys have asked for meanwhile, each with its arguments."""
        self.then: Callable[..., None] | None = None
        """The rest of the command, which is given the session and the result."""
        self.interrupted: Wait[Any] | None = None
        """The reading that was under way, which goes on afterwards."""

    @property
    def line(self) -> str:
        is_reading = self._progress != Progress()
        return f"{self.name} · {self._progress}" if is_reading else f"Loading {self.name}…"

    def work(self, seconds: float = 0.0) -> bool:
        """Go on for at least one slice, and say whether that finished it."""
        deadline = monotonic() + seconds
        try:
            next(self._job)
            while monotonic() < deadline:
                next(self._job)
        except StopIteration as end:
            self.result = end.value
            return True
        return False

    def stop(self) -> None:
        self._job.close()


class Reading(Wait[None]):
    """Of the table for a new run. One through Gymnasium stands in, and stopping keeps that."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.world.title, settings.reading(progress := Progress()), progress)
        self.settings = settings

    @property
    def stand_in(self) -> Settings:
        return self.settings.replace(engine="gymnasium")


def world_of(path: Path, choices: Mapping[str, Any]) -> Settings | None:
    """Of a run file, or for a table the one chosen. Opening the file reports whatever is wrong."""
    with suppress(QtuiError):
        if is_run_file(path):
            header = read_header(path)
            env = check_trusted(str(header.settings.get("env")), choices.get("env"))
            if header.version == 1 or is_data_file(env):  # stays with Gymnasium, or is a table
                return None
            # Not the map, which may be the name of a file.
            own = {*WORLD_SETTINGS} - {"map"}
            choices = {k: v for k, v in header.settings.items() if k in own} | {"env": env}
        if choices.get("env"):
            return checked(Settings(**choices))
    return None


def checked(settings: Settings) -> Settings:
    """With the user's code imported."""
    settings.check()
    return settings
