"""Places to run trials on this machine. Leaving one stops its trials, without waiting."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, redirect_stderr
from multiprocessing.connection import Connection, wait
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from qtui.config.settings import Settings
from qtui.experiments.batch import Batch
from qtui.experiments.measures import Measure
from qtui.experiments.trial import Signal, Trial, run_trial, unless_stopped

T = TypeVar("T")

THREAD_NAME = "qtui"
"""Marks the threads that the program does not wait for when it ends."""


class TrialTask(NamedTuple):
    choices: Mapping[str, Any]
    seed: int
    only: Measure | None = None

    def run(self, stop: Signal | None = None) -> list[Trial]:
        return [*filter(None, [run_trial(self.choices, self.seed, stop, self.only)])]


class BatchTask(NamedTuple):
    settings: Settings
    seeds: range

    def run(self, stop: Signal | None = None) -> list[Trial]:
        return unless_stopped(Batch(self.settings, self.seeds).trials(), stop) or []


Task = TrialTask | BatchTask
"""Trials that are still to be run. One that is stopped gives none."""


class Pool(NamedTuple):
    start: Callable[[Task], Future[list[Trial]]]
    check: Callable[[], None] = lambda: None
    """Raises `QtuiError` if the trials that were started will never finish."""


def in_background(work: Callable[[], T]) -> Future[T]:
    """For work that may be stuck in the compiler or in an environment when it is given up."""
    pool = ThreadPoolExecutor(1, THREAD_NAME)
    future = pool.submit(work)
    pool.shutdown(wait=False)
    return future


@contextmanager
def threads(jobs: int) -> Iterator[Pool]:
    """For compiled worlds, which run without Python's lock."""
    pool, stop = ThreadPoolExecutor(jobs, THREAD_NAME), threading.Event()
    try:
        yield Pool(lambda task: pool.submit(task.run, stop))
    finally:
        stop.set()
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def processes(jobs: int) -> Iterator[Pool]:
    """For worlds that are stepped through Gymnasium, and agents that run as plain Python."""
    context = multiprocessing.get_context("spawn")
    parent_pipe, held = context.Pipe(duplex=False)
    # multiprocessing hands stderr on by its number, and the dashboard's stand-in has none.
    with redirect_stderr(sys.__stderr__):
        pool = ProcessPoolExecutor(jobs, context, _set_up_worker, (parent_pipe,))

    def start(task: Task) -> Future[list[Trial]]:
        with _ctrl_c_blocked(), _main_hidden():
            return pool.submit(task.run)

    try:
        yield Pool(start)
    finally:
        held.close()
        for process in [*pool._processes.values()]:  # one that is starting does not watch it yet
            process.kill()
        pool.shutdown(cancel_futures=True)


@contextmanager
def _main_hidden() -> Iterator[None]:
    """Or each new process would run the user's script again, and its comparison too."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """A process started here inherits this, and so prints no traceback while it imports."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _set_up_worker(parent_pipe: Connection) -> None:
    """Stay off the terminal, and end the moment the parent lets go or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)

    def end_with_the_parent() -> None:
        wait([parent_pipe])
        os._exit(0)

    threading.Thread(target=end_with_the_parent, daemon=True).start()
