"""Makes an environment reproducible though it draws from the global generators."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gymnasium
import numpy as np

_in_use = threading.RLock()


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
            owner._np_random = np.random.Generator(np.random.get_bit_generator())  # type: ignore[attr-defined]


def _exchange(states: tuple[Any, Any] | None) -> tuple[Any, Any]:
    before = np.random.get_state(legacy=False), random.getstate()
    if states:
        np.random.set_state(states[0])
        random.setstate(states[1])
    return before
