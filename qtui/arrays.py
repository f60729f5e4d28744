"""Names for the kinds of array that qtui passes about."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Table = NDArray[np.float64]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]
Numbers = NDArray[np.uint32]
"""Unsigned, so that compiled code need not allow for indices from the end."""


def within(indices: Indices, stop: int | Indices, start: int = 0) -> bool:
    """For `is_sound`, which vouches for the indices in a file: compiled code checks no bounds."""
    return bool(((start <= indices) & (indices < stop)).all())


def distinct(*indices: ArrayLike) -> Indices:
    """In order. `np.unique` hashes, which takes many times as long for millions of them."""
    ordered = np.sort(np.concatenate(indices, axis=None).astype(np.int64))
    return ordered[np.diff(ordered, prepend=-1) > 0]


def masked(q: Table, allowed: Mask | None) -> Table:
    """With minus infinity for each action that is not allowed, so that no maximum takes it."""
    return q if allowed is None else np.where(allowed, q, -np.inf)


def row_maxima(table: Table) -> Table:
    # NumPy is slow along a short last axis, and quick down a few long columns.
    maxima: Table = np.maximum.reduce(np.ascontiguousarray(table.T))
    return maxima


def state_values(table: Table) -> Table:
    """The best of each row, or 0 where every action is forbidden."""
    maxima = row_maxima(table)
    maxima[maxima == -np.inf] = 0
    return maxima


def ties(rows: Table, tolerance: float) -> Mask:
    """For each action, whether it is the best of its row or within this share of it."""
    best = rows.max(axis=-1, keepdims=True)
    best[best == -np.inf] = 0
    tied: Mask = rows >= best - tolerance * np.abs(best)
    return tied
