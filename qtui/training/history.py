"""What each episode came to, in memory that does not grow."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from qtui.arrays import Indices, Table
from qtui.jit import compiled

REWARD, STEPS, EPSILON, TIMED_OUT = range(4)
BINS = 1024
RECENT = 8192


class CurveName(StrEnum):
    SCORE = "score"
    REWARD = "reward"
    STEPS = "steps"
    EPSILON = "epsilon"
    CHANGE = "change"
    START_VALUE = "start value"
    ERROR = "error"
    OPTIMAL = "optimal"
    MISTAKES = "mistakes"
    ELAPSED = "elapsed"

    @property
    def is_noisy(self) -> bool:
        """Whether it has a point for each episode, and so is shown smoothed."""
        return self in (CurveName.REWARD, CurveName.STEPS)

    @property
    def is_earned(self) -> bool:
        """Whether it is in the world's reward, and so can be set beside the best score."""
        return self in (CurveName.SCORE, CurveName.REWARD)


COLUMNS = {CurveName.REWARD: REWARD, CurveName.STEPS: STEPS, CurveName.EPSILON: EPSILON}


@compiled
class History(NamedTuple):
    """The latest episodes one by one, and all of them summed in bins that widen as they fill."""

    recent: Table
    bins: Table
    doublings: Indices
    """A bin holds 2 ** doublings[0] episodes."""

    def log(self, episode: int, row: tuple[float, float, float, float]) -> None:
        if episode >> self.doublings[0] == BINS:
            self.widen()
        place = episode >> self.doublings[0]
        for column in range(len(row)):
            self.recent[episode & (RECENT - 1), column] = row[column]
            self.bins[place, column] += row[column]

    def widen(self) -> None:
        for place in range(BINS):
            for column in range(self.bins.shape[1]):
                total, self.bins[place, column] = self.bins[place, column], 0.0
                self.bins[place // 2, column] += total
        self.doublings[0] += 1


def empty_history() -> History:
    return History(np.zeros((RECENT, 4)), np.zeros((BINS, 4)), np.zeros(1, np.int64))


def doublings_after(episodes: int) -> int:
    return (max(episodes - 1, 0) // BINS).bit_length()


def rows(history: History, start: int, stop: int) -> Table:
    """A row for each of these episodes, which must be among the latest `RECENT`."""
    first = start % RECENT
    head = history.recent[first : first + stop - start]
    return np.concatenate((head, history.recent[: stop - start - len(head)]))


def bin_ends(episodes: int) -> Indices:
    """The episode count at the end of each bin that is in use."""
    width = 1 << doublings_after(episodes)
    return np.minimum(np.arange(width, episodes + width, width), episodes)


def binned(history: History, episodes: int) -> tuple[Indices, Table]:
    """Those counts, and each bin's mean row."""
    ends = bin_ends(episodes)
    return ends, history.bins[: len(ends)] / np.diff(ends, prepend=0)[:, None]


def smoothed(values: Table) -> Table:
    """A trailing mean over a thirtieth of the points, for curves of single episodes."""
    window, totals = 1 + len(values) // 30, np.cumsum(values)
    totals[window:] -= totals[:-window].copy()
    return totals / np.minimum(np.arange(1, len(values) + 1), window)
