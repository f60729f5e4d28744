"""`qtui compare`"""

import math
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from qtui.api.compare import JOBS, ComparisonResult, run_comparison
from qtui.api.export import FIGURES, check_format, refuse_world_file
from qtui.api.planners import PlannerComparison
from qtui.cli import options, output
from qtui.cli.output import notice, say
from qtui.cli.planners import plan_all, print_planners
from qtui.cli.reading import read_world
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.experiments.compare import Comparison
from qtui.experiments.measures import BY
from qtui.experiments.panels import with_panels
from qtui.experiments.planners import PLANNER_CURVES, planner_experiment
from qtui.experiments.summary import CURVES
from qtui.experiments.variants import DEFAULT_SEEDS, Experiment, make_experiment, split_varied
from qtui.text import abbreviate, brief, counted

_MOST_ROWS = 40
"""Beyond this, a table against a setting stands in for a row for each variant."""


@click.command(cls=options.Command)
@click.option(
    "--vary",
    multiple=True,
    metavar="NAME=A,B",
    help="A setting and its values, or config=A.toml,B.toml. May be repeated.",
)
@click.option(
    "--seeds", metavar="N", help=f"Seeds for each variant, from --seed up. Default {DEFAULT_SEEDS}."
)
@click.option("--by", metavar="MEASURE", help=BY.help)
@click.option("--jobs", metavar="N", help=JOBS.help)
@options.cluster_option
@options.output_option("--csv", help="Write a row for each variant and seed.")
@options.output_option("--curves-csv", help="Write every seed's curves, in rows.")
@options.output_option("--plot", help="Write a figure: .png, .svg or .pdf.")
@click.option(
    "--curves", multiple=True, metavar="NAME,...", help=f"The curves to draw: {', '.join(CURVES)}."
)
@click.option("--against", metavar="SETTING", help="Plot the measure against a varied setting.")
@options.json_option
@options.ascii_option
@options.settings_options()
def compare(
    vary: tuple[str, ...],
    seeds: str | None,
    by: str | None,
    jobs: str | None,
    cluster: str | None,
    csv: Path | None,
    curves_csv: Path | None,
    plot: Path | None,
    curves: tuple[str, ...],
    against: str | None,
    as_json: bool,
    **flags: Any,
) -> int:
    """Train variants on many seeds, and say which is ahead. Or compare planners."""
    if plot:
        check_format(plot, FIGURES)
    options.check_outputs(csv, curves_csv, plot)
    typed = options.given(flags)
    result: ComparisonResult | PlannerComparison
    if planners := planner_experiment(typed, map(split_varied, vary)):
        others = options.given({"seeds": seeds, "by": by, "jobs": jobs, "cluster": cluster})
        experiment = with_panels(planners, curves or None, against, PLANNER_CURVES)
        result = plan_all(experiment, [*typed, *others, *(v.name for v in experiment.varied)])
        problems, has_results = [], bool(result.variants)
    else:
        experiment = make_experiment(typed, vary, seeds, by)
        experiment = with_panels(experiment, curves or None, against, CURVES)
        for env in {variant.choices.get("env", "") for variant in experiment.variants}:
            refuse_world_file(str(env), csv, curves_csv)
        result = _train_all(experiment, typed, jobs, cluster)
        problems, has_results = result.problems, bool(result.trials)
    if result.interrupted:
        notice(result.progress)
    files = (csv, result.save_csv), (curves_csv, result.save_curves), (plot, result.save)
    for path, write in files:
        try:
            if path and has_results:
                write(path)
        except QtuiError as error:
            problems.append(str(error))
    if as_json:
        output.print_json(result.to_dict())
    elif has_results:
        if isinstance(result, PlannerComparison):
            print_planners(result)
        else:
            _print_summary(result)
    return output.exit_status(result.interrupted, problems)


def _train_all(
    experiment: Experiment, typed: Collection[str], jobs: str | None, cluster: str | None
) -> ComparisonResult:
    for variant in experiment.variants:
        with suppress(QtuiError):  # the comparison reports it, beside the variants that work
            read_world(Settings(**variant.choices))
    comparison = Comparison(experiment)
    named = {*typed, *(varied.name for varied in comparison.experiment.varied)}
    every = comparison.settings.values()
    for message in dict.fromkeys(m for each in every for m in options.notices_about(each, named)):
        notice(message)
    with output.signals_interrupt(), output.progress_bar("Comparing", comparison.size) as show:
        result = run_comparison(comparison, jobs, cluster, show)
    for message in result.notices:
        notice(message)
    return result


def _print_summary(summary: ComparisonResult) -> None:
    from qtui.render import comparison

    say(summary.title)
    names = comparison.curves_to_show(summary, summary.experiment)
    if missing := [name for name in summary.experiment.curves if name not in names]:
        notice(f"There is no curve of {' or '.join(missing)} for this world and these agents.")
    if summary.experiment.against and not summary.experiment.curves:
        names = []
    for name in names:
        picture = output.canvas(15, 80)
        comparison.draw_bands(picture, summary, name)
        say("", comparison.title_of_curve(name), picture)
    if setting := summary.experiment.against:
        title, cells = comparison.table_against(summary, setting)
        say("", title, output.table(cells, text_columns=1))
    elif summary.experiment.is_a_grid:
        down, across = summary.heat().shape
        picture = output.canvas(down + 2, 16 + 9 * across)
        comparison.draw_heat(picture, summary)
        say("", summary.by.title_of_means, picture)
    if not summary.experiment.against or len(summary.variants) <= _MOST_ROWS:
        out = output.console()
        width = out.width - 3 if out.is_terminal else math.inf
        say("", output.variant_table(summary.table(width)))
    runs = counted(summary.trials, "run")
    rate = abbreviate(summary.steps / max(summary.seconds, 1e-9))
    say("", f"{runs} in {brief(summary.seconds, 2)} s, at {rate} steps a second")
    say(summary.verdict.text, *summary.cautions)
