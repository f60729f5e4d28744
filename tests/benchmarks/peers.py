"""Other ways to do the same Q-learning. Each is measured if it is installed."""

import contextlib
import io
from importlib.util import find_spec

import gymnasium
import numpy as np

from qtui import Settings
from tests.benchmarks.measure import SEED, best_of, millions, rate_of, report, times
from tests.benchmarks.plain import plain_rate


def jax_rate(steps=2_000_000):
    """One jitted `lax.scan` over the same table, with its random numbers drawn beforehand."""
    import jax
    import jax.numpy as jnp

    model = Settings().world.dynamics()
    arrays = (model.next_state.astype(np.int32), model.reward, model.ended)
    next_states, rewards, endings = map(jnp.asarray, arrays)

    def step(carry, draw):
        q, state, time = carry
        action = jnp.where(draw[0] < 0.1, (draw[1] * 4).astype(int), jnp.argmax(q[state]))
        at = state, action, (draw[2] * 3).astype(int)
        next_state, ended = next_states[at], endings[at]
        target = rewards[at] + 0.99 * jnp.where(ended, 0.0, q[next_state].max())
        q = q.at[state, action].add(0.1 * (target - q[state, action]))
        over = ended | (time == 99)
        return (q, jnp.where(over, 0, next_state), jnp.where(over, 0, time + 1)), None

    @jax.jit
    def train(key):
        return jax.lax.scan(step, (jnp.ones((16, 4)), 0, 0), jax.random.uniform(key, (steps, 3)))[0]

    return steps / best_of(4, lambda: jax.block_until_ready(train(jax.random.key(SEED))))


def table_rl_rate(steps=30_000):
    import table_rl

    env = gymnasium.make("FrozenLake-v1")
    explorer = table_rl.explorers.ConstantEpsilonGreedy(0.1, 4)
    sizes = table_rl.step_size_schedulers.ConstantStepSize(0.1)
    agent = table_rl.learners.QLearning(16, 4, sizes, explorer, discount=0.99)

    def train():
        state, _ = env.reset(seed=SEED)
        for _ in range(steps):
            state, reward, ended, cut, _ = env.step(agent.act(state, True))
            agent.observe(state, reward, ended, cut, training_mode=True)
            if ended or cut:
                state, _ = env.reset()

    return steps / best_of(3, train)


class _Counted(gymnasium.Wrapper):
    steps = 0

    def step(self, action):
        self.steps += 1
        return self.env.step(action)


def bettermdptools_rate():
    from bettermdptools.algorithms.rl import RL

    env = _Counted(gymnasium.make("FrozenLake-v1"))
    with contextlib.redirect_stderr(io.StringIO()):
        seconds = best_of(1, lambda: RL(env).q_learning(n_episodes=3000))
    return env.steps / seconds


def peers():
    """Q-learning on the slippery 4x4 lake"""
    ours, plain = rate_of("train", "--episodes", 1_000_000), plain_rate()
    report("", "rate", "of plain loop", "qtui is")
    report("qtui train", millions(ours), times(ours / plain))
    rivals = {"jax": jax_rate, "table_rl": table_rl_rate, "bettermdptools": bettermdptools_rate}
    for module, measure in rivals.items():
        if find_spec(module):
            rate = measure()
            report(module, millions(rate), times(rate / plain), times(ours / rate))
        else:
            report(module, "not installed")
