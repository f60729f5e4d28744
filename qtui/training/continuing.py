"""Continuing worlds, which go on for ever. Textbooks give their discounted values, and no score."""

from weakref import WeakKeyDictionary

import numpy as np

from qtui.jit import Mode
from qtui.planning.evaluation import certain, following
from qtui.planning.exact import reachable
from qtui.planning.planner import MOST_SWEEPS, TOLERANCE, VALUE_ITERATION, Planner
from qtui.settings import Values
from qtui.slices import Job
from qtui.training.optimum import Problem
from qtui.worlds import World

_known: WeakKeyDictionary[World, bool] = WeakKeyDictionary()


def finding_if_continuing(world: World, mode: Mode) -> Job[bool]:
    """Whether it has no ending, or pays for going on and the best policy never comes to one."""
    if world not in _known:
        _known[world] = not world.has_ending or (yield from _avoids_its_endings(world, mode))
    return _known[world]


def _avoids_its_endings(world: World, mode: Mode) -> Job[bool]:
    if not world.exact or not (world.model.reward[~world.model.ended] > 0).any():
        return False
    values = Values({**Problem(1.0)._asdict(), TOLERANCE.name: TOLERANCE.default})
    sweeps = min(world.episode_limit, MOST_SWEEPS)
    planner = yield from Planner(world, values, VALUE_ITERATION, mode, sweeps).solving()
    chain = following(world.model, certain(planner.policy, len(world.actions)))
    can_end = np.logical_or.reduceat(chain.ended, chain.first[:-1])
    return not can_end[reachable(chain, None, mode)].any()
