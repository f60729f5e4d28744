"""Reads a world's table before a command needs it, so that the wait shows and can be ended."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qtui.cli.output import complain, working
from qtui.config.settings import Settings
from qtui.lab.reading import UNNOTICED_SECONDS, Reading, world_of

_REFRESH_SECONDS = 0.1


def read_world(settings: Settings) -> None:
    reading = Reading(settings)
    try:
        if not reading.work(UNNOTICED_SECONDS):
            with working("Reading") as show:
                while not reading.work(_REFRESH_SECONDS):
                    show(reading.line)
    except KeyboardInterrupt:
        complain(
            f"Stopped while reading {settings.world.title}. "
            "With --engine gymnasium it is stepped instead, and scores are estimates."
        )
        raise
    finally:
        reading.stop()


def read_world_of(path: Path, choices: Mapping[str, Any]) -> None:
    if settings := world_of(path, choices):
        read_world(settings)
