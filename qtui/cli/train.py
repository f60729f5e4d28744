"""`qtui train`"""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO

import click

from qtui.analysis.diagnose import Finding, diagnose_world, diagnosing
from qtui.analysis.report import Report
from qtui.analysis.table_view import TableView
from qtui.api.export import RUN_FORMATS, check_format, export_run
from qtui.cli import options, output
from qtui.cli.output import notice, say
from qtui.errors import QtuiError
from qtui.files import episode_log
from qtui.files.atomic import replacing
from qtui.files.autosave import Autosave
from qtui.files.run_file import SUFFIX, load_run, save_run
from qtui.settings import shared
from qtui.slices import finish
from qtui.text import abbreviate, brief, counted
from qtui.training import history
from qtui.training.run import Run
from qtui.training.schedule import describe_epsilon, falls_at_once

_QUICK_TO_SOLVE = 10_000


@click.command(cls=options.Command)
@click.option("--from", "source", type=options.FILE, metavar="RUN", help="Go on from a saved run.")
@click.option(
    "--save", type=options.FILE, metavar="FILE", help="Save the run, or what `export` writes."
)
@click.option("--csv", type=options.FILE, metavar="FILE", help="Write a row for each episode.")
@options.json_option
@options.ascii_option
@options.settings_options()
def train(
    source: Path | None, save: Path | None, csv: Path | None, as_json: bool, **flags: Any
) -> None:
    """Train, and print the policy, a curve and the score."""
    goes_back = bool(save and source and save.resolve() == source.resolve())
    options.check_outputs(save, csv, spare=None if goes_back else source)
    is_export = bool(save and not goes_back and save.suffix[1:2].isalpha())
    is_export = bool(save and is_export and check_format(save, RUN_FORMATS) != SUFFIX)
    run = _open(source, flags)
    earlier_log = _earlier_log(run, csv, source) if csv and source else None
    _introduce(run)
    report = Report(run.settings, run.episodes)
    steps_before = run.steps
    with _kept(run, save, csv, goes_back, is_export) as autosave:
        _train(run, report, csv, earlier_log, autosave)
        with output.working("Scoring"):
            score, best = run.score(), run.best()
            findings = finish(diagnosing(run, score.value, best))
    if as_json:
        output.print_json(
            {
                "settings": run.settings.as_dict(),
                "episodes": run.episodes,
                "steps": run.steps,
                "seconds": run.seconds,
                "score": score.value,
                "exact": score.exact,
                "interval": [score.value - score.margin, score.value + score.margin],
                "best": best,
                "diagnosis": [str(finding) for finding in findings],
                "prefill_steps": run.warm_up_steps,
                "report": [period.as_dict() for period in report.periods],
                "policy": run.policy.tolist(),
                "q": run.q.tolist(),
            }
        )
        return
    _print_results(run, report, run.steps - steps_before, findings)


def _open(source: Path | None, flags: dict[str, Any]) -> Run:
    if source is None:
        return Run(options.settings_from(flags))
    run = load_run(source, flags["env"])
    run.retune(options.settings_from(flags, run.settings))
    if run.episodes >= run.settings[shared.EPISODES]:
        notice(
            f"The run has done {counted(run.episodes, 'episode')}. "
            "--episodes is the total: raise it to train on."
        )
    return run


def _introduce(run: Run) -> None:
    """What is worth knowing before any time is spent."""
    settings = run.settings
    if falls_at_once(run.player.schedule):
        notice(f"Epsilon is {describe_epsilon(run.player.schedule, settings[shared.EPISODES])}.")
    if len(run.q) <= _QUICK_TO_SOLVE and (finding := diagnose_world(run, run.best())):
        notice(f"{finding.cause}.")


def _earlier_log(run: Run, csv: Path, source: Path) -> Path | None:
    """The log to carry on: the one named, or the one that was kept beside an autosave."""
    for path in (csv, source.with_suffix(".csv")):
        if episode_log.is_log_of(run, path):
            return path
    if run.episodes > history.RECENT and csv.is_file() and csv.stat().st_size:
        raise QtuiError(
            f"{csv} is not this run's log as qtui wrote it, so it cannot be carried on. "
            "Name a new file."
        )
    return None


def _is_finished(run: Run) -> bool:
    return run.episodes >= run.settings[shared.EPISODES]


