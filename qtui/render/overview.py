"""A map that is too large for tiles, whole: a colour for each state, two to a cell."""

import numpy as np

from qtui.render.canvas import Canvas
from qtui.render.process_view import Box, Boxes, ProcessView
from qtui.worlds.layout import GAP, Plane


def draw_overview(canvas: Canvas, process: ProcessView, plane: Plane) -> Boxes | None:
    """None if there is no room even for that."""
    palette, (rows, columns) = canvas.palette, plane.states.shape
    margin = max(map(len, plane.row_labels)) + 1
    zoom = min((canvas.width - margin) // columns, 2 * canvas.height // rows)
    if zoom < 1:
        return None
    states = plane.states.repeat(zoom, axis=0).repeat(zoom, axis=1)
    states = np.pad(states, ((0, len(states) % 2), (0, 0)), constant_values=GAP)
    inks = np.array(palette.shades(process.layer.shares(states)), object).reshape(states.shape)
    inks[~process.layer.known[states]] = palette.unvisited
    inks[states == GAP] = palette.paper
    height, width, boxes = len(states) // 2, states.shape[1], dict[int, Box]()
    left, top = margin + (canvas.width - margin - width) // 2, (canvas.height - height + 1) // 2
    for (y, x), state in np.ndenumerate(states[::2]):
        canvas.put(left + x, top + y, "▀", inks[2 * y, x], inks[2 * y + 1, x])
        if state != GAP:
            boxes.setdefault(int(state), Box(left + x, top + y, zoom, (zoom + 1) // 2))
    for row in (0, rows // 2, rows - 1):
        label = "".join(plane.row_labels[row : row + 1])
        canvas.put(left - 1 - len(label), top + row * zoom // 2, label, palette.muted)
    heading = canvas.part(left, top - 1, width, min(top, 1))
    heading.put(0, 0, plane.column_labels[0], palette.muted)
    heading.align("right", 0, plane.column_labels[-1], palette.muted)
    if place := plane.find(process.cursor):
        x, y = left + place[1] * zoom, top + place[0] * zoom // 2
        canvas.put(x, y, "+", palette.ink_on(palette.accent), palette.accent, "bold")
    return Boxes(boxes)
