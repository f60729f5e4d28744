"""Runs qtui's plain Python through numba.

Code marked `@compiled` stays ordinary Python. The mark only lists it, so that a `Kernel` may call
it; numba is imported when the first kernel is compiled.
"""

import hashlib
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from enum import Enum
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

T = TypeVar("T")
P = ParamSpec("P")

# Compiled code allocates nothing, so it can do without numba's reference counting.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}

_unregistered: list[Any] = []
_methods: dict[tuple[type, str], FunctionType] = {}
_given_methods: dict[type, Callable[[], dict[str, Any]]] = {}
_loaded: list[object] = []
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
        build = self._builds.get(kind := _kind(example)) or start_compiling(
            self._builds, kind, partial(_compile, self.function, example)
        )
        return build.result() if build.done() or mode is Mode.COMPILED else self.function


def start_compiling(
    builds: dict[object, Future[T]], key: object, work: Callable[[], T]
) -> Future[T]:
    """Once for each key, in the background, and one at a time."""

    def build() -> None:
        try:
            with _compiling:
                fresh.set_result(work())
        except Exception as error:
            fresh.set_exception(error)

    fresh: Future[T] = Future()
    if builds.setdefault(key, fresh) is fresh:
        threading.Thread(target=build, daemon=True).start()
    return builds[key]


def call_at(address: int, arguments: tuple[Any, ...]) -> int:
    """In compiled code, calls a compiled function that gives an integer; -1 if that raises."""
    raise TypeError("Only compiled code can call an address.")


def compile_methods_by(cls: type, methods: Callable[[], dict[str, Any]]) -> None:
    """For a class whose compiled methods are not those that Python calls."""
    _given_methods[cls] = methods


def methods_of(cls: type) -> dict[str, FunctionType]:
    public = ((name, each) for name, each in vars(cls).items() if not name.startswith("_"))
    return {name: each for name, each in public if isinstance(each, FunctionType)}


def is_compiling() -> bool:
    return _compiling.locked()


def _kind(value: Any) -> object:
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.c_contiguous
    return (type(value), *map(_kind, value)) if isinstance(value, tuple) else type(value)


def _compile(function: Any, example: tuple[Any, ...]) -> Any:
    import numba

    _import_without_scipy()
    _register_call_at()
    while _unregistered:
        _register(_unregistered.pop())
    signature = tuple(numba.typeof(argument) for argument in example)
    classes = [*_classes_in(example)]
    for cls in filter(_given_methods.__contains__, classes):
        _register_methods(cls, _given_methods[cls]())
    if not all(map(_is_ours, classes)):  # the user's code may have changed, so it is never cached
        return numba.njit(nogil=True, **_OPTIONS)(function).compile(signature)
    # numba's cache watches one file only. Naming the entry after its types and every compiled
    # source keeps it fresh, and keeps processes that compile side by side out of each other's way.
    digest = hashlib.sha256(repr(_kind(example)).encode() + _compiled_sources())
    entry = FunctionType(function.__code__, function.__globals__)
    entry.__qualname__ = f"{function.__name__}_{digest.hexdigest()[:16]}"
    try:
        cached = numba.njit(nogil=True, cache=True, **_OPTIONS)(entry)
        try:
            return _from_cache(cached, signature) or cached.compile(signature)
        except Exception:  # a damaged file is unpickled, which may raise anything
            cached.recompile()  # empties this entry of the cache, so that it is written anew
            return cached.compile(signature)
    except (OSError, RuntimeError):  # no room for a cache, or no folder that may be written
        return numba.njit(nogil=True, **_OPTIONS)(entry).compile(signature)


@cache
def _compiled_sources() -> bytes:
    """Imported or not, so that every command and program finds the same entries in the cache."""
    sources = map(Path.read_bytes, sorted(Path(__file__).parent.rglob("[!.]*.py")))
    return b"".join(source for source in sources if b"@compiled" in source)


