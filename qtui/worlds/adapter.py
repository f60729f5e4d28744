"""Steps a real Gymnasium environment from inside the training loop."""

import ctypes
import math
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.wrappers import OrderEnforcing, TimeLimit
from numpy.typing import NDArray

from qtui.arrays import Mask
from qtui.errors import WorldError
from qtui.jit import compiled
from qtui.worlds.ansi import render_ansi, renders_ansi
from qtui.worlds.creation import blamed_on
from qtui.worlds.masks import mask_of, offers_mask
from qtui.worlds.old_gym import AnyApi
from qtui.worlds.seeding import GlobalStreams, leaves_globals_alone, seed_globals
from qtui.worlds.spaces import Encoder

FAILED = -1
_Callback = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)


@compiled
class GymDynamics(NamedTuple):
    """Dynamics that call back into Python, so that the agent stays compiled."""

    call_reset: Any
    call_step: Any
    result: NDArray[np.float64]
    """Where `call_step` leaves the reward, and whether the episode ended or was cut off."""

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
        self.allowed: Mask | None = None
        """Given an array, it writes there the mask of each state that it arrives in."""
        self._env = inner = env
        # The loop keeps the step limit and the order of calls, and these would cost a third more.
        for wrapper in (TimeLimit, OrderEnforcing):
            inner = inner.env if type(inner) is wrapper else inner
        self._reset_env, self._step_env = inner.reset, inner.step
        self._seeds_globals = seeds_globals
        # Seeding the global generators is slow, and is skipped if the class's source shows that it
        # never uses them. A function or an instance may have been handed code from anywhere.
        is_from_a_class = isinstance(inner, AnyApi) and inner.is_from_a_class
        self._may_skip_seeding = seeds_globals and is_from_a_class
        self._encode = encode
        self._first_seed = int(np.random.SeedSequence(seed).generate_state(1)[0])
        self._first_action = int(getattr(env.action_space, "start", 0))
        self._failure: BaseException | None = None
        self.dynamics = GymDynamics(_Callback(self._reset), _Callback(self._step), np.zeros(3))
        self._result: Any = self.dynamics.result.data  # quicker to write to than the array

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

    def gives_masks(self) -> bool:
        """This begins an episode, so ask it of an adapter that is used for nothing else."""
        with self.in_use(), blamed_on(self._name), self._env as env:
            if offers_mask(env, env.reset(seed=0)[1]):
                return True
            with suppress(Exception):  # old Gym's reset has no info; training reports a failure
                return offers_mask(env, env.step(self._first_action)[4])
        return False

    def text(self) -> str:
        """Its `ansi` rendering, if it has one that works."""
        env: Any = self._env.unwrapped
        with suppress(Exception):
            if renders_ansi(env):
                # Set only meanwhile, since some environments render in every step if it is.
                mode, env.render_mode = getattr(env, "render_mode", None), "ansi"
                try:
                    with GlobalStreams().in_place():  # so that looking changes no run
                        return render_ansi(env)
                finally:
                    env.render_mode = mode
        return ""

    @property
    def _name(self) -> str:
        spec = getattr(self._env.unwrapped, "spec", None)
        return spec.id if spec else "The environment"

    def raise_failure(self) -> None:
        """An exception cannot cross compiled code, so it waits here."""
        failure, self._failure = self._failure, None
        if failure:
            with blamed_on(self._name):
                raise failure

    def _reset(self, episode: int) -> int:
        try:
            # 31 bits, because users' environments pass it on to generators that take no more.
            seed = (self._first_seed + int(episode)) % (1 << 31)
            if self._seeds_globals:
                seed_globals(seed)
            self.observation, info = self._reset_env(seed=seed)
            if self._may_skip_seeding:
                self._may_skip_seeding = False
                self._seeds_globals = not leaves_globals_alone(self._env.unwrapped)
            state = self._encode(self.observation)
            if self.allowed is not None:
                self._note_mask(self.allowed, state, info)
            return state
        except BaseException as error:
            self._failure = error
            return FAILED

    def _step(self, action: int) -> int:
        try:
            outcome = self._step_env(int(action) + self._first_action)
            self.observation, reward, ended, cut, info = outcome
            if not math.isfinite(reward):
                raise WorldError(f"it gave a reward of {reward}")
            result = self._result
            result[0], result[1], result[2] = reward, 1.0 if ended else 0.0, 1.0 if cut else 0.0
            state = self._encode(self.observation)
            if self.allowed is not None and not ended:
                self._note_mask(self.allowed, state, info)
            return state
        except BaseException as error:
            self._failure = error
            return FAILED

    def _note_mask(self, allowed: Mask, state: int, info: Any) -> None:
        mask = mask_of(self._env, info)
        if mask or offers_mask(self._env, info):
            allowed[state] = mask or True
