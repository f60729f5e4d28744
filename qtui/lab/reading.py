"""Reading a world's table in the background, while a run through Gymnasium stands in."""

from collections.abc import Callable
from time import monotonic

from qtui.config.settings import Settings
from qtui.worlds.progress import Progress

UNNOTICED_SECONDS = 0.33
"""A read that takes less is waited for, so that nothing flickers."""


class Reading:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        """Of the run that is to follow."""
        self.progress = Progress()
        self.waiting: list[Callable[[], object]] = []
        """What keys have asked of that run."""
        self._job = settings.reading(self.progress)

    @property
    def stand_in(self) -> Settings:
        return self.settings.replace(engine="gymnasium")

    @property
    def line(self) -> str:
        return f"{self.settings.world.title} · {self.progress}"

    def work(self, seconds: float = 0.0) -> bool:
        """Read for at least one slice, and say whether that finished it."""
        deadline = monotonic() + seconds
        return not any(monotonic() >= deadline for _ in self._job)

    def stop(self) -> None:
        self._job.close()
