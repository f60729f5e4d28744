"""`qtui.tune`: good settings for this world and this budget of episodes."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

from qtui.api.compare import JOBS
from qtui.api.export import FIGURES, as_path, check_format, settings_toml, write, write_figure
from qtui.api.result import Description, Result, settings_or_default, tell, unless_stopped
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.experiments.measures import Measure, read_measure
from qtui.experiments.search.findings import Findings
from qtui.experiments.search.search import TRIALS, Search
from qtui.experiments.search.space import read_over
from qtui.settings.given import FROM_PYTHON

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = (".toml", ".json", *FIGURES)
Over = Iterable[str] | Mapping[str, Any] | None


@dataclass(frozen=True, repr=False)
class TuningResult(Result, Findings):
    """The winner's `settings`, its `score` beside the `baseline`, and the `verdict`."""

    interrupted: bool = False
    failure: str = ""
    """What ended it early, such as the loss of a cluster."""

    def save(self, path: str | PathLike[str]) -> None:
        """The settings (.toml), everything (.json), or the figure (.png...)."""
        path = as_path(path)
        suffix = check_format(path, FORMATS)
        if suffix in FIGURES:
            write_figure(self.figure(), path)
        else:
            text = settings_toml(self.settings) if suffix == ".toml" else json.dumps(self.to_dict())
            write(path, text.encode())

    def figure(self) -> "Figure":
        """The curves of the start and the winner, and what each setting gained."""
        from qtui.render.tuning_figure import tuning_figure

        return tuning_figure(self)

    def _describe(self) -> Description:
        # A shell cannot name an object of a notebook's.
        is_in_python = any(word.startswith(FROM_PYTHON) for word in self.settings.code_flags)
        command = [] if is_in_python else [self.command]
        return Description(self.title, [self.verdict, *self.problems, *command], self.table())


def tune(
    settings: Settings | None = None,
    over: Over = None,
    by: str | None = None,
    trials: int | None = None,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
) -> TuningResult:
    """Search the agent's settings, starting from these.

    `over` names those to search: ["alpha", "gamma"], or {"alpha": (0.1, 1), "buckets": None}.
    """
    search = make_search(settings_or_default(settings), over, by, trials)
    result = run_search(search, jobs, cluster)
    tell(*result.problems, *filter(None, [result.failure]))
    return unless_stopped(result)


def make_search(settings: Settings, over: Over, by: str | None, trials: int | str | None) -> Search:
    settings.check()  # a user's agent has to be read before its settings can be named
    count = None if trials is None else TRIALS.parse(trials)
    return Search(settings, read_over(over), read_measure(by) or Measure.SCORE, count)


def run_search(
    search: Search,
    jobs: int | str | None,
    cluster: str | None,
    on_progress: Callable[[Findings], None] = lambda _: None,
) -> TuningResult:
    """The best so far is returned, however it ends."""
    try:
        search.run(None if jobs is None else JOBS.parse(jobs), cluster, on_progress)
    except KeyboardInterrupt:
        return TuningResult(**vars(search.findings), interrupted=True)
    except QtuiError as error:
        if search.findings.score is None:
            raise
        return TuningResult(**vars(search.findings), failure=str(error))
    return TuningResult(**vars(search.findings))
