"""What the benchmarks share: the plain loop that everything is compared with, and timers."""

import json
import subprocess
import time

import gymnasium
import numpy as np

from tests.terminal import QTUI, ROOT

SEED = 9173
"""Nothing was tuned on it."""


def report(what, *figures):
    print(f"  {what:46}", *(f"{figure:>15}" for figure in figures), flush=True)


def best_of(times, work):
    """The shortest of a few timings, since noise only ever adds."""
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return min(seconds)


def qtui_json(*arguments):
    command = [*QTUI, *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True, cwd=ROOT).stdout)


def rate_of(*arguments, times=3):
    """Steps a second, as a command reports them."""
    results = (qtui_json(*arguments, "--seed", SEED) for _ in range(times))
    return max(result["steps"] / result["seconds"] for result in results)


def plain_rate(env_id="FrozenLake-v1", steps=30_000):
    """Steps a second of Q-learning as a notebook has it: NumPy, on Gymnasium."""
    env, rng = gymnasium.make(env_id), np.random.default_rng(SEED)
    if env_id == "CartPole-v1":
        reach, q = np.array([2.4, 3, 0.21, 2]), np.zeros((6, 6, 6, 6, 2))

        def state_of(observation):
            return tuple(np.clip((observation / reach + 1) * 3, 0, 5).astype(int))
    else:
        state_of, q = int, np.zeros((env.observation_space.n, env.action_space.n))

    def train():
        state = state_of(env.reset(seed=SEED)[0])
        for _ in range(steps):
            row = q[state]
            action = int(rng.integers(len(row)) if rng.random() < 0.1 else np.argmax(row))
            observation, reward, ended, cut, _ = env.step(action)
            state = state_of(observation)
            row[action] += 0.1 * (reward + (0 if ended else 0.99 * np.max(q[state])) - row[action])
            if ended or cut:
                state = state_of(env.reset()[0])

    return steps / best_of(3, train)


def peak_megabytes(*arguments):
    """Of a command, measured from a process of its own so that nothing else counts."""
    script = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], capture_output=True, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [QTUI[0], "-c", script, *QTUI, *map(str, arguments)]
    return int(subprocess.run(command, capture_output=True, check=True).stdout) / 1024


def millions(rate):
    return f"{rate / 1e6:.3g}M/s"


def times(ratio):
    return f"{ratio:.0f}x" if ratio >= 10 else f"{ratio:.2f}x"


def milliseconds(seconds):
    return f"{seconds * 1000:.0f} ms" if seconds >= 0.01 else f"{seconds * 1000:.2g} ms"
