"""`qtui compare`"""

import math
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from qtui.api.compare import JOBS, ComparisonResult, carry_out
from qtui.api.export import FIGURES, check_format
from qtui.cli import options, output
from qtui.cli.output import notice, say
from qtui.cli.reading import read_world
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.experiments.compare import Comparison
from qtui.experiments.summary import CURVES
from qtui.experiments.variants import DEFAULT_SEEDS, make_experiment
from qtui.text import abbreviate, brief, counted
from qtui.training.history import CurveName


@click.command(cls=options.Command)
@click.option(
    "--vary", multiple=True, metavar="NAME=A,B", help="A setting and its values. May be repeated."
)
@click.option(
    "--seeds", metavar="N", help=f"Seeds for each variant, from --seed up. Default {DEFAULT_SEEDS}."
)
@click.option("--jobs", metavar="N", help=JOBS.help)
@click.option("--cluster", metavar="ADDRESS", help="Hand the runs to a Dask scheduler.")
@click.option(
    "--csv", type=options.FILE, metavar="FILE", help="Write a row for each variant and seed."
)
@click.option(
    "--plot", type=options.FILE, metavar="FILE", help="Write a figure: .png, .svg or .pdf."
)
@options.json_option
@options.ascii_option
@options.settings_options()
def compare(
    vary: tuple[str, ...],
    seeds: str | None,
    jobs: str | None,
    cluster: str | None,
    csv: Path | None,
    plot: Path | None,
    as_json: bool,
    **flags: Any,
) -> int:
    """Train variants on many seeds, and say which is ahead."""
    if plot:
        check_format(plot, FIGURES)
    options.check_outputs(csv, plot)
    typed = options.given(flags)
    experiment = make_experiment(typed, vary, seeds)
    for variant in experiment.variants:
        with suppress(QtuiError):  # the comparison reports it, beside the variants that work
            read_world(Settings(**variant.choices))
    comparison = Comparison(experiment)
    _tell_notices(comparison, {*typed, *(varied.name for varied in comparison.experiment.varied)})
    with output.signals_interrupt(), output.progress_bar("Comparing", comparison.size) as show:
        result = carry_out(comparison, None if jobs is None else JOBS.parse(jobs), cluster, show)
    if result.interrupted:
        notice(result.progress)
    problems = result.problems
    for path, write in ((csv, result.save_csv), (plot, result.save)):
        try:
            if path and result.trials:
                write(path)
        except QtuiError as error:
            problems.append(str(error))
    if as_json:
        output.print_json(result.to_dict())
    elif result.trials:
        _print_summary(result)
    for problem in problems:
        output.complain(problem)
    return output.INTERRUPTED if result.interrupted else output.BAD_INPUT if problems else 0


def _tell_notices(comparison: Comparison, typed: set[str]) -> None:
    messages = (
        m for each in comparison.settings.values() for m in options.notices_about(each, typed)
    )
    for message in dict.fromkeys(messages):
        notice(message)


def _print_summary(summary: ComparisonResult) -> None:
    from qtui.render import comparison

    say(summary.title)
    for name in (CurveName.SCORE, CurveName.REWARD):
        picture = output.canvas(15, 80)
        comparison.draw_bands(picture, summary, name)
        say("", f"{CURVES[name]}, with 95% bands", picture)
    if summary.experiment.is_a_grid:
        down, across = summary.heat().shape
        picture = output.canvas(down + 2, 16 + 9 * across)
        comparison.draw_heat(picture, summary)
        say("", "Mean final score", picture)
    out = output.console()
    headings, *rows = summary.table(out.width - 3 if out.is_terminal else math.inf)
    table = output.table("", *headings, text_columns=2)
    for index, row in enumerate(rows):
        table.add_row(output.in_series_colour(comparison.tag_of(index), index), *row)
    runs = counted(summary.trials, "run")
    rate = abbreviate(summary.steps / max(summary.seconds, 1e-9))
    say("", table, "", f"{runs} in {brief(summary.seconds, 2)} s, at {rate} steps a second")
    say(summary.verdict.text)
