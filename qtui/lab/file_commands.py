"""The session's commands that touch files."""

from pathlib import Path

from qtui.api.export import export_plan, export_run
from qtui.files.run_file import SUFFIX, is_run_file, load_run
from qtui.files.tables import read_table
from qtui.lab.session import Session
from qtui.text import counted
from qtui.training.run import Run


def write(session: Session, path: Path) -> None:
    """While a planner is on show, tables and figures are of its work."""
    session.catch_up()
    if session.planning and path.suffix.lower() != SUFFIX:
        notices = export_plan(session.run.settings, session.planning.planner, path)
        session.tell(f"Wrote {path}, from the planned table.")
    else:
        notices = export_run(session.run, path)
        session.tell(f"Wrote {path}.")
    for notice in notices:
        session.tell(notice)


def open_file(session: Session, path: Path) -> None:
    """A run goes on where it was. A table becomes the start of a new one."""
    settings, mode = session.run.settings, session.run.mode
    if is_run_file(path):
        run = load_run(path, settings.env, mode)
        notices = [f"Opened {path}, at {counted(run.episodes, 'episode')}."]
    else:
        imported = read_table(path, settings.chosen, file_wins=True)
        run = Run.from_table(imported.settings, imported.q, mode)
        notices = [f"Opened the table in {path}. Training goes on from it.", *imported.notices]
        if imported.map_is_assumed:
            notices += imported.notices_on(run.score().value)
    session.take_over(run)
    session.notices.clear()
    for notice in notices:
        session.tell(notice)
