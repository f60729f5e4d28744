"""`qtui export`"""

from pathlib import Path

import click

from qtui.api.export import export_run
from qtui.cli import options, output
from qtui.cli.reading import read_world_of
from qtui.files.run_file import load_run


@click.command(cls=options.Command)
@click.argument("run", type=options.FILE)
@click.argument("out", type=options.FILE)
@options.trust_option
def export(run: Path, out: Path, env: str | None) -> None:
    """Write a run's table, settings or figure; the extension decides.

    The table: .npy, .csv, .pkl. The settings: .toml. A figure: .png, .svg, .pdf.
    """
    options.check_outputs(out, source=run)
    read_world_of(run, {"env": env})
    notices = export_run(load_run(run, env), out)
    for notice in (f"Wrote {out}.", *notices):
        output.notice(notice)
