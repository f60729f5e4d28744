"""A process in matplotlib: its states and their transitions, or its values along a line."""

from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.patches import Circle, FancyArrowPatch

from qtui.analysis.arrangement import Arrangement, Shape
from qtui.analysis.table_view import TableView
from qtui.arrays import Indices
from qtui.render.canvas import shorten
from qtui.render.diagram import MOST_LINKS, Transition, transitions_from
from qtui.render.figure_style import BLUE, ORANGE, PALE_GREY
from qtui.render.layers import make_layer, ranked_actions
from qtui.render.process_view import ProcessView
from qtui.worlds.layout import GAP

_TEXT: dict[str, Any] = {"ha": "center", "va": "center", "parse_math": False}
_MOST_NAMES = 21


def draw_process(axes: Axes, table: TableView, arrangement: Arrangement) -> None:
    process, states = ProcessView(make_layer(table)), arrangement.plane.states
    if arrangement.shape is Shape.DIAGRAM:
        _draw_diagram(axes, process, states)
    else:
        _draw_line(axes, process, states.ravel(), is_chain=arrangement.shape is Shape.CHAIN)


def _draw_diagram(axes: Axes, process: ProcessView, plane: Indices) -> None:
    ring = [*plane[0], *plane[1:-1, -1], *plane[1:][-1:, ::-1].ravel(), *plane[-2:0:-1, 0]]
    states = [int(state) for state in ring if state != GAP]
    turns = np.pi / 2 + np.pi * (1 - 2 * np.arange(len(states))) / len(states)
    places = dict(zip(states, np.column_stack([np.cos(turns), np.sin(turns)]), strict=True))
    radius, scale, discs = min(0.34, 1.9 / len(states)), Normalize(*process.layer.limits), {}
    for state, place in places.items():
        share = float(scale(process.layer.by_state[state]))
        fill = matplotlib.colormaps["viridis"](share) if process.chosen(state) else PALE_GREY
        discs[state] = Circle(tuple(place), radius, color=fill, zorder=3)
        axes.add_patch(discs[state])
        name = shorten(process.world.layout.names[state], 11)
        text = f"{name}\n{process.number(state, 5)}\n{process.choice(state, 11)}".strip()
        ink = "white" if process.chosen(state) and share < 0.6 else "black"
        axes.text(place[0], place[1], text, color=ink, size=5 + 15 * radius, zorder=4, **_TEXT)
    links = [link for state in states for link in transitions_from(process, state)]
    if is_crowded := len(links) > MOST_LINKS:
        links = [link._replace(labels=("",)) for link in links if link.is_chosen]
    for link in links:
        _draw_link(axes, link, *(discs[state] for state in link.ends))
    reach = 1.5 if is_crowded else 1.8
    axes.set(xlim=(-reach, reach), ylim=(-1.55, 1.55), aspect="equal")
    axes.set_axis_off()


def _draw_link(axes: Axes, link: Transition, start: Circle, end: Circle) -> None:
    first, last, bend = np.array(start.center), np.array(end.center), -0.16
    if start is end:  # a loop, on the outside of the ring
        side = start.radius * 0.45 * np.array([-first[1], first[0]])
        foot = first * (1 + start.radius * 0.89)
        first, last, bend = foot + side, foot - side, -1.6
    across = bend * np.array([1, -1]) * (last - first)[::-1]
    ink = BLUE if link.is_chosen else "#8a8a8a"
    ends = {} if start is end else {"patchA": start, "patchB": end}
    look: dict[str, Any] = {"color": ink, "lw": 0.8 + link.is_chosen, "mutation_scale": 13, **ends}
    curve = f"arc3,rad={bend}"
    axes.add_patch(
        FancyArrowPatch(tuple(first), tuple(last), arrowstyle="-|>", connectionstyle=curve, **look)
    )
    place = (first + last) / 2 + across * (0.85 if start is end else 0.5)
    paper = {"fc": "white", "lw": 0, "pad": 1}
    axes.text(place[0], place[1], link.labels[0], color=ink, size=8, bbox=paper, **_TEXT)


def _draw_line(axes: Axes, process: ProcessView, line: Indices, is_chain: bool) -> None:
    world = process.world
    places = np.flatnonzero(process.layer.known[line] & world.playable[line])
    look: dict[str, Any] = {"marker": "o" if len(line) < 300 else ".", "ms": 4}
    values = process.layer.by_state[line[places]]
    axes.plot(places, values, color=BLUE, lw=1.5 * is_chain, **look)
    axes.set(xlabel="state", xlim=(-0.5, len(line) - 0.5))
    axes.set_ylabel(process.layer.name, color=BLUE)
    ticks = (
        np.arange(len(line)) if len(line) <= _MOST_NAMES else np.arange(5) * (len(line) - 1) // 4
    )
    names = [shorten(world.layout.names[state], 14) for state in line[ticks]]
    axes.set_xticks(ticks, names, rotation=90 * (len("".join(names)) > 50), parse_math=False)
    if len(world.actions) > 1:
        ranked, right = ranked_actions(world), axes.twinx()
        ranks = process.layer.arrows(line[places])[:, ranked].argmax(axis=1)
        right.plot(places, ranks, color=ORANGE, lw=0, marker="s", ms=3)
        count = len(ranked)
        ticks = np.arange(count) if count <= 8 else np.arange(5) * (count - 1) // 4
        names = [shorten(world.actions[action].name, 14) for action in ranked[ticks]]
        right.set_yticks(ticks, names, parse_math=False)
        right.set_ylabel("action", color=ORANGE)
        right.grid(False)
