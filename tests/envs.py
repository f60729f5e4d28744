"""Small environments of the kind that users write. `tests.envs:Corridor-v0` names one."""

import random

import gymnasium
import numpy as np
from gymnasium import spaces


class Corridor(gymnasium.Env):
    """Start at the left. Action 1 moves right, and the far end pays 1."""

    def __init__(self, length=6):
        self.length = length
        self.observation_space = spaces.Discrete(length)
        self.action_space = spaces.Discrete(2)
        self.place = 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = 0
        return self.observe(), {}

    def step(self, action):
        self.place = max(self.place + (1 if action == 1 else -1), 0)
        arrived = self.place == self.length - 1
        return self.observe(), float(arrived), arrived, False, {}

    def observe(self):
        return self.place


class Faulty(Corridor):
    """Raises in every step after its first `fail_after`, counted over all episodes."""

    def __init__(self, fail_after=50, length=6):
        super().__init__(length)
        self.steps_left = fail_after

    def step(self, action):
        if self.steps_left <= 0:
            raise RuntimeError("the wheels came off")
        self.steps_left -= 1
        return super().step(action)


class Disguised(Corridor):
    """The corridor, with each place shown as an observation of some other space."""

    def __init__(self, space, show):
        super().__init__()
        self.observation_space, self.show = space, show

    def observe(self):
        return self.show(self.place)


class Offset(Corridor):
    """Places are numbered from 10, and the actions are -1 and 0."""

    def __init__(self):
        super().__init__()
        self.observation_space = spaces.Discrete(6, start=10)
        self.action_space = spaces.Discrete(2, start=-1)

    def step(self, action):
        return super().step(action + 1)

    def observe(self):
        return 10 + self.place


def _disguise(name, space, show=None):
    gymnasium.register(name, lambda: Disguised(space, show), max_episode_steps=50)


def _floats(place):
    return np.array([place + 0.5], np.float32)


gymnasium.register("Corridor-v0", Corridor, max_episode_steps=50)
gymnasium.register("Faulty-v0", Faulty, max_episode_steps=50)
gymnasium.register("Endless-v0", Corridor)
gymnasium.register("Offset-v0", Offset, max_episode_steps=50)
_disguise(
    "Tuple-v0", spaces.Tuple([spaces.Discrete(2), spaces.Discrete(3)]), lambda n: divmod(n, 3)
)
_disguise("MultiDiscrete-v0", spaces.MultiDiscrete([2, 3]), lambda n: np.array(divmod(n, 3)))
_disguise("Box-v0", spaces.Box(0, 6, (1,)), _floats)
_disguise("Unbounded-v0", spaces.Box(-np.inf, np.inf, (1,)), _floats)
_disguise("Liar-v0", spaces.Discrete(2), int)
_disguise("Image-v0", spaces.Box(0, 255, (64, 64, 3), np.uint8))
_disguise("Dict-v0", spaces.Dict({"place": spaces.Discrete(6)}), lambda n: {"place": n})
_disguise("Text-v0", spaces.Text(5))
_disguise("Vast-v0", spaces.MultiDiscrete([1000, 1000, 1000]))


class Wide(Corridor):
    def __init__(self):
        super().__init__()
        self.action_space = spaces.Discrete(12)


class Untidy(Corridor):
    """It ignores its seed, and draws from whatever it is told to."""

    def __init__(self, source="numpy"):
        super().__init__()
        self.source, self.own = source, np.random.default_rng()

    def reset(self, *, seed=None, options=None):
        self.place = 0
        return self.place, {}

    def step(self, action):
        draw = {
            "numpy": np.random.rand,
            "random": random.random,
            "np_random": self.np_random.random,
            "sample": self.action_space.sample,
            "own": self.own.random,
        }[self.source]
        self.place = int(draw() * 2) + int(draw() * 2) + int(draw() < 0.5) - 1
        self.place = min(max(self.place, 0), 4)
        return self.place, float(self.place == action), False, False, {}


gymnasium.register("Wide-v0", Wide, max_episode_steps=50)
gymnasium.register("Untidy-v0", Untidy, max_episode_steps=50)


class Diagonal(gymnasium.Env):
    """It only ever stands on the diagonal of its grid."""

    observation_space = spaces.Dict(
        agent_row=spaces.Discrete(3), agent_col=spaces.Discrete(3), fuel=spaces.Discrete(2)
    )
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.place = 0
        return {"agent_row": 0, "agent_col": 0, "fuel": 1}, {}

    def step(self, action):
        self.place += action
        seen = {"agent_row": self.place, "agent_col": self.place, "fuel": 1}
        return seen, -1.0, self.place == 2, False, {}


class Drift(Corridor):
    """There is one action, and it moves right."""

    def __init__(self):
        super().__init__(length=4)
        self.action_space = spaces.Discrete(1)

    def step(self, action):
        return super().step(1)


gymnasium.register("Drift-v0", Drift, max_episode_steps=10)
