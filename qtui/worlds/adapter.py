"""Steps a real Gymnasium environment from inside the training loop."""

import ctypes
import math
import traceback
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from qtui.errors import QtuiError, WorldError
from qtui.jit import compiled
from qtui.worlds.seeding import GlobalStreams, seed_globals, share_global_stream
from qtui.worlds.spaces import Encoder

FAILED = -1
_Callback = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)


@compiled
class GymDynamics(NamedTuple):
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

    def __init__(
        self, env: gymnasium.Env[Any, Any], encode: Encoder, seed: list[int], seeds_globals: bool
    ) -> None:
        self._streams = GlobalStreams() if seeds_globals else None
        self.observation: Any = None
        self._env = env
        self._encode = encode
        self._first_seed = int(np.random.SeedSequence(seed).generate_state(1)[0])
        self._first_action = int(getattr(env.action_space, "start", 0))
        self._failure: BaseException | None = None
        self.dynamics = GymDynamics(_Callback(self._reset), _Callback(self._step), np.zeros(3))

    def in_use(self) -> AbstractContextManager[None]:
        """Step the environment only inside this."""
        return self._streams.in_place() if self._streams else nullcontext()

    def replay(self, episode: int, actions: Sequence[int], states: Sequence[int]) -> bool:
        """Bring the environment to the middle of an episode. False if it goes another way."""
        with self.in_use():
            state, result = self._reset(episode), self.dynamics.result
            for action, expected in zip(actions, states, strict=False):
                if state != expected:
                    break
                state = self._step(action)
                state = FAILED if result[1] or result[2] else state
            else:
                expected = states[-1]
        self.raise_failure()
        return state == expected

    def raise_failure(self) -> None:
        """An exception cannot cross compiled code, so it waits here."""
        failure, self._failure = self._failure, None
        if failure:
            with _blamed_on(self._env.spec.id if self._env.spec else "The environment"):
                raise failure

    def _reset(self, episode: int) -> int:
        try:
            # 31 bits, because users' environments pass it on to generators that take no more.
            seed = (self._first_seed + int(episode)) % (1 << 31)
            if self._streams:
                seed_globals(seed)
            self.observation, _ = self._env.reset(seed=seed)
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


def make_env(spec: EnvSpec, max_steps: int, args: Mapping[str, Any]) -> gymnasium.Env[Any, Any]:
    with _blamed_on(spec.id), warnings.catch_warnings(action="ignore"), GlobalStreams().in_place():
        seed_globals(0)  # so that a layout drawn at random is the same in training and in scoring
        env = gymnasium.make(spec, max_episode_steps=max_steps, disable_env_checker=True, **args)
        share_global_stream(env)
        return env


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
