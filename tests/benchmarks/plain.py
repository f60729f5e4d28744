"""Q-learning as a notebook has it: NumPy, on Gymnasium. It imports nothing of qtui."""

import math
import sys
import time

import gymnasium
import numpy as np
from gymnasium import spaces

SEED = 9173
"""Nothing was tuned on it."""
_BUCKETS = 6


def _states_of(env):
    """The shape of the table's states, and the way from an observation to one."""
    space = env.observation_space
    if isinstance(space, spaces.Discrete):
        return [space.n], int
    if isinstance(space, spaces.Tuple):
        return [part.n for part in space], tuple
    if isinstance(space, spaces.MultiDiscrete):
        return space.nvec, tuple
    low, high = space.low, space.high
    if env.spec.id == "CartPole-v1":
        low = -(high := np.array([2.4, 3, 0.21, 2]))
    scale = _BUCKETS / (high - low)

    def state_of(observation):
        return tuple(np.clip((observation - low) * scale, 0, _BUCKETS - 1).astype(int))

    return [_BUCKETS] * len(low), state_of


def train(env, episodes=math.inf, steps=math.inf, first_epsilon=1.0, last_epsilon=0.01):
    """By default, with the settings that qtui has for a world that it steps."""
    (shape, state_of), rng = _states_of(env), np.random.default_rng(SEED)
    q, episode, taken = np.zeros((*shape, env.action_space.n)), 0, 0
    state, epsilon = state_of(env.reset(seed=SEED)[0]), first_epsilon
    while episode < episodes and taken < steps:
        row = q[state]
        action = int(rng.integers(len(row)) if rng.random() < epsilon else np.argmax(row))
        observation, reward, ended, cut, _ = env.step(action)
        state, taken = state_of(observation), taken + 1
        row[action] += 0.1 * (reward + (0 if ended else 0.99 * np.max(q[state])) - row[action])
        if ended or cut:
            state, episode = state_of(env.reset()[0]), episode + 1
            epsilon = last_epsilon + (first_epsilon - last_epsilon) * math.exp(-0.01 * episode)


def plain_rate(env_id="FrozenLake-v1", steps=30_000):
    """Steps a second, at best in three tries."""
    env, seconds = gymnasium.make(env_id), []
    for _ in range(3):
        started = time.perf_counter()
        train(env, steps=steps, first_epsilon=0.1, last_epsilon=0.1)
        seconds.append(time.perf_counter() - started)
    return steps / min(seconds)


if __name__ == "__main__":
    env_id, episodes, step_limit = sys.argv[1:]
    train(gymnasium.make(env_id, max_episode_steps=int(step_limit)), int(episodes))
