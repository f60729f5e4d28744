"""The commands."""

import os
import sys

import click

from qtui.cli.dashboard import qtui
from qtui.cli.output import BAD_INPUT, INTERRUPTED, complain
from qtui.errors import QtuiError
from qtui.worlds.creation import describe_exception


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
    except (click.Abort, KeyboardInterrupt) as error:
        status = INTERRUPTED
        if isinstance(error.__cause__, EOFError):  # which click takes for Ctrl+D at a prompt
            complain(f"Some data ended too soon. Reading it {describe_exception(error.__cause__)}")
            status = 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    return status or 0
