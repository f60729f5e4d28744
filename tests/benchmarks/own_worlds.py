"""Users' environments: reading them, training on their tables, and stepping them."""

import subprocess
import sys
import time

import gymnasium

from qtui import Settings
from tests.benchmarks.measure import SEED, best_of, millions, qtui_json, rate_of, report, times
from tests.benchmarks.plain import plain_rate
from tests.published import env_id
from tests.terminal import QTUI, ROOT

STEPPED = {
    "Acrobot-v1, 200 episodes": ("Acrobot-v1", "--episodes", 200),
    "Thermostat": (env_id("Thermostat"),),
    "Corridor, --engine gymnasium": ("tests.envs:Corridor-v0", "--engine", "gymnasium"),
}


def tables():
    """`qtui train` on a table that was read, against a plain loop on the same environment"""
    cases = {"Blackjack": ("Blackjack-v1", 10_000_000)}
    cases |= {name: (env_id(name), 500_000) for name in ("Inventory", "RiverSwim")}
    cases |= {name: (env_id(name), 200_000) for name in ("Admission", "Replacement")}
    cases |= {name: (env_id(name), 3_000_000) for name in ("Chase", "Knapsack")}
    report("", "qtui", "plain loop", "ratio")
    for what, (env, episodes) in cases.items():
        rate, plain = rate_of("train", "--env", env, "--episodes", episodes), plain_rate(env)
        report(what, millions(rate), millions(plain), times(rate / plain))


def reading():
    """Reading and checking 1,000 states, against 100,000 steps of a plain loop"""
    report("", "reading", "plain loop", "ratio")
    for name in ("Chase", "Knapsack"):
        gymnasium.make(env_id(name)).close()
        started = time.perf_counter()
        states = Settings(env=env_id(name)).world.model.acts_in.sum()
        read = (time.perf_counter() - started) * 1000 / states
        plain = 100_000 / plain_rate(env_id(name))
        report(f"{name}, {states:,} states", f"{read:.2f} s", f"{plain:.2f} s", times(read / plain))


def stepped():
    """All of `qtui train` through Gymnasium, against a plain script of the same episodes"""
    report("", "qtui starts", "then", "script starts", "then")
    for what, (env, *flags) in STEPPED.items():
        flags = ["train", "--env", env, "--seed", SEED, *flags]
        result = qtui_json(*flags)  # which also fills the cache
        start = _seconds(*QTUI, *flags, "--episodes", 0, "--max-steps", 1)
        whole, step_limit = _seconds(*QTUI, *flags), result["settings"]["max_steps"]
        plain_start, plain = (
            _seconds(sys.executable, "-m", "tests.benchmarks.plain", env, episodes, step_limit)
            for episodes in (0, result["episodes"])
        )
        seconds = start, whole - start, plain_start, plain - plain_start
        report(what, *(f"{each:.2f} s" for each in seconds))


def _seconds(*command):
    words = [*map(str, command)]
    return best_of(2, lambda: subprocess.run(words, check=True, capture_output=True, cwd=ROOT))
