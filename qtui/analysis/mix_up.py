"""Whether a table answers another question than the one set: another gamma, or the other ice.

A table that is merely under-trained looks much like one for a lower gamma. So a guess counts only
if the table is very near to that problem's own solution.
"""

from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from qtui.arrays import Indices, Table, state_values
from qtui.config.settings import Settings
from qtui.jit import Mode
from qtui.settings.shared import SLIPPERY
from qtui.text import brief
from qtui.training.optimum import Optimum, Problem, optimum_of
from qtui.worlds import World

_USUAL_GAMMAS = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99, 0.999, 1)
_EXACT = 1e-3
"""As a share of how far the two problems' solutions are apart."""
_NEAR, _NOISY = 0.01, 0.25
"""As a share of that, or of the spread of the values. Random moves leave noise in any table."""
_LEAST_NOISY_GAMMA = 0.9
"""Below this, values fade with distance just as they do early in training."""
_LEAST_SETTLED = 3


class MixUp(NamedTuple):
    """The problem that a table does solve."""

    gamma: float
    slippery: bool | None
    """None if the ice is as it should be."""
    exact: bool
    """False if the table is only near to that solution."""

    def words(self, gamma: float) -> str:
        """What sets it apart from the problem with this gamma."""
        ice = [] if self.slippery is None else [("dry", "slippery")[self.slippery]]
        return ", ".join(ice + [f"gamma {brief(self.gamma, 6)}"] * (self.gamma != gamma))

    def sentence(self, gamma: float) -> str:
        meant, asked = [], []
        if self.slippery is not None:
            meant.append("slippery ice" if self.slippery else "dry ice (--no-slippery)")
            asked.append("dry ice" if self.slippery else "slippery ice")
        if self.gamma != gamma:
            meant.append(f"gamma {brief(self.gamma, 6)}")
            asked.append(brief(gamma, 6))
        verdict = "optimal" if self.exact else "close to optimal"
        return f"This table is {verdict} for {' and '.join(meant)}, not {' and '.join(asked)}."


def mix_up_of_values(q: Table, settings: Settings, problem: Problem, mode: Mode) -> MixUp | None:
    asked = optimum_of(settings.world, problem, mode)
    if not asked or asked.value_error(q) <= 1e-6 * np.abs(asked.q[asked.cells]).max(initial=0):
        return None
    found, least = None, np.inf
    for slippery, world in _kinds_of_ice(settings):
        for gamma in _likely_gammas(q, world, problem, mode):
            if (gamma, slippery) == (problem.gamma, None):
                continue
            other = optimum_of(world, problem._replace(gamma=gamma), mode)
            is_distinct = slippery is not None or _are_far_apart(gamma, problem.gamma)
            may_be_noisy = is_distinct and world.model.is_random and gamma >= _LEAST_NOISY_GAMMA
            fit = other and _fit(q, other, asked, _NOISY if may_be_noisy else _NEAR)
            # Rounder gammas come first, and one with more digits must do clearly better.
            if fit and fit[0] < least * (0.5 if gamma not in _USUAL_GAMMAS else 1) - 1e-9:
                found, least = MixUp(float(gamma), slippery, fit[1]), fit[0]
        if found:
            break
    return found


def mix_up_of_policy(
    policy: Indices, settings: Settings, problem: Problem, mode: Mode
) -> MixUp | None:
    """Only the ice is guessed, since one policy is optimal for many gammas.

    At gamma 1 not even that: standing still then loses no value, so too many policies would fit.
    """
    for slippery, world in _kinds_of_ice(settings):
        optimum = optimum_of(world, problem, mode)
        if optimum and problem.gamma < 1 and not optimum.costly_states(policy):
            return None if slippery is None else MixUp(problem.gamma, slippery, True)
    return None


_on_other_ice: WeakKeyDictionary[World, World] = WeakKeyDictionary()


def _kinds_of_ice(settings: Settings) -> Iterator[tuple[bool | None, World]]:
    yield None, (world := settings.world)
    if SLIPPERY in settings.in_effect:
        other = not settings[SLIPPERY]
        if world not in _on_other_ice:
            _on_other_ice[world] = settings.replace(slippery=other).world
        yield other, _on_other_ice[world]


def _are_far_apart(*gammas: float) -> bool:
    """Whether one looks three times as far ahead as the other.

    Nearer gammas prove nothing: while it learns with 0.99, a table passes close to that of 0.98.
    """
    return 1 - min(gammas) >= 3 * (1 - max(gammas))


def _likely_gammas(q: Table, world: World, problem: Problem, mode: Mode) -> list[float]:
    """An optimal table has Q = R + gamma × E[V(s')], so each state's best cell implies a gamma."""
    if not (optimum := optimum_of(world, problem, mode)):
        return []
    q = np.where(np.isfinite(optimum.q), q, -np.inf)
    best = optimum.states, q[optimum.states].argmax(axis=1)
    reward = optimum.q[best] - problem.gamma * _expected_next_values(world, optimum.values)[best]
    ahead = _expected_next_values(world, state_values(q))[best]
    goes_on = np.abs(ahead) > 1e-12
    implied = np.sort((q[best] - reward)[goes_on] / ahead[goes_on])
    if not len(implied):
        return []
    middle = float(implied[len(implied) // 2])
    gammas: list[float] = sorted(_USUAL_GAMMAS, key=lambda gamma: abs(gamma - middle))[:3]
    if 0 < middle < 1 and np.mean(np.abs(implied - middle) < 1e-4) > 0.5 and len(implied) > 2:
        gammas += [round(middle, digits) for digits in (2, 3, 4, 5)]
    return list(dict.fromkeys([problem.gamma, *gammas]))


def _expected_next_values(world: World, values: Table) -> Table:
    """E[V(s')] for each cell of the table."""
    model = world.model
    onward = model.chance * ~(model.ended | model.cut) * values[model.rows][model.next_state]
    inner = np.add.reduceat(onward, model.first[:-1]).reshape(-1, model.shape[1])
    if not model.has_inner_states:
        return inner
    by_row = np.zeros(model.shape)
    np.add.at(by_row, model.rows, inner * model.weights[:, None])
    return by_row


def _fit(q: Table, other: Optimum, asked: Optimum, near: float) -> tuple[float, bool] | None:
    """If `q` is near to `other`: how near, and whether exactly so."""
    cells = other.cells & asked.cells
    off, apart = np.abs(q[cells] - other.q[cells]), np.abs(asked.q[cells] - other.q[cells])
    distance, spread = _root_mean_square(off), float(other.q[cells].std())
    if off.max() < _EXACT * min(apart.max(), np.ptp(other.q[cells])):
        return distance, True
    if distance < near * min(_root_mean_square(apart), spread):
        return distance, False
    # Where moves are certain, the values along the way settle exactly, and the rest never do.
    values, wanted = state_values(np.where(cells, q, -np.inf)), other.values
    room = np.minimum(np.abs(asked.values - wanted), np.abs(wanted))
    room = _EXACT * np.minimum(room, np.ptp(wanted[other.states]))
    settled = wanted[other.states][(np.abs(values - wanted) < room)[other.states]]
    if 4 * len(settled) >= len(other.states) and len(np.unique(settled.round(9))) >= _LEAST_SETTLED:
        return distance, False
    return None


def _root_mean_square(values: Table) -> float:
    return float(np.sqrt(values @ values / len(values)))
