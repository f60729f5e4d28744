"""Reads a world's table before a command needs it, so that the wait shows and can be ended."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from qtui.cli.output import complain, working
from qtui.config.registry import WORLD_SETTINGS
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.files.run_file import is_run_file, read_header
from qtui.files.run_header import check_trusted
from qtui.lab.reading import UNNOTICED_SECONDS, Reading
from qtui.worlds.data_file import is_data_file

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
    """Of a run file, or for a table the one chosen. Opening the file reports whatever is wrong."""
    with suppress(QtuiError):
        if is_run_file(path):
            header = read_header(path)
            env = check_trusted(str(header.settings.get("env")), choices.get("env"))
            if header.version == 1 or is_data_file(env):  # stays with Gymnasium, or is a table
                return
            # Not the map, which may be the name of a file.
            own = {*WORLD_SETTINGS} - {"map"}
            choices = {k: v for k, v in header.settings.items() if k in own} | {"env": env}
        if choices.get("env"):
            read_world(Settings(**choices))
