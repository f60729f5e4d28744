"""Training speed and memory."""

import time
from fractions import Fraction
from functools import partial

from qtui import Run, Settings
from qtui.agents import METHODS
from qtui.jit import Kernel, Mode, compiled
from qtui.training.loop import NEVER, UNSTEERED, Position, play
from tests.benchmarks.measure import (
    SEED,
    best_of,
    millions,
    peak_megabytes,
    rate_of,
    report,
    times,
)
from tests.benchmarks.plain import plain_rate

WORLDS = {
    "4x4": {},
    "Taxi": {"env": "Taxi-v4"},
    "100x100": {"map": "random:100:41", "ice": 0.93},
    "CartPole": {"env": "CartPole-v1"},
    "Blackjack": {"env": "Blackjack-v1"},
}


def headline():
    """`qtui train`, against a plain NumPy loop on Gymnasium"""
    cases = {
        "Q-learning, 4x4": ("FrozenLake-v1", "--episodes", 1_000_000),
        "Q-learning, Taxi": ("Taxi-v4", "--episodes", 2_000_000),
        "Q-learning, CartPole": ("CartPole-v1", "--episodes", 50_000),
        "Q-learning, 4x4, --engine gymnasium": (
            "FrozenLake-v1",
            "--episodes",
            5000,
            "--engine",
            "gymnasium",
        ),
        **{
            f"preset {name}": ("FrozenLake-v1", "--preset", name)
            for name in ("bellman", "transition", "probabilistic", "propagation")
        },
    }
    report("", "qtui", "plain loop", "ratio")
    for what, (env, *flags) in cases.items():
        rate, plain = rate_of("train", "--env", env, *flags), plain_rate(env)
        report(what, millions(rate), millions(plain), times(rate / plain))


def _update(q, state, action, reward, next_state, terminated, alpha, gamma):
    future = 0.0 if terminated else q[next_state].max()
    q[state, action] += alpha * (reward + gamma * future - q[state, action])


def _not_for_numba(q, state, action, reward, next_state, terminated, alpha, gamma):
    assert Fraction
    _update(q, state, action, reward, next_state, terminated, alpha, gamma)


def own_agent():
    """Q-learning as a user's function, from Python, against a plain loop"""
    cases = {
        "4x4": (_update, "FrozenLake-v1", 500_000),
        "Taxi": (_update, "Taxi-v4", 1_000_000),
        "4x4, code that numba cannot compile": (_not_for_numba, "FrozenLake-v1", 3000),
    }
    report("", "qtui", "plain loop", "ratio")
    for what, (agent, env, episodes) in cases.items():
        run = Run(Settings(env=env, agent=agent, seed=SEED)).train(episodes)
        rate, plain = run.steps / run.seconds, plain_rate(env)
        report(what, millions(rate), millions(plain), times(rate / plain))


def agents():
    """Every agent, from Python: nanoseconds a step over its first third of a second"""
    report("", *WORLDS)
    for agent in METHODS:
        costs = []
        for world in WORLDS.values():
            run = Run(Settings(agent=agent, seed=SEED, **world))
            run.prepare()
            started = time.perf_counter()
            while (elapsed := time.perf_counter() - started) < 0.33:
                run.player.advance()
            costs.append(f"{elapsed / run.steps * 1e9:,.0f}")
        report(agent, *costs)


def memory():
    """Peak memory of a command"""
    for episodes in (10_000, 1_000_000, 10_000_000):
        report(
            f"train, {episodes:,} episodes",
            f"{peak_megabytes('train', '--episodes', episodes):.0f} MB",
        )
    for seeds, episodes in ((32, 2000), (320, 2000), (32, 200_000)):
        megabytes = peak_megabytes("compare", "--seeds", seeds, "--episodes", episodes)
        report(f"compare, {seeds} seeds x {episodes:,} episodes", f"{megabytes:.0f} MB")
    for side in (81, 256):
        megabytes = peak_megabytes("train", "--map", f"random:{side}:41", "--ice", 0.93)
        report(f"train, {side}x{side} lake", f"{megabytes:.0f} MB")


def _unexplained(world, agent, schedule, record, rng, at, until_step, until_episode, steer):
    """With the last step thrown away, the compiler leaves out all that recorded it."""
    return play(world, agent, schedule, record, rng, at, until_step, until_episode, steer)[0]


def explanations():
    """What recording each step's numbers costs, flat out"""
    compiled(play)
    seconds = {play: [], _unexplained: []}
    kernels = {loop: Kernel(loop) for loop in seconds}
    for _ in range(15):
        for loop, kernel in kernels.items():
            player = Run(Settings(seed=SEED)).player
            arguments = (player.dynamics, player.agent, player.schedule, player.record, player.rng)
            arguments += (Position(), 5_000_000, NEVER, UNSTEERED)
            built = kernel.choose(Mode.COMPILED, *arguments)
            seconds[loop].append(best_of(1, partial(built, *arguments)))
    report("Q-learning, 4x4", f"{min(seconds[play]) / min(seconds[_unexplained]) - 1:+.1%}")


def comparisons():
    """`qtui compare` on all cores, scoring included"""
    report("", "compare", "of one run", "of plain loop")
    one = rate_of("train", "--episodes", 1_000_000)
    many = rate_of("compare", "--vary", "alpha=0.03,0.06", "--episodes", 200_000)
    report(
        "Q-learning, 64 x 200,000 episodes",
        millions(many),
        times(many / one),
        times(many / plain_rate()),
    )
    gymnasium = ("compare", "--engine", "gymnasium", "--seeds", 8, "--episodes", 8000)
    one, many = rate_of(*gymnasium, "--jobs", 1, times=1), rate_of(*gymnasium, times=1)
    report("through Gymnasium, 8 x 8,000 episodes", millions(many), times(many / one))
