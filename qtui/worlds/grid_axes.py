"""Finds the two numbers of an observation that are a place on a grid, and which way they run."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple

import numpy as np

from qtui.worlds.layout import Place
from qtui.worlds.masks import mask_of
from qtui.worlds.seeding import GlobalStreams, seed_globals
from qtui.worlds.spaces import Axis, Encoder

DIRECTIONS = {"left": (0, -1), "right": (0, 1), "up": (-1, 0), "down": (1, 0)}
DIRECTIONS |= {"west": (0, -1), "east": (0, 1), "north": (-1, 0), "south": (1, 0)}
_NAMED_PAIRS = (("row", "column"), ("row", "col"), ("y", "x"))
_NUMBERED = re.compile(r"x\d+|(.* )\d+")
_STEPS, _LONGEST_EPISODE = 200, 25
_USUALLY = 0.6
"""The share of an action's moves that must go one way, for that to be its direction."""
Transition = tuple[Any, int, Any]
"""An observation, an action counted from 0, and the observation that followed."""


class GridAxes(NamedTuple):
    down: int
    across: int
    """Which of the numbers is the row, and which the column."""
    runs_upward: bool
    """Whether the row is counted from the bottom."""
    offsets: list[Place | None]
    """For each action, its usual change to the row's number and the column's."""

    @property
    def pair(self) -> tuple[int, int]:
        return self.down, self.across

    @property
    def drawn_offsets(self) -> list[Place | None]:
        """As rows down the screen and columns across it."""
        sign = -1 if self.runs_upward else 1
        return [offset and (sign * offset[0], offset[1]) for offset in self.offsets]


def random_play(env: Any) -> list[Transition]:
    """A few steps, always the same ones. If the environment fails, training will say so."""
    moves: list[Transition] = []
    rng, space = Random(0), env.action_space
    with GlobalStreams().in_place(), suppress(Exception):
        seed_globals(0)
        while len(moves) < _STEPS:
            seen, info = env.reset(seed=len(moves))
            seen = deepcopy(seen)  # it may write the next one into the same array
            for _ in range(_LONGEST_EPISODE):
                mask = mask_of(env, info)
                action = rng.choice([n for n in range(space.n) if not mask or mask[n]])
                after, _, ended, cut, info = env.step(action + int(space.start))
                before, seen = seen, deepcopy(after)
                moves.append((before, action, seen))
                if ended or cut:
                    break
    return moves


def find_grid_axes(
    names: Sequence[str], actions: Sequence[str], moves: Sequence[Transition]
) -> GridAxes | None:
    """By the names of the axes, or by four actions that each move one way.

    The observations in `moves` have been turned into a place on each axis.
    """
    named = next(_named_pairs(names), None)
    for down, across in [named] if named else pairwise(range(len(names))):
        offsets = [_usual_offset(moves, action, down, across) for action in range(len(actions))]
        if not (named or set(offsets) >= set(DIRECTIONS.values())):
            continue
        # The way that each action's name says, beside the way that it was seen to go.
        said = [DIRECTIONS.get(name.lower()) for name in actions]
        both = [(word, made) for word, made in zip(said, offsets, strict=True) if word and made]
        if both and all(abs(word[0]) == abs(made[1]) for word, made in both):
            down, across = across, down  # left and right change the first number: it is x
            offsets = [offset and (offset[1], offset[0]) for offset in offsets]
            both = [(word, (made[1], made[0])) for word, made in both]
        return GridAxes(down, across, any(word[0] * made[0] < 0 for word, made in both), offsets)
    return None


def _named_pairs(names: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Such as y and x, or agent_row and agent_col."""
    words = [name.lower().replace("_", " ").rpartition(" ")[::2] for name in names]
    for index, (owner, word) in enumerate(words):
        for row, column in _NAMED_PAIRS:
            if word == row and (owner, column) in words:
                yield index, words.index((owner, column))


def _usual_offset(moves: Sequence[Transition], action: int, down: int, across: int) -> Place | None:
    changes = Counter(
        (int(after[down]) - int(before[down]), int(after[across]) - int(before[across]))
        for before, taken, after in moves
        if taken == action
    )
    del changes[0, 0]
    for offset, count in changes.most_common(1):
        if offset in DIRECTIONS.values() and count >= _USUALLY * changes.total():
            return offset
    return None


def arrange_as_grid(
    axes: list[Axis], encode: Encoder, grid: GridAxes, may_reorder: bool
) -> tuple[list[Axis], Encoder, GridAxes]:
    """Name the row and the column. With `may_reorder`, number the states from the top left."""
    axes, shape = list(axes), [axis.size for axis in axes]
    order, flipped = list(range(len(axes))), []
    for down, across in _places(axes, grid):
        if not next(_named_pairs([axes[down].name, axes[across].name]), None):
            words = ("row", "column") if down < across and not grid.runs_upward else ("y", "x")
            for index, word in zip((down, across), words, strict=True):
                if numbered := _NUMBERED.fullmatch(axes[index].name):
                    axes[index] = axes[index]._replace(name=f"{numbered[1] or ''}{word}")
        order[min(down, across)], order[max(down, across)] = down, across
        flipped += [down] * grid.runs_upward
    if not may_reorder:
        return axes, encode, grid
    for index in flipped:
        labels = map(axes[index].label, reversed(range(shape[index])))
        axes[index] = axes[index]._replace(names=tuple(labels))
    order.sort(key=lambda index: index not in grid.pair)
    old_numbers = np.flip(np.arange(math.prod(shape)).reshape(shape), (*flipped,)).transpose(order)
    numbers = old_numbers.argsort(axis=None)
    return (
        [axes[index] for index in order],
        lambda observation: int(numbers[encode(observation)]),
        GridAxes(0, 1, False, grid.drawn_offsets),
    )


def _places(axes: Sequence[Axis], grid: GridAxes) -> list[tuple[int, int]]:
    """The agent's row and column, and those of other things on its grid, such as a target."""
    names = [axis.name for axis in axes]
    pairs = [grid.pair, *_named_pairs(names)]
    for index, name in enumerate(names[:-1]):
        if name.endswith(" 0") and f"{name[:-1]}2" not in names:
            pairs.append((index, index + 1) if grid.down < grid.across else (index + 1, index))
    sizes = [(axes[down].size, axes[across].size) for down, across in pairs]
    return [*dict.fromkeys(p for p, size in zip(pairs, sizes, strict=True) if size == sizes[0])]
