"""`qtui train`"""

from pathlib import Path
from typing import Any

import click

from qtui.analysis.plane import table_to_print
from qtui.analysis.report import episode_target
from qtui.api.export import refuse_world_file
from qtui.api.load import open_run
from qtui.api.run import Run
from qtui.api.saving import Saver, is_same_file
from qtui.cli import options, output
from qtui.cli.output import say
from qtui.cli.reading import read_world_of
from qtui.cli.values import print_values
from qtui.settings import shared
from qtui.text import abbreviate, brief, counted
from qtui.training.schedule import describe_epsilon


@click.command(cls=options.Command)
@click.option("--from", "source", type=options.FILE, metavar="RUN", help="Go on from a saved run.")
@options.output_option("--save", help="Save the run, or what `export` writes.")
@options.output_option("--csv", help="Write a row for each episode.")
@options.json_option
@options.ascii_option
@options.settings_options()
def train(
    source: Path | None, save: Path | None, csv: Path | None, as_json: bool, **flags: Any
) -> None:
    """Train, and print the policy, a curve and the score."""
    options.check_outputs(save, csv, source=None if is_same_file(save, source) else source)
    if source:
        read_world_of(source, {"env": flags["env"]})
        run = open_run(source, flags)
        run.retune(options.settings_from(flags, run.settings))
    else:
        run = Run(options.settings_from(flags))
    refuse_world_file(run.settings.env, save, csv)
    saver, steps_before = Saver(run, source, save, csv, output.notice), run.steps
    with output.signals_interrupt(), saver.saving():
        with output.progress_bar("Training", run.settings[shared.EPISODES]) as show:
            saver.train(show)
        with output.working("Scoring"):
            results = run.to_dict() if as_json else run.result_lines()
    if as_json:
        output.print_json(results)
    else:
        _print_run(run, run.steps - steps_before)
        say(*results)


def _print_run(run: Run, steps: int) -> None:
    from qtui.cli import pictures

    say(run.title)
    if shared.EPSILON in run.settings.in_effect and run.settings[shared.EPSILON]:
        say(f"Epsilon is {describe_epsilon(run.schedule, run.episodes)}")
    if run.report:
        say("", "Reward in training", output.table(_report_cells(run)))
    pictures.print_policy(learned := table_to_print(run))
    if run.is_continuing:
        print_values(learned, is_continuing=True)
    if run.episodes:
        pictures.print_scores(*run.scores(), run.best())
    rate = f", at {abbreviate(steps / run.seconds)} steps a second" if steps else ""
    say("", f"{counted(run.episodes, 'episode')}, {counted(run.steps, 'step')}{rate}")


def _report_cells(run: Run) -> list[list[str]]:
    target = episode_target(run.settings)
    at_least = [] if target is None else [f"at least {brief(target)}"]
    cells = [["episode", "mean", "min", "max", *at_least]]
    for period in run.report:
        rewards = f"{period.mean:.3f}", brief(period.lowest, 4), brief(period.highest, 4)
        count = [f"{period.at_target:,}"] if at_least else []
        cells.append([f"{period.until:,}", *rewards, *count])
    return cells
