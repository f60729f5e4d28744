"""The session's commands that touch files."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from qtui.api.export import export_run, run_format
from qtui.api.load import begin_from, read_file
from qtui.api.run import Run
from qtui.files.run_file import SUFFIX
from qtui.files.tables import Imported
from qtui.jit import Mode
from qtui.lab.background import in_background
from qtui.lab.reading import Wait, world_of
from qtui.lab.session import Session
from qtui.slices import Job
from qtui.text import counted
from qtui.worlds.progress import Progress


def write(session: Session, path: Path) -> None:
    """While a planner is on show, tables and figures are of its work."""
    session.catch_up()
    if session.planning and run_format(path) != SUFFIX:
        notices = session.planning.solution.export(path)
        basis = "" if session.planning.solution.exact else ", which is estimated"
        session.tell(f"Wrote {path}, from the planned table{basis}.")
    else:
        notices = export_run(session.run, path)
        session.tell(f"Wrote {path}.")
    for notice in notices:
        session.tell(notice)


def open_file(session: Session, path: Path, choices: Mapping[str, Any] | None = None) -> None:
    """A run goes on where it was. A table becomes the start of a new one."""
    progress = Progress()
    job = _opening(path, choices or session.wanted.chosen, session.run.mode, progress)
    session.wait_for(Wait(path.name, job, progress), partial(_go_on_with, path=path))


def _opening(
    path: Path, choices: Mapping[str, Any], mode: Mode, progress: Progress
) -> Job[Run | Imported]:
    if settings := (yield from in_background(lambda: world_of(path, choices))):
        yield from settings.reading(progress)
    return (yield from in_background(lambda: read_file(path, choices, mode, file_wins=True)))


def _go_on_with(session: Session, found: Run | Imported, path: Path) -> None:
    if isinstance(found, Run):
        run, notices = found, [f"Opened {path}, at {counted(found.episodes, 'episode')}."]
    else:
        run, notices = begin_from(found, session.run.mode)
        notices.insert(0, f"Opened the table in {path}. Training goes on from it.")
    session.take_over(run)
    session.notices.clear()
    for notice in notices:
        session.tell(notice)
