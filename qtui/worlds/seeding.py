"""Makes an environment reproducible though it draws from the global generators."""

import ast
import random
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

_in_use = threading.RLock()
_NEVER_DRAW = {"__future__", "collections", "copy", "dataclasses", "enum", "itertools", "math"}
_NEVER_DRAW |= {"typing", "numpy", "gymnasium", "gymnasium.spaces", "gymnasium.envs.registration"}
_MAY_DRAW = {"sample", "make", "wrappers", "envs", "utils", "random", "*"}


def seed_globals(seed: int) -> None:
    np.random.seed(seed)
    random.seed(seed)


class GlobalStreams:
    """An environment's own copy of the states of `np.random` and `random`."""

    def __init__(self) -> None:
        self._states: tuple[Any, Any] | None = None

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """Afterwards the user's own streams are as they were."""
        with _in_use:
            outer = _exchange(self._states)
            try:
                yield
            finally:
                self._states = _exchange(outer)


def share_global_stream(env: gymnasium.Env[Any, Any]) -> None:
    """For a `reset` that ignores its seed, and for `sample`: both would draw on fresh entropy."""
    for owner in (env.unwrapped, env.action_space, env.observation_space):
        if getattr(owner, "_np_random", None) is None:
            owner._np_random = np.random.Generator(np.random.get_bit_generator())  # type: ignore[attr-defined, unused-ignore]


def leaves_globals_alone(env: Any) -> bool:
    """True only if its source shows it, so that seeding them can be skipped. Reset it first."""
    own = getattr(env, "_np_random", None)
    if own is None or getattr(own, "bit_generator", None) is np.random.get_bit_generator():  # type: ignore[attr-defined, unused-ignore]
        return False
    parents = (each for each in type(env).__mro__ if each not in gymnasium.Env.__mro__)
    return all(map(_cannot_reach_globals, parents))


@lru_cache(maxsize=64)
def _cannot_reach_globals(made_by: type) -> bool:
    """Whether its file imports and names nothing that could lead to a global generator."""
    try:
        source = Path(sys.modules[made_by.__module__].__file__ or "").read_bytes()
        nodes = list(ast.walk(ast.parse(source)))
    except (OSError, KeyError, AttributeError, SyntaxError, ValueError):
        return False
    imported = {n.asname or n.name for n in nodes if isinstance(n, ast.alias)}
    for node in nodes:
        if isinstance(node, ast.Import) and {each.name for each in node.names} - _NEVER_DRAW:
            return False
        if isinstance(node, ast.ImportFrom) and (
            node.module not in _NEVER_DRAW or {each.name for each in node.names} & _MAY_DRAW
        ):
            return False
        if isinstance(node, ast.Attribute) and node.attr in _MAY_DRAW:
            is_own_draw = node.attr == "random" and getattr(node.value, "id", None) not in imported
            if not is_own_draw:
                return False
    return True


def _exchange(states: tuple[Any, Any] | None) -> tuple[Any, Any]:
    """Give the global generators these states, and return those that they had."""
    before = np.random.get_state(legacy=False), random.getstate()
    if states:
        np.random.set_state(states[0])
        random.setstate(states[1])
    return before
