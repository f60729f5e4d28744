"""Ends a call of the user's Python code that does not return."""

import ctypes
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

_LOOK_SECONDS = 0.25

_watched: dict[int, tuple[Callable[[], object], float]] = {}


class EndlessError(BaseException):
    """No `Exception`, so that the user's code lets it by."""

    seconds = 0.0


@contextmanager
def watching(call_under_way: Callable[[], object], seconds: float) -> Iterator[None]:
    """If that gives the same thing for so long, and not None, this thread gets `EndlessError`."""
    _start()
    _watched[threading.get_ident()] = call_under_way, seconds
    try:
        yield
    finally:
        _watched.pop(threading.get_ident(), None)


@cache
def _start() -> None:
    threading.Thread(target=_watch, daemon=True).start()


@cache
def _error_after(seconds: float) -> type:
    """Only a class can be sent to another thread, and not an instance."""
    return type("EndlessError", (EndlessError,), {"seconds": seconds})


def _watch() -> None:
    """It counts its looks and not the time, which passes also while the process is suspended."""
    seen: dict[tuple[int, object, float], int] = {}
    while True:
        time.sleep(_LOOK_SECONDS)
        calls = [(thread, call(), limit) for thread, (call, limit) in _watched.copy().items()]
        seen = {key: seen.get(key, 0) + 1 for key in calls if key[1] is not None}
        for key in [key for key, looks in seen.items() if (looks - 1) * _LOOK_SECONDS >= key[2]]:
            del seen[key]
            error = ctypes.py_object(_error_after(key[2]))
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(key[0]), error)
