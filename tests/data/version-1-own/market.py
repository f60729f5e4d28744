"""The world of the run beside this file, which qtui 0.1.0 stepped and whose mask it ignored."""

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete


class Market(gymnasium.Env):
    observation_space, action_space = Discrete(6), Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.stock = int(self.np_random.integers(3))
        return self.stock, self.info()

    def step(self, action):
        stock = min(self.stock + action, 5)
        sold = min(stock, int(self.np_random.integers(3)))
        self.stock = stock - sold
        return self.stock, 3.0 * sold - action, False, False, self.info()

    def info(self):
        return {
            "action_mask": (self.stock + np.arange(3) <= 3 + self.stock // 4 * 2).astype(np.int8)
        }


gymnasium.register("Market-v0", Market, max_episode_steps=12)
