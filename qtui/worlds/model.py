"""A world's transition table, as plain arrays."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.arrays import Indices, Mask, Table, distinct

_MOST_SHARED_CHANCES = 8
_STEPS_WEIGHED = 200


class Outcome(NamedTuple):
    chance: float
    next_state: int
    reward: float
    ended: bool
    cut: bool = False
    """Whether the world itself stops the episode here, though not by an ending."""


@dataclass(frozen=True, eq=False)
class Model:
    """The outcomes of action a in state s are those from `first[s × actions + a]` to the next.

    Its states are inner states: the world's true ones, which may hold more than the agent sees.
    Those that look alike share a row of the agent's table. In most worlds state n is row n.
    """

    shape: tuple[int, int]
    """Of the agent's table."""
    first: Indices
    chance: Table
    next_state: NDArray[np.uint32]
    reward: Table
    ended: Mask
    cut: Mask
    starts: NDArray[np.uint32]
    start_chances: Table
    rows: Indices
    """The row of each inner state."""
    allowed: Mask | None = None
    """By row and action. None allows all."""
    limit: int | None = None
    """The steps after which the world itself cuts an episode off."""
    acts_in: Mask | None = None
    """The rows in which the agent can come to act, if that is known."""
    spread: Table | None = None
    """For each outcome, the deviation of a normal reward about `reward`."""

    @cached_property
    def has_ending(self) -> bool:
        real = np.ones(self.shape, np.bool_) if self.allowed is None else self.allowed
        real = real if self.acts_in is None else real & self.acts_in[:, None]
        return bool(self.ended[np.repeat(real[self.rows].ravel(), self.counts)].any())

    @cached_property
    def counts(self) -> Indices:
        """Outcomes of each state and action. There is always at least one."""
        return np.diff(self.first)

    @cached_property
    def has_inner_states(self) -> bool:
        return not np.array_equal(self.rows, np.arange(self.shape[0]))

    @property
    def is_random(self) -> bool:
        return len(self.chance) > len(self.counts)

    @property
    def start_rows(self) -> Indices:
        return distinct(self.rows[self.starts])

    @cached_property
    def starts_evenly(self) -> bool:
        return bool(np.ptp(self.start_chances) == 0)

    def at_the_start(self, values: Table) -> float:
        """The mean of the inner states' values, over where an episode may begin."""
        if self.starts_evenly:
            return float(values[self.starts].sum()) / len(self.starts)
        return float(values[self.starts] @ self.start_chances)

    def by_outcome(self, by_state: NDArray[Any]) -> NDArray[Any]:
        """For each outcome, the entry of the inner state that it is an outcome in."""
        return np.repeat(by_state, np.diff(self.first[:: self.shape[1]]))

    @cached_property
    def shared_chances(self) -> tuple[float, ...]:
        """If every uncertain move has the same chances, as on ice, those; and else nothing."""
        widest = int(self.counts.argmax())
        chances = self.chance[self.first[widest] : self.first[widest + 1]]
        if len(chances) > _MOST_SHARED_CHANCES or not np.isin(self.counts, (1, len(chances))).all():
            return ()
        uncertain = self.chance[np.repeat(self.counts > 1, self.counts)]
        is_shared = (uncertain.reshape(-1, len(chances)) == chances).all()
        return tuple(chances.tolist()) if is_shared else ()

    def by_shared_chance(self, by_outcome: NDArray[Any]) -> NDArray[Any]:
        """As [state, action, k]. A certain move becomes the same outcome several times over."""
        width = len(self.shared_chances)
        places = self.first[:-1, None] + np.arange(width) * (self.counts[:, None] > 1)
        return np.take(by_outcome, places.reshape(-1, self.shape[1], width))

    @cached_property
    def weights(self) -> Table:
        """Each inner state's share of its row, when actions are taken at random."""
        states = len(self.rows)
        if not self.has_inner_states:
            return np.ones(states)
        source = self.by_outcome(np.arange(states))
        onward = self.chance * ~(self.ended | self.cut) / self.shape[1]
        here, visits = np.bincount(self.starts, self.start_chances, states), np.full(states, 1e-12)
        for _ in range(_STEPS_WEIGHED):
            visits += here
            here = np.bincount(self.next_state, here[source] * onward, states)
        return np.asarray(visits / np.bincount(self.rows, visits)[self.rows], np.float64)

    def outcomes(self, row: int, action: int) -> list[Outcome]:
        """What an action may lead to as the agent sees it, by rows, with repeats merged."""
        merged: dict[tuple[int, float, bool], float] = {}
        for state in np.flatnonzero(self.rows == row).tolist() if self.has_inner_states else [row]:
            pair = state * self.shape[1] + action
            for k in range(self.first[pair], self.first[pair + 1]):
                seen = (
                    int(self.rows[self.next_state[k]]),
                    float(self.reward[k]),
                    bool(self.ended[k]),
                )
                merged[seen] = merged.get(seen, 0) + float(self.weights[state] * self.chance[k])
        return [Outcome(chance, *seen) for seen, chance in merged.items() if chance]


