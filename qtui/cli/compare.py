"""`qtui compare`"""

import math
from pathlib import Path
from typing import Any

import click

from qtui.api.export import FIGURES, check_format, export_comparison
from qtui.cli import options, output
from qtui.cli.output import notice, say
from qtui.errors import QtuiError
from qtui.experiments.compare import Comparison
from qtui.experiments.summary import CURVES, Summary
from qtui.experiments.variants import DEFAULT_SEEDS, make_experiment
from qtui.text import abbreviate, brief, counted


@click.command(cls=options.Command)
@click.option(
    "--vary", multiple=True, metavar="NAME=A,B", help="A setting and its values. May be repeated."
)
@click.option(
    "--seeds", metavar="N", help=f"Seeds for each variant, from --seed up. Default {DEFAULT_SEEDS}."
)
@click.option(
    "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Runs at once. Default: one a core."
)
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
    jobs: int | None,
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
    comparison = Comparison(make_experiment(typed, vary, seeds))
    _tell_notices(comparison, {*typed, *(varied.name for varied in comparison.experiment.varied)})
    status, problems = 0, []
    try:
        with output.signals_interrupt(), output.progress_bar("Comparing", comparison.size) as show:
            comparison.run(jobs, cluster, show)
    except KeyboardInterrupt:
        notice(f"Stopped after {_progress(comparison)}.")
        status = output.INTERRUPTED
    except QtuiError as error:
        if not comparison.finished:
            raise
        problems.append(f"{error} Stopped after {_progress(comparison)}.")
    summary = comparison.summary()
    problems += [f"{each.label} failed: {each.error}" for each in summary.variants if each.error]
    for path, suffix in ((csv, ".csv"), (plot, "")):
        try:
            if path and summary.trials:
                export_comparison(summary, path, suffix)
        except QtuiError as error:
            problems.append(str(error))
    if as_json:
        output.print_json(summary.as_dict())
    elif summary.trials:
        _print_summary(summary)
    for problem in problems:
        output.complain(problem)
    return status or (output.BAD_INPUT if problems else 0)


def _progress(comparison: Comparison) -> str:
    return f"{comparison.finished:,} of {counted(comparison.size, 'run')}"


def _tell_notices(comparison: Comparison, typed: set[str]) -> None:
    messages = (
        m for each in comparison.settings.values() for m in options.notices_about(each, typed)
    )
    for message in dict.fromkeys(messages):
        notice(message)


def _print_summary(summary: Summary) -> None:
    from qtui.render import comparison

    say(summary.title)
    for name in ("score", "reward"):
        picture = output.canvas(15, 80)
        comparison.draw_bands(picture, summary, name)
        say("", f"{CURVES[name]}, with 95% bands", picture)
    if summary.experiment.is_a_grid:
        down, across = summary.heat().shape
        picture = output.canvas(down + 2, 16 + 9 * across)
        comparison.draw_heat(picture, summary)
        say("", "Mean final score", picture)
    out = output.console()
    columns = summary.columns(out.width - 3 if out.is_terminal else math.inf, gap=2)
    table = output.table("", "variant", *(summary.headings[c] for c in columns), text_columns=2)
    for index, result in enumerate(summary.variants):
        tag = output.in_series_colour(comparison.tag_of(index), index)
        cells = result.cells()
        shown = [cells[c] for c in columns] if cells else ["failed" if result.error else "–"]
        table.add_row(tag, result.label, *shown)
    runs = counted(summary.trials, "run")
    rate = abbreviate(summary.steps / max(summary.seconds, 1e-9))
    say(
        "",
        table,
        "",
        f"{runs} in {brief(summary.seconds, 2)} s, at {rate} steps a second",
    )
    say(summary.verdict.text)
