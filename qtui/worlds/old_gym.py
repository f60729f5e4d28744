"""Environments that were written for old Gym, or for no library at all."""

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Number
from types import ModuleType
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec

from qtui.errors import WorldError

_SEQUENCES = (tuple, list)
_OBSERVED = (Number, np.generic, np.ndarray, tuple)


class AnyApi(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Gives today's `reset` and `step` to any object that has either kind."""

    def __init__(self, env: Any, is_from_a_class: bool = False) -> None:
        vars(self).update(vars(gymnasium.Wrapper(gymnasium.Env())), env=env)  # it takes only Envs
        for name in ("reset", "step", "action_space", "observation_space"):
            if getattr(env, name, None) is None:
                raise WorldError(f"it has no {name}")
        self.action_space = _modern_space(env.action_space)
        self.observation_space = space = _modern_space(env.observation_space)
        self.is_from_a_class = is_from_a_class
        """Whether its class made it, from plain arguments, so that it holds no code but its own."""
        self._takes_seed = takes(env.reset, "seed")
        self._ends_in_dict = isinstance(space, spaces.Tuple) and isinstance(space[-1], spaces.Dict)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        env: Any = self.env
        if self._takes_seed and seed is not None:
            result = env.reset(seed=seed)
        else:
            if seed is not None and callable(getattr(env, "seed", None)):
                env.seed(seed)
            result = env.reset()
        is_pair = isinstance(result, _SEQUENCES) and len(result) == 2
        if not is_pair or (type(result[1]) is not dict and isinstance(result[1], _OBSERVED)):
            return result, {}
        if self._ends_in_dict and result in self.observation_space:
            return result, {}
        return result[0], result[1] or {}

    def step(self, action: Any) -> Any:
        result: Any = self.env.step(action)
        if len(result) == 5:
            return result
        if len(result) not in (3, 4):
            raise WorldError(f"its step gave {len(result)} values, and Gymnasium's gives five")
        info = result[3] if len(result) == 4 and isinstance(result[3], dict) else {}
        cut = bool(result[2] and info.get("TimeLimit.truncated"))
        return result[0], result[1], bool(result[2]) and not cut, cut, info

    def close(self) -> None:
        getattr(self.env, "close", lambda: None)()

    @property
    def unwrapped(self) -> Any:
        return getattr(self.env, "unwrapped", self.env)

    @property
    def spec(self) -> Any:  # type: ignore[override]
        return getattr(self.env, "spec", None)

    def has_wrapper_attr(self, name: str) -> bool:
        if isinstance(self.env, gymnasium.Env):
            return self.env.has_wrapper_attr(name)
        return hasattr(self.env, name)

    def get_wrapper_attr(self, name: str) -> Any:
        if isinstance(self.env, gymnasium.Env):
            return self.env.get_wrapper_attr(name)
        return getattr(self.env, name)


def takes(function: Callable[..., Any], name: str) -> bool:
    parameters = inspect.signature(function).parameters
    return name in parameters or any(each.kind is each.VAR_KEYWORD for each in parameters.values())


def _modern_space(space: Any) -> spaces.Space[Any]:
    """Gymnasium's space for one of old Gym's, or for anything with the same attributes."""
    if isinstance(space, spaces.Space):
        return space
    if isinstance(parts := getattr(space, "spaces", None), dict):
        return spaces.Dict([(key, _modern_space(part)) for key, part in parts.items()])
    if isinstance(parts, _SEQUENCES):
        return spaces.Tuple(map(_modern_space, parts))
    if hasattr(space, "nvec"):
        return spaces.MultiDiscrete(space.nvec)
    if hasattr(space, "low") and hasattr(space, "high"):
        low, high = np.asarray(space.low), np.asarray(space.high)
        kind: Any = getattr(space, "dtype", low.dtype)
        return spaces.Box(low, high, dtype=kind)
    if type(space).__name__ == "MultiBinary":
        return spaces.MultiBinary(space.n)
    if isinstance(count := getattr(space, "n", space), int | np.integer):
        return spaces.Discrete(int(count), start=int(getattr(space, "start", 0)))
    raise WorldError(f"{space!r:.40} is not a space. Use one of gymnasium.spaces")


class _OldGenerator(np.random.Generator):
    """With the names that old Gym's generators had."""

    def rand(self, *shape: int) -> Any:
        return self.random(shape or None)

    def randn(self, *shape: int) -> Any:
        return self.standard_normal(shape or None)

    def randint(self, *args: Any, **kwargs: Any) -> Any:
        return self.integers(*args, **kwargs)


def _old_np_random(seed: int | None = None) -> tuple[_OldGenerator, int | None]:
    return _OldGenerator(np.random.PCG64(seed)), seed


@contextmanager
def importable_gym() -> Iterator[dict[str, EnvSpec]]:
    """Inside, `import gym` works. Gives what is registered with it, which Gymnasium never sees."""
    registered: dict[str, EnvSpec] = {}
    if "gym" in sys.modules or importlib.util.find_spec("gym"):
        yield registered
        return

    def register(id: str, entry_point: Any = None, **details: Any) -> None:
        kwargs, limit = details.get("kwargs") or {}, details.get("max_episode_steps")
        registered[id] = EnvSpec(id, entry_point, max_episode_steps=limit, kwargs=kwargs)

    copies: dict[str, ModuleType] = {}
    for name in sorted(name for name in [*sys.modules] if name.partition(".")[0] == "gymnasium"):
        old_name = "gym" + name.removeprefix("gymnasium")
        copies[old_name] = copy = ModuleType(old_name)
        vars(copy).update(vars(sys.modules[name]))
        parent, _, child = old_name.rpartition(".")
        if isinstance(getattr(copies.get(parent), child, None), ModuleType):
            setattr(copies[parent], child, copy)
    for name in ("gym", "gym.envs", "gym.envs.registration"):
        vars(copies[name])["register"] = register
    vars(copies["gym.utils.seeding"])["np_random"] = _old_np_random
    sys.modules.update(copies)
    try:
        yield registered
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == "gym"]:
            del sys.modules[name]
