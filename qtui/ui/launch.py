"""Runs the dashboard on this terminal, and keeps the run however it ends."""

import gc
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from qtui.errors import QtuiError
from qtui.imports import permanent_objects
from qtui.lab.session import Session
from qtui.ui.remote.lifeline import lifeline

_WORKER_PATIENCE = 0.8


class Ending(NamedTuple):
    status: int
    autosave: Path | None
    failure: str


def launch(session: Session, ascii_only: bool, light: bool) -> Ending:
    with permanent_objects():
        from qtui.ui.app import Qtui  # only now that `remote` has set Textual's clock

    # By default a busy thread holds Python for 5 ms at a time, and a key needs many turns.
    sys.setswitchinterval(0.0005)
    gc.set_threshold(50_000)  # A frame makes thousands of small objects, and no cycles.
    app = Qtui(session, ascii_only, light)
    failures: list[str] = []
    rescuing = threading.Lock()

    def rescue() -> None:
        with rescuing:
            app.worker.stop(_WORKER_PATIENCE)
            try:
                session.rescue()
            except QtuiError as error:
                failures.append(str(error))

    def leave() -> None:
        with suppress(RuntimeError):  # it has ended by itself in the meantime
            app.call_later(app.run_worker, app.leave)

    with lifeline(rescue, leave) as signals:
        try:
            app.run()
        finally:
            rescue()
    path = session.learning.autosave.path
    status = 128 + signals[0] if signals else app.return_code or 0
    return Ending(status, path if not failures and path.exists() else None, "".join(failures[-1:]))
