"""Marking a class's homework."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from qtui import Run, Settings
from qtui.analysis.mix_up import mix_up_of_values
from qtui.jit import Mode
from qtui.training.optimum import Problem
from tests.benchmarks.measure import best_of, report
from tests.terminal import QTUI, ROOT

WORLDS = {"4x4": {}, "8x8": {"map": "8x8"}, "Taxi": {"env": "Taxi-v4"}}
SAVERS = {".npy": np.save, ".csv": partial(np.savetxt, delimiter=",", fmt="%.17g")}
FROM_ZERO = {"initial_q": 0, "epsilon": 1}
RECIPES = [
    {},
    FROM_ZERO | {"alpha": 0.02, "epsilon_min": 1},
    FROM_ZERO | {"alpha": 0.1, "epsilon_min": 0.1, "epsilon_decay": 0.001},
    FROM_ZERO | {"alpha": 0.7, "epsilon_min": 0.05, "epsilon_decay": 0.0005},
]
STAGES = np.geomspace(10, 80_000, 50).astype(int).tolist()


def grading():
    """a thousand different tables with --episodes 0, beside ten runs of qtui eval on one"""
    report("", "1,000 at once", "10 runs")
    for name, choices in WORLDS.items():
        flags = Settings(**choices).flags().split()
        for suffix, save in SAVERS.items():
            with tempfile.TemporaryDirectory() as folder:
                for seed in range(20):
                    run = Run(Settings(**choices, seed=seed, gamma=(0.9, 0.99)[seed % 2]))
                    for stage in range(1, 51):
                        save(Path(folder, f"{seed}-{stage}{suffix}"), _trained(run, 100 * stage))
                one = partial(_eval, Path(folder, f"1-50{suffix}"), *flags)
                one()
                many = best_of(1, partial(_eval, folder, *flags, "--episodes", "0"))
                ten = sum(best_of(1, one) for _ in range(10))
            report(f"{name}, {suffix}", f"{many:.1f} s", f"{ten:.1f} s")


def mix_ups(seeds=range(200, 210)):
    """how often eval says that a trained table is for another gamma or the other ice"""
    report("", "said falsely", "gamma named", "gamma misnamed")
    for name, choices in (WORLDS | {"4x4, dry": {"slippery": False}}).items():
        false, named = [], []
        for seed, recipe, gamma in (
            (s, r, g) for s in seeds for r in RECIPES for g in (0.9, 0.95, 0.99)
        ):
            run = Run(settings := Settings(**choices, **recipe, seed=seed, gamma=gamma))
            judge = partial(mix_up_of_values, settings=settings, mode=Mode.COMPILED)
            for stage in STAGES:
                false.append(bool(judge(_trained(run, stage), problem=Problem(gamma))))
            if gamma != 0.99:
                found = judge(run.q, problem=Problem(0.99))
                named.append(found and found[:2] == (gamma, None))
        right, wrong = (f"{named.count(kind)} of {len(named)}" for kind in (True, False))
        report(name, f"{sum(false)} of {len(false):,}", right, wrong)


def _trained(run, episodes):
    while run.episodes < episodes:
        run.play(until_episode=episodes)
    return run.q


def _eval(*arguments):
    subprocess.run([*QTUI, "eval", *arguments], capture_output=True, check=True, cwd=ROOT)
