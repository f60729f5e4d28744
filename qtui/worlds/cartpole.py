"""CartPole: push a cart left or right to keep a pole upright."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.jit import compiled
from qtui.settings import Values
from qtui.settings.shared import ENV, ENV_ARG
from qtui.worlds.base import LEFT, RIGHT
from qtui.worlds.buckets import Buckets
from qtui.worlds.control import ControlWorld
from qtui.worlds.layout import Layout, Track
from qtui.worlds.registration import find_spec

GRAVITY = 9.8
POLE_MASS = 0.1
TOTAL_MASS = POLE_MASS + 1.0
HALF_POLE = 0.5
POLE_MOMENT = POLE_MASS * HALF_POLE
FORCE = 10.0
TICK = 0.02
TRACK_END = 2.4
FALLEN = 12 * 2 * math.pi / 360
_PAYS_FOR_FALLING = "sutton_barto_reward"


@compiled
class CartPoleDynamics(NamedTuple):
    """Rounds as Gymnasium does at every operation, so that the two agree to the last bit."""

    body: NDArray[np.float64]
    buckets: Buckets

    def reset(self, episode: int, rng: np.random.Generator) -> int:
        for axis in range(4):
            self.body[axis] = rng.uniform(-0.05, 0.05)
        return self.observe()

    def step(
        self, state: int, action: int, rng: np.random.Generator
    ) -> tuple[int, float, bool, bool]:
        body = self.body
        position, speed, angle, spin = body[0], body[1], body[2], body[3]
        cos, sin = math.cos(angle), math.sin(angle)
        push = (FORCE * (2 * action - 1) + POLE_MOMENT * (spin * spin) * sin) / TOTAL_MASS
        inertia = HALF_POLE * (4.0 / 3.0 - POLE_MASS * (cos * cos) / TOTAL_MASS)
        spin_gain = (GRAVITY * sin - cos * push) / inertia
        speed_gain = push - POLE_MOMENT * spin_gain * cos / TOTAL_MASS
        body[0] = position + TICK * speed
        body[1] = speed + TICK * speed_gain
        body[2] = angle + TICK * spin
        body[3] = spin + TICK * spin_gain
        return self.observe(), 1.0, abs(body[0]) > TRACK_END or abs(body[2]) > FALLEN, False

    def observe(self) -> int:
        body, rounded = self.body, np.float32
        seen = rounded(body[0]), rounded(body[1]), rounded(body[2]), rounded(body[3])
        return self.buckets.state_of(seen)


class CartPole(ControlWorld):
    family = "CartPole"
    ids: ClassVar = {"CartPole-v1": "balance a pole, seen through buckets"}
    best_reward = 1.0
    actions = (LEFT, RIGHT)
    layout = Layout(family, scenery=Track(TRACK_END, FALLEN))
    bounds: ClassVar = {
        "position": (-TRACK_END, TRACK_END),
        "speed": (-3.0, 3.0),
        "angle": (-FALLEN, FALLEN),
        "spin": (-2.0, 2.0),
    }

    def __init__(self, values: Values) -> None:
        super().__init__(values)
        if self.env_args.get(_PAYS_FOR_FALLING):
            self.best_reward = 0.0

    @classmethod
    def defaults(cls, chosen: Values) -> Mapping[str, Any]:
        spec = find_spec(chosen[ENV])
        steps = getattr(chosen, "max_steps", spec.max_episode_steps or 500)
        # Under Sutton and Barto's reward the score is minus the chance of a fall.
        pays_for_falling = (spec.kwargs | chosen[ENV_ARG]).get(_PAYS_FOR_FALLING)
        return {
            "max_steps": steps,
            "mark": -0.05 if pays_for_falling else 0.95 * steps,
            "buckets": "1x2x6x6",
            "ranges": "2.4,3,0.21,2",
            # A bucket lumps unlike states together, so the table settles only if alpha fades.
            "alpha_decay": 0.001,
            "epsilon_decay": 0.002,
            "episodes": 3000,
        }

    def dynamics(self) -> CartPoleDynamics:
        return CartPoleDynamics(np.zeros(4), self.buckets)


WORLD = CartPole
