"""The commands."""

import os
import sys

import click

from qtui.cli.dashboard import qtui
from qtui.cli.output import BAD_INPUT, INTERRUPTED, complain
from qtui.errors import QtuiError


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