def make_model(
    shape: tuple[int, int],
    outcomes: Iterable[Sequence[tuple[Any, ...]]],
    starts: Mapping[int, float],
    rows: Sequence[int] | None = None,
    allowed: Mask | None = None,
) -> Model:
    """`outcomes` has a list for each state and action in turn; an empty one ends the episode.

    Its items are `Outcome`s, or all have Gymnasium's four fields.
    """
    listed = list(outcomes)
    width = next((len(each[0]) for each in listed if each), len(Outcome._fields))
    for pair in [pair for pair, each in enumerate(listed) if not each]:
        listed[pair] = [Outcome(1.0, pair // shape[1], 0.0, True)[:width]]
    fields = list(zip(Outcome._fields[:width], ("f8", "u4", "f8", "?", "?"), strict=False))
    table = np.fromiter(chain.from_iterable(listed), fields)
    columns: dict[str, Any] = {name: table[name].copy() for name, _ in fields}
    columns.setdefault("cut", np.zeros(len(table), np.bool_))
    if allowed is not None:
        allowed = None if allowed.all() else allowed | ~allowed.any(axis=1, keepdims=True)
    return Model(
        shape,
        first=np.cumsum([0, *map(len, listed)], dtype=np.int64),
        starts=np.array([*starts], np.uint32),
        start_chances=np.array([*starts.values()], np.float64),
        rows=np.arange(shape[0]) if rows is None else np.array(rows, np.int64),
        allowed=allowed,
        **columns,
    )


def model_of_columns(
    shape: tuple[int, int],
    pairs: Indices,
    chance: Table,
    next_state: Indices,
    reward: Table,
    ended: Mask | None = None,
    starts: Sequence[int] | Indices = (0,),
    spread: Table | None = None,
    acts_in: Mask | None = None,
) -> Model:
    """Outcomes in the order of `pairs`, each of which is state × actions + action.

    An action with none is not allowed, and by default a state with none is an ending.
    """
    counts = np.bincount(pairs, minlength=shape[0] * shape[1])
    listed = counts.reshape(shape) > 0
    acts_in = np.asarray(listed.any(axis=1) if acts_in is None else acts_in)
    allowed, empty = listed | ~acts_in[:, None], np.flatnonzero(counts == 0)

    def filled(column: Any, value: Any) -> Any:
        """With one outcome put in for each pair that has none."""
        return np.insert(column, np.searchsorted(pairs, empty), value) if len(empty) else column

    ended = filled(~acts_in[next_state] if ended is None else ended, True)
    return Model(
        shape,
        first=np.append(0, np.maximum(counts, 1).cumsum()),
        chance=filled(chance, 1.0),
        next_state=filled(next_state.astype(np.uint32), empty // shape[1]),
        reward=filled(reward, 0.0),
        ended=ended,
        cut=np.zeros(len(ended), np.bool_),
        starts=np.array(starts, np.uint32),
        start_chances=np.full(len(starts), 1 / len(starts)),
        rows=np.arange(shape[0]),
        allowed=None if allowed.all() else allowed,
        acts_in=acts_in,
        spread=filled(spread, 0.0) if spread is not None and spread.any() else None,
    )
