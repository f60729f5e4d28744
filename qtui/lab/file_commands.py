"""The session's commands that touch files."""

from pathlib import Path

from qtui.api.export import export_run, run_format
from qtui.api.load import begin_from, read_file
from qtui.api.run import Run
from qtui.files.run_file import SUFFIX
from qtui.lab.session import Session
from qtui.text import counted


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


def open_file(session: Session, path: Path) -> None:
    """A run goes on where it was. A table becomes the start of a new one."""
    settings, mode = session.run.settings, session.run.mode
    found = read_file(path, settings.chosen, mode, file_wins=True)
    if isinstance(found, Run):
        run, notices = found, [f"Opened {path}, at {counted(found.episodes, 'episode')}."]
    else:
        run, notices = begin_from(found, mode)
        notices.insert(0, f"Opened the table in {path}. Training goes on from it.")
    session.take_over(run)
    session.notices.clear()
    for notice in notices:
        session.tell(notice)
