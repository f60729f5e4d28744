"""Lets compiled code, which can create nothing, begin a run anew on another seed.

All that a run changes is laid in one block of memory, so that a copy puts it back.
"""

import ctypes
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from qtui.agents.trail import Trail
from qtui.jit import compiled

T = TypeVar("T")
Words = NDArray[np.uint64]
_WORD = 8


@compiled
class Restart(NamedTuple):
    memory: Words
    first_memory: Words
    """A row for each seed, or one for all."""
    generator: Words
    first_generator: Words

    def on_seed(self, seed: int) -> None:
        row = min(seed, len(self.first_memory) - 1)
        for word in range(len(self.memory)):
            self.memory[word] = self.first_memory[row, word]
        for word in range(len(self.generator)):
            self.generator[word] = self.first_generator[seed, word]


def in_one_block(create: Callable[[], T], rng: Generator, seeds: range) -> tuple[T, Restart]:
    """What `create` makes, which is arrays in nested tuples, and how each seed has it at first."""
    generator, first_generator = _state_of(rng), _seeded(seeds).copy()
    blocks = []
    for row in first_generator:
        generator[:] = row
        blocks.append(np.frombuffer(b"".join(_bytes_of(parts := create())), np.uint64))
        if (generator == row).all():  # nothing was drawn, so every seed gives the same
            break
        row[:] = generator
    memory = blocks[0].copy()
    laid, _ = _laid_in(memory, 0, parts)
    return laid, Restart(memory, np.stack(blocks), generator, first_generator)


def _holds_arrays(part: Any) -> bool:
    """A trail needs no putting back, as each episode writes its own."""
    return isinstance(part, tuple) and not isinstance(part, Trail)


def _bytes_of(part: Any) -> Iterator[bytes]:
    if isinstance(part, np.ndarray):
        yield part.tobytes() + bytes(-part.nbytes % _WORD)
    elif _holds_arrays(part):
        for each in part:
            yield from _bytes_of(each)


def _laid_in(memory: Words, offset: int, part: Any) -> tuple[Any, int]:
    """The part with its arrays in the memory from this offset on, and the offset after them."""
    if isinstance(part, np.ndarray):
        end = offset + part.nbytes + -part.nbytes % _WORD
        return np.ndarray(part.shape, part.dtype, memory, offset), end
    if not _holds_arrays(part):
        return part, offset
    laid = []
    for each in part:
        each, offset = _laid_in(memory, offset, each)
        laid.append(each)
    return tuple.__new__(type(part), laid), offset


def _state_of(rng: Generator) -> Words:
    """The generator's own memory, for as long as it lives.

    NumPy keeps a pointer, then the spare half of a draw, and then the 32 bytes pointed to.
    """
    address = rng.bit_generator.ctypes.state_address
    start, end = address + ctypes.sizeof(ctypes.c_void_p), ctypes.c_size_t.from_address(address)
    words = (end.value + 32 - start) // _WORD
    assert 5 <= words <= 6, "NumPy has changed how it stores a generator."
    return np.frombuffer((ctypes.c_uint64 * words).from_address(start), np.uint64)


@lru_cache(maxsize=256)
def _seeded(seeds: range) -> Words:
    """Seeding a generator takes as long as a short run, and every variant has the same seeds."""
    rng = np.random.default_rng(0)
    state = _state_of(rng)
    rows = np.empty((len(seeds), len(state)), np.uint64)
    for row, seed in zip(rows, seeds, strict=True):
        rng.bit_generator.state = np.random.PCG64(seed).state
        row[:] = state
    return rows
