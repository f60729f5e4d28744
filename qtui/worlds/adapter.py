"""Steps a real Gymnasium environment from inside the training loop."""

import ctypes
import math
import traceback
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import NDArray

from qtui.errors import QtuiError, WorldError
from qtui.jit import compiled
from qtui.worlds.spaces import Encoder

FAILED = -1
_Callback = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)


@compiled
class Remote(NamedTuple):
    """Dynamics that call back into Python, so that the agent stays compiled."""

    call_reset: Any
    call_step: Any
    result: NDArray[np.float64]

    def reset(self, episode: int, rng: np.random.Generator) -> int:
        return int(self.call_reset(episode))

    def step(
        self, state: int, action: int, rng: np.random.Generator
    ) -> tuple[int, float, bool, bool]:
        next_state = self.call_step(action)
        return next_state, self.result[0], self.result[1] > 0, self.result[2] > 0


class Adapter:
    """Owns the environment. Each episode has a seed of its own, so it can be replayed."""

    def __init__(self, env: gymnasium.Env[Any, Any], encode: Encoder, seed: list[int]) -> None:
        self.observation: Any = None
        self._env = env
        self._encode = encode
        self._first_seed = int(np.random.SeedSequence(seed).generate_state(1)[0])
        self._first_action = int(getattr(env.action_space, "start", 0))
        self._failure: BaseException | None = None
        self.dynamics = Remote(_Callback(self._reset), _Callback(self._step), np.zeros(3))

    def replay(self, episode: int, actions: Sequence[int]) -> None:
        """Bring the environment to the middle of an episode."""
        self._reset(episode)
        for action in actions:
            self.raise_failure()
            self._step(action)
        self.raise_failure()

    def raise_failure(self) -> None:
        """An exception cannot cross compiled code, so it waits here."""
        failure, self._failure = self._failure, None
        if failure:
            with _blamed_on(self._env.spec.id if self._env.spec else "The environment"):
                raise failure

    def _reset(self, episode: int) -> int:
        try:
            # 31 bits, because users' environments pass it on to generators that take no more.
            self.observation, _ = self._env.reset(
                seed=(self._first_seed + int(episode)) % (1 << 31)
            )
            return self._encode(self.observation)
        except BaseException as error:
            self._failure = error
            return FAILED

    def _step(self, action: int) -> int:
        try:
            self.observation, reward, ended, cut, _ = self._env.step(
                int(action) + self._first_action
            )
            if not math.isfinite(reward):
                raise WorldError(f"it gave a reward of {reward}")
            result = self.dynamics.result
            result[0], result[1], result[2] = reward, ended, cut
            return self._encode(self.observation)
        except BaseException as error:
            self._failure = error
            return FAILED


def make_env(env_id: str, max_steps: int, args: Mapping[str, Any]) -> gymnasium.Env[Any, Any]:
    with _blamed_on(env_id), warnings.catch_warnings(action="ignore"):
        return gymnasium.make(env_id, max_episode_steps=max_steps, disable_env_checker=True, **args)


@contextmanager
def _blamed_on(env_id: str) -> Iterator[None]:
    try:
        yield
    except QtuiError as error:
        raise WorldError(f"{env_id} failed: {error}.") from error
    except (Exception, SystemExit) as error:
        raise WorldError(f"{env_id} {describe_exception(error)}") from error


def describe_exception(error: BaseException) -> str:
    """What someone else's code raised, and where."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    cause = str(error).split(" was raised from the environment creator")[0]
    return f"raised {type(error).__name__}: {cause} ({Path(frame.filename).name}:{frame.lineno})"
