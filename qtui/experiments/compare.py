"""Trains every variant on every seed."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import AbstractContextManager, suppress
from itertools import islice
from queue import Empty, SimpleQueue
from time import perf_counter

from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.experiments import pools, user_code
from qtui.experiments.cluster import cluster
from qtui.experiments.summary import Summary, VariantResult
from qtui.experiments.trial import Trial
from qtui.experiments.variants import Experiment
from qtui.jit import default_mode
from qtui.settings import shared
from qtui.settings.given import Given
from qtui.slices import finish
from qtui.training.run import Run
from qtui.training.scoring import finding_best
from qtui.worlds.registered import RegisteredWorld
from qtui.worlds.registration import is_built_in, split

_POLL_SECONDS = 0.05
_MOST_PENDING = 2048
"""Enough to keep a large cluster busy, and few enough to cancel at once."""


class Comparison:
    """One thread calls `run`. Any may call `cancel` and `summary`."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.settings: dict[int, Settings] = {}
        self._errors: dict[int, str] = {}
        self._trials: list[dict[int, Trial]] = [{} for _ in experiment.variants]
        self._bests: dict[int, float | None] = {}
        self._cancelled = threading.Event()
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

    @property
    def finished(self) -> int:
        return sum(map(len, self._trials))

    def cancel(self) -> None:
        self._cancelled.set()

    def run(
        self,
        jobs: int | None = None,
        address: str | None = None,
        on_progress: Callable[[int], None] = lambda _: None,
    ) -> None:
        """Whatever has finished is kept, if this is cancelled, is interrupted or raises."""
        preparing = pools.in_background(self._prepare)
        try:
            while not (preparing.done() or self._cancelled.is_set()):
                wait([preparing], _POLL_SECONDS)
        except KeyboardInterrupt:
            self.cancel()
            raise
        if self._cancelled.is_set():
            return
        preparing.result()
        self._started = self._latest = perf_counter()
        everything = list(self.settings)
        is_local = any(_is_only_here(settings) for settings in self.settings.values())
        jobs = 1 if is_local else min(jobs or _cores(), self.size)
        if address:
            self._train(cluster(address, user_code.pack(self._modules())), everything, on_progress)
        elif jobs == 1 or not any(s.world.through_gymnasium for s in self.settings.values()):
            self._train(pools.threads(jobs), everything, on_progress)
        elif not self._train(pools.processes(jobs), everything, on_progress):
            # A process died, and took the pool with it. Find the variant that is to blame.
            for index in everything:
                if not self._train(pools.processes(jobs), [index], on_progress):
                    self._errors.setdefault(index, "Its environment ended the process.")

    def summary(self) -> Summary:
        variants = tuple(
            VariantResult(
                variant.label,
                self.settings.get(index),
                tuple(trial for _, trial in sorted(self._trials[index].copy().items())),
                self._bests.get(index),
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

    def _modules(self) -> Iterator[str]:
        """Those that the trials will import by name."""
        for settings in self.settings.values():
            yield from user_code.modules_of(settings.agent)
            if isinstance(world := settings.world, RegisteredWorld):
                yield user_code.home_of(world.spec)
                yield from user_code.modules_of(settings.env)

    def _prepare(self) -> None:
        """Compile, and find the best scores, before the clock starts."""
        prepared, mode = set(), default_mode()
        for index, settings in self.settings.items():
            if self._cancelled.is_set():
                return
            with suppress(QtuiError):  # its trials will fail in the same way, and report it
                if (settings.world, settings.agent) not in prepared:
                    prepared.add((settings.world, settings.agent))
                    Run(settings).prepare()
                for _ in finding_best(settings.world, mode):
                    if self._cancelled.is_set():
                        return
                self._bests[index] = finish(finding_best(settings.world, mode))

    def _train(
        self,
        place: AbstractContextManager[pools.Pool],
        indices: Sequence[int],
        on_progress: Callable[[int], None],
    ) -> bool:
        """False if the pool broke."""
        done: SimpleQueue[Future[Trial | None]] = SimpleQueue()
        pending: dict[Future[Trial | None], int] = {}
        # Seed by seed, so that all the curves fill in together.
        waiting = (
            (index, seed)
            for offset in range(self.experiment.seeds)
            for index in indices
            if (seed := self.settings[index][shared.SEED] + offset) not in self._trials[index]
        )
        choices = {index: dict(self.settings[index].chosen) for index in indices}
        with place as pool, suppress(BrokenExecutor):
            while not self._cancelled.is_set():
                pool.check()
                for index, seed in islice(waiting, _MOST_PENDING - len(pending)):
                    future = pool.start(choices[index], seed)
                    pending[future] = index
                    future.add_done_callback(done.put)
                if not pending:
                    break
                with suppress(Empty):
                    future = done.get(timeout=_POLL_SECONDS)
                    pool.check()  # or the loss of a cluster would be blamed on a variant
                    self._take(pending.pop(future), future)
                    on_progress(self.finished)
            return True
        return False

    def _take(self, index: int, future: Future[Trial | None]) -> None:
        try:
            if trial := future.result():
                self._trials[index][trial.seed] = trial
        except BrokenExecutor:
            raise
        except QtuiError as error:
            self._errors.setdefault(index, str(error))
        except Exception as error:  # such as a cluster's own
            self._errors.setdefault(index, f"{type(error).__name__}: {error}")
        self._latest = perf_counter()


def _is_only_here(settings: Settings) -> bool:
    """Made by a script or a notebook, in such a way that a new process would not find it."""
    world = settings.world
    if isinstance(settings.agent, Given) and settings.agent.packed is None:
        return True
    if not (isinstance(world, RegisteredWorld) and world.through_gymnasium):
        return False
    if isinstance(world.env_id, Given):
        return world.env_id.packed is None
    return split(world.env_id)[0] in ("", "__main__") and not is_built_in(world.spec)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
