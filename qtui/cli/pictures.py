"""A policy and a curve, printed among the shell's lines."""

from collections.abc import Sequence

from qtui.analysis.arrangement import Shape, arrangement_of
from qtui.analysis.plane import plane_to_print
from qtui.analysis.table_view import TableView
from qtui.cli.output import canvas, console, say
from qtui.render.board import Board
from qtui.render.chart import Line, draw_chart, limits_from_zero
from qtui.render.layers import layers_of, make_layer
from qtui.render.tiles import COSTLY
from qtui.render.world import draw_world
from qtui.worlds import World
from qtui.worlds.layout import GAP, Plane

_MOST_ROWS = 50
_CHART_HEIGHT = 14


def print_policy(table: TableView) -> None:
    world = table.world
    plane, heading = plane_to_print(table)
    heading = "Values and policy" if picture_shows_values(world) else heading
    picture = canvas(*_size(world, plane))
    placing = draw_world(picture, Board(make_layer(table, layers_of(world)[0]), plane))
    say("", f"{heading}, in part: --json has all of it" if placing.more else heading, picture)
    if captions := world.layout.shows_values and world.layout.captions:
        say(captions[0])
    if wrong := int(table.costly(plane.states[plane.states != GAP]).sum()):
        say(f"{COSTLY} marks an action that is not optimal: {wrong:,} in all.")


def picture_shows_values(world: World) -> bool:
    """Whether it is a grid whose printed tiles have room for their values."""
    return world.layout.shows_values and _has_room(world.shape, console().width)


def _has_room(shape: tuple[int, ...], width: int) -> bool:
    return shape[0] <= 8 and 7 * shape[1] <= width


def _size(world: World, plane: Plane) -> tuple[int, int]:
    """The height and the width of the picture."""
    rows, columns = plane.states.shape
    arrangement, page = arrangement_of(world), min(console().width, 78)
    if arrangement and arrangement.shape is not Shape.MAP:
        heights = {Shape.DIAGRAM: min(8 * rows, 24), Shape.CHAIN: 9 if columns <= 19 else 18}
        return int(heights.get(arrangement.shape) or min(rows, _MOST_ROWS)), page
    margin = max(map(len, plane.row_labels), default=-1) + 1
    room = (console().width - margin) // columns
    is_roomy = _has_room((rows, columns), console().width - margin)
    width, height = (7, 2) if is_roomy else (min(max(room, 1), 3), 1)
    if picture_shows_values(world):
        width, height = min(room, 10), 3
    if (longest := max(len(action.glyph) for action in world.actions)) > 1:
        width = max(width, longest + 2 - (room == longest + 1))
    has_sections = world.layout.chart and world.layout.chart.sections
    labels = bool(plane.column_labels) + bool(world.layout.wind or has_sections)
    return min(rows * height, _MOST_ROWS) + labels, margin + columns * width


def print_scores(episodes: Sequence[int], scores: Sequence[float], best: float | None) -> None:
    picture = canvas(_CHART_HEIGHT, 80)
    line = Line(episodes, scores, picture.palette.of_series(0))
    limits = limits_from_zero(scores if best is None else [*scores, best])
    draw_chart(picture, [line], episodes[-1], limits, best)
    say("", f"Score by episode{'' if best is None else ', with the best possible dashed'}", picture)