@cache
def _import_without_scipy() -> None:
    """numba imports SciPy's linear algebra only to see whether np.convolve may use it."""
    from numba.np import linalg

    def refuse() -> None:
        raise ImportError

    ensure_blas, linalg.ensure_blas = linalg.ensure_blas, refuse
    try:
        import_module("numba.np.arraymath")
    finally:
        linalg.ensure_blas = ensure_blas


def _from_cache(dispatcher: Any, signature: tuple[Any, ...]) -> Any:
    """numba's own way first readies its whole compiler, SciPy included, which takes far longer."""
    from numba.core.compiler_lock import global_compiler_lock
    from numba.core.runtime import rtsys

    with global_compiler_lock:
        rtsys.initialize(dispatcher.targetctx)
        if found := dispatcher._cache._load_overload(signature, dispatcher.targetctx):
            _loaded.append(found)  # its machine code lives only as long as it does
    return found and found.entry_point


def _classes_in(parts: tuple[Any, ...]) -> Iterator[type]:
    for part in parts:
        if hasattr(part, "_fields"):
            yield type(part)
            yield from _classes_in(part)


def _is_ours(code: Any) -> bool:
    return code not in _given_methods and str(code.__module__).startswith("qtui.")


def _register(code: Any) -> None:
    from numba.extending import register_jitable

    methods = {} if isinstance(code, FunctionType) else methods_of(code)
    for function in [code] if isinstance(code, FunctionType) else methods.values():
        register_jitable(**_INLINED, boundscheck=not _is_ours(code))(function)
    _register_methods(code, methods)


def _register_methods(cls: type, methods: Mapping[str, Any]) -> None:
    for name, method in methods.items():
        _methods[cls, name] = method
        _register_name(name)


@cache
def _register_call_at() -> None:
    from numba import types
    from numba.extending import intrinsic, overload

    @intrinsic
    def call(_, address, arguments):  # type: ignore[no-untyped-def]
        def generate(context, builder, _, values):  # type: ignore[no-untyped-def]
            kind = context.call_conv.get_function_type(types.int64, arguments.types)
            function = builder.inttoptr(values[0], kind.as_pointer())
            given = [builder.extract_value(values[1], k) for k in range(len(arguments))]
            status, result = context.call_conv.call_function(
                builder, function, types.int64, arguments.types, given
            )
            return builder.select(status.is_error, result.type(-1), result)

        return types.int64(address, arguments), generate

    overload(call_at, jit_options=_INLINED, strict=False)(
        lambda address, arguments: lambda address, arguments: call(address, arguments)
    )


@cache
def _register_name(name: str) -> None:
    """numba knows a method by its name alone. This passes each call on to its own class's.

    `overload_method` could do it, but would compile each method twice more.
    """
    from numba import types
    from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
    from numba.extending import infer_getattr, lower_builtin

    def function_for(typing: Any, kind: Any) -> Any:
        return typing.resolve_value_type(_methods[kind.instance_class, name])

    class Call(AbstractTemplate):  # type: ignore[misc]
        key = types.BaseNamedTuple, name

        def generic(self, arguments: Any, keywords: Any) -> Any:
            function = function_for(self.context, self.this)
            return function.get_call_type(
                self.context, (self.this, *arguments), keywords
            ).as_method()

    @infer_getattr
    class Attribute(AttributeTemplate):  # type: ignore[misc]
        key = types.BaseNamedTuple

        def generic_resolve(self, kind: Any, attribute: str) -> Any:
            """In any other class the name may be a field's."""
            is_method = attribute == name and (kind.instance_class, name) in _methods
            return types.BoundFunction(Call, kind) if is_method else None

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function = function_for(context.typing_context, signature.args[0])
        whole = function.get_call_type(context.typing_context, signature.args, {})
        call = context.get_function(function, whole)
        context.add_linking_libs(getattr(call, "libs", ()))
        return call(builder, arguments)

    lower_builtin(Call.key, types.BaseNamedTuple, types.VarArg(types.Any))(lower)
