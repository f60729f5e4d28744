"""Environments of the kinds that people publish, written as they write them.

The scaled defaults were tuned on those in `TUNED_ON`, but for how long they explore, which was
chosen on all six.
"""

import gymnasium as gym
import numpy as np
from gymnasium import spaces


class Inventory(gym.Env):
    """A shop orders stock each morning, and sells what it can. Unmet demand is lost."""

    def __init__(self, capacity=20, max_order=10, mean_demand=4.0):
        self.capacity, self.mean_demand = capacity, mean_demand
        self.price, self.unit_cost, self.order_cost, self.holding_cost = 5.0, 2.0, 4.0, 0.25
        self.observation_space = spaces.Discrete(capacity + 1)
        self.action_space = spaces.Discrete(max_order + 1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.stock = 0
        return self.stock, {}

    def step(self, action):
        self.stock = min(self.stock + int(action), self.capacity)
        demand = self.np_random.poisson(self.mean_demand)
        sold = min(self.stock, int(demand))
        self.stock -= sold
        cost = self.unit_cost * action + self.order_cost * (action > 0)
        reward = self.price * sold - cost - self.holding_cost * self.stock
        return self.stock, float(reward), False, False, {}


class RiverSwim(gym.Env):
    """Strehl and Littman's river: a crumb on the near bank, and a prize far upstream."""

    def __init__(self, n=6):
        self.n = n
        self.observation_space = spaces.Discrete(n)
        self.action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = 0
        return self.state, {}

    def step(self, action):
        before = self.state
        if action == 0:
            move = -1
        elif before == 0:
            move = self.np_random.choice([0, 1], p=[0.4, 0.6])
        elif before == self.n - 1:
            move = self.np_random.choice([-1, 0], p=[0.4, 0.6])
        else:
            move = self.np_random.choice([-1, 0, 1], p=[0.05, 0.6, 0.35])
        self.state = int(np.clip(before + move, 0, self.n - 1))
        reward = 0.0
        if before == 0 and action == 0:
            reward = 0.005
        elif before == self.state == self.n - 1:
            reward = 1.0
        return self.state, reward, False, False, {}


class Chase(gym.Env):
    """Catch a target that wanders about a grid. Every step costs 1."""

    MOVES = ((0, 1), (1, 0), (0, -1), (-1, 0))

    def __init__(self, size=6):
        self.size = size
        self.observation_space = spaces.MultiDiscrete([size] * 4)
        self.action_space = spaces.Discrete(4)

    def _get_obs(self):
        return np.array([*self.agent, *self.target])

    def _moved(self, place, direction):
        (row, column), (down, across) = place, self.MOVES[direction]
        return min(max(row + down, 0), self.size - 1), min(max(column + across, 0), self.size - 1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.agent = (0, 0)
        self.target = divmod(int(self.np_random.integers(1, self.size**2)), self.size)
        return self._get_obs(), {}

    def step(self, action):
        self.agent = self._moved(self.agent, action)
        if self.agent != self.target and self.np_random.random() < 0.5:
            self.target = self._moved(self.target, self.np_random.integers(4))
        return self._get_obs(), -1.0, self.agent == self.target, False, {}


class Admission(gym.Env):
    """Accept or turn away each customer, who pays 1, 2, 4 or 8, while servers come free."""

    PAYMENTS = (1, 2, 4, 8)

    def __init__(self, servers=10, free_chance=0.06):
        self.servers, self.free_chance = servers, free_chance
        self.observation_space = spaces.Tuple((spaces.Discrete(servers + 1), spaces.Discrete(4)))
        self.action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.free = self.servers
        self.priority = int(self.np_random.integers(4))
        return (self.free, self.priority), {}

    def step(self, action):
        reward = 0
        if action == 1 and self.free > 0:
            self.free -= 1
            reward = self.PAYMENTS[self.priority]
        self.free += int(self.np_random.binomial(self.servers - self.free, self.free_chance))
        self.priority = int(self.np_random.integers(4))
        return (self.free, self.priority), reward, False, False, {}


class Replacement(gym.Env):
    """A machine costs more to run as it wears, and may break down. Keep it, or buy a new one."""

    def __init__(self, levels=30):
        self.levels = levels
        self.observation_space = spaces.Discrete(levels)
        self.action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.wear = 0
        return self.wear, {}

    def step(self, action):
        if action == 1:
            cost, self.wear = 1200.0, 0
        elif self.np_random.random() < 0.002 * self.wear:
            cost, self.wear = 3000.0, 0
        else:
            cost = 50.0 + 12.0 * self.wear
            worse = self.np_random.choice(3, p=[0.35, 0.5, 0.15])
            self.wear = min(self.wear + int(worse), self.levels - 1)
        return self.wear, -cost, False, False, {}


class Knapsack(gym.Env):
    """Goods come by one at a time. Load up to three of each, as far as there is room."""

    WEIGHTS, VALUES = (2, 3, 5, 7), (10, 24, 30, 70)

    def __init__(self, capacity=25, offers=10):
        self.capacity, self.offers = capacity, offers
        self.observation_space = spaces.MultiDiscrete([capacity + 1, offers + 1, 4])
        self.action_space = spaces.Discrete(4)

    def _observe(self):
        return np.array([self.room, self.left, self.good])

    def action_masks(self):
        return np.array([n * self.WEIGHTS[self.good] <= self.room for n in range(4)], np.int8)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.room, self.left = self.capacity, self.offers
        self.good = int(self.np_random.choice(4, p=[0.4, 0.3, 0.2, 0.1]))
        return self._observe(), {"action_mask": self.action_masks()}

    def step(self, action):
        loaded = int(action) if self.action_masks()[action] else 0
        reward = loaded * self.VALUES[self.good]
        self.room -= loaded * self.WEIGHTS[self.good]
        self.left -= 1
        self.good = int(self.np_random.choice(4, p=[0.4, 0.3, 0.2, 0.1]))
        return self._observe(), reward, self.left == 0, False, {"action_mask": self.action_masks()}


class Thermostat(gym.Env):
    """Keep a room near 20 degrees. Its draws are continuous, so it has no table."""

    def __init__(self):
        self.observation_space = spaces.Box(10.0, 30.0, (1,), np.float32)
        self.action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.degrees = self.np_random.uniform(15, 25)
        return np.array([self.degrees], np.float32), {}

    def step(self, action):
        self.degrees += (0.6 if action == 1 else -0.4) + self.np_random.normal(0, 0.2)
        self.degrees = min(max(self.degrees, 10.0), 30.0)
        return np.array([self.degrees], np.float32), -abs(self.degrees - 20), False, False, {}


STEP_LIMITS = {
    Inventory: 30,
    RiverSwim: 50,
    Chase: 100,
    Admission: 200,
    Replacement: 120,
    Knapsack: 10,
    Thermostat: 48,
}
for kind, limit in STEP_LIMITS.items():
    gym.register(
        f"published/{kind.__name__}-v0", f"{__name__}:{kind.__name__}", max_episode_steps=limit
    )

TUNED_ON = ("Inventory", "RiverSwim", "Chase")
HELD_OUT = ("Admission", "Replacement", "Knapsack")


def env_id(name):
    """What `--env` calls it."""
    return f"tests.published:published/{name}-v0"
