"""Copies of a user's function and of the helpers that it calls, for one run or for the compiler."""

import copy
import dis
import random
import sys
from collections.abc import Callable, Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numpy.random import Generator

_LIBRARIES = {*sys.stdlib_module_names, "numpy", "scipy", "numba", "qtui"} - {"__main__"}


class NotCompiledError(Exception):
    """Its text says what prevented it."""


def is_users(value: Any) -> bool:
    """Whether it is a function or a module that is not from a library."""
    if not isinstance(value, FunctionType | ModuleType):
        return False
    return is_users_module(value.__name__ if isinstance(value, ModuleType) else value.__module__)


def is_users_module(name: object) -> bool:
    return str(name).partition(".")[0] not in _LIBRARIES


def remade(
    function: FunctionType,
    convert: Callable[[Any], Any],
    done: dict[int, Any] | None = None,
    enters: Callable[[Any], bool] = is_users,
) -> Any:
    """A copy in which everything that it names has been through `convert`; and so has the copy."""
    done = {} if done is None else done
    used = [each for code in _codes_in(function.__code__) for each in dis.get_instructions(code)]
    names = sorted({each.argval for each in used if each.opcode in dis.hasname})
    read = {each.argval for each in used if each.opname == "LOAD_GLOBAL"} & {*function.__globals__}

    def remake(value: Any) -> Any:
        value = (
            getattr(value, "py_func", value) if type(value).__name__ == "CPUDispatcher" else value
        )
        if id(value) not in done and not enters(value):
            done[id(value)] = convert(value)
        elif isinstance(value, ModuleType) and enters(value):
            module = done.setdefault(id(value), ModuleType(value.__name__))
            new = [name for name in names if name in vars(value) and name not in vars(module)]
            for name in new:
                vars(module)[name] = remake(vars(value)[name])
        elif id(value) not in done:
            return remade(value, convert, done, enters)
        return done[id(value)]

    # Functions of one module go on sharing their globals.
    space = done.setdefault(id(function.__globals__), dict(function.__globals__))
    cells = tuple(CellType() for _ in function.__closure__ or ())
    again = FunctionType(function.__code__, space, None, function.__defaults__, cells or None)
    again.__kwdefaults__ = function.__kwdefaults__
    done[id(function)] = convert(again)
    space.update({name: remake(function.__globals__[name]) for name in sorted(read)})
    for cell, old in zip(cells, function.__closure__ or (), strict=True):
        cell.cell_contents = remake(old.cell_contents)
    return done[id(function)]


def named_by(function: FunctionType) -> list[Any]:
    """The function, its helpers, and every value that they name."""
    found: list[Any] = []

    def note(value: Any) -> Any:
        found.append(value)
        return value

    remade(function, note)
    return found


def instructions(function: FunctionType) -> Iterator[dis.Instruction]:
    """Its own and its helpers'."""
    for each in named_by(function):
        if isinstance(each, FunctionType) and is_users(each):
            for code in _codes_in(each.__code__):
                yield from dis.get_instructions(code)


def keeps_state(function: FunctionType) -> bool:
    """Whether it may remember anything outside the table."""
    return any(each.opname == "STORE_GLOBAL" for each in instructions(function)) or any(
        isinstance(value, np.ndarray | list | dict | set) for value in named_by(function)
    )


def for_one_run(rng: Generator) -> Callable[[Any], Any]:
    """Global tables become the run's own, and the global generators draw from the run's."""
    numpy_random, python_random = _Legacy(rng.bit_generator), _Random(rng)

    def convert(value: Any) -> Any:
        owner = getattr(value, "__self__", None)
        if isinstance(owner, np.random.RandomState | random.Random):
            source = python_random if isinstance(owner, random.Random) else numpy_random
            return getattr(source, value.__name__)
        if value is np:
            (module := ModuleType("numpy")).__dict__.update(vars(np), random=numpy_random)
            return module
        if isinstance(value, np.ndarray | list | dict | set):
            return copy.deepcopy(value)
        if isinstance(value, Generator):
            return rng
        if value is np.random or isinstance(value, np.random.RandomState):
            return numpy_random
        return python_random if value is random or isinstance(value, random.Random) else value

    return convert


class _Legacy(np.random.RandomState):
    """Stands for the module `np.random`."""

    def seed(self, *_: Any, **__: Any) -> None:
        """The run's seed decides."""

    def default_rng(self, *_: Any) -> Generator:
        return Generator(self._bit_generator)


class _Random(random.Random):
    def __init__(self, rng: Generator) -> None:
        super().__init__()
        self._rng = rng

    def random(self) -> float:
        return self._rng.random()


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _codes_in(inner)
