"""Edits to a grid's map, each of which leaves a map that can be played."""

from collections.abc import Callable

from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.worlds import World
from qtui.worlds.grid import WIND, Grid
from qtui.worlds.grid_map import FLOOR, START, WALL, parse_grid, read_tile
from qtui.worlds.lake import Lake
from qtui.worlds.lake_map import Rows


def rows_to_edit(world: World) -> Rows:
    """Those of a lake or a grid. Other worlds have none."""
    if isinstance(world, Grid):
        return tuple(map(" ".join, world.tiles))
    return world.rows if isinstance(world, Lake) else ()


def with_map(settings: Settings, rows: Rows) -> Settings:
    """A grid's wind follows its width: a new column is calm."""
    if not (isinstance(world := settings.world, Grid) and world.wind):
        return settings.replace(map=rows)
    width = len(rows[0].split())
    return settings.replace(map=rows, **{WIND.name: [*world.wind, *[0] * width][:width]})


def parsed(text: str, tell: Callable[[str], None]) -> Rows:
    return tuple(map(" ".join, parse_grid(text, tell)))


def with_tile(rows: Rows, row: int, column: int, typed: str) -> Rows:
    """A wall is toggled, and clears an exit. The start moves here. A number makes an exit."""
    tiles, tile = [line.split() for line in rows], read_tile(typed.strip(), row + 1, column + 1)
    here = tiles[row][column]
    if tile == START:
        tiles = [[FLOOR if each == START else each for each in line] for line in tiles]
    elif here == START and "".join(rows).count(START) == 1:
        raise QtuiError("The start is here. Move it first.")
    tiles[row][column] = FLOOR if tile == WALL and here != FLOOR else tile
    return _rows(tiles)


def resized(rows: Rows, height: int, width: int) -> Rows:
    """Floor is added at the far edges. A start that is cut off moves to the last free tile."""
    if height * width < 2 or min(height, width) < 1:
        raise QtuiError("A grid needs two tiles.")
    lines = [*rows, *[""] * height][:height]
    tiles = [[*line.split(), *[FLOOR] * width][:width] for line in lines]
    if START in "".join(rows) and not any(START in line for line in tiles):
        for line in [line for line in tiles if FLOOR in line][-1:]:
            line[len(line) - 1 - line[::-1].index(FLOOR)] = START
    return _rows(tiles)


def _rows(tiles: list[list[str]]) -> Rows:
    return parsed("/".join(map(" ".join, tiles)), lambda note: None)
