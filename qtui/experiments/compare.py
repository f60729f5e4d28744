"""Trains every variant on every seed."""

from collections.abc import Callable
from time import perf_counter

from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.experiments.batch import batch_size
from qtui.experiments.pools import BatchTask, Task, TrialTask
from qtui.experiments.runner import Runner
from qtui.experiments.summary import Summary, VariantResult
from qtui.experiments.trial import Trial
from qtui.experiments.variants import Experiment
from qtui.settings import shared


class Comparison:
    """One thread calls `run`. Any may call `cancel` and `summary`."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.settings: dict[int, Settings] = {}
        self._errors: dict[int, str] = {}
        self._trials: list[dict[int, Trial]] = [{} for _ in experiment.variants]
        self._runner = Runner(lambda settings: self._batch_size(settings) > 1)
        self.finished = 0
        self._started = self._latest = 0.0
        for index, variant in enumerate(experiment.variants):
            try:
                (settings := Settings(**variant.choices)).check()
                self.settings[index] = settings
            except QtuiError as error:
                self._errors[index] = str(error)
        if not self.settings:
            raise QtuiError(self._errors[0])
        self._equalize_episodes()

    @property
    def size(self) -> int:
        return self.experiment.seeds * len(self.experiment.variants)

    def cancel(self) -> None:
        self._runner.cancel()

    def run(
        self,
        jobs: int | None = None,
        address: str | None = None,
        on_progress: Callable[[int], None] = lambda _: None,
    ) -> None:
        """Whatever has finished is kept, if this is cancelled, is interrupted or raises."""
        tasks = {index: self._tasks_of(settings) for index, settings in self.settings.items()}
        with self._runner.opened([*self.settings.values()], jobs, address, self.size):
            self._started = self._latest = perf_counter()
            for index, outcome in self._runner.train(tasks):
                self._take(index, outcome)
                on_progress(self.finished)

    def summary(self) -> Summary:
        variants = tuple(
            VariantResult(
                variant.label,
                self.settings.get(index),
                tuple(trial for _, trial in sorted(self._trials[index].copy().items())),
                self._best(index),
                self._errors.get(index),
            )
            for index, variant in enumerate(self.experiment.variants)
        )
        return Summary(self.experiment, variants, self._latest - self._started)

    def _equalize_episodes(self) -> None:
        """Agents differ in their default episodes. In one world, all get the largest."""
        unset = {i: s for i, s in self.settings.items() if "episodes" not in s.chosen}
        for index, settings in unset.items():
            rivals = (each for each in unset.values() if each[shared.ENV] == settings[shared.ENV])
            most = max(each[shared.EPISODES] for each in rivals)
            if most != settings[shared.EPISODES]:
                self.settings[index] = settings.replace(episodes=most)

    def _take(self, index: int, outcome: list[Trial] | str) -> None:
        if isinstance(outcome, str):
            self._errors.setdefault(index, outcome)
        else:
            self._trials[index] |= {trial.seed: trial for trial in outcome}
            self.finished += len(outcome)
        self._latest = perf_counter()

    def _best(self, index: int) -> float | None:
        return (
            self._runner.bests.get(self.settings[index].world) if index in self.settings else None
        )

    def _tasks_of(self, settings: Settings) -> list[Task]:
        seeds = range(first := settings[shared.SEED], first + self.experiment.seeds)
        if (size := self._batch_size(settings)) == 1:
            choices = dict(settings.chosen)
            return [TrialTask(choices, seed) for seed in seeds]
        return [BatchTask(settings, seeds[k : k + size]) for k in range(0, len(seeds), size)]

    def _batch_size(self, settings: Settings) -> int:
        return batch_size(settings, self.experiment.seeds, len(self.settings))
