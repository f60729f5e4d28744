"""An environment's attributes, taken out and put back. Those that have changed are its state."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from qtui.worlds.reading.draws import Paths
from qtui.worlds.reading.failure import GaveUp
from qtui.worlds.reading.surroundings import Surroundings, Variable
from qtui.worlds.reading.unread import AttributeKey, ReadAgain, Unread, Usage
from qtui.worlds.reading.values import copied, frozen, size_of

MOST_WATCHED = 1_000_000
"""The size of the global variables that its code names, as `size_of` counts it."""
_MISSING, _UNREAD = object(), object()
_SPACES = ("action_space", "observation_space")
_WORK_A_CALL = 4
"""How much of what seems constant is looked at again, for each call of the environment."""


class Snapshot(NamedTuple):
    key: Hashable
    values: tuple[Any, ...]


class Attributes:
    """`usages` outlives a reading that has to begin again, and holds what that found out."""

    def __init__(self, env: Any, paths: Paths, usages: dict[AttributeKey, Usage]) -> None:
        layers = layers_of(env)
        self.surroundings = Surroundings(layers, paths)
        self._known = {id(layer): layer for layer in layers}
        self._dicts = [vars(layer) for layer in layers]
        self._usages, self._names = usages, list(usages)
        spaces = (getattr(layer, name, None) for layer in layers for name in _SPACES)
        self._spaces = [space for space in spaces if isinstance(space, gymnasium.Space)]
        for attributes in self._dicts:
            for name, value in attributes.items():
                attributes[name] = self.surroundings.stand_in_for(value) or value
            if "_np_random" in attributes or "env" not in attributes:
                attributes["_np_random"] = self.surroundings.numpy
        self._at_first = [dict(attributes) for attributes in self._dicts]
        self._constants = self._frozen_constants()
        self._globals = self.surroundings.contents()
        sizes = {variable: size_of(value) for variable, value in self._globals.items()}
        if (size := sum(sizes.values())) > MOST_WATCHED:
            where = _name_of(max(sizes, key=sizes.__getitem__))
            raise GaveUp(f"{where} is too large to watch for changes", is_state=True)
        size += sum(map(size_of, self._constants.values()))
        self._period, self._calls = 1 + size // _WORK_A_CALL, 0

    @contextmanager
    def standing_in(self) -> Iterator[None]:
        """Call the environment only inside this. Its spaces may be shared with others."""
        generators: list[Any] = [space._np_random for space in self._spaces]
        try:
            for space in self._spaces:
                vars(space)["_np_random"] = self.surroundings.numpy
            with self.surroundings.standing_in():
                yield
        finally:
            for space, generator in zip(self._spaces, generators, strict=True):
                space._np_random = generator

    def take(self) -> Snapshot:
        """Raises `ReadAgain` if an attribute has changed that was taken for constant."""
        for layer, (now, at_first) in enumerate(zip(self._dicts, self._at_first, strict=True)):
            for name, value in now.items():
                if value is not at_first.get(name, _MISSING) and (layer, name) not in self._usages:
                    self._usages[layer, name] = Usage()
        self._calls += 1
        if self._calls % self._period == 0 or len(self._usages) > len(self._names):
            self.check_constants()
        values = []
        for name, value in zip(self._names, self.values(), strict=True):
            is_dropped = not self._usages[name].is_needed and _can_go_unread(value)
            values.append(_UNREAD if is_dropped else value)
        keys = (
            id(value) if value is _UNREAD or value is _MISSING else frozen(value, self._known)
            for value in values
        )
        return Snapshot(tuple(keys), tuple(values))

    def values(self) -> list[Any]:
        return [self._dicts[layer].get(name, _MISSING) for layer, name in self._names]

    def copies(self) -> list[Any]:
        memo = self._known | {id(_MISSING): _MISSING}
        return [copied(value, memo) for value in self.values()]

    def put(self, snapshot: Snapshot, counts: dict[AttributeKey, int] | None) -> None:
        """`counts` are the values of step counters. None is for a reset, which may compare none."""
        memo = dict(self._known)
        for name, value in zip(self._names, snapshot.values, strict=True):
            attributes = self._dicts[name[0]]
            if value is _MISSING:
                attributes.pop(name[1], None)
            elif value is not _UNREAD:
                attributes[name[1]] = copied(value, memo)
            elif counts and name in counts:
                attributes[name[1]] = counts[name]
            else:
                attributes[name[1]] = Unread((self._usages[name],), None if counts is None else 0)

    def check_constants(self) -> None:
        """A constant may also have been changed in variable, and so may a global variable."""
        for name, value in self._frozen_constants().items():
            if value != self._constants[name]:
                self._usages[name] = Usage()
        if len(self._usages) > len(self._names):
            raise ReadAgain
        for variable, value in self.surroundings.contents().items():
            if value != self._globals[variable]:
                where = _name_of(variable)
                raise GaveUp(f"it keeps state outside itself, in {where}", is_state=True)

    def _frozen_constants(self) -> dict[AttributeKey, Hashable]:
        return {
            (layer, name): frozen(value, dict(self._known), strict=False)
            for layer, attributes in enumerate(self._at_first)
            for name, value in attributes.items()
            if (layer, name) not in self._usages
        }


def layers_of(env: Any) -> list[Any]:
    """The wrappers from the outside in, and then the environment itself."""
    inner = vars(env).get("env")
    return [env, *layers_of(inner)] if hasattr(inner, "step") else [env]


def _name_of(variable: Variable) -> str:
    return "a closure" if variable[1] == "cell_contents" else f"the variable {variable[1]}"


def _can_go_unread(value: Any) -> bool:
    """Not None or a truth value, since `is` can test those unnoticed."""
    kind = type(value)
    return kind in (Unread, int, float, list) or issubclass(kind, np.number)
