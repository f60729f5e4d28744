"""How good a policy is: exactly where the world's table is known, and else by playing."""

import math
from bisect import bisect_right
from collections import deque
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from qtui.arrays import Indices, Table
from qtui.errors import WorldError
from qtui.jit import Mode
from qtui.planning.exact import expected_return
from qtui.slices import Job
from qtui.text import round_step
from qtui.training.follow import follow
from qtui.training.history import REWARD, rows
from qtui.training.player import SCORING
from qtui.worlds import World

_CHEAP_GAP = 10
_best_of: WeakKeyDictionary[World, float] = WeakKeyDictionary()


class Score(NamedTuple):
    """The reward that a policy can expect from an episode, undiscounted."""

    value: float
    exact: bool
    margin: float = 0.0
    """Half the width of an estimate's 95% interval."""


def scoring(world: World, policy: Indices, seed: int, mode: Mode) -> Job[Score]:
    if world.exact:
        return Score(
            (yield from expected_return(world.prospects, world.max_steps, policy, mode)), True
        )
    earned = yield from rolling_out(world, policy, world.score_episodes, seed, mode)
    margin = 1.98 * float(earned.std(ddof=1)) / math.sqrt(len(earned))
    return Score(float(earned.mean()), False, margin)


def near_best(best: float) -> float:
    """A score that counts as good: within a tenth of the best."""
    return best - 0.1 * abs(best)


def finding_best(world: World, mode: Mode) -> Job[float | None]:
    """The most that any policy can expect, if that can be known."""
    if world.exact and world not in _best_of:
        _best_of[world] = yield from expected_return(world.prospects, world.max_steps, None, mode)
    return _best_of.get(world)


def rolling_out(
    world: World, policy: Indices, episodes: int, seed: int, mode: Mode, in_gymnasium: bool = False
) -> Job[Table]:
    """What each of so many episodes earns."""
    player = follow(world, policy, [seed, SCORING], mode, in_gymnasium)
    earned = np.zeros(episodes)
    while (before := player.at.episode) < episodes:
        player.advance(until_episode=episodes)
        after = player.at.episode
        earned[before:after] = rows(player.record.history, before, after)[:, REWARD]
        yield
    return earned


class ScoreCurve:
    """The score at fixed episode numbers, which are further apart where scoring is dear."""

    def __init__(self, world: World, seed: int, mode: Mode) -> None:
        self.episodes: list[int] = []
        self.values: list[float] = []
        self.waiting: deque[tuple[int, Indices]] = deque()
        """Policies that have been set aside and not yet scored."""
        self._world, self._seed, self._mode = world, seed, mode
        self._job: Job[None] | None = None
        self._known: tuple[bytes, Score] | None = None
        if world.exact:
            work = world.table_shape[0] * world.max_steps
            self._least_gap = int(round_step(max(1, work / 25_000)))
            self._density = 20 if self.is_cheap else 4
        elif world.through_gymnasium:
            self._least_gap, self._density = 2 * world.score_episodes, 4
        else:
            self._least_gap, self._density = _CHEAP_GAP, 8

    @property
    def is_cheap(self) -> bool:
        """Whether a score takes so little time that every frame can have one."""
        return self._least_gap <= _CHEAP_GAP

    @property
    def latest(self) -> Score | None:
        return self._known[1] if self._known else None

    def next_after(self, episode: int) -> int:
        gap = int(round_step(max(self._least_gap, (episode + 1) / self._density)))
        return (episode // gap + 1) * gap

    def scoring(self, policy: Indices) -> Job[Score]:
        if self._known and self._known[0] == policy.tobytes():
            return self._known[1]
        score = yield from scoring(self._world, policy, self._seed, self._mode)
        self._known = policy.tobytes(), score
        return score

    def prepare(self, policy: Indices) -> None:
        """Compile what scoring needs, by starting on it."""
        next(scoring(self._world, policy, self._seed, self._mode), None)

    def work(self) -> None:
        """Spend one slice on the oldest policy that is waiting."""
        job, self._job = self._job or self._scoring_oldest(), None
        if next(job, True) is None:
            self._job = job

    def forget_after(self, episode: int) -> None:
        kept = bisect_right(self.episodes, episode)
        self.episodes, self.values = self.episodes[:kept], self.values[:kept]
        self.waiting = deque(point for point in self.waiting if point[0] <= episode)
        self._job = None

    def restore(self, episodes: Indices, values: Table, policies: Indices) -> None:
        """Episodes beyond the values go with the policies that were waiting."""
        self.episodes, self.values = episodes[: len(values)].tolist(), values.tolist()
        self.waiting = deque(zip(episodes[len(values) :].tolist(), policies, strict=True))
        self._job = None

    def _scoring_oldest(self) -> Job[None]:
        episode, policy = self.waiting[0]
        try:
            score = yield from self.scoring(policy)
        except WorldError:
            self.waiting.popleft()  # or it would fail in the same way for ever
            raise
        self.waiting.popleft()
        self.episodes.append(episode)
        self.values.append(score.value)
