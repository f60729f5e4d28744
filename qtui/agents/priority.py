"""A queue of states, most urgent first: a binary heap in which a state's urgency can rise."""

from typing import NamedTuple

import numpy as np

from qtui.arrays import Indices, Table, within
from qtui.jit import compiled


@compiled
class Queue(NamedTuple):
    heap: Indices
    """The queued states, from slot 1 on."""
    urgency: Table
    """By slot."""
    slot_of: Indices
    """By state, and 0 for one that is not queued."""
    length: Indices

    def push(self, state: int, urgency: float) -> None:
        slot = self.slot_of[state]
        if slot == 0:
            slot = self.length[0] = self.length[0] + 1
        elif urgency <= self.urgency[slot]:
            return
        while slot > 1 and self.urgency[slot >> 1] < urgency:
            self.seat(slot, self.heap[slot >> 1], self.urgency[slot >> 1])
            slot >>= 1
        self.seat(slot, state, urgency)

    def take(self) -> int:
        first: int = self.heap[1]
        last = self.length[0]
        state, urgency, slot = self.heap[last], self.urgency[last], 1
        self.length[0] = last - 1
        while 2 * slot < last:
            child = 2 * slot
            child += child + 1 < last and self.urgency[child + 1] > self.urgency[child]
            if self.urgency[child] <= urgency:
                break
            self.seat(slot, self.heap[child], self.urgency[child])
            slot = child
        self.seat(slot, state, urgency)
        self.slot_of[first] = 0
        return first

    def greatest_urgency(self) -> float:
        return float(self.urgency[1]) if self.length[0] else 0.0

    def seat(self, slot: int, state: int, urgency: float) -> None:
        self.heap[slot], self.urgency[slot], self.slot_of[state] = state, urgency, slot

    def is_sound(self, shape: tuple[int, int]) -> bool:
        slots = np.arange(1, np.count_nonzero(self.slot_of) + 1)
        return (
            within(self.heap, shape[0])
            and self.length[0] == len(slots)
            and np.array_equal(self.slot_of[self.heap[slots]], slots)
        )


def empty_queue(states: int) -> Queue:
    heap, slot_of = np.zeros(states + 1, np.int64), np.zeros(states, np.int64)
    return Queue(heap, np.zeros(states + 1), slot_of, np.zeros(1, np.int64))
