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

Place = tuple[Any, str]
"""A module, a class or a closure's cell, and a name in it."""

_LIBRARIES = ("numpy", "scipy", "pygame", "gymnasium.core", "gymnasium.spaces", "gymnasium.utils")


class Surroundings:
    def __init__(self, layers: list[Any], paths: Paths) -> None:
        self.numpy, self._python = NumpyStandIn(paths), PythonStandIn(paths)
        self._known = {id(layer): layer for layer in layers}
        self._variables: dict[Place, None] = {}
        self._seen: set[int] = set()
        for layer in layers:
            for value in (type(layer), *vars(layer).values()):
                self._search(value)
        shared = [(module, name) for module in (np.random, random) for name in module.__all__]
        shared.append((seeding, "np_random"))
        self._stand_ins = {
            place: stand_in
            for place in (*shared, *self._variables)
            if (stand_in := self.stand_in_for(getattr(*place))) is not None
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
        real = {place: getattr(*place) for place in self._stand_ins}
        self._thread, self._is_disturbed = threading.get_ident(), False
        before = _global_states()
        try:
            for place, stand_in in self._stand_ins.items():
                setattr(*place, stand_in)
            yield
        finally:
            for place, value in real.items():
                setattr(*place, value)
        if _global_states() != before and not self._is_disturbed:
            raise GaveUp(NO_STAND_IN)

    def contents(self) -> dict[Place, Hashable]:
        """If one changes, the environment has state that reading does not put back."""
        return {
            place: frozen(getattr(*place, None), self._known, strict=False)
            for place in self._variables
            if place not in self._stand_ins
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
            places: list[Place] = [(value, name) for name in vars(value) if not _is_pythons(name)]
            for each in (
                *value.__bases__,
                *(vars(value).get(name) for name in ("__init__", "__call__")),
            ):
                self._search(each)
        else:
            names, home = _names_in(value.__code__), _Globals(value.__globals__)
            places = [(home, name) for name in sorted(names) if name in value.__globals__]
            modules = (getattr(*place) for place in [*places])
            for module in [each for each in modules if isinstance(each, ModuleType)]:
                if not _is_a_library(module.__name__):
                    places += [(module, name) for name in sorted(names & vars(module).keys())]
            cells = (_Cell(cell) for cell in value.__closure__ or ())
            places += [(cell, "cell_contents") for cell in cells if hasattr(cell, "cell_contents")]
        for place in places:
            self._variables[place] = None
            self._search(
                vars(place[0])[place[1]] if isinstance(place[0], type) else getattr(*place)
            )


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
    top = (module or "builtins").partition(".")[0]
    return top in sys.stdlib_module_names or top == "qtui" or str(module).startswith(_LIBRARIES)


def _is_pythons(name: str) -> bool:
    return name.startswith(("__", "_abc_"))


def _names_in(code: CodeType) -> set[str]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return {*code.co_names}.union(*map(_names_in, inner))
