"""Rewards summed up period by period."""

from typing import NamedTuple

import numpy as np

from qtui.arrays import Table
from qtui.settings import Values
from qtui.settings.shared import REPORT_EVERY, TARGET_SCORE
from qtui.text import round_step

_BATCH = 8192
"""Episodes summed at a time, since summing each slice of training would slow it."""


class Period(NamedTuple):
    until: int
    episodes: int
    total: float
    lowest: float
    highest: float
    at_target: int

    @property
    def mean(self) -> float:
        return self.total / self.episodes

    def as_dict(self) -> dict[str, float]:
        extremes = {"min": self.lowest, "max": self.highest}
        return {"episode": self.until, "mean": self.mean, **extremes, "at_mark": self.at_target}


class Report:
    def __init__(self, settings: Values, done_before: int, until: int) -> None:
        ahead = max(until - done_before, 12)
        self.every = settings[REPORT_EVERY] or int(round_step(ahead / 12))
        self.target_score = settings[TARGET_SCORE]
        self.done = self._summed = done_before
        self._periods: list[Period] = []
        self._waiting: list[Table] = []

    @property
    def periods(self) -> list[Period]:
        self._sum_up()
        return self._periods

    def add(self, rewards: Table) -> None:
        """Take in what the next episodes earned."""
        self._waiting.append(rewards)
        self.done += len(rewards)
        if self.done - self._summed >= _BATCH:
            self._sum_up()

    def _sum_up(self) -> None:
        rewards, self._waiting = np.concatenate([[], *self._waiting]), []
        while len(rewards):
            left = self.every - self._summed % self.every
            part, rewards = rewards[:left], rewards[left:]
            so_far = Period(0, 0, 0.0, float("inf"), -float("inf"), 0)
            if left < self.every and self._periods:
                so_far = self._periods.pop()
            self._summed += len(part)
            self._periods.append(
                Period(
                    self._summed,
                    so_far.episodes + len(part),
                    so_far.total + float(part.sum()),
                    min(so_far.lowest, float(part.min())),
                    max(so_far.highest, float(part.max())),
                    so_far.at_target + int((part >= self.target_score).sum()),
                )
            )
