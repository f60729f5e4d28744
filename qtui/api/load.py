"""`qtui.load`: a run or a table, known by its content."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, cast

from qtui.api.export import as_path
from qtui.api.result import settings_or_default, tell
from qtui.api.run import Run
from qtui.config.settings import Settings
from qtui.files.run_file import is_run_file, load_run
from qtui.files.tables import Imported, read_table
from qtui.jit import Mode


def load(path: str | PathLike[str], settings: Settings | None = None) -> Run:
    """A saved run, where it left off; or a new run with `settings` that begins from a table.

    A file whose world is your own code opens only if `settings` names the same `env`.
    One whose agent is goes on only if it names the same `agent`.
    """
    found = read_file(as_path(path), settings_or_default(settings).chosen)
    if isinstance(found, Run):
        return found
    run, notices = begin_from(found)
    tell(*notices)
    return run


def read_file(
    path: Path, choices: Mapping[str, Any], mode: Mode | None = None, file_wins: bool = False
) -> Run | Imported:
    if is_run_file(path):
        return open_run(path, choices, mode)
    return read_table(path, choices, file_wins)


def open_run(path: Path, choices: Mapping[str, Any], mode: Mode | None = None) -> Run:
    return cast(Run, load_run(path, choices.get("env"), mode, Run, choices.get("agent")))


def begin_from(table: Imported, mode: Mode | None = None) -> tuple[Run, list[str]]:
    """A new run, and what the user should know about how its table was read."""
    run = Run.from_table(table.settings, table.q, mode)
    doubts = table.notices_on(run.score().value) if table.map_is_assumed else []
    return run, table.notices + doubts
