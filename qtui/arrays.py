"""Names for the kinds of array that qtui passes about."""

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]


def within(indices: Indices, stop: int | Indices, start: int = 0) -> bool:
    """For `is_sound`, which vouches for the indices in a file: compiled code checks no bounds."""
    return bool(((start <= indices) & (indices < stop)).all())
