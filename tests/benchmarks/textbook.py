"""The textbook's experiments, beside plain NumPy."""

from functools import partial
from time import process_time

import numpy as np

import qtui
from qtui.experiments.batch import _scores_in
from qtui.experiments.variants import make_experiment
from qtui.training.history import CurveName
from qtui.training.restart import _seeded
from qtui.worlds.car_rental import CarRental
from tests.benchmarks import plain_textbook
from tests.benchmarks.measure import best_of, milliseconds, on_one_core, qtui_json, report, times

PLAIN_RUNS = {"random-walk": 20, "windy": 4, "max-bias": 100, "n-step-walk": 10, "dyna-maze": 3}
"""Of each variant. NumPy takes as long over each further run, so its time is scaled up."""


def figure_of(preset):
    _seeded.cache_clear()  # so that no timing gains from the one before
    _scores_in.clear()
    result = qtui.compare(preset=preset, jobs=1)
    curves = result.experiment.curves
    return [
        v.band(CurveName(curves[0])) if curves else v.measure(result.by) for v in result.variants
    ]


def plain_figure_of(preset, runs):
    experiment, one_run = make_experiment({"preset": preset}), preset.replace("-", "_")
    one_run = getattr(plain_textbook, one_run)
    return [
        np.mean([one_run(np.random.default_rng(seed), **choices) for seed in range(runs)], axis=0)
        for _, choices in experiment.variants
    ]


def textbook():
    """processor time for the numbers of each figure, with the book's number of runs"""
    report("", "runs", "qtui", "NumPy", "ratio")
    for preset, runs in PLAIN_RUNS.items():
        experiment = make_experiment({"preset": preset})
        both = partial(figure_of, preset), partial(plain_figure_of, preset, runs)
        with on_one_core():
            rounds = [[best_of(1, work, process_time) for work in both] for _ in range(9)]
        ours, plain = np.min(rounds, axis=0)
        plain *= experiment.seeds / runs
        size = f"{experiment.seeds * len(experiment.variants):,}"
        report(preset, size, milliseconds(ours), milliseconds(plain), times(plain / ours))
    settings = qtui.Settings(preset="car-rental")
    building = best_of(3, lambda: CarRental(settings).model)
    solving = best_of(3, lambda: qtui.solve(settings))
    report("car-rental: build, solve and score", milliseconds(building + solving))
    starting = best_of(3, lambda: qtui_json("solve", "--preset", "racing-car"))
    report("start qtui, and solve three states", milliseconds(starting))
