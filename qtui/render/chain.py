"""States in a line: bars for their values, over a strip of them or a plot of their actions."""

import math

import numpy as np
from rich.cells import cell_len

from qtui.arrays import Indices
from qtui.render.braille import braille
from qtui.render.canvas import Canvas, shorten
from qtui.render.chart import BARS, Limits
from qtui.render.layers import ranked_actions
from qtui.render.process_view import Box, Boxes, ProcessView
from qtui.render.tiles import AGENT
from qtui.text import abbreviate

_NARROWEST_CARD = 4
_MOST_DOTS = 600
_MOST_ACTIONS_IN_A_ROW = 4


def draw_chain(canvas: Canvas, process: ProcessView, line: Indices) -> Boxes:
    if canvas.width // len(line) >= _NARROWEST_CARD:
        return _draw_strip(canvas, process, line)
    return _draw_plot(canvas, process, line)


def _draw_strip(canvas: Canvas, process: ProcessView, line: Indices) -> Boxes:
    step = min(canvas.width // len(line), 14)
    left, tall = (canvas.width - step * len(line) + 1) // 2, 2 + (len(process.world.actions) > 1)
    top, boxes = max(canvas.height - tall, 0), {}
    for column, state in enumerate(line.tolist()):
        x = left + column * step
        process.draw_card(canvas.part(x, top, step - 1, tall), state)
        inset = step // 5
        _draw_bar(canvas.part(x + inset, 0, step - 1 - 2 * inset, top - 1), process, state)
        if column:
            canvas.put(x - 1, top, "─", canvas.palette.muted)
        boxes[state] = Box(x, 0, step, canvas.height)
    return Boxes(boxes)


def _draw_plot(canvas: Canvas, process: ProcessView, line: Indices) -> Boxes:
    """Where states outnumber the columns, each column shows the one in its middle."""
    palette, actions = canvas.palette, process.world.actions
    low, high = map(abbreviate, _bar_limits(process))
    has_dots = len(actions) > _MOST_ACTIONS_IN_A_ROW and canvas.height >= 8
    highest_and_lowest = ranked_actions(process.world)[[-1, 0]] if has_dots else ()
    ends = [shorten(actions[action].name, 6) for action in highest_and_lowest]
    margin = max(map(cell_len, (low, high, *ends))) + 1
    room = max(canvas.width - margin, 1)
    step, count = max(room // len(line), 1), min(len(line), room)
    shown = line[((np.arange(count) + 0.5) * len(line) / count).astype(int)]
    marks = {}
    for state, mark in ((process.agent, AGENT), (process.cursor, "▴")):
        if state is not None:
            column = int((line == state).argmax()) * count // len(line)
            marks[column], shown[column] = mark, state
    below = (canvas.height - 2) // 2 if has_dots else int(len(actions) > 1)
    tall, axis = canvas.height - 2 - below, canvas.height - 2
    plot = canvas.part(margin, 0, count * step)
    for y in range(axis):
        canvas.put(margin - 1, y, "│", palette.faint)
    canvas.put(margin - 1, axis, "└" + "─" * plot.width, palette.faint)
    for y, label in zip((0, tall - 1, tall + 1, axis - 1), (high, low, *ends), strict=False):
        canvas.put(margin - 1 - cell_len(label), y, label, palette.muted)
        canvas.put(margin - 1, y, "┤", palette.faint)
    for column, state in enumerate(shown.tolist()):
        _draw_bar(plot.part(column * step, 0, step - (step > 2), tall), process, state)
        if below == 1 and (chosen := process.chosen(state)):
            plot.put(column * step, tall, "+" if chosen[1:] else actions[chosen[0]].glyph[:step])
    if has_dots:
        plot.align("right", tall, "action", palette.muted)
        _draw_actions(plot.part(0, tall + 1, height=below - 1), process, line)
    for column, mark in marks.items():
        plot.put(column * step + (step - 1) // 2, axis, mark, palette.accent, attrs="bold")
    _draw_names(plot.part(0, axis + 1), process, line)
    columns = enumerate(shown.tolist())
    return Boxes({s: Box(margin + column * step, 0, step, canvas.height) for column, s in columns})


def _bar_limits(process: ProcessView) -> Limits:
    """Bars stand on zero, unless they would then all look alike."""
    low, high = process.layer.limits
    return 0 if 0 < low <= high / 2 else low, high


def _draw_bar(canvas: Canvas, process: ProcessView, state: int) -> None:
    """A state that is still at its initial value has a grey one."""
    is_known = process.layer.known[state]
    if not (process.world.playable[state] and (is_known or canvas.palette.has_colour)):
        return
    low, high = _bar_limits(process)
    eighths = max(
        round(8 * canvas.height * (process.layer.by_state[state] - low) / (high - low)), 1
    )
    ink = process.colours(state, canvas.palette)[1] if is_known else canvas.palette.faint
    for row in range(min(math.ceil(eighths / 8), canvas.height)):
        char = BARS[min(eighths - 8 * row, 8)]
        canvas.put(0, canvas.height - 1 - row, char * canvas.width, ink)


def _draw_actions(canvas: Canvas, process: ProcessView, line: Indices) -> None:
    """A dot for each state. Of actions that tie, the lowest."""
    places = np.arange(0, len(line), 1 + len(line) // _MOST_DOTS)
    places = places[process.layer.known[line[places]] & process.world.playable[line[places]]]
    ranked = ranked_actions(process.world)
    ranks = process.layer.arrows(line[places])[:, ranked].argmax(axis=1)
    shares = np.column_stack([(places + 0.5) / len(line), 1 - (ranks + 0.5) / len(ranked)])
    for (x, y), char in braille(shares * (canvas.width, canvas.height)).items():
        canvas.put(x, y, char, canvas.palette.key, attrs="bold")


def _draw_names(canvas: Canvas, process: ProcessView, line: Indices) -> None:
    parts = 4 if canvas.width >= 48 else 2
    for part in range(parts + 1):
        place = (len(line) - 1) * part // parts
        name = shorten(process.world.layout.names[line[place]], canvas.width // (parts + 1) - 1)
        x = int((place + 0.5) * canvas.width / len(line)) - cell_len(name) // 2
        canvas.put(min(max(x, 0), canvas.width - cell_len(name)), 0, name, canvas.palette.muted)
