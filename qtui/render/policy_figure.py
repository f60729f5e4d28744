"""A policy on its world, in matplotlib."""

from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from qtui.agents.base import Holds
from qtui.analysis.plane import plane_to_print
from qtui.analysis.table_view import TableView
from qtui.text import brief
from qtui.worlds.layout import GAP, Layout, Plane

_MOST_TILES_LABELLED = 1100
_OUTLINE: dict[str, Any] = {"fill": False, "color": "#d55e00", "linewidth": 2, "clip_on": False}
_CORNER: dict[str, Any] = {"size": 8, "weight": "bold", "bbox": {"fc": "white", "lw": 0, "pad": 1}}


def draw_policy(figure: Figure, axes: Axes, table: TableView) -> None:
    world = table.world
    plane, heading = plane_to_print(table)
    states = plane.states
    hidden = (states == GAP) | ~table.known[states] | ~world.playable[states]
    colours = matplotlib.colormaps["viridis"].with_extremes(bad="#e8e8e8")
    image = axes.imshow(np.ma.array(table.values[states], mask=hidden), cmap=colours)
    figure.colorbar(
        image, label="value" if table.holds is Holds.VALUES else "probability", shrink=0.8
    )
    _draw_landmarks(axes, world.layout, plane)
    axes.set_title(heading, fontsize=10, wrap=True)
    for set_ticks, labels in (
        (axes.set_xticks, plane.column_labels),
        (axes.set_yticks, plane.row_labels),
    ):
        every = 1 + sum(map(len, labels)) // 45
        set_ticks(range(0, len(labels), every), labels[::every])
    size = min(16, 200 / max(states.shape))
    labelled = states if states.size <= _MOST_TILES_LABELLED else states[:0]
    for (row, column), state in np.ndenumerate(labelled):
        ink, text = "black", world.layout.word(int(state))
        if not hidden[row, column]:
            greedy = table.greedy(int(state))
            text = world.spell(greedy) if greedy.sum() <= 1 + (max(states.shape) <= 8) else "+"
            text += f"\n{brief(table.values[state])}" if max(states.shape) <= 8 else ""
            ink = ink_on(image, table.values[state])
        elif max(states.shape) > 8:
            text = text[:1].upper()
        scale = 0.6 if "\n" in text or len(text) > 2 else 1
        axes.text(column, row, text, ha="center", va="center", color=ink, size=size * scale)


def _draw_landmarks(axes: Axes, layout: Layout, plane: Plane) -> None:
    for row, column in np.argwhere(np.isin(plane.states, [*layout.starts, *layout.landmarks]))[:50]:
        state = int(plane.states[row, column])
        if state in layout.starts:
            axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, **_OUTLINE))
        if max(plane.states.shape) <= 12:
            axes.text(column - 0.42, row - 0.42, layout.landmark(state), va="top", **_CORNER)
    for first, second in layout.walls:
        (y, x), (dx, dy) = np.add(first, second) / 2, np.abs(np.subtract(first, second)) / 2
        axes.add_collection(LineCollection([[(x - dx, y - dy), (x + dx, y + dy)]], color="k", lw=4))


def ink_on(image: Any, value: float) -> str:
    return "white" if image.norm(value) < 0.55 else "black"
