"""`qtui solve`"""

from pathlib import Path
from typing import Any

import click

from qtui.analysis.table_view import TableView
from qtui.api.export import FIGURES, run_format
from qtui.api.solve import METHOD, SAMPLES, SWEEPS, make_solution, settings_used
from qtui.cli import options
from qtui.cli.output import notice, print_json, say, working
from qtui.cli.values import print_values


@click.command(cls=options.Command)
@click.option(
    "--method", type=click.Choice([*METHOD.choices]), default=METHOD.default, help=METHOD.help
)
@click.option("--policy", metavar="random|FILE", help="Find the values of this policy instead.")
@click.option("--sweeps", metavar="N", help=SWEEPS.help)
@click.option("--samples", metavar="N", help=SAMPLES.help)
@options.output_option("--save", help="Write the table, as `export` would.")
@options.json_option
@options.ascii_option
@options.settings_options(settings_used())
def solve(
    method: str,
    policy: str | None,
    sweeps: str | None,
    samples: str | None,
    save: Path | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Plan by value or policy iteration, or find a policy's values."""
    settings = options.settings_from(flags)
    options.check_outputs(save, source=Path(policy) if policy else None)
    draws_sweeps = save is not None and run_format(save) in FIGURES
    solution = make_solution(settings, method, sweeps, samples, policy)
    options.tell_unused(flags, settings_used(solution.exact))
    if samples and solution.exact:
        notice(f"solve ignores samples, since {settings.world.title} has an exact table.")
    with working("Solving" if solution.exact else "Estimating the table, and solving it"):
        solution.plan(as_the_textbook=draws_sweeps)
        lines = solution.result_lines()
    for message in solution.notices() + (solution.export(save) if save else []):
        notice(message)
    if as_json:
        print_json(solution.to_dict())
        return
    from qtui.cli.pictures import print_policy

    say(solution.title)
    print_policy(table := TableView.of_planner(solution.world, solution.planner))
    print_values(table, solution.is_continuing)
    say("", *lines)
