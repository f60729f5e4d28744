"""Stepping through a transition table, in compiled code."""

from typing import Any, NamedTuple, Protocol
from weakref import WeakKeyDictionary

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from qtui.arrays import Indices, Mask, Numbers, Table
from qtui.jit import compiled
from qtui.worlds.model import Model


class Dynamics(Protocol):
    """The part of a world that the training loop steps: a compiled NamedTuple.

    An array called `body` or `inner` is its own state, and is saved with the run.
    """

    def reset(self, episode: int, rng: Generator) -> int:
        """The first state, or a negative number if the world has failed."""

    def step(self, state: int, action: int, rng: Generator) -> tuple[int, float, bool, bool]:
        """Next state (negative on failure), reward, ended, and cut off by the world itself."""


@compiled
class SharedChances(NamedTuple):
    """The fast case: outcome k of every move is at [s, a, k], and happens with `chances[k]`.

    So it can be drawn before the action is known, which lets the processor work on both at once.
    """

    chances: tuple[float, ...]
    next_state: Numbers
    reward: Table
    ended: Mask
    starts: Numbers
    """Equally likely first states."""

    def reset(self, episode: int, rng: Generator) -> int:
        count = len(self.starts)
        return int(np.int64(self.starts[int(rng.random() * count) if count > 1 else 0]))

    def step(self, state: int, action: int, rng: Generator) -> tuple[int, float, bool, bool]:
        outcome = 0
        if len(self.chances) > 1:
            draw, threshold = rng.random(), 0.0
            for k in range(len(self.chances) - 1):
                threshold += self.chances[k]
                outcome += draw >= threshold
        at = state, action, outcome
        return int(np.int64(self.next_state[at])), self.reward[at], self.ended[at], False


@compiled
class AnyChances(NamedTuple):
    """Any model. The starts are the outcomes of one more move, after all the others."""

    inner: Indices
    rows: Indices
    guide: Numbers
    """[state, action, j] is the first outcome that a draw of j / width or more can give.

    All moves have one width, so that j can be worked out before the action is known.
    """
    start_guide: Numbers
    cumulative: Table
    next_state: Numbers
    next_row: Numbers
    reward: Table
    ended: Mask
    cut: Mask
    spread: Table | None

    def reset(self, episode: int, rng: Generator) -> int:
        draw = rng.random()
        k = self.settle(self.start_guide[np.uint32(draw * len(self.start_guide))], draw)
        return int(np.int64(self.next_row[k]))

    def step(self, state: int, action: int, rng: Generator) -> tuple[int, float, bool, bool]:
        draw = rng.random()
        place = np.uint32(self.inner[0]), np.uint32(action), np.uint32(draw * self.guide.shape[2])
        k = self.settle(self.guide[place], draw)
        reward = _drawn(self.reward[k], self.spread, k, rng)
        return int(np.int64(self.next_row[k])), reward, self.ended[k], self.cut[k]

    def settle(self, k: np.uint32, draw: float) -> np.uint32:
        """Go on from outcome k to the one that was drawn, and into its state."""
        k = np.uint32(k + np.uint32(draw >= self.cumulative[k]))  # mostly enough, with no branch
        while draw >= self.cumulative[k]:
            k = np.uint32(k + np.uint32(1))
        self.inner[0] = self.next_state[k]
        return k


@compiled
def _drawn(mean: float, spread: Table | None, k: np.uint32, rng: Generator) -> float:
    if spread is None:  # which is known when compiling
        return mean
    return mean + spread[k] * rng.standard_normal() if spread[k] else mean


_made: WeakKeyDictionary[Model, SharedChances | AnyChances] = WeakKeyDictionary()


def dynamics_of(model: Model) -> Dynamics:
    """The fastest kind that fits. Runs share its arrays, but for its own state."""
    if model not in _made:
        is_plain = model.starts_evenly and not (model.has_inner_states or model.cut.any())
        is_plain &= model.spread is None
        _made[model] = _shared(model) if is_plain and model.shared_chances else _any(model)
    made = _made[model]
    return made._replace(inner=made.inner.copy()) if isinstance(made, AnyChances) else made


def _shared(model: Model) -> SharedChances:
    columns: tuple[NDArray[Any], ...] = model.next_state, model.reward, model.ended
    next_state, reward, ended = map(model.by_shared_chance, columns)
    return SharedChances(model.shared_chances, next_state, reward, ended, model.starts)


def _any(model: Model) -> AnyChances:
    counts = np.append(model.counts, len(model.starts))
    first, pair = np.append(0, counts.cumsum()), np.repeat(np.arange(len(counts)), counts)
    totals = np.append(0, np.append(model.chance, model.start_chances).cumsum())
    cumulative = np.minimum(totals[1:] - totals[first[pair]], 1)
    cumulative[first[1:] - 1] = 1  # so that rounding leaves no draw without an outcome

    def guide(moves: Indices) -> Numbers:
        width = 1 << int(2 * counts[moves].mean() - 1).bit_length()  # a power of 2 divides exactly
        found = np.searchsorted(pair + cumulative, moves[..., None] + np.arange(width) / width)
        return np.asarray(np.maximum(found, first[moves][..., None]), np.uint32)

    next_state, extra = np.append(model.next_state, model.starts), (0, len(model.starts))
    return AnyChances(
        model.starts[:1].astype(np.int64),
        model.rows,
        guide(np.arange(len(model.counts)).reshape(-1, model.shape[1])),
        guide(np.array(len(model.counts))),
        cumulative,
        next_state,
        model.rows[next_state].astype(np.uint32),
        np.pad(model.reward, extra),
        np.pad(model.ended, extra),
        np.pad(model.cut, extra),
        model.spread,
    )
