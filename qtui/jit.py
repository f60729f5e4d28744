"""Runs qtui's plain Python through numba.

Code marked `@compiled` stays ordinary Python. The mark only lists it, so that a `Kernel` may call
it; numba is imported when the first kernel is compiled.
"""

import hashlib
import inspect
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from enum import Enum
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

T = TypeVar("T")
P = ParamSpec("P")

# Compiled code allocates nothing, so it can do without numba's reference counting.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_INLINED = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}

_unregistered: list[Any] = []
_methods: dict[tuple[type, str], FunctionType] = {}
_sources = {__file__}
_compiling = threading.Lock()


class Mode(Enum):
    """How to run a kernel. All three give the same bits."""

    COMPILED = "compiled"
    EAGER = "interpreted until a background thread has compiled it"
    INTERPRETED = "interpreted"


def default_mode() -> Mode:
    disabled = os.environ.get("NUMBA_DISABLE_JIT", "0") != "0"
    return Mode.INTERPRETED if disabled else Mode.COMPILED


def compiled(code: T) -> T:
    """Let kernels call this function, or the methods of this NamedTuple."""
    _unregistered.append(code)
    return code


class Kernel(Generic[P, T]):
    """An entry point into compiled code, built once for each kind of argument it is given."""

    def __init__(self, function: Callable[P, T]) -> None:
        self.function = function
        self._builds: dict[object, Future[Callable[P, T]]] = {}

    def choose(self, mode: Mode, *example: Any) -> Callable[P, T]:
        """The best form there is now, for arguments of the same types as `example`."""
        if mode is Mode.INTERPRETED:
            return self.function
        fresh: Future[Callable[P, T]] = Future()
        build = self._builds.setdefault(_kind(example), fresh)
        if build is fresh:
            threading.Thread(target=self._build, args=(build, example), daemon=True).start()
        return build.result() if build.done() or mode is Mode.COMPILED else self.function

    def _build(self, build: Future[Callable[P, T]], example: tuple[Any, ...]) -> None:
        try:
            with _compiling:
                build.set_result(_compile(self.function, example))
        except Exception as error:
            build.set_exception(error)


def is_compiling() -> bool:
    return _compiling.locked()


def _kind(value: Any) -> object:
    if isinstance(value, tuple):
        return type(value), *map(_kind, value)
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.c_contiguous
    return type(value)


def _compile(function: Any, example: tuple[Any, ...]) -> Any:
    import numba

    while _unregistered:
        _register(_unregistered.pop())
    signature = tuple(numba.typeof(argument) for argument in example)
    # numba's cache watches one file only. Naming the entry after its types and every compiled
    # source keeps it fresh, and keeps processes that compile side by side out of each other's way.
    digest = hashlib.sha256(repr(_kind(example)).encode())
    for source in sorted(_sources):
        digest.update(Path(source).read_bytes())
    entry = FunctionType(function.__code__, function.__globals__)
    entry.__qualname__ = f"{function.__name__}_{digest.hexdigest()[:16]}"
    try:
        cached = numba.njit(nogil=True, cache=True, **_OPTIONS)(entry)
        try:
            return cached.compile(signature)
        except Exception:  # a damaged file is unpickled, which may raise anything
            cached.recompile()  # empties this entry of the cache, so that it is written anew
            return cached.compile(signature)
    except (OSError, RuntimeError):  # no room for a cache, or no folder that may be written
        return numba.njit(nogil=True, **_OPTIONS)(entry).compile(signature)


def _register(code: Any) -> None:
    from numba.extending import register_jitable

    if isinstance(code, FunctionType):
        _sources.add(inspect.getfile(code))
        register_jitable(**_INLINED)(code)
        return
    for name, method in vars(code).items():
        if isinstance(method, FunctionType) and not name.startswith("_"):
            _sources.add(inspect.getfile(method))
            register_jitable(**_INLINED)(method)
            _methods[code, name] = method
            _register_name(name)


@cache
def _register_name(name: str) -> None:
    """numba knows a method by its name alone. This passes each call on to its own class's."""
    from numba import types
    from numba.extending import overload_method

    @overload_method(types.BaseNamedTuple, name, jit_options=_INLINED)
    def dispatch(self, *arguments):  # type: ignore[no-untyped-def]  # numba compares signatures
        method = _methods.get((self.instance_class, name))
        return method and (lambda self, *arguments: method(self, *arguments))
