"""Edits to a grid, each of which leaves one that can be played.

A draft is the rows of the map and under them, as it is drawn, a row with each column's wind.
"""

from collections.abc import Callable

from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.text import counted
from qtui.worlds import World
from qtui.worlds.grid import WIND, Grid
from qtui.worlds.grid_map import FLOOR, START, WALL, parse_grid, read_tile
from qtui.worlds.lake import Lake
from qtui.worlds.lake_map import Rows


def rows_to_edit(world: World) -> Rows:
    """A lake's rows, or a grid's draft. Other worlds have none."""
    if isinstance(world, Grid):
        return _with_wind(tuple(map(" ".join, world.tiles)), " ".join(map(str, world.wind)))
    return world.rows if isinstance(world, Lake) else ()


def with_map(settings: Settings, rows: Rows) -> Settings:
    if not isinstance(settings.world, Grid):
        return settings.replace(map=rows)
    is_calm = not any(map(int, rows[-1].split()))
    return settings.replace(map=rows[:-1], **{WIND.name: None if is_calm else rows[-1]})


def pasted(draft: Rows, text: str, tell: Callable[[str], None]) -> Rows:
    return _with_wind(tuple(map(" ".join, parse_grid(text, tell))), draft[-1])


def with_more_wind(draft: Rows, column: int, more: int) -> Rows:
    wind, most = [*map(int, draft[-1].split())], len(draft) - 2
    if abs(wind[column] + more) > max(most, abs(wind[column])):
        raise QtuiError(f"No wind can push further than {counted(most, 'cell')} on this grid.")
    wind[column] += more
    return *draft[:-1], " ".join(map(str, wind))


def with_tile(draft: Rows, row: int, column: int, typed: str) -> Rows:
    """A wall is toggled, and clears an exit. The start moves here. A number makes an exit."""
    rows = draft[:-1]
    tiles, tile = [line.split() for line in rows], read_tile(typed.strip(), row + 1, column + 1)
    here = tiles[row][column]
    if tile == START:
        tiles = [[FLOOR if each == START else each for each in line] for line in tiles]
    elif here == START and "".join(rows).count(START) == 1:
        raise QtuiError("The start is here. Move it first.")
    tiles[row][column] = FLOOR if tile == WALL and here != FLOOR else tile
    return _with_tiles(draft, tiles)


def resized(draft: Rows, height: int, width: int) -> Rows:
    """Floor is added at the far edges. A start that is cut off moves to the last free tile."""
    if height * width < 2 or min(height, width) < 1:
        raise QtuiError("A grid needs two tiles.")
    rows = draft[:-1]
    lines = [*rows, *[""] * height][:height]
    tiles = [[*line.split(), *[FLOOR] * width][:width] for line in lines]
    if START in "".join(rows) and not any(START in line for line in tiles):
        for line in [line for line in tiles if FLOOR in line][-1:]:
            line[len(line) - 1 - line[::-1].index(FLOOR)] = START
    return _with_tiles(draft, tiles)


def _with_tiles(draft: Rows, tiles: list[list[str]]) -> Rows:
    return pasted(draft, "/".join(map(" ".join, tiles)), lambda note: None)


def _with_wind(rows: Rows, wind: str) -> Rows:
    """The wind follows the map's width: a new column is calm."""
    width = len(rows[0].split())
    return *rows, " ".join([*wind.split(), *"0" * width][:width])
