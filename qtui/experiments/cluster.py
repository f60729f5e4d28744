"""Runs trials on a Dask cluster, which also reruns those of a worker that is lost."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Any

from qtui.errors import QtuiError
from qtui.experiments.pools import THREAD_NAME, Pool, Task
from qtui.experiments.trial import Trial
from qtui.experiments.user_code import UserCode, using

PATIENCE = 10.0
"""Seconds without a worker, or without an answer. A worker that crashed is back sooner."""
_CONNECT_SECONDS = 5
_CLOSE_SECONDS = 0.5


@contextmanager
def cluster(address: str, code: UserCode) -> Iterator[Pool]:
    try:
        from distributed import Client
    except ImportError:
        raise QtuiError(
            "A cluster needs Dask. In qtui's folder, run: pip install '.[cluster]'"
        ) from None
    # These log a traceback for each trouble that is reported here in a sentence.
    for name in ("distributed.client", "tornado.application"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise QtuiError(f"No Dask scheduler answers at {address}: {error}") from error
    watch = _Watch(client, address)
    try:
        # As a task of its own, the code is sent once, and outlives the loss of any worker.
        sent, executor = client.submit(_identity, code, pure=False), client.get_executor(pure=False)
        yield Pool(lambda task: executor.submit(_work, sent, type(task), *task), watch.check)
    finally:
        watch.close()


class _Watch:
    """Talks to the scheduler from other threads, since one that has frozen never answers."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._answered = self._had_workers = monotonic()
        self._closed = threading.Event()
        threading.Thread(target=self._ask, daemon=True).start()

    def check(self) -> None:
        if self._client.status != "running" or monotonic() - self._answered > PATIENCE:
            raise QtuiError(f"The scheduler at {self._address} no longer answers.")
        if self._answered - self._had_workers > PATIENCE:
            raise QtuiError(f"The scheduler at {self._address} has no workers. Start some.")

    def close(self) -> None:
        """The scheduler then cancels this client's tasks."""
        self._closed.set()
        closing = threading.Thread(target=self._hang_up, name=THREAD_NAME, daemon=True)
        closing.start()
        closing.join(_CLOSE_SECONDS)

    def _hang_up(self) -> None:
        with suppress(OSError):
            self._client.close()

    def _ask(self) -> None:
        while not self._closed.wait(PATIENCE / 20):
            with suppress(Exception):  # however it fails, `check` notices the silence
                workers, now = self._client.nthreads(), monotonic()
                self._had_workers = now if workers else self._had_workers
                self._answered = now


class _Unwanted:
    """Dask cannot end a running task. It marks it, also when the client has died."""

    def __init__(self) -> None:
        from distributed import get_worker

        worker = get_worker()
        self._task = worker.state.tasks[worker.get_current_task()]

    def is_set(self) -> bool:
        return bool(self._task.state == "cancelled")


def _identity(code: UserCode) -> UserCode:
    return code


def _work(code: UserCode, kind: type[Task], *fields: Any) -> list[Trial]:
    with using(code):
        return kind(*fields).run(_Unwanted())
