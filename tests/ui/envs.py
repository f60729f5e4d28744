"""Environments that put the dashboard's pictures to the test."""

import os
import time
from typing import ClassVar

import gymnasium as gym
import numpy as np
from gymnasium import spaces

PAUSE = "SLOW_ENV_SECONDS"


class Shop(gym.Env):
    """Many actions, many outcomes, a Dict and a mask: no order may overfill the shelf."""

    SHELF, DAYS = 20, 6
    observation_space = spaces.Dict(
        [("stock", spaces.Discrete(SHELF + 1)), ("day", spaces.Discrete(DAYS + 1))]
    )
    action_space = spaces.Discrete(SHELF + 1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.stock, self.day = 5, 0
        return self.seen()

    def step(self, order):
        sold = min(self.stock + order, int(self.np_random.integers(13)))
        self.stock, self.day = int(self.stock + order - sold), self.day + 1
        observation, info = self.seen()
        return observation, 3.0 * sold - order - self.stock / 4, self.day == self.DAYS, False, info

    def seen(self):
        mask = (np.arange(self.SHELF + 1) + self.stock <= self.SHELF).astype(np.int8)
        return {"stock": self.stock, "day": self.day}, {"action_mask": mask}


class Vault(gym.Env):
    """Fetch the key, then open the door. It draws itself in colour."""

    metadata: ClassVar = {"render_modes": ["ansi"], "render_fps": 4}
    observation_space = spaces.Dict(
        [("row", spaces.Discrete(4)), ("column", spaces.Discrete(5)), ("key", spaces.Discrete(2))]
    )
    action_space = spaces.Discrete(4)
    MOVES, KEY, DOOR = ((0, -1), (1, 0), (0, 1), (-1, 0)), (3, 0), (0, 4)

    def __init__(self, render_mode=None):
        self.render_mode = render_mode

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at, self.key = (0, 0), 0
        return self.seen(), {}

    def step(self, action):
        if self.np_random.random() < 0.9:
            down, across = self.MOVES[action]
            self.at = min(max(self.at[0] + down, 0), 3), min(max(self.at[1] + across, 0), 4)
        self.key |= self.at == self.KEY
        is_open = bool(self.key and self.at == self.DOOR)
        return self.seen(), 20.0 if is_open else -1.0, is_open, False, {}

    def seen(self):
        return {"row": self.at[0], "column": self.at[1], "key": self.key}

    def render(self):
        signs = {self.DOOR: "\x1b[35mD\x1b[0m", self.KEY: "." if self.key else "\x1b[1;33mk\x1b[0m"}
        signs[self.at] = "\x1b[42m@\x1b[0m"
        rows = (" ".join(signs.get((r, c), ".") for c in range(5)) for r in range(4))
        return "\x1b[2J+---------+\n" + "".join(f"|{row}|\n" for row in rows) + "+---------+\n"


class Slow(gym.Env):
    """A chain whose steps take time as `PAUSE` says. `tag` makes a world not yet read."""

    observation_space, action_space = spaces.Discrete(24), spaces.Discrete(2)

    def __init__(self, tag=0):
        pass

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at = 0
        return self.at, {}

    def step(self, action):
        time.sleep(float(os.getenv(PAUSE, "0.05")))
        self.at = self.at + 1 if action and self.np_random.random() < 0.8 else max(self.at - 1, 0)
        return self.at, float(self.at == 23), self.at == 23, False, {}


for kind in (Shop, Vault, Slow):
    gym.register(f"{kind.__name__}-v0", kind, max_episode_steps=100)

HELD_IMPORT = f"""
import os, time
from tests.ui.envs import Slow
while os.environ["{PAUSE}"] != "0":
    time.sleep(0.01)
"""
