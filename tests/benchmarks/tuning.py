"""How good the settings are that `qtui tune` finds, and what finding them costs."""

import gymnasium
import numpy as np

import qtui
from qtui.experiments.search.search import TRIALS, Search
from tests.benchmarks import plain
from tests.benchmarks.measure import best_of, report, times

LAKE = {"map": "8x8", "episodes": 1500}
PROBLEMS = {
    "8x8, 1,500 episodes": LAKE,
    "Taxi, 600": {"env": "Taxi-v4", "episodes": 600},
    "SARSA, slippery cliff, 300": {
        "env": "CliffWalking-v1",
        "slippery": True,
        "agent": "sarsa",
        "episodes": 300,
    },
    "MountainCar, 1,500": {"env": "MountainCar-v0", "episodes": 1500},
}
SEEDS = [plain.SEED + 1000 * n for n in range(5)]


def tuning():
    """Scores on fresh seeds, over five searches."""
    report("", "start", "tuned", "worst search", "seconds")
    for name, choices in PROBLEMS.items():
        found = [qtui.tune(qtui.Settings(**choices, seed=seed)) for seed in SEEDS]
        start, scores, seconds = np.array([(f.baseline, f.score, f.seconds) for f in found]).T
        figures = start.mean(), scores.mean(), scores.min(), seconds.mean()
        report(name, *(f"{figure:.4g}" for figure in figures))


def search_cost():
    """The 8x8 search, against ten runs of a plain loop and a random search of as many steps."""
    qtui.Run(qtui.Settings(**LAKE)).prepare()
    env = gymnasium.make("FrozenLake-v1", map_name="8x8", max_episode_steps=200)
    loops = 10 * best_of(2, lambda: plain.train(env, LAKE["episodes"]))
    guided = [qtui.tune(qtui.Settings(**LAKE, seed=seed)) for seed in SEEDS]
    at_random = [_at_random(each.start, each.steps) for each in guided]
    report("", "score", "million steps", "seconds")
    for name, found in (("qtui tune", guided), ("random search", at_random)):
        score, steps, seconds = np.mean([(f.score, f.steps, f.seconds) for f in found], axis=0)
        report(name, f"{score:.3f}", f"{steps / 1e6:.0f}", f"{seconds:.1f}")
    report("ten runs of the plain loop", "", "", f"{loops:.1f}")
    report("qtui tune takes", times(np.mean([each.seconds for each in guided]) / loops))


def _at_random(settings, steps):
    """The same ranges and the same racing, with trials added until it has had as many steps."""
    trials = TRIALS.default
    while True:
        (search := Search(settings, trials=trials, guided=False)).run()
        if search.findings.steps >= steps:
            return search.findings
        trials = int(trials * (1.05 + 2 * (steps / search.findings.steps - 1)))
