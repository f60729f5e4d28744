"""Where each panel goes."""

from typing import NamedTuple

from textual.geometry import Region, Size

from qtui.worlds import World
from qtui.worlds.tabular import GridWorld

SMALLEST = Size(76, 20)
_ROOMY = Size(110, 32)
_LEAST_CURVES = 6


class Panels(NamedTuple):
    world: Region
    table: Region
    curves: Region
    form: Region


def arrange(body: Region, screen: Size, world: World) -> Panels:
    states, actions = world.table_shape
    roomy = screen.width >= _ROOMY.width and screen.height >= _ROOMY.height
    cell = 5 if actions > 4 and screen.width < 110 else min(max(screen.width // 17, 6), 9)
    cell -= actions > 4 and screen.width >= 110
    label = len(str(states - 1)) + (1 if cell == 5 else 4 if cell > 6 else 2)
    table_width = min(max(label + cell * actions + 2, 26 + 10 * roomy), screen.width * 9 // 20)
    form_width = min(max(screen.width * 22 // 100, 24 - 2 * (cell == 5)), 36)
    if roomy:
        top, curves = body.split_horizontal(-min(body.height * 3 // 8, 22))
        rest, form = top.split_vertical(-form_width)
        board, table = rest.split_vertical(-table_width)
    else:
        rest, form = body.split_vertical(-form_width)
        left, table = rest.split_vertical(-table_width)
        board, curves = left.split_horizontal(_board_height(world, body.height))
    return Panels(board, table, curves, form)


def _board_height(world: World, room: int) -> int:
    """Whole rows of tiles, leaving the curves half the column if the board can do with the rest."""
    most = room - _LEAST_CURVES
    if not isinstance(world, GridWorld):
        return most
    rows, extra = world.shape[0], 2 + (len(world.axes) > 2)
    tall = max((room * 3 // 5 - extra) // rows, 2 if 2 * rows + extra <= most else 1)
    return min(max(tall * rows + extra, room // 2 - 1), most)
