"""Points finer than a cell, as braille: two across and four down."""

from collections import defaultdict

import numpy as np

from qtui.arrays import Table

_BITS = ((1, 2, 4, 64), (8, 16, 32, 128))


def braille(points: Table) -> dict[tuple[int, int], str]:
    """By cell, the character for these points, each an x and a y in cells."""
    cells: dict[tuple[int, int], int] = defaultdict(int)
    for x, y in np.floor(points * (2, 4)).astype(int).tolist():
        cells[x // 2, y // 4] |= _BITS[x % 2][y % 4]
    return {cell: chr(0x2800 + dots) for cell, dots in cells.items()}