@contextmanager
def _kept(
    run: Run, save: Path | None, csv: Path | None, goes_back: bool, is_export: bool
) -> Iterator[Autosave]:
    """However the work inside ends, what the run has learned is kept, and so is an older file."""
    autosave, stopped_by, saved = Autosave(run), None, None
    with output.signals_interrupt():
        try:
            yield autosave
        except (KeyboardInterrupt, QtuiError) as reason:
            stopped_by = reason
        try:
            if save and is_export and _is_finished(run):
                for message in export_run(run, save):
                    notice(message)
            elif save and (_is_finished(run) or goes_back):
                save_run(run, saved := save)
            elif save and run.steps and not (is_export or save.exists()):
                save_run(run, save)
        except QtuiError as failure:
            stopped_by, saved, save = failure, None, None
        if stopped_by:
            _tell_how_to_go_on(run, saved, autosave, {"--save": save, "--csv": csv})
            raise stopped_by
        with suppress(QtuiError, OSError):
            if autosave.path.exists():  # from the middle of a long run
                autosave.save()


def _train(
    run: Run, report: Report, csv: Path | None, earlier: Path | None, autosave: Autosave
) -> None:
    """The log is kept too, if training is stopped: beside the autosave, to spare another run's."""

    def elsewhere() -> Path | None:
        is_anothers = csv and csv != earlier and csv.exists()
        return autosave.path.with_suffix(".csv") if is_anothers and not _is_finished(run) else None

    stopped_by = None
    with (
        replacing(csv, elsewhere) if csv else nullcontext() as log,
        output.progress_bar("Training", run.settings[shared.EPISODES]) as show,
    ):
        if log and (gap := episode_log.begin_log(log, run, earlier)):
            notice(
                f"The CSV lacks episodes {gap[0]:,} to {gap[-1]:,}, which the run does not keep."
            )
        watch = _Watch(run, report, log, autosave, show)
        try:
            run.train(watch=watch)
        except (KeyboardInterrupt, QtuiError) as reason:
            stopped_by = reason
            watch(run)
    if stopped_by:
        raise stopped_by


class _Watch:
    """Takes each slice's episodes before the history forgets them."""

    def __init__(
        self,
        run: Run,
        report: Report,
        log: BinaryIO | None,
        autosave: Autosave,
        show: Callable[[int], None],
    ) -> None:
        self._report, self._log, self._autosave, self._show = report, log, autosave, show
        self._seen = run.episodes

    def __call__(self, run: Run) -> None:
        for message in run.take_notices():
            notice(message)
        if run.episodes > self._seen:
            rows, done_before, self._seen = (
                run.recent(run.episodes - self._seen),
                self._seen,
                run.episodes,
            )
            self._report.add(rows[:, history.REWARD])
            if self._log:
                episode_log.write_episodes(self._log, done_before, rows)
            self._show(run.episodes)
        try:
            self._autosave.save_if_due()
        except QtuiError as error:
            notice(f"Autosave failed. {error}")


def _tell_how_to_go_on(
    run: Run, saved: Path | None, autosave: Autosave, outputs: dict[str, Path | None]
) -> None:
    try:
        if not saved:
            autosave.save()
    except QtuiError as error:
        notice(f"The run could not be autosaved. {error}")
        return
    if (path := saved or autosave.path).exists():
        words = ["qtui", "train", "--from", str(path)]
        words += ["--env", run.settings.env] if ":" in run.settings.env else []
        words += [word for flag, to in outputs.items() if to for word in (flag, str(to))]
        notice(f"The run is kept, at episode {run.episodes:,}. To go on: {shlex.join(words)}")


def _print_results(run: Run, report: Report, steps: int, findings: list[Finding]) -> None:
    from qtui.cli import pictures

    settings = run.settings
    say(f"{run.world.title} · {settings.method.name} · seed {settings[shared.SEED]}")
    if shared.EPSILON in settings.in_effect and settings[shared.EPSILON]:
        say(f"Epsilon is {describe_epsilon(run.player.schedule, run.episodes)}")
    table = output.table("episode", "mean", "min", "max", f"at least {brief(report.mark)}")
    for period in report.periods:
        rewards = (brief(n, 4) for n in (period.lowest, period.highest))
        table.add_row(f"{period.until:,}", f"{period.mean:.3f}", *rewards, f"{period.at_mark:,}")
    if report.periods:
        say("", "Reward in training", table)
    pictures.print_policy(TableView.of_run(run))
    if run.episodes:
        pictures.print_scores(*run.scores(), run.best())
    rate = f", at {abbreviate(steps / run.seconds)} steps a second" if steps else ""
    say("", f"{counted(run.episodes, 'episode')}, {counted(run.steps, 'step')}{rate}")
    say(pictures.score_line(run.score(), run.best(), run.world.score_episodes))
    for finding in findings:
        say(f"! {finding}")
