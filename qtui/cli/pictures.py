"""A policy and a curve, printed among the shell's lines."""

from collections.abc import Sequence

import numpy as np

from qtui.analysis.knowledge import Knowledge
from qtui.cli.output import canvas, console, say
from qtui.training.scoring import Score
from qtui.ui.draw.board import Board
from qtui.ui.draw.chart import Line, draw_chart, round_limits
from qtui.ui.draw.layers import make_layer
from qtui.ui.draw.plane import first_state, plane_through, usual_axes

_MOST_ROWS = 50
_CHART_HEIGHT = 14


def print_policy(knowledge: Knowledge) -> None:
    world = knowledge.world
    state = first_state(world)
    if not world.exact and knowledge.visits.any():
        state = int(knowledge.visits.sum(axis=1).argmax())
    axes = usual_axes(world)
    plane = plane_through(world, state, axes)
    rows, columns = plane.states.shape
    margin = max(map(len, plane.row_labels), default=-1) + 1
    room = (console().width - margin) // columns
    width, height = (7, 2) if room >= 7 and rows <= 8 else (min(max(room, 1), 3), 1)
    picture = canvas(
        min(rows * height, _MOST_ROWS) + bool(plane.column_labels), margin + columns * width
    )
    placing = Board(make_layer(knowledge), plane, keep_in_view=state).draw(picture)
    heading = "Policy"
    if plane.states.size < world.playable.sum():
        heading += f", on the plane through {world.describe(state)}"
    if plane.column_labels:
        heading += f" (↕ {world.axes[axes[0]].name}, ↔ {world.axes[axes[1]].name})"
    if placing.states.size < plane.states.size:
        heading += ", in part: --json has all of it"
    say("", heading, picture)


def print_curves(title: str, lines: Sequence[Line], best: float | None) -> None:
    """The lines' inks are their places in the palette's series."""
    picture = canvas(_CHART_HEIGHT, 80)
    palette = picture.palette
    lines = [line._replace(ink=palette.of_series(index)) for index, line in enumerate(lines)]
    span = max((np.max(line.xs, initial=1) for line in lines), default=1)
    ends = [float(end(line.ys)) for line in lines if np.size(line.ys) for end in (np.min, np.max)]
    draw_chart(picture, lines, span, round_limits(ends if best is None else [*ends, best]), best)
    say("", title + (" (╌ best possible)" if best is not None else ""), picture)


def score_line(score: Score, best: float | None, episodes: int) -> str:
    if not score.exact:
        return f"Score {score.value:.4g} ± {score.margin:.2g} (an estimate, from {episodes:,} episodes)"
    assert best is not None
    share = f" ({score.value / best:.1%})" if best > 0 and score.value >= 0 else ""
    return f"Score {score.value:.6f}, exactly; the best possible is {best:.6f}{share}"
