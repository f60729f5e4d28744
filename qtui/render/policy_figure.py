"""A policy on its world, in matplotlib."""

from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from qtui.agents.base import Holds
from qtui.analysis.plane import GAP, Plane, telling_plane
from qtui.analysis.table_view import TableView
from qtui.text import brief
from qtui.worlds import World, taxi

_MOST_TILES_LABELLED = 1100


def draw_policy(figure: Figure, axes: Axes, table: TableView) -> None:
    world = table.world
    plane, heading = telling_plane(table)
    states = plane.states
    hidden = (states == GAP) | ~table.known[states] | ~world.playable[states]
    colours = matplotlib.colormaps["viridis"].with_extremes(bad="#e8e8e8")
    image = axes.imshow(np.ma.array(table.values[states], mask=hidden), cmap=colours)
    figure.colorbar(
        image, label="value" if table.holds is Holds.VALUES else "probability", shrink=0.8
    )
    _draw_landmarks(axes, world, plane)
    axes.set_title(heading, fontsize=10, wrap=True)
    for set_ticks, labels in (
        (axes.set_xticks, plane.column_labels),
        (axes.set_yticks, plane.row_labels),
    ):
        every = 1 + sum(map(len, labels)) // 45
        set_ticks(range(0, len(labels), every), labels[::every])
    size = min(16, 200 / max(states.shape))
    for (row, column), state in np.ndenumerate(
        states if states.size <= _MOST_TILES_LABELLED else []
    ):
        ink, text = "black", world.inert.get(int(state), "") if state != GAP else ""
        if not hidden[row, column]:
            greedy = table.greedy(int(state))
            text = world.spell(greedy) if greedy.sum() <= 1 + (max(states.shape) <= 8) else "+"
            text += f"\n{brief(table.values[state])}" if max(states.shape) <= 8 else ""
            ink = ink_on(image, table.values[state])
        elif max(states.shape) > 8:
            text = text[:1].upper()
        axes.text(
            column,
            row,
            text,
            ha="center",
            va="center",
            color=ink,
            size=size * 0.6 if "\n" in text or len(text) > 2 else size,
        )


def _draw_landmarks(axes: Axes, world: World, plane: Plane) -> None:
    corner: dict[str, Any] = {
        "va": "top",
        "size": 8,
        "weight": "bold",
        "bbox": {"fc": "white", "lw": 0, "pad": 1},
    }
    if isinstance(world, taxi.Taxi):
        for letter, (row, column) in taxi.STANDS.items():
            axes.text(column - 0.44, row - 0.44, letter, **corner)
        for row, column in taxi.WALLS_EAST_OF:
            axes.vlines(column + 0.5, row - 0.5, row + 0.5, color="black", linewidth=4)
    elif world.exact:
        for row, column in np.argwhere(np.isin(plane.states, world.model.start_rows))[:50]:
            outline = Rectangle(
                (column - 0.5, row - 0.5),
                1,
                1,
                fill=False,
                color="#d55e00",
                linewidth=2,
                clip_on=False,
            )
            axes.add_patch(outline)
            if max(plane.states.shape) <= 12:
                axes.text(column - 0.42, row - 0.42, "S", **corner)


def ink_on(image: Any, value: float) -> str:
    return "white" if image.norm(value) < 0.55 else "black"
