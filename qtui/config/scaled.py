"""Defaults for a world that qtui has not met before, from its size and its rewards."""

import math
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from qtui.agents.base import Method
from qtui.settings.setting import LARGEST
from qtui.worlds import World

_FIRST_ALPHA, _LAST_ALPHA = 0.3, 0.002
_SHARE_OF_STEPS = {"dyna-q": 0.15, "sweeping": 0.04}
"""Those that plan do more with a step, and take longer over it."""
_SHARE_EXPLORING = {"monte-carlo": 1.0}
"""Of the default episodes. Others explore for a tenth, so that a far shorter run also settles."""


class Outline(NamedTuple):
    """All that the defaults may know. More of the table would give the answer away."""

    states: int
    actions: int
    step_limit: int
    greatest_reward: float
    ends: bool

    @classmethod
    def of(cls, world: World) -> "Outline":
        if world not in _outlines:
            _outlines[world] = cls._from_table(world)
        return _outlines[world]

    @classmethod
    def _from_table(cls, world: World) -> "Outline":
        model, actions = world.model, len(world.actions)
        acts_in = world.playable if model.acts_in is None else model.acts_in
        possible = model.by_outcome(acts_in[model.rows])
        greatest, ends = float(model.reward[possible].max()), bool(model.ended[possible].any())
        return cls(int(acts_in.sum()), actions, world.episode_limit, greatest, ends)

    @property
    def episodes(self) -> float:
        """Enough for 5,000 tries of each cell, but from 3 to 20 million steps."""
        steps = min(max(5000 * self.states * self.actions, 3e6), 2e7)
        length = float(self.step_limit)
        if self.ends:  # a guess: from corner to corner, if the states were a square
            length = min(length, max(2 * math.sqrt(self.states), length / 10))
        return steps / length

    @property
    def gamma(self) -> float:
        """Where nothing ends, it looks about one episode ahead."""
        return 0.99 if self.ends else round(min(max(1 - 1 / self.step_limit, 0.9), 0.99), 3)

    @property
    def hope(self) -> float:
        """The greatest reward once or, where nothing ends, for ever."""
        greatest = self.greatest_reward
        hope = max(greatest, 0) if self.ends else greatest / (1 - self.gamma)
        return min(max(hope, -LARGEST), LARGEST)


_outlines: WeakKeyDictionary[World, Outline] = WeakKeyDictionary()


def scaled_defaults(world: World, method: Method) -> dict[str, Any]:
    if not method.is_on_reward_scale:
        return dict(method.defaults)
    outline = Outline.of(world)
    episodes = max(int(_rounded(outline.episodes * _SHARE_OF_STEPS.get(method.name, 1))), 10)
    # Never from the episodes chosen, or a run that is extended would differ from one that is not.
    exploring = max(episodes * _SHARE_EXPLORING.get(method.name, 0.1), 10)
    return {
        "episodes": episodes,
        "gamma": outline.gamma,
        "initial_q": _rounded(outline.hope),
        "alpha": _FIRST_ALPHA,
        "alpha_decay": _rounded(math.log(_FIRST_ALPHA / _LAST_ALPHA) / episodes),
        "alpha_min": _LAST_ALPHA,
        "epsilon": 1.0,  # for sweeping too, or a small reward nearby can hide a great one far off
        "epsilon_decay": _rounded(5 / exploring),
        "epsilon_min": 0.05,
        **(method.defaults if method.supervise else {}),  # the user's own word stands
    }


def _rounded(number: float) -> float:
    return float(f"{number:.2g}")
