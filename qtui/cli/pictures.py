"""A policy and a curve, printed among the shell's lines."""

from collections.abc import Sequence

from qtui.analysis.plane import plane_to_print
from qtui.analysis.table_view import TableView
from qtui.cli.output import canvas, console, say
from qtui.render.board import Board
from qtui.render.chart import Line, draw_chart, limits_from_zero
from qtui.render.layers import layers_of, make_layer
from qtui.render.tiles import COSTLY
from qtui.worlds.layout import GAP

_MOST_ROWS = 50
_CHART_HEIGHT = 14


def print_policy(table: TableView) -> None:
    world = table.world
    plane, heading = plane_to_print(table)
    rows, columns = plane.states.shape
    margin = max(map(len, plane.row_labels), default=-1) + 1
    room = (console().width - margin) // columns
    width, height = (7, 2) if room >= 7 and rows <= 8 else (min(max(room, 1), 3), 1)
    if (longest := max(len(action.glyph) for action in world.actions)) > 1:
        width = max(width, longest + 2)
    picture = canvas(
        min(rows * height, _MOST_ROWS) + bool(plane.column_labels), margin + columns * width
    )
    placing = Board(make_layer(table, layers_of(world)[0]), plane).draw(picture)
    if placing.states.size < plane.states.size:
        heading += ", in part: --json has all of it"
    say("", heading, picture)
    if wrong := int(table.costly(placing.states[placing.states != GAP]).sum()):
        say(f"{COSTLY} marks an action that is not optimal: {wrong:,} in all.")


def print_scores(episodes: Sequence[int], scores: Sequence[float], best: float | None) -> None:
    picture = canvas(_CHART_HEIGHT, 80)
    line = Line(episodes, scores, picture.palette.of_series(0), sampled=True)
    limits = limits_from_zero(scores if best is None else [*scores, best])
    draw_chart(picture, [line], episodes[-1], limits, best)
    say("", f"Score by episode{'' if best is None else ', with the best possible dashed'}", picture)
