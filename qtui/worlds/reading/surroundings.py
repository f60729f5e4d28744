"""What an environment's code can reach besides its attributes: generators and global variables."""

import pickle
import random
import sys
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from gymnasium.utils import seeding

from qtui.worlds.reading.draws import NumpyStandIn, Paths, PythonStandIn
from qtui.worlds.reading.failure import GaveUp
from qtui.worlds.reading.values import GENERATORS, NO_STAND_IN, frozen

Variable = tuple[Any, str]
"""A module, a class or a closure's cell, and a name in it."""

_LIBRARIES = {*sys.stdlib_module_names, "qtui", "numpy", "scipy", "pandas", "networkx", "pygame"}
_GYMNASIUMS_OWN = ("gymnasium.core", "gymnasium.spaces", "gymnasium.utils")


class Surroundings:
    def __init__(self, layers: list[Any], paths: Paths) -> None:
        self.numpy, self._python = NumpyStandIn(paths), PythonStandIn(paths)
        self._known = {id(layer): layer for layer in layers}
        self._variables: dict[Variable, None] = {}
        self._seen: set[int] = set()
        for layer in layers:
            for value in (type(layer), *vars(layer).values()):
                self._search(value)
        shared = [(module, name) for module in (np.random, random) for name in module.__all__]
        shared.append((seeding, "np_random"))
        self._stand_ins = {
            variable: stand_in
            for variable in (*shared, *self._variables)
            if (stand_in := self.stand_in_for(getattr(*variable))) is not None
        }
        self._thread, self._is_disturbed = 0, False

    def stand_in_for(self, value: Any) -> Any:
        """For a generator, or a function that draws or makes one. None for anything else."""
        if isinstance(value, GENERATORS):
            return self._python if isinstance(value, random.Random) else self.numpy
        if isinstance(owner := getattr(value, "__self__", None), GENERATORS):
            return self._in_this_thread(getattr(self.stand_in_for(owner), value.__name__), value)
        if value is np.random.default_rng or value is np.random.seed:
            return self._in_this_thread(self.numpy.seed, value)
        if value is seeding.np_random:
            return self._in_this_thread(lambda seed=None: (self.numpy.seed(seed), 0), value)
        return None

    @contextmanager
    def standing_in(self) -> Iterator[None]:
        real = {variable: getattr(*variable) for variable in self._stand_ins}
        self._thread, self._is_disturbed = threading.get_ident(), False
        before = _global_states()
        try:
            for variable, stand_in in self._stand_ins.items():
                setattr(*variable, stand_in)
            yield
        finally:
            for variable, value in real.items():
                setattr(*variable, value)
        if _global_states() != before and not self._is_disturbed:
            raise GaveUp(NO_STAND_IN)

    def contents(self) -> dict[Variable, Hashable]:
        """If one changes, the environment has state that reading does not put back."""
        known = dict(self._known)
        return {
            variable: frozen(getattr(*variable, None), known, strict=False)
            for variable in self._variables
            if variable not in self._stand_ins
        }

    def _in_this_thread(self, stand_in: Callable[..., Any], real: Callable[..., Any]) -> Any:
        def either(*arguments: Any, **keywords: Any) -> Any:
            is_ours = threading.get_ident() == self._thread
            self._is_disturbed |= not is_ours  # then it is not the environment that has drawn
            return (stand_in if is_ours else real)(*arguments, **keywords)

        return either

    def _search(self, value: Any) -> None:
        """Note the variables that some code names, and go on to the code that they hold."""
        value = getattr(value, "__func__", getattr(value, "fget", value))
        if not isinstance(value, type | FunctionType):
            value = type(value)
        if id(value) in self._seen or _is_a_library(value.__module__):
            return
        self._seen.add(id(value))
        if isinstance(value, type):
            own = vars(value)
            for each in (*value.__bases__, own.get("__init__"), own.get("__call__")):
                self._search(each)
            found = {(value, name): own[name] for name in own if not _is_pythons(name)}
        else:
            found = {variable: getattr(*variable) for variable in _variables_of(value)}
        for variable, content in found.items():
            self._variables[variable] = None
            self._search(content)


def _variables_of(function: FunctionType) -> list[Variable]:
    """The globals that it names, what it names in the user's modules, and its closure."""
    names, home = _names_in(function.__code__), _Globals(function.__globals__)
    named = sorted(names & function.__globals__.keys())
    variables: list[Variable] = [(home, name) for name in named]
    for module in (function.__globals__[name] for name in named):
        if isinstance(module, ModuleType) and not _is_a_library(module.__name__):
            variables += [(module, name) for name in sorted(names & vars(module).keys())]
    cells = map(_Cell, function.__closure__ or ())
    return variables + [(cell, "cell_contents") for cell in cells if hasattr(cell, "cell_contents")]


class _Globals:
    """A function's globals as attributes. In a notebook they need not be any module's."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.__dict__ = names


class _Cell:
    """A closure's cell, which cannot be hashed itself."""

    def __init__(self, cell: Any) -> None:
        self._cell = cell

    @property
    def cell_contents(self) -> Any:
        try:
            return self._cell.cell_contents
        except ValueError as error:
            raise AttributeError from error

    @cell_contents.setter
    def cell_contents(self, value: Any) -> None:
        self._cell.cell_contents = value


def _global_states() -> bytes:
    return pickle.dumps((np.random.get_bit_generator().state, random.getstate()))  # type: ignore[attr-defined, unused-ignore]


def _is_a_library(module: str | None) -> bool:
    module = module or "builtins"
    return module.partition(".")[0] in _LIBRARIES or module.startswith(_GYMNASIUMS_OWN)


def _is_pythons(name: str) -> bool:
    return name.startswith(("__", "_abc_"))


def _names_in(code: CodeType) -> set[str]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return {*code.co_names}.union(*map(_names_in, inner))
