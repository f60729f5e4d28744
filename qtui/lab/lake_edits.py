"""Edits to a lake's map, each of which leaves a map that can be played."""

import numpy as np

from qtui.errors import QtuiError
from qtui.training.run import Run
from qtui.worlds.lake import ICE
from qtui.worlds.lake_map import Rows, check_rows, rows_of


def with_tile(rows: Rows, row: int, column: int, tile: str) -> Rows:
    """A hole is toggled. The start or the goal moves here, and swaps with the other if need be."""
    grid = _grid(rows)
    here = grid[row, column]
    if tile != "H":
        grid[grid == tile] = here if here in "SG" and here != tile else "F"
        grid[row, column] = tile
    elif here in "SG" and (grid == here).sum() == 1:
        raise QtuiError(f"A lake needs its {'start' if here == 'S' else 'goal'}. Move it first.")
    else:
        grid[row, column] = "F" if here == "H" else "H"
    return _rows(grid)


def resized(rows: Rows, height: int, width: int) -> Rows:
    """Ice is added at the far edges. A start or goal that is cut off moves to a far corner."""
    if height * width < 2 or min(height, width) < 1:
        raise QtuiError("A lake needs two tiles, for a start and a goal.")
    grid = np.full((height, width), "F")
    kept = _grid(rows)[:height, :width]
    grid[: len(kept), : kept.shape[1]] = kept
    for tile, other, end in (("G", "S", -1), ("S", "G", 0)):
        if tile not in grid:
            free = np.flatnonzero((grid != other) | ((grid == other).sum() > 1))
            grid.flat[free[end]] = tile
    return _rows(grid)


def randomised(rows: Rows, seed: int) -> Rows:
    """A square lake as long as this one's longer side, with a way across."""
    return rows_of(f"random:{max(len(rows), len(rows[0]))}:{seed}", ICE.default)


def carry_over(old: Run, new: Run) -> None:
    """Give the new map's tiles what was learned on the same tiles of the old one."""
    rows, columns = map(min, old.world.shape, new.world.shape)
    old_states, new_states = (
        np.arange(len(run.q)).reshape(run.world.shape)[:rows, :columns].ravel()
        for run in (old, new)
    )
    table = new.q.copy()
    table[new_states] = old.q[old_states]
    new.adopt(table)


def _grid(rows: Rows) -> np.ndarray[tuple[int, ...], np.dtype[np.str_]]:
    return np.array([list(row) for row in rows])


def _rows(grid: np.ndarray[tuple[int, ...], np.dtype[np.str_]]) -> Rows:
    return check_rows(tuple(map("".join, grid.tolist())))
