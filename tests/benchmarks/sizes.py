"""Worlds that are given as data, at two sizes."""

import tempfile
import time
from pathlib import Path

import numpy as np

from tests.benchmarks.dashboard import FLAT_OUT, key_delays, start_running
from tests.benchmarks.measure import SEED, peak_megabytes, report
from tests.terminal import Terminal


def _grid(folder, side):
    tiles = np.random.default_rng(SEED).choice([".", "#"], (side, side), p=[0.9, 0.1])
    tiles[:2, :2] = tiles[-2:, -2:] = "."
    tiles[0, 0], tiles[-1, -1] = "S", "1"
    np.savetxt(path := folder / f"{side}.txt", tiles, "%s")
    return "--env", "grid", "--map", path, "--noise", 0.2


def _process(folder, states):
    """Four actions in each state, each with three outcomes."""
    reached = np.random.default_rng(SEED).integers(states, size=(states, 4, 3))
    with (path := folder / f"{states}.csv").open("w") as file:
        print("state,action,next,probability,reward", file=file)
        for (state, action, k), to in np.ndenumerate(reached):
            print(f"s{state},a{action},s{to},{(0.5, 0.3, 0.2)[k]},{to % 7}", file=file)
    return "--env", path


def _cost(*arguments):
    peak_megabytes(*arguments)  # it may have to compile
    started = time.perf_counter()
    megabytes = peak_megabytes(*arguments)
    return f"{time.perf_counter() - started:.1f} s, {megabytes:.0f} MB"


def sizes():
    """Whole commands, and a key's delay flat out, on a world and on one ten times its size"""
    report("", "solve", "train 1,000", "key, median", "worst")
    with tempfile.TemporaryDirectory() as name:
        worlds = {f"grid {side}x{side}": _grid(Path(name), side) for side in (81, 256)}
        worlds |= {f"process of {n:,} states": _process(Path(name), n) for n in (10_000, 100_000)}
        for what, flags in worlds.items():
            costs = _cost("solve", *flags), _cost("train", *flags, "--episodes", 1000)
            with Terminal(*FLAT_OUT, *flags, size=(160, 48)) as terminal:
                start_running(terminal)
                report(what, *costs, *key_delays(terminal, 7))
