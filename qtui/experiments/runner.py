"""Runs trials for a comparison or a search, in the place that suits them."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from itertools import islice, zip_longest
from queue import Empty, SimpleQueue

from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.experiments import pools, user_code
from qtui.experiments.batch import Batch
from qtui.experiments.cluster import cluster
from qtui.experiments.pools import Pool, Task
from qtui.experiments.trial import Trial
from qtui.jit import default_mode
from qtui.settings.given import Given
from qtui.slices import finish
from qtui.training.run import Run
from qtui.training.scoring import finding_best
from qtui.worlds import World
from qtui.worlds.registered import RegisteredWorld
from qtui.worlds.registration import is_built_in, split

_POLL_SECONDS = 0.05
_MOST_PENDING = 2048
"""Enough to keep a large cluster busy, and few enough to cancel at once."""

Outcome = tuple[int, list[Trial] | str]
"""A variant's number, and the trials of one of its tasks or why that failed."""
_Left = dict[tuple[int, int], Task]
"""By the variant's number and the task's."""


class Runner:
    """One thread opens it and trains, as often as it likes on one pool. Any may call `cancel`."""

    def __init__(self, in_batches: Callable[[Settings], bool] = lambda _: False) -> None:
        self._in_batches = in_batches
        self.bests: dict[World, float | None] = {}
        self.needs_python = False
        """Whether some world or agent is not compiled, so that threads would only take turns."""
        self._cancelled = threading.Event()
        self._place: Callable[[], AbstractContextManager[Pool]] = lambda: pools.threads(1)
        self._pool: Pool | None = None
        self._open = ExitStack()

    @property
    def is_cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        self._cancelled.set()

    @contextmanager
    def opened(
        self, variants: Sequence[Settings], jobs: int | None, address: str | None, most_jobs: int
    ) -> Iterator[None]:
        """For trials with the worlds and the agents of these variants."""
        preparing = pools.in_background(lambda: self._prepare(variants))
        try:
            while not (preparing.done() or self.is_cancelled):
                wait([preparing], _POLL_SECONDS)
        except KeyboardInterrupt:
            self.cancel()
            raise
        if not self.is_cancelled:
            preparing.result()
            count = 1 if any(map(_is_only_here, variants)) else min(jobs or _cores(), most_jobs)
            local = pools.processes if self.needs_python and count > 1 else pools.threads
            self._place = lambda: (
                cluster(address, user_code.pack(_modules(variants))) if address else local(count)
            )
        with self._open:
            yield

    def train(self, tasks: Mapping[int, Sequence[Task]]) -> Iterator[Outcome]:
        """Each variant's tasks, as they finish. It ends early if it is cancelled."""
        # Seed by seed, so that all the curves fill in together.
        left = {
            (index, turn): task
            for turn, row in enumerate(zip_longest(*tasks.values()))
            for index, task in zip(tasks, row, strict=True)
            if task
        }
        yield from self._on_pool(left)
        # If any is left, a process died and took the pool with it. Find the variant to blame.
        for index in dict.fromkeys(index for index, _ in left):
            own = {key: task for key, task in left.items() if key[0] == index}
            yield from self._on_pool(own)
            if own and not self.is_cancelled:
                yield index, "Its environment ended the process."

    def _on_pool(self, left: _Left) -> Iterator[Outcome]:
        """Takes from `left` what finishes. A pool that breaks is closed."""
        done: SimpleQueue[Future[list[Trial]]] = SimpleQueue()
        pending: dict[Future[list[Trial]], tuple[int, int]] = {}
        waiting = iter([*left])
        try:
            while left and not self.is_cancelled:
                pool = self._pool = self._pool or self._open.enter_context(self._place())
                pool.check()
                for key in islice(waiting, _MOST_PENDING - len(pending)):
                    pending[future := pool.start(left[key])] = key
                    future.add_done_callback(done.put)
                with suppress(Empty):
                    future = done.get(timeout=_POLL_SECONDS)
                    pool.check()  # or the loss of a cluster would be blamed on a variant
                    outcome = _outcome_of(future)
                    del left[key := pending.pop(future)]
                    yield key[0], outcome
        except BrokenExecutor:
            self._pool = None
            self._open.close()

    def _prepare(self, variants: Sequence[Settings]) -> None:
        """Compile, and find the best scores, before the clock starts."""
        prepared, mode = set(), default_mode()
        for settings in variants:
            if self.is_cancelled:
                return
            self.needs_python |= settings.world.through_gymnasium
            with suppress(QtuiError):  # its trials will fail in the same way, and report it
                if (settings.world, settings.agent) not in prepared:
                    prepared.add((settings.world, settings.agent))
                    if self._in_batches(settings):
                        Batch(settings, range(1)).prepare()
                    else:
                        (run := Run(settings)).prepare()
                        self.needs_python |= run.player.supervisor.cannot_compile
                for _ in finding_best(settings.world, mode):
                    if self.is_cancelled:
                        return
                self.bests[settings.world] = finish(finding_best(settings.world, mode))


def _outcome_of(future: Future[list[Trial]]) -> list[Trial] | str:
    try:
        return future.result()
    except BrokenExecutor:
        raise
    except QtuiError as error:
        return str(error)
    except Exception as error:  # such as a cluster's own
        return f"{type(error).__name__}: {error}"


def _modules(variants: Sequence[Settings]) -> Iterator[str]:
    """Those that the trials will import by name."""
    for settings in variants:
        yield from user_code.modules_of(settings.agent)
        if isinstance(world := settings.world, RegisteredWorld):
            yield user_code.home_of(world.spec)
            yield from user_code.modules_of(settings.env)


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
