"""A transition table as a Gymnasium environment, for worlds that have no other."""

from typing import Any

import gymnasium

from qtui.worlds.dynamics import dynamics_of
from qtui.worlds.model import Model


class ModelEnv(gymnasium.Env[Any, Any]):
    def __init__(self, model: Model) -> None:
        self.observation_space, self.action_space = map(gymnasium.spaces.Discrete, model.shape)
        self._dynamics, self._state = dynamics_of(model), 0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._state = self._dynamics.reset(0, self.np_random)
        return self._state, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        self._state, reward, ended, cut = self._dynamics.step(self._state, action, self.np_random)
        return self._state, float(reward), bool(ended), bool(cut), {}
