"""Runs the dashboard on this terminal, and keeps the run however it ends."""

import gc
import os
import shlex
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from qtui.config.presets import Recipe
from qtui.errors import QtuiError
from qtui.imports import permanent_objects
from qtui.lab.commands import introduce
from qtui.lab.reading import Reading
from qtui.lab.session import Session
from qtui.lab.speed import DEFAULT_SPEED, read_speed
from qtui.slices import STOP_SIGNALS
from qtui.training.run import Run
from qtui.ui.remote.hangup import on_hangup

_WORKER_TIMEOUT = 0.8


def show(run: Run, speed: float | str = DEFAULT_SPEED) -> None:
    """Open the dashboard on a run, until `q` is pressed. What it learns there stays in `run`."""
    from qtui.api.result import tell

    if not isinstance(run, Run):
        raise QtuiError(f"show takes a Run, not {type(run).__name__}. Try qtui.Run(settings).")
    if not _has_terminal():
        raise QtuiError(
            "The dashboard needs a terminal, and a notebook or a pipe is not one. Use "
            'run.figure() here; or run.save("run.qtui"), and `qtui resume run.qtui` in a terminal.'
        )
    handlers = {number: signal.getsignal(number) for number in STOP_SIGNALS}
    interval, thresholds = sys.getswitchinterval(), gc.get_threshold()
    plain = not sys.stderr.encoding.lower().startswith("utf")
    try:
        launch(run, [], read_speed(str(speed)), plain, os.getenv("QTUI_THEME") == "light", tell)
    finally:  # the user's program goes on, and Ctrl+C must work in it as before
        signal.set_wakeup_fd(-1)
        for number, handler in handlers.items():
            signal.signal(number, handler)
        sys.setswitchinterval(interval)
        gc.set_threshold(*thresholds)
        gc.unfreeze()


def _has_terminal() -> bool:
    streams = sys.stdin, sys.stdout, sys.stderr
    return all(stream and stream.isatty() for stream in streams) and os.getenv("TERM") != "dumb"


def launch(
    run: Run,
    notices: list[str],
    speed: float,
    ascii_only: bool,
    light: bool,
    say: Callable[[str], None],
    reading: Reading | None = None,
    recipe: Recipe | None = None,
) -> int:
    """Returns the exit status, once it has said where the run is kept."""
    if not _has_terminal():
        raise QtuiError(
            "The dashboard needs a terminal. Without one, use `qtui train`; over SSH, try `ssh -t`."
        )
    session = Session(run, speed, reading)
    if recipe:
        introduce(session, recipe)
    for message in notices:
        session.tell(message)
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
            app.worker.stop(_WORKER_TIMEOUT)
            try:
                session.rescue()
            except QtuiError as error:
                failures.append(str(error))

    def leave() -> None:
        with suppress(RuntimeError):  # it has ended by itself in the meantime
            app.call_later(app.run_worker, app.leave)

    with on_hangup(rescue, leave) as signals:
        try:
            app.run()
        finally:
            rescue()
    if failures:
        say(f"The run was not autosaved. {failures[-1]}")
    elif session.learning.autosave.path.exists():
        how = shlex.join(["qtui", "resume", *session.run.settings.code_flags])
        say(f"Autosaved at episode {session.run.episodes:,}. To go on: {how}")
    return 128 + signals[0] if signals else app.return_code or 0
