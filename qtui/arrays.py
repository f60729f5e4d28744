"""Names for the kinds of array that qtui passes about."""

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]


def within(indices: Indices, stop: int | Indices, start: int = 0) -> bool:
    """For `is_sound`, which vouches for the indices in a file: compiled code checks no bounds."""
    return bool(((start <= indices) & (indices < stop)).all())


def masked(q: Table, allowed: Mask | None) -> Table:
    """With minus infinity for each action that is not allowed, so that no maximum takes it."""
    return q if allowed is None else np.where(allowed, q, -np.inf)
