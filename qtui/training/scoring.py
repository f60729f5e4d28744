"""How good a policy is: exactly where the world's table is known, and else by playing."""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from qtui.arrays import Indices, Table
from qtui.jit import Mode
from qtui.planning.exact import best_return, expected_return
from qtui.slices import Job
from qtui.training.fixed_policy import follow
from qtui.training.history import REWARD, rows
from qtui.training.player import SCORING
from qtui.worlds import World

_best_of: WeakKeyDictionary[World, float | None] = WeakKeyDictionary()


class Score(NamedTuple):
    """The reward that a policy can expect from an episode, undiscounted."""

    value: float
    exact: bool
    margin: float = 0.0
    """Half the width of an estimate's 95% interval."""


def scoring(world: World, policy: Indices, seed: int, mode: Mode, episodes: int = 0) -> Job[Score]:
    """An estimate is from so many episodes; by default, the world's usual number."""
    if world.exact:
        return Score((yield from expected_return(world.model, world.max_steps, policy, mode)), True)
    earned = yield from rolling_out(world, policy, episodes or world.score_episodes, seed, mode)
    margin = _student(len(earned) - 1) * float(earned.std(ddof=1)) / math.sqrt(len(earned))
    return Score(float(earned.mean()), False, margin)


def _student(freedom: int) -> float:
    """Student's t for 95%, to within 2% from two degrees of freedom up; SciPy is slow to import."""
    return 1.96 + 2.37 / freedom + 2.82 / freedom**2 + 3.6 / freedom**3


def near_best(best: float) -> float:
    """A score that counts as good: within a tenth of the best."""
    return best - 0.1 * abs(best)


def finding_best(world: World, mode: Mode) -> Job[float | None]:
    """The most that any policy can expect, if that can be known."""
    if world.exact and world not in _best_of:
        _best_of[world] = yield from best_return(world.model, world.max_steps, mode)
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
