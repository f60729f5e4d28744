"""Places to run trials. Each gives a function that starts one and returns its future."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, redirect_stderr
from functools import partial
from multiprocessing.connection import Connection, wait
from typing import Any

from qtui.analysis.trial import Trial, run_trial
from qtui.errors import QtuiError

Start = Callable[[Mapping[str, Any], int], Future[Trial | None]]
_CONNECT_SECONDS = 5


@contextmanager
def threads(jobs: int) -> Iterator[Start]:
    """For compiled worlds, which run without Python's lock."""
    pool, stop = ThreadPoolExecutor(jobs), threading.Event()
    try:
        yield lambda choices, seed: pool.submit(run_trial, choices, seed, stop)
    finally:
        stop.set()
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def processes(jobs: int) -> Iterator[Start]:
    """For worlds that are stepped through Gymnasium."""
    context = multiprocessing.get_context("spawn")
    tether, held = context.Pipe(duplex=False)
    # multiprocessing hands stderr on by its number, and the dashboard's stand-in has none.
    with redirect_stderr(sys.__stderr__):
        pool = ProcessPoolExecutor(jobs, context, _become_a_helper, (tether,))
    try:
        yield lambda choices, seed: pool.submit(run_trial, choices, seed)
    finally:
        held.close()
        pool.shutdown(cancel_futures=True)


@contextmanager
def cluster(address: str) -> Iterator[Start]:
    """A Dask scheduler, which also reruns the trials of a worker that is lost."""
    try:
        from distributed import Client
    except ImportError:
        raise QtuiError(
            "A cluster needs Dask. In qtui's folder, run: pip install '.[cluster]'"
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise QtuiError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=2 * _CONNECT_SECONDS)
        except TimeoutError:
            raise QtuiError(f"The scheduler at {address} has no workers. Start some.") from None
        yield partial(client.get_executor(pure=False).submit, run_trial)


def _become_a_helper(tether: Connection) -> None:
    """Stay off the terminal, and end the moment the parent lets go or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)

    def end_with_the_parent() -> None:
        wait([tether])
        os._exit(0)

    threading.Thread(target=end_with_the_parent, daemon=True).start()
