"""`qtui solve`"""

from pathlib import Path
from typing import Any

import click

from qtui.analysis.table_view import TableView
from qtui.api.export import run_format
from qtui.api.solve import METHOD, SWEEPS, Solution, settings_used
from qtui.cli import options
from qtui.cli.output import notice, print_json, say, working


@click.command(cls=options.Command)
@click.option(
    "--method", type=click.Choice([*METHOD.choices]), default=METHOD.default, help=METHOD.help
)
@click.option("--sweeps", metavar="N", help=SWEEPS.help)
@click.option(
    "--save", type=options.FILE, metavar="FILE", help="Write the table, as `export` would."
)
@options.json_option
@options.ascii_option
@options.settings_options(settings_used())
def solve(method: str, sweeps: str | None, save: Path | None, as_json: bool, **flags: Any) -> None:
    """Find the optimal table by value iteration or policy iteration."""
    settings = options.settings_from(flags)
    options.check_outputs(save)
    if save:
        run_format(save)
    options.tell_unused(flags, settings_used())
    with working("Solving"):
        (solution := Solution(settings, method, sweeps)).plan()
        lines = solution.result_lines()
    for message in solution.notices() + (solution.export(save) if save else []):
        notice(message)
    if as_json:
        print_json(solution.to_dict())
        return
    from qtui.cli.pictures import print_policy

    say(solution.title)
    print_policy(TableView.of_planner(solution.world, solution.planner))
    say("", *lines)
