"""Any other Gymnasium environment, known only by its spaces."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from qtui.errors import QtuiError
from qtui.settings import Values
from qtui.settings.shared import ENV, MAX_STEPS
from qtui.worlds.base import Action
from qtui.worlds.buckets import BUCKETING, bucket_encoder, cut_into_buckets
from qtui.worlds.registered import RegisteredWorld
from qtui.worlds.registration import find_spec
from qtui.worlds.spaces import Axis, Encoder, whole_number_encoder

MAX_AXES = 24
MAX_ACTIONS = 256
MAX_BOX_VALUES = 100


class GymWorld(RegisteredWorld):
    family = "Gymnasium"
    settings = BUCKETING
    reads_code = may_mask = True

    def __init__(self, values: Values) -> None:
        super().__init__(values)
        with self.make_env() as env:
            self.actions = self._actions_of(env.action_space)
            numbers = self._numbers_in(env.observation_space)
        names = [f"x{index}" for index in range(len(numbers))] if numbers[1:] else ["state"]
        bucketed = not all(whole for _, _, whole in numbers)
        if bucketed:
            bounds = [(low, high + whole) for low, high, whole in numbers]
            exact = [int(high - low + 1) if whole else None for low, high, whole in numbers]
            buckets, self.axes = cut_into_buckets(values, names, bounds, exact)
            self._encoder = bucket_encoder(buckets)
        else:
            self.axes = tuple(
                Axis(name, int(high - low) + 1, int(low))
                for name, (low, high, _) in zip(names, numbers, strict=True)
            )
            self.settings = ()
            self._encoder = whole_number_encoder([axis.first for axis in self.axes], self.shape)
        self.check_size("Use fewer buckets." if bucketed else "Give it fewer observations.")

    @classmethod
    def defaults(cls, chosen: Values) -> Mapping[str, Any]:
        step_limit = find_spec(chosen[ENV]).max_episode_steps
        return {"max_steps": step_limit or MAX_STEPS.default, "episodes": 2000}

    @property
    def encoder(self) -> Encoder:
        return self._encoder

    def _actions_of(self, space: spaces.Space[Any]) -> tuple[Action, ...]:
        if not isinstance(space, spaces.Discrete):
            kind = "continuous" if isinstance(space, spaces.Box) else type(space).__name__
            raise QtuiError(
                f"{self.env_id} has {kind} actions, and a table needs a column for each. "
                "Wrap it so that its action space is Discrete."
            )
        if space.n > MAX_ACTIONS:
            raise QtuiError(f"{self.env_id} has {space.n:,} actions; the limit is {MAX_ACTIONS}.")
        return tuple(Action(str(n), f"action {n}") for n in space.start + np.arange(space.n))

    def _numbers_in(self, space: spaces.Space[Any]) -> list[tuple[float, float, bool]]:
        """The lowest and highest value of each number observed, and whether it is whole."""
        if isinstance(space, spaces.Tuple):
            return [number for part in space for number in self._numbers_in(part)]
        if isinstance(space, spaces.Discrete):
            return [(int(space.start), int(space.start + space.n - 1), True)]
        if not isinstance(space, spaces.Box | spaces.MultiDiscrete | spaces.MultiBinary):
            raise QtuiError(
                f"{self.env_id} observes a {type(space).__name__} space. Wrap it so that it "
                "observes a Discrete, Tuple, MultiDiscrete or Box space."
            )
        if np.prod(space.shape) > MAX_AXES:
            kind = "images" if len(space.shape) > 1 else "long vectors"
            raise QtuiError(
                f"{self.env_id} observes {kind}, of shape {space.shape}, and no table can hold "
                "those. Wrap it to observe a few numbers, or use a neural network."
            )
        if isinstance(space, spaces.MultiDiscrete):
            low, high = space.start, space.start + space.nvec - 1
        elif isinstance(space, spaces.MultiBinary):
            low, high = np.zeros(space.shape), np.ones(space.shape)
        else:
            low = np.where(space.bounded_below, space.low, -np.inf)
            high = np.where(space.bounded_above, space.high, np.inf)
        # A Box of integers is counted value by value if that is few enough, and else bucketed.
        counted = np.issubdtype(space.dtype, np.integer)
        most = MAX_BOX_VALUES if isinstance(space, spaces.Box) else np.inf
        pairs = zip(low.ravel().tolist(), high.ravel().tolist(), strict=True)
        return [(low, high, counted and high - low < most) for low, high in pairs]


WORLD = GymWorld
