"""The commands. Each imports what is slow to import only when it runs."""

import os
import sys

import click

from qtui.cli.compare import compare
from qtui.cli.dashboard import qtui, resume
from qtui.cli.output import BAD_INPUT, INTERRUPTED, complain
from qtui.cli.presets import presets
from qtui.cli.solve import solve
from qtui.cli.tables import evaluate, export
from qtui.cli.train import train
from qtui.errors import QtuiError
from qtui.jit import is_compiling

for command in (
    resume,
    train,
    solve,
    compare,
    evaluate,
    export,
    presets,
):
    qtui.add_command(command)


def main() -> None:
    status = run(sys.argv[1:])
    if is_compiling():  # in a thread that cannot be stopped, and may crash a tidy exit
        sys.stdout.flush()
        os._exit(status)
    sys.exit(status)


def run(arguments: list[str]) -> int:
    """Carry out a command line, and return its exit status."""
    try:
        status = qtui.main(arguments, "qtui", standalone_mode=False)
    except click.ClickException as error:
        complain(f"{error.format_message()} See --help.")
        status = BAD_INPUT
    except QtuiError as error:
        complain(str(error))
        status = BAD_INPUT
    except (click.Abort, KeyboardInterrupt):
        status = INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    return status or 0
