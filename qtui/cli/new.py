"""`qtui new`"""

import shlex
from importlib.resources import files
from pathlib import Path

import click

from qtui.cli.output import say
from qtui.errors import QtuiError, about_file

_FLAGS = {"agent": "--agent", "world": "--env"}


@click.command()
@click.argument("kind", type=click.Choice([*_FLAGS]))
@click.argument("file", type=click.Path(path_type=Path))
def new(kind: str, file: Path) -> None:
    """Write a template for an agent or a world of your own."""
    if file.is_dir():
        raise QtuiError(f"{file} is a folder. Name a file, such as {file / f'my_{kind}.py'}.")
    if file.suffix.lower() not in ("", ".py"):
        raise QtuiError(f"It is Python, so its name must end in .py: {file.with_suffix('.py')}.")
    path = file if file.suffix else file.with_name(f"{file.name}.py")
    text = files("qtui.cli").joinpath("templates", f"{kind}.txt").read_bytes()
    with about_file(path, "write"):
        try:
            with path.open("xb") as output:
                output.write(text)
        except FileExistsError:
            raise QtuiError(f"{path} exists already, and is left as it is.") from None
    say(f"Wrote {path}. Run this, then edit the file and save it:")
    say(shlex.join(["qtui", _FLAGS[kind], str(path)]))
