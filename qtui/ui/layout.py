"""Where each panel goes."""

from typing import NamedTuple

from rich.cells import cell_len
from textual.geometry import Region, Size

from qtui.analysis.arrangement import Shape, arrangement_of
from qtui.analysis.plane import usual_axes
from qtui.render.row_names import forms_of
from qtui.worlds import World

SMALLEST = Size(76, 20)
_ROOMY = Size(110, 32)
_LEAST_CURVES = 6
_FULL_CURVES = 10
"""Two lines for each of four curves, and the borders."""
_LEAST_PLOT = 10
_BORDERS = 2
_LABELS = 2
"""The lines above and below a map's tiles."""
_SHORT_ROW = 30
_BARS = 4
"""The usual lines outside the panels: status, notes and keys."""
LEAST_SCENERY = 4
LEAST_MAP = Size(12, 4)
"""The least room for a map that has to scroll, next to an environment's own picture."""
PICTURE_GAP = 3


class Panels(NamedTuple):
    world: Region
    table: Region
    curves: Region
    form: Region


def arrange(body: Region, screen: Size, world: World, picture: Size) -> Panels:
    """`picture` is the size of the environment's own text picture."""
    roomy = screen.width >= _ROOMY.width and screen.height >= _ROOMY.height
    table_width, form_width = _widths(screen.width, world)
    if roomy and _is_long(world):  # the table goes below, to leave the tiles its width
        top, bottom = body.split_horizontal(body.height * 5 // 9 + 1)
        board, form = top.split_vertical(-form_width)
        curves, table = bottom.split_vertical(-table_width)
    elif roomy and _needs_full_height(world, screen):
        board, rest = body.split_vertical(-table_width - form_width)
        top, curves = rest.split_horizontal(-_curves_height(world, body.height))
        table, form = top.split_vertical(-form_width)
    elif roomy:
        top, curves = body.split_horizontal(-_curves_height(world, body.height))
        rest, form = top.split_vertical(-form_width)
        board, table = rest.split_vertical(-table_width)
    elif _is_low(world) and not picture:
        rest, form = body.split_vertical(-form_width)
        board, bottom = rest.split_horizontal(_board_height(world, body.height))
        curves, table = bottom.split_vertical(-table_width)
    elif _shape_of(world) is Shape.DIAGRAM:  # its table is short, so the curves go under that
        rest, form = body.split_vertical(-form_width)
        board, right = rest.split_vertical(-table_width)
        height = max(body.height // 2, world.shape[0] + 1 + _BORDERS)
        table, curves = right.split_horizontal(min(height, body.height - _LEAST_CURVES))
    else:
        rest, form = body.split_vertical(-form_width)
        left, table = rest.split_vertical(-table_width)
        height = max(_board_height(world, body.height), _stacked_height(world, left.size, picture))
        board, curves = left.split_horizontal(height)
    return Panels(board, table, curves, form)


def _curves_height(world: World, room: int) -> int:
    """Less than usual, if the whole of a chart of states then fits above a plot."""
    usual = min(room * 3 // 8, 22)
    if not (chart := world.layout.chart):
        return usual
    spare = room - len(chart.plane.states) - _LABELS - _BORDERS
    return spare if _LEAST_PLOT <= spare < usual else usual


def _needs_full_height(world: World, screen: Size) -> bool:
    """Whether its map would scroll above the curves, and fits under its scenery beside them."""
    if not world.layout.scenery:
        return False
    room = screen.height - _BARS
    needed = world.shape[usual_axes(world)[0]] + _LABELS + _BORDERS
    return room - _curves_height(world, room) < needed <= room - LEAST_SCENERY


def _is_long(world: World) -> bool:
    return world.layout.is_grid and world.shape[1] >= max(2 * world.shape[0], 7)


def _is_low(world: World) -> bool:
    """A few rows of tiles or a short row of states: it needs width more than height."""
    if len(world.axes) == 1:
        is_a_row = _shape_of(world) in (None, Shape.CHAIN)
        return is_a_row and world.shape[0] <= _SHORT_ROW and len(world.actions) <= 4
    return _is_long(world) and world.shape[0] <= 4


def _shape_of(world: World) -> Shape | None:
    return arrangement.shape if (arrangement := arrangement_of(world)) else None


def _widths(screen: int, world: World) -> tuple[int, int]:
    """Of the table and the form. The world has the rest."""
    actions, is_narrow = len(world.actions), screen < _ROOMY.width
    cell = min(max(screen // 17, 6), 9)
    form = min(max(screen * 22 // 100, 24), 36)
    if world.layout.names and actions <= 4:  # room for the actions' names
        cell = max(cell, min(max(cell_len(each.name) for each in world.actions) + 1, screen // 10))
        form = 22 if is_narrow else form
    is_a_wide_grid = world.layout.shows_values and world.shape[1] > 4
    if actions > 4 or (is_a_wide_grid and is_narrow):
        cell, form = (5, 22) if is_narrow else (cell - 1, form)
    margin = {5: 1, 6: 2}.get(cell, 4)  # room for the cursor, then a space, then an arrow
    margin = min(margin, 2) if world.layout.names and is_narrow else margin  # they get no arrow
    unnamed = margin + cell * actions + _BORDERS
    widest = screen * 9 // 20 if actions <= 6 or not is_narrow else screen * 2 // 5
    needs_width = _shape_of(world) in (Shape.CHAIN, Shape.DIAGRAM)
    needs_width &= 5 * (actions + 1) > widest  # the table cannot show them all anyway
    if actions > 6 and (needs_width or (is_narrow and (is_a_wide_grid or world.layout.names))):
        widest = screen // 3
    # Names are as full as leaves the world a third of the screen.
    widths = [each.width for each in forms_of(world)]
    label = next((w for w in widths if unnamed + w + form <= screen * 2 // 3 + 1), min(widths))
    table = max(unnamed + min(label, screen // 6), 26 if is_narrow else 36)
    return min(table, widest), form


def _stacked_height(world: World, room: Size, picture: Size) -> int:
    """For a map below a picture that is too wide to stand beside it. 0 if that is of no use."""
    most, spare = room.height - _LEAST_CURVES, room.width - _BORDERS - picture.width
    is_wide = 0 <= spare < PICTURE_GAP + LEAST_MAP.width
    if not is_wide or picture.height + LEAST_MAP.height + _BORDERS > most:
        return 0
    return min(picture.height + world.shape[0] + _LABELS + _BORDERS, most)


def _board_height(world: World, room: int) -> int:
    """Whole rows of tiles, leaving the curves half the column if the board can do with the rest."""
    most = room - _LEAST_CURVES
    if arrangement_of(world) and not _is_low(world):
        return most
    if len(world.axes) == 1 and world.shape[0] <= _SHORT_ROW:
        return min(max(room - _FULL_CURVES, room // 2), room * 3 // 5)
    if not world.layout.is_grid:
        return most
    rows, caption = world.shape[0], 1 if world.layout.captions else 0
    around = _BORDERS + caption + bool(world.layout.wind)
    least_tile = 2 if 2 * rows + around <= most else 1
    if world.layout.shows_values and 3 * rows + around <= most:
        least_tile = 3
    tile = max((room * 3 // 5 - around) // rows, least_tile)
    return min(max(tile * rows + around, room // 2 - 1), most)
