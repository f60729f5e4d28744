"""MountainCar: rock a car that is too weak for the hill until it reaches the flag."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.jit import compiled
from qtui.settings import Values
from qtui.worlds.base import LEFT, RIGHT, Action
from qtui.worlds.buckets import Buckets
from qtui.worlds.control import ControlWorld
from qtui.worlds.layout import Hill, Layout

WEST_END, EAST_END, FLAG = -1.2, 0.6, 0.5
TOP_SPEED = 0.07
FORCE = 0.001
GRAVITY = 0.0025


@compiled
class MountainCarDynamics(NamedTuple):
    body: NDArray[np.float64]
    buckets: Buckets

    def reset(self, episode: int, rng: np.random.Generator) -> int:
        self.body[0], self.body[1] = rng.uniform(-0.6, -0.4), 0.0
        return self.observe()

    def step(
        self, state: int, action: int, rng: np.random.Generator
    ) -> tuple[int, float, bool, bool]:
        position, speed = self.body[0], self.body[1]
        speed += (action - 1) * FORCE + math.cos(3 * position) * -GRAVITY
        speed = min(max(speed, -TOP_SPEED), TOP_SPEED)
        position = min(max(position + speed, WEST_END), EAST_END)
        if position == WEST_END and speed < 0:
            speed = 0.0
        self.body[0], self.body[1] = position, speed
        return self.observe(), -1.0, position >= FLAG and speed >= 0, False

    def observe(self) -> int:
        return self.buckets.state_of((np.float32(self.body[0]), np.float32(self.body[1])))


class MountainCar(ControlWorld):
    family = "MountainCar"
    ids: ClassVar = {"MountainCar-v0": "rock a weak car up a hill"}
    has_goal = True
    best_reward = -1.0
    actions = (LEFT, Action("○", "coast"), RIGHT)
    layout = Layout(family, scenery=Hill((WEST_END, EAST_END), waves=3, start=-0.5, flag=FLAG))
    bounds: ClassVar = {"position": (WEST_END, EAST_END), "speed": (-TOP_SPEED, TOP_SPEED)}

    @classmethod
    def defaults(cls, chosen: Values) -> Mapping[str, Any]:
        return {
            "max_steps": 200,
            "mark": -150.0,
            "buckets": "20x20",
            "ranges": "-1.2:0.6,0.07",
            "alpha": 0.2,
            "alpha_decay": 0.0002,
            "episodes": 20_000,
        }

    def dynamics(self) -> MountainCarDynamics:
        return MountainCarDynamics(np.zeros(2), self.buckets)


WORLD = MountainCar
