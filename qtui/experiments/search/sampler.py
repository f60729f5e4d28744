"""Optuna proposes the points to try, from how those before did."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution

from qtui.experiments.search.space import Point, Space

_NEIGHBOURS = 2
"""In each batch. Optuna seldom goes back to a setting that it has settled, perhaps by luck."""


class Sampler:
    """Its first point is where the settings began. Up to `at_random`, the rest are random."""

    def __init__(self, space: Space, seed: int, at_random: int) -> None:
        self._distributions: dict[str, BaseDistribution] = {
            d.name: FloatDistribution(0, 1) if d.span else CategoricalDistribution(d.choices)
            for d in space.dimensions
        }
        # One setting at a time: on noisy scores, the joint model settles too soon.
        tpe = optuna.samplers.TPESampler(
            seed=seed % 2**32, n_startup_trials=at_random, multivariate=False, constant_liar=False
        )
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.WARNING)  # it announces each new study
        self._study = optuna.create_study(sampler=tpe, direction="maximize")
        optuna.logging.set_verbosity(verbosity)
        self._study.enqueue_trial(dict(space.start))
        self._asked: list[optuna.Trial] = []
        self._told: list[tuple[float, Point]] = []
        self._at_random, self._rng = max(at_random, 1), np.random.default_rng(seed)
        self._spans = [each.name for each in space.dimensions if each.span]
        self._turns = cycle(self._spans)

    def ask(self, count: int) -> list[Point]:
        if len(self._told) >= self._at_random:
            for _ in range(min(_NEIGHBOURS, count) * bool(self._spans)):
                self._study.enqueue_trial(self._neighbour())
        self._asked = [self._study.ask(self._distributions) for _ in range(count)]
        return [trial.params for trial in self._asked]

    def tell(self, merits: Sequence[float]) -> None:
        """One for each point that was last asked for. Higher is better."""
        for trial, merit in zip(self._asked, merits, strict=True):
            self._study.tell(trial, merit)
            self._told.append((merit, trial.params))

    def _neighbour(self) -> dict[str, Any]:
        """The best point, with the next setting in turn drawn afresh."""
        _, best = max(self._told, key=lambda told: told[0])
        return {**best, next(self._turns): self._rng.random()}
