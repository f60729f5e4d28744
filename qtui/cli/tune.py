"""`qtui tune`"""

from pathlib import Path
from typing import Any

import click

from qtui.api.compare import JOBS
from qtui.api.export import FIGURES, check_format
from qtui.api.tune import TuningResult, make_search, run_search
from qtui.cli import options, output
from qtui.cli.output import notice, say
from qtui.errors import QtuiError
from qtui.experiments.measures import BY
from qtui.experiments.search.search import TRIALS
from qtui.text import brief, counted


@click.command(cls=options.Command)
@click.option(
    "--over",
    multiple=True,
    metavar="NAME[=LOW:HIGH]",
    help="Search only this setting. May be repeated; `usual` adds those searched by default.",
)
@click.option("--by", metavar="|".join(BY.choices), help=BY.help)
@click.option("--trials", metavar="N", help=TRIALS.help)
@click.option("--jobs", metavar="N", help=JOBS.help)
@options.cluster_option
@click.option(
    "--save", type=options.FILE, metavar="FILE.toml", help="Write the settings, for --config."
)
@options.output_option("--plot", help="Write a figure: .png, .svg or .pdf.")
@options.json_option
@options.ascii_option
@options.settings_options()
def tune(
    over: tuple[str, ...],
    by: str | None,
    trials: str | None,
    jobs: str | None,
    cluster: str | None,
    save: Path | None,
    plot: Path | None,
    as_json: bool,
    **flags: Any,
) -> int:
    """Search for the agent's best settings, starting from those given."""
    for path, formats in ((save, (".toml",)), (plot, FIGURES)):
        if path:
            check_format(path, formats)
    options.check_outputs(save, plot)
    search = make_search(options.settings_from(flags), over, by, trials)
    typed = options.given(flags)
    if not over and (free := [s.key for s in search.findings.space.settings if s.name in typed]):
        notice(
            f"The search starts from your {', '.join(free)}. To hold a setting, name the others "
            "with --over."
        )
    with output.signals_interrupt(), output.working("Tuning") as relabel:
        result = run_search(search, jobs, cluster, lambda now: relabel(f"Tuning: {now.status}"))
    if result.interrupted:
        notice(f"Stopped while {result.status}.")
    for message in result.problems:
        notice(message)
    failures = [result.failure] if result.failure else []
    for path in filter(None, (save, plot) if result.score is not None else ()):
        try:
            result.save(path)
        except QtuiError as error:
            failures.append(str(error))
    if as_json:
        output.print_json(result.to_dict())
    elif result.score is not None:
        _print_findings(result)
    return output.exit_status(result.interrupted, failures)


def _print_findings(result: TuningResult) -> None:
    from qtui.render import tuning

    tuning.draw_curves(picture := output.canvas(15, 80), result)
    say(result.title, "", tuning.title_of(result), picture)
    notes = [tuning.ABOUT_GAIN] if result.effects else []
    say("", output.table(result.table(), text_columns=2), *notes, "")
    effort = f"{counted(result.tried, 'trial')} and {counted(result.runs, 'run')}"
    say(f"{effort} in {brief(result.seconds, 2)} s", result.verdict, "", result.command)
