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
from qtui.render.diagram import MOST_LINKS, Link, links_from
from qtui.render.figure_style import COLOURS
from qtui.render.layers import make_layer, ranked_actions
from qtui.render.named import Named
from qtui.worlds.layout import GAP

_TEXT: dict[str, Any] = {"ha": "center", "va": "center", "parse_math": False}
_MOST_NAMES = 21


def draw_process(axes: Axes, table: TableView, arrangement: Arrangement) -> None:
    named, states = Named(make_layer(table)), arrangement.plane.states
    if arrangement.shape is Shape.DIAGRAM:
        _draw_diagram(axes, named, states)
    else:
        _draw_line(axes, named, states.ravel(), is_chain=arrangement.shape is Shape.CHAIN)


def _draw_diagram(axes: Axes, named: Named, plane: Indices) -> None:
    ring = [*plane[0], *plane[1:-1, -1], *plane[1:][-1:, ::-1].ravel(), *plane[-2:0:-1, 0]]
    states = [int(state) for state in ring if state != GAP]
    turns = np.pi / 2 + np.pi * (1 - 2 * np.arange(len(states))) / len(states)
    places = dict(zip(states, np.column_stack([np.cos(turns), np.sin(turns)]), strict=True))
    radius, scale, discs = min(0.34, 1.9 / len(states)), Normalize(*named.layer.limits), {}
    for state, place in places.items():
        share = float(scale(named.layer.by_state[state]))
        fill = matplotlib.colormaps["viridis"](share) if named.chosen(state) else "#e8e8e8"
        discs[state] = axes.add_patch(Circle(tuple(place), radius, color=fill, zorder=3))
        name = shorten(named.world.layout.names[state], 11)
        text = f"{name}\n{named.number(state, 5)}\n{named.choice(state, 11)}".strip()
        ink = "white" if named.chosen(state) and share < 0.6 else "black"
        axes.text(place[0], place[1], text, color=ink, size=5 + 15 * radius, zorder=4, **_TEXT)
    links = [link for state in states for link in links_from(named, state)]
    if is_crowded := len(links) > MOST_LINKS:
        links = [link._replace(labels=("",)) for link in links if link.is_chosen]
    for link in links:
        _draw_link(axes, link, *(discs[state] for state in link.ends))
    reach = 1.5 if is_crowded else 1.8
    axes.set(xlim=(-reach, reach), ylim=(-1.55, 1.55), aspect="equal")
    axes.set_axis_off()


def _draw_link(axes: Axes, link: Link, start: Any, end: Any) -> None:
    first, last, bend = np.array(start.center), np.array(end.center), -0.16
    if start is end:  # a loop, on the outside of the ring
        side = start.radius * 0.45 * np.array([-first[1], first[0]])
        foot = first * (1 + start.radius * 0.89)
        first, last, bend = foot + side, foot - side, -1.6
    across = bend * np.array([1, -1]) * (last - first)[::-1]
    ink = COLOURS[0] if link.is_chosen else "#8a8a8a"
    ends = {} if start is end else {"patchA": start, "patchB": end}
    look: dict[str, Any] = {"color": ink, "lw": 0.8 + link.is_chosen, "mutation_scale": 13, **ends}
    curve = f"arc3,rad={bend}"
    axes.add_patch(
        FancyArrowPatch(tuple(first), tuple(last), arrowstyle="-|>", connectionstyle=curve, **look)
    )
    place = (first + last) / 2 + across * (0.85 if start is end else 0.5)
    paper = {"fc": "white", "lw": 0, "pad": 1}
    axes.text(place[0], place[1], link.labels[0], color=ink, size=8, bbox=paper, **_TEXT)


def _draw_line(axes: Axes, named: Named, line: Indices, is_chain: bool) -> None:
    world = named.world
    places = np.flatnonzero(named.layer.known[line] & world.playable[line])
    look: dict[str, Any] = {"marker": "o" if len(line) < 300 else ".", "ms": 4}
    values = named.layer.by_state[line[places]]
    axes.plot(places, values, color=COLOURS[0], lw=1.5 * is_chain, **look)
    axes.set(xlabel="state", xlim=(-0.5, len(line) - 0.5))
    axes.set_ylabel(named.layer.name, color=COLOURS[0])
    ticks = (
        np.arange(len(line)) if len(line) <= _MOST_NAMES else np.arange(5) * (len(line) - 1) // 4
    )
    names = [shorten(world.layout.names[state], 14) for state in line[ticks]]
    axes.set_xticks(ticks, names, rotation=90 * (len("".join(names)) > 50), parse_math=False)
    if len(world.actions) > 1:
        ranked, right = ranked_actions(world), axes.twinx()
        ranks = named.layer.arrows(line[places])[:, ranked].argmax(axis=1)
        right.plot(places, ranks, color=COLOURS[1], lw=0, marker="s", ms=3)
        ticks = np.unique(np.linspace(0, len(ranked) - 1, 8).round().astype(int))
        names = [shorten(world.actions[action].name, 14) for action in ranked[ticks]]
        right.set_yticks(ticks, names, parse_math=False)
        right.set_ylabel("action", color=COLOURS[1])
        right.grid(False)
