"""Rewards summed up period by period."""

from typing import NamedTuple

import numpy as np

from qtui.arrays import Table
from qtui.config.settings import Settings
from qtui.jit import default_mode
from qtui.settings.shared import REPORT_EVERY, TARGET_SCORE
from qtui.slices import finish
from qtui.text import round_step
from qtui.training.scoring import finding_best, target_score

_BATCH = 8192
"""Episodes summed at a time, since summing each slice of training would slow it."""


class Period(NamedTuple):
    until: int
    episodes: int
    total: float
    lowest: float
    highest: float
    at_target: int | None
    """None if there is no target score."""

    @property
    def mean(self) -> float:
        return self.total / self.episodes

    def as_dict(self) -> dict[str, float | None]:
        extremes = {"min": self.lowest, "max": self.highest}
        return {"episode": self.until, "mean": self.mean, **extremes, "at_mark": self.at_target}


def episode_target(settings: Settings) -> float | None:
    """What an episode must earn to be counted."""
    world, is_open = settings.world, isinstance(settings[TARGET_SCORE], str)
    return target_score(settings, finish(finding_best(world, default_mode())) if is_open else None)


class Report:
    def __init__(self, settings: Settings, done_before: int, until: int) -> None:
        ahead = max(until - done_before, 12)
        self.every = settings[REPORT_EVERY] or int(round_step(ahead / 12))
        self.target_score = episode_target(settings)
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
            at_target = None
            if self.target_score is not None:
                at_target = (so_far.at_target or 0) + int((part >= self.target_score).sum())
            self._periods.append(
                Period(
                    self._summed,
                    so_far.episodes + len(part),
                    so_far.total + float(part.sum()),
                    min(so_far.lowest, float(part.min())),
                    max(so_far.highest, float(part.max())),
                    at_target,
                )
            )
