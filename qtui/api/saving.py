"""Training to files, so that neither the run nor an older file is lost however it ends."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from qtui.analysis.diagnose import diagnose_world
from qtui.api.export import export_run, run_format
from qtui.api.run import Run
from qtui.errors import QtuiError
from qtui.files import episode_log
from qtui.files.atomic import replacing
from qtui.files.autosave import Autosave
from qtui.files.run_file import SUFFIX, save_run
from qtui.settings import shared
from qtui.settings.given import FROM_PYTHON
from qtui.text import counted
from qtui.training import history
from qtui.training.schedule import describe_epsilon, falls_at_once

_QUICK_TO_SOLVE = 10_000
"""States. A larger world is not checked before training."""


def is_same_file(save: Path | None, source: Path | None) -> bool:
    return bool(save and source and save.resolve() == source.resolve())


class Saver:
    """Trains a run that came from `source`, logs its episodes to `csv`, and writes it to `save`."""

    def __init__(
        self,
        run: Run,
        source: Path | None,
        save: Path | None,
        csv: Path | None,
        tell: Callable[[str], None],
    ) -> None:
        self._run, self._save, self._csv, self._tell = run, save, csv, tell
        self._overwrites_source = is_same_file(save, source)
        self._is_export = bool(save and not self._overwrites_source and run_format(save) != SUFFIX)
        self._earlier_log = _earlier_log(run, csv, source) if csv and source else None
        self._autosave, self._logged = Autosave(run), run.episodes
        if source and self._is_finished:
            done = counted(run.episodes, "episode")
            tell(f"The run has done {done}. --episodes is the total: raise it to train on.")
        if falls_at_once(run.schedule):
            tell(f"Epsilon is {describe_epsilon(run.schedule, run.settings[shared.EPISODES])}.")
        if len(run.q) <= _QUICK_TO_SOLVE and (finding := diagnose_world(run, run.best())):
            tell(f"{finding.cause}.")

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Write the run when the work inside ends. If that was stopped, say how to go on."""
        save, stopped_by = self._save, None
        try:
            yield
        except (KeyboardInterrupt, QtuiError) as reason:
            stopped_by = reason
        try:
            saved = self._write(save) if save else None
        except QtuiError as failure:
            stopped_by, saved, save = failure, None, None
        if stopped_by:
            self._tell_how_to_go_on(saved, {"--save": save, "--csv": self._csv})
            raise stopped_by
        with suppress(QtuiError, OSError):
            if self._autosave.path.exists():  # from the middle of a long run
                self._autosave.save()

    def train(self, on_progress: Callable[[int], None]) -> None:
        """The log is kept too, if training is stopped."""
        stopped_by = None
        with (
            replacing(self._csv, self._path_of_unfinished_log)
            if self._csv
            else nullcontext() as log
        ):
            if log and (gap := episode_log.begin_log(log, self._run, self._earlier_log)):
                lacking = f"episodes {gap[0]:,} to {gap[-1]:,}"
                self._tell(f"The CSV lacks {lacking}, which the run does not keep.")
            try:
                self._run.train(watch=lambda _: self._after_slice(log, on_progress))
            except (KeyboardInterrupt, QtuiError) as reason:
                stopped_by = reason
                self._after_slice(log, on_progress)
        if stopped_by:
            raise stopped_by

    @property
    def _is_finished(self) -> bool:
        return self._run.episodes >= self._run.settings[shared.EPISODES]

    def _write(self, path: Path) -> Path | None:
        """An unfinished run replaces no file but its source. Returns a path to go on from."""
        if self._is_export:
            for message in export_run(self._run, path) if self._is_finished else ():
                self._tell(message)
        elif self._is_finished or self._overwrites_source:
            save_run(self._run, path)
            return path
        elif self._run.steps and not path.exists():
            save_run(self._run, path)
        return None

    def _path_of_unfinished_log(self) -> Path | None:
        """An unfinished log goes beside the autosave, rather than over another run's."""
        is_anothers = self._csv and self._csv != self._earlier_log and self._csv.exists()
        beside = self._autosave.path.with_suffix(".csv")
        return beside if is_anothers and not self._is_finished else None

    def _after_slice(self, log: BinaryIO | None, on_progress: Callable[[int], None]) -> None:
        """Takes the slice's episodes before the history forgets them."""
        run, logged, self._logged = self._run, self._logged, self._run.episodes
        for message in run.take_notices():
            self._tell(message)
        if log and run.episodes > logged:
            episode_log.write_episodes(log, logged, run.recent(run.episodes - logged))
        on_progress(run.episodes)
        try:
            self._autosave.save_if_due()
        except QtuiError as error:
            self._tell(f"Autosave failed. {error}")

    def _tell_how_to_go_on(self, saved: Path | None, outputs: dict[str, Path | None]) -> None:
        try:
            if not saved:
                self._autosave.save()
        except QtuiError as error:
            self._tell(f"The run could not be autosaved. {error}")
            return
        if (path := saved or self._autosave.path).exists():
            episode, code = self._run.episodes, self._run.settings.code_flags
            words = ["qtui", "train", "--from", str(path), *code]
            words += [word for flag, to in outputs.items() if to for word in (flag, str(to))]
            how = shlex.join(words)
            if any(word.startswith(FROM_PYTHON) for word in code):
                given = ", ".join(f"{flag[2:]}=..." for flag in code[::2])
                how = f"qtui.load({str(path)!r}, Settings({given})).train()"
            self._tell(f"The run is kept, at episode {episode:,}. To go on: {how}")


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
