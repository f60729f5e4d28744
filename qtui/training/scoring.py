"""How good a policy is: exactly where the world's table is known, and else by playing."""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from qtui.arrays import Indices, Table
from qtui.jit import Mode
from qtui.planning.exact import best_return, expected_return
from qtui.settings import Values
from qtui.settings.shared import TARGET_SCORE
from qtui.slices import Job
from qtui.training.fixed_policy import follow
from qtui.training.history import REWARD, rows
from qtui.training.loop import NEVER
from qtui.training.player import SCORING, Player
from qtui.worlds import World

LEAST_EPISODES = 3

_best_of: WeakKeyDictionary[World, float | None] = WeakKeyDictionary()


class Score(NamedTuple):
    """The reward that a policy can expect from an episode, undiscounted."""

    value: float
    exact: bool
    margin: float = 0.0
    """Half the width of an estimate's 95% interval."""
    episodes: int = 0
    """How many an estimate is from."""


class Budget(NamedTuple):
    """What an estimate may cost."""

    episodes: int
    steps: int = NEVER
    """After these it only finishes its episode, or the fewest that give an interval."""
    gives_up: int = NEVER
    """The step at which it stops even so."""


class OverBudgetError(Exception):
    """Episodes were left unfinished, and the mean of the rest would favour short ones."""


def is_slow_to_score(world: World) -> bool:
    """Whether a step of scoring costs as much as a step of a plain Python loop."""
    return world.through_gymnasium and not world.exact


def scoring(
    world: World, policy: Indices, seed: int, mode: Mode, budget: Budget | None = None
) -> Job[Score]:
    """By default an estimate is from the world's usual number of episodes."""
    if world.exact:
        return Score((yield from expected_return(world.model, world.max_steps, policy, mode)), True)
    player = follow(world, policy, [seed, SCORING], mode)
    earned = yield from _playing(player, budget or Budget(world.score_episodes))
    deviation = float((earned - earned[0]).std(ddof=1))  # so that equal episodes give exactly 0
    margin = _student(len(earned) - 1) * deviation / math.sqrt(len(earned))
    return Score(float(earned.mean()), False, margin, len(earned))


def _student(freedom: int) -> float:
    """Student's t for 95%, to within 2% from two degrees of freedom up; SciPy is slow to import."""
    return 1.96 + 2.37 / freedom + 2.82 / freedom**2 + 3.6 / freedom**3


def near_best(best: float) -> float:
    """A score that counts as good: within a tenth of the best."""
    return best - 0.1 * abs(best)


def target_score(settings: Values, best: float | None) -> float | None:
    """The user's or the world's own; else near the best; and if that is unknown, there is none."""
    if not isinstance(mark := settings[TARGET_SCORE], str):
        return mark
    return None if best is None else near_best(best)


def finding_best(world: World, mode: Mode) -> Job[float | None]:
    """The most that any policy can expect, if that can be known."""
    if world.exact and world not in _best_of:
        _best_of[world] = yield from best_return(world.model, world.max_steps, mode)
    return _best_of.get(world)


def rolling_out(
    world: World, policy: Indices, episodes: int, seed: int, mode: Mode, in_gymnasium: bool = False
) -> Job[Table]:
    """What each of so many episodes earns."""
    return _playing(follow(world, policy, [seed, SCORING], mode, in_gymnasium), Budget(episodes))


def _playing(player: Player, budget: Budget) -> Job[Table]:
    """It stops at exact steps, so the length of a slice changes nothing."""
    episodes, until_step = budget.episodes, budget.steps
    earned = np.zeros(episodes)
    while (at := player.at).episode < episodes:
        if at.steps >= budget.gives_up:
            raise OverBudgetError
        if at.steps >= until_step:
            episodes = min(max(at.episode + bool(at.time), LEAST_EPISODES), episodes)
            until_step = budget.gives_up
            continue
        player.advance(until_step - at.steps, episodes)
        after = player.at.episode
        earned[at.episode : after] = rows(player.record.history, at.episode, after)[:, REWARD]
        yield
    return earned[:episodes]
