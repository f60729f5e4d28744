"""Comparing and copying whatever an environment keeps in its attributes."""

import copy
import pickle
import random
from collections import deque
from collections.abc import Collection, Hashable
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from functools import cached_property
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from qtui.worlds.reading.draws import NumpyStandIn, PythonStandIn, Uniform
from qtui.worlds.reading.failure import GaveUp
from qtui.worlds.reading.unread import Unread

NO_STAND_IN = "it draws from a generator that qtui cannot stand in for"
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_PLAIN = {int, float, bool, str, bytes, type(None), range, complex}
_PLAIN |= {date, datetime, timedelta, Decimal}
_CODE = (FunctionType, MethodType, BuiltinFunctionType, ModuleType, type)
_FIXED = (*_CODE, Enum, gymnasium.Space, EnvSpec, NumpyStandIn, PythonStandIn)
"""Taken as they are, and never looked into."""


def frozen(value: Any, known: dict[int, Any], strict: bool = True) -> Any:
    """Equal for values that are alike. `known` are the ids of objects not to look into.

    What cannot be looked into is refused if `strict`, and else stands for itself. If not
    `strict`, each object joins `known`, so that one that many others link to is looked into once.
    """
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind is Unread:
        value.needed()
    if isinstance(value, np.generic):
        return value.item()
    if id(value) in known or isinstance(value, _FIXED):
        return id(value.__func__) if kind is MethodType else id(value), "fixed"
    if isinstance(value, np.ndarray):
        is_plain = not value.dtype.hasobject
        content = value.tobytes() if is_plain else frozen(value.tolist(), known, strict)
        return value.dtype.char, value.shape, content
    if isinstance(value, tuple | list | deque | bytearray):
        if _is_long_and_plain(value):
            return kind, tuple(value)
        return kind, *[
            each if type(each) in _PLAIN else frozen(each, known, strict) for each in value
        ]
    if isinstance(value, set | frozenset):
        return frozenset(frozen(each, known, strict) for each in value)
    library = str(kind.__module__).partition(".")[0]
    if library == "pandas":  # its attributes hold caches, and not all of its data
        return pickle.dumps(value)
    if not strict:
        known[id(value)] = value
    if isinstance(value, dict):
        return dict, *[
            (frozen(k, known, strict), frozen(v, known, strict)) for k, v in value.items()
        ]
    if kind is Uniform:
        raise GaveUp("its state holds a continuous random number")
    if isinstance(value, GENERATORS):
        if strict:
            raise GaveUp(NO_STAND_IN)
        return pickle.dumps(value)
    if strict and not (hasattr(value, "__dict__") or hasattr(kind, "__slots__")):
        raise GaveUp(f"its state holds a {kind.__name__}, which cannot be copied")
    state = getattr(value, "__dict__", {}).copy()
    if library == "networkx":  # a graph keeps each view of itself that has been asked for
        state = {name: state[name] for name in state if not _is_cached(kind, name)}
    state |= {name: getattr(value, name, None) for name in getattr(kind, "__slots__", ())}
    return kind, frozen(state, known | {id(value): value} if strict else known, strict)


def copied(value: Any, memo: dict[int, Any]) -> Any:
    """As `copy.deepcopy`, which is slow for the small values that states are made of."""
    kind = type(value)
    if kind in _PLAIN or kind is Unread or isinstance(value, (np.generic, *_FIXED)):
        return value
    if kind is tuple and _PLAIN.issuperset(map(type, value)):
        return value
    if id(value) not in memo and kind is np.ndarray and not value.dtype.hasobject:
        memo[id(value)] = value.copy()
    return copy.deepcopy(value, memo)


def size_of(frozen_value: Hashable) -> int:
    """Roughly what it cost to freeze."""
    if isinstance(frozen_value, tuple | frozenset):
        if _is_long_and_plain(frozen_value):
            return len(frozen_value) // 10
        return 1 + sum(map(size_of, frozen_value))
    return 1 + len(frozen_value) // 1000 if isinstance(frozen_value, bytes) else 1


def _is_cached(kind: type, name: str) -> bool:
    return isinstance(getattr(kind, name, None), cached_property)


def _is_long_and_plain(values: Collection[Any]) -> bool:
    return len(values) > 100 and _PLAIN.issuperset(map(type, values))
