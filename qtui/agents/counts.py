"""N(s,a,s'): how often each outcome has been seen. Sparse, so never states × states."""

from typing import Any, NamedTuple

import numpy as np

from qtui.agents.base import Step
from qtui.arrays import Indices, Table, within
from qtui.jit import compiled

NONE = 0
"""Entries are numbered from 1, so that fresh zeros are empty lists."""
_LEAST_ROOM = 8192


class Entries(NamedTuple):
    """One row for each distinct outcome seen."""

    state: Indices
    action: Indices
    next_state: Indices
    ended: Indices
    times: Indices
    total_reward: Table
    next_outcome: Indices
    """Another outcome of the same state and action."""
    next_arrival: Indices
    """Another way into the same next state."""


@compiled
class Counts(NamedTuple):
    tries: Indices
    first_outcome: Indices
    first_arrival: Indices
    newest: Indices
    entries: Entries

    def observe_step(self, step: Step) -> None:
        entries, pair = self.entries, (step.state, step.action)
        entry = self.first_outcome[pair]
        while entry != NONE and (
            entries.next_state[entry] != step.next_state or entries.ended[entry] != step.ended
        ):
            entry = entries.next_outcome[entry]
        if entry == NONE:
            entry = self.newest[0] = self.newest[0] + 1
            entries.state[entry], entries.action[entry] = pair
            entries.next_state[entry], entries.ended[entry] = step.next_state, step.ended
            entries.next_outcome[entry] = self.first_outcome[pair]
            entries.next_arrival[entry] = self.first_arrival[step.next_state]
            self.first_outcome[pair] = self.first_arrival[step.next_state] = entry
        entries.times[entry] += 1
        entries.total_reward[entry] += step.reward
        self.tries[pair] += 1

    def variety(self, state: int, action: int) -> tuple[int, float]:
        """The number of outcomes seen, and how often two different tries have had the same one."""
        outcomes, agreeing, entry = 0, 0.0, self.first_outcome[state, action]
        while entry != NONE:
            outcomes += 1
            agreeing += self.entries.times[entry] * (self.entries.times[entry] - 1.0)
            entry = self.entries.next_outcome[entry]
        tries = self.tries[state, action]
        return outcomes, float(agreeing / (tries * (tries - 1.0)))

    def is_sound(self, shape: tuple[int, int]) -> bool:
        entries, stop = self.entries, int(self.newest[0]) + 1
        earlier = np.maximum(np.arange(len(entries.state)), 1)
        return (
            len(set(map(len, entries))) == 1
            and 0 < stop <= len(entries.state)
            and within(entries.state, shape[0])
            and within(entries.action, shape[1])
            and within(entries.next_state, shape[0])
            and within(self.first_outcome, stop)
            and within(self.first_arrival, stop)
            and within(entries.next_outcome, earlier)
            and within(entries.next_arrival, earlier)
        )


def no_counts(shape: tuple[int, int]) -> Counts:
    kinds = (np.float64 if name == "total_reward" else np.int64 for name in Entries._fields)
    entries = Entries._make(np.zeros(2 * _LEAST_ROOM, kind) for kind in kinds)
    return Counts._make(
        [*(np.zeros(size, np.int64) for size in (shape, shape, shape[0], 1)), entries]
    )


def counts_in(agent: Any) -> dict[str, Counts]:
    return {name: part for name, part in agent._asdict().items() if isinstance(part, Counts)}


def room(counts: Counts) -> int:
    """Steps that can surely be counted. Compiled code cannot allocate, so it stops by then."""
    return len(counts.entries.state) - int(counts.newest[0]) - 1


def with_room(counts: Counts) -> Counts:
    if room(counts) >= _LEAST_ROOM:
        return counts
    return _resized(counts, 2 * len(counts.entries.state) + _LEAST_ROOM)


def sized_for(agent: Any, outcomes: int) -> Any:
    """A new agent whose counts never have to grow, in a world with so many outcomes."""
    sized = {name: _resized(counts, outcomes + 1) for name, counts in counts_in(agent).items()}
    return agent._replace(**sized)


def _resized(counts: Counts, size: int) -> Counts:
    columns = (np.pad(each[:size], (0, max(size - len(each), 0))) for each in counts.entries)
    return counts._replace(entries=Entries._make(columns))


def with_room_for(agent: Any, steps: int) -> tuple[Any, int]:
    """The agent with its counts grown if need be, and how many of these steps it can take."""
    for name, counts in counts_in(agent).items():
        agent = agent._replace(**{name: (counts := with_room(counts))})
        steps = min(steps, room(counts))
    return agent, steps


def chances_seen(counts: Counts, state: int, action: int) -> dict[int, float]:
    """The learned model: how often each next state has followed."""
    chances: dict[int, float] = {}
    entry = counts.first_outcome[state, action]
    while entry != NONE:
        next_state = int(counts.entries.next_state[entry])
        share = float(counts.entries.times[entry] / counts.tries[state, action])
        chances[next_state] = chances.get(next_state, 0) + share
        entry = counts.entries.next_outcome[entry]
    return chances
