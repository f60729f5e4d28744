"""The session's commands that touch files."""

from pathlib import Path

from qtui.files.run_file import load_run, save_run
from qtui.lab.session import Session
from qtui.text import counted


def write(session: Session, path: Path) -> None:
    save_run(session.run, path)
    session.tell(f"Wrote {path}.")


def open_file(session: Session, path: Path) -> None:
    run = load_run(path, env=session.run.settings.env, mode=session.run.mode)
    session.take_over(run)
    session.tell(f"Opened {path}, at {counted(run.episodes, 'episode')}.")
