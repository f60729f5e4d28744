"""A policy on its world, in matplotlib."""

import math
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, LogNorm, to_rgb
from matplotlib.figure import FigureBase
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.ticker import StrMethodFormatter
from matplotlib.transforms import Affine2D

from qtui.agents.base import Holds
from qtui.analysis.arrangement import Shape, arrangement_of
from qtui.analysis.plane import plane_to_print, usual_axes
from qtui.analysis.table_view import TableView
from qtui.arrays import Indices, Mask
from qtui.render.figure_style import COLOURS, DARK_GREY, PALE_GREY, RED, ink_on, wrapped
from qtui.render.process_figure import draw_process
from qtui.text import brief, round_step
from qtui.worlds import World
from qtui.worlds.layout import GAP, NEVER_REACHED, Layout, Plane, TileKind

_MOST_TILES_LABELLED = 40
"""Along a side. Beyond it a tile has room for a colour only."""
_ARROWS_ACROSS = 16
_HAZARD, _WALL, _PRIZE, _PENALTY = "#9a9a9a", "#777777", "#ffe9a8", "#f4a6a6"
_OUTLINE: dict[str, Any] = {"fill": False, "color": RED, "linewidth": 2, "clip_on": False}
_CORNER: dict[str, Any] = {"size": 8, "weight": "bold", "bbox": {"fc": "white", "lw": 0, "pad": 1}}
_WRONG: dict[str, Any] = {"marker": "o", "mfc": "none", "mec": "#ff3b1f", "mew": 1.6, "lw": 0}
_FORBIDDEN: dict[str, Any] = {"marker": "X", "mfc": "w", "mec": "k", "mew": 0.6, "ms": 6, "lw": 0}

Legend = dict[str, Any]
"""A sample of each mark, by what it means."""


def draw_policy(figure: FigureBase, axes: Axes, table: TableView) -> None:
    world = table.world
    plane, heading = plane_to_print(table)
    if (arrangement := arrangement_of(world)) and arrangement.shape is not Shape.MAP:
        draw_process(axes, table, arrangement)
        axes.set_title(heading)
        return
    states = plane.states
    hidden = (states == GAP) | ~table.known[states] | ~world.playable[states]
    is_exit = np.isin(states, [*world.layout.exits])
    hidden |= is_exit
    if max(states.shape) <= _MOST_TILES_LABELLED:
        legend = _draw_tiles(figure, axes, table, states, hidden)
    else:
        legend = _draw_regions(axes, table, states, hidden)
    if (hidden & (states != GAP) & world.playable[states] & ~is_exit).any():
        legend["no value found"] = Patch(fc=PALE_GREY)
    legend |= _draw_landmarks(axes, world.layout, plane)
    _label_axes(axes, table, plane, heading)
    if legend:
        axes.legend(
            [*legend.values()],
            [*legend],
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            borderaxespad=4.2,
            ncols=4 if max(map(len, legend)) < 16 else 3 - (max(map(len, legend)) > 22),
            handlelength=1.2,
            columnspacing=1.2,
            fontsize=9,
        )


def _label_axes(axes: Axes, table: TableView, plane: Plane, heading: str) -> None:
    down, across = _axis_titles(table.world)
    axes.set(xlabel=across, ylabel=down)
    axes.set_title(wrapped(heading, 66))
    axes.spines[:].set_visible(False)
    pairs = zip((axes.yaxis, axes.xaxis), (plane.row_labels, plane.column_labels), strict=True)
    for size, (axis, labels) in zip(plane.states.shape, pairs, strict=True):
        if table.world.layout.is_grid:
            axis.set_ticks(range(0, size, 1 if size <= 12 else int(round_step(size / 8))))
        else:
            every = 1 + (
                max(map(len, labels), default=0) * len(labels) // 38
                if axis is axes.xaxis
                else size // 25
            )
            axis.set_ticks(range(0, len(labels), every), labels[::every])
    if wind := table.world.layout.wind:
        axes.set_xticks(range(len(wind)), map(str, wind))
        axes.set_xlabel("wind: cells pushed up in each column")


def _draw_tiles(
    figure: FigureBase, axes: Axes, table: TableView, states: Indices, hidden: Mask
) -> Legend:
    """Each tile has the colour of its value, and the sign of its best action."""
    world, values = table.world, np.ma.array(table.values[states], mask=hidden)
    known, side = values.compressed(), max(states.shape)
    # Far from a reward, values are tiny. On a linear scale they would all have one colour.
    is_log = side > 8 and len(known) and known.min() > 0 and np.median(known) < known.max() / 30
    colours = matplotlib.colormaps["viridis"].with_extremes(bad=(0, 0, 0, 0))
    image = axes.imshow(values, cmap=colours, norm=LogNorm() if is_log else None)
    legend = _draw_ground(axes, world.layout, states)
    if len(known):
        thin = 0.04 if states.shape[1] <= 2 * len(states) else 0.02
        bar = figure.colorbar(image, cax=axes.inset_axes((1 + 0.7 * thin, 0, thin, 1)))
        bar.set_label("value" if table.holds is Holds.VALUES else "probability")
        if is_log:
            bar.formatter = StrMethodFormatter("{x:g}")
            bar.minorticks_off()
    size = min(20, 128 / side if side <= 8 else 230 / side)
    for (row, column), state in np.ndenumerate(states):
        ink, text = "black", world.layout.word(int(state))
        if state in world.layout.exits:
            text = world.layout.pays(int(state)) if world.layout.exits[int(state)] else "G"
        elif not hidden[row, column]:
            greedy = table.greedy(int(state))
            text = world.spell(greedy)
            if greedy.sum() > 1 + (side <= 8):
                text, legend["actions tie"] = "+", Line2D([], [], marker="+", color="k", lw=0)
            elif greedy.any() and not (action := world.actions[greedy.argmax()]).offset:
                if len(action.name) <= 40 / side and side <= 8:
                    text = action.name
                elif action.name.split()[-1:] != [action.glyph]:
                    legend[action.name] = _sign(action.glyph)
            text += f"\n{brief(table.values[state])}" if side <= 8 else ""
            ink = ink_on(image, table.values[state])
        elif world.layout.terrain.get(int(state)) is NEVER_REACHED:
            text, legend[NEVER_REACHED.word] = "", Patch(fc=PALE_GREY)
        elif side > 8 and text:
            terrain = world.layout.terrain[int(state)]
            text = terrain.sign if terrain.kind is TileKind.GOAL else ""
        scale = 0.6 if "\n" in text or len(text) > 2 else 1
        axes.text(column, row, text, ha="center", va="center", color=ink, size=size * scale)
    if (wrong := table.costly(states) & ~hidden).any():
        rows, columns = np.nonzero(wrong)
        axes.plot(columns, rows, ms=1.25 * size, label="wrong", **_WRONG)
        legend[f"not optimal ({wrong.sum()})"] = Line2D([], [], ms=9, **_WRONG)
    if world.layout.is_grid and side <= 12:
        legend |= _draw_forbidden(axes, table, states, hidden)
    return legend


def _sign(glyph: str) -> Line2D:
    return Line2D([], [], marker=_centred(glyph), color="k", lw=0, mew=0, ms=7)


def _centred(glyph: str) -> Path:
    path = TextPath((0, 0), glyph.replace("$", r"\$"))
    return path.transformed(Affine2D().translate(*-path.get_extents().get_points().mean(axis=0)))


def _draw_forbidden(axes: Axes, table: TableView, states: Indices, hidden: Mask) -> Legend:
    """A cross at the side of the tile by which the agent may not leave."""
    forbidden = ~table.allows(states) & ~hidden[..., None]
    places = [
        place + 0.4 * np.array(action.offset)
        for number, action in enumerate(table.world.actions)
        if action.offset
        for place in np.argwhere(forbidden[..., number])
    ]
    if not places:
        return {}
    axes.plot(*np.transpose(places)[::-1], label="forbidden", **_FORBIDDEN)
    return {"move not allowed": Line2D([], [], **_FORBIDDEN)}


def _draw_ground(axes: Axes, layout: Layout, states: Indices, hazard: str = _HAZARD) -> Legend:
    """What shows where a tile has no value: hazards are darker than the rest."""
    words = {s: t.word for s, t in layout.terrain.items() if t.kind is TileKind.HAZARD}
    is_hazard = np.isin(states, [*words])
    ground = np.where(states == GAP, 0, 1 + is_hazard)
    ground[np.isin(states, [s for s, t in layout.terrain.items() if t.kind is TileKind.WALL])] = 3
    for state, pays in layout.exits.items():
        ground[states == state] = 4 + (pays < 0)
    colours = ListedColormap(["white", PALE_GREY, hazard, _WALL, _PRIZE, _PENALTY])
    axes.imshow(ground, cmap=colours, vmin=0, vmax=5, zorder=-1, interpolation="nearest")
    if layout.exits or not is_hazard.any() or max(states.shape) <= 8:
        return {}
    return {words[int(states[is_hazard][0])]: Patch(fc=hazard)}


def _draw_regions(axes: Axes, table: TableView, states: Indices, hidden: Mask) -> Legend:
    """Each tile has the colour of its action, and arrows give the mean move of each block."""
    actions, policy = table.world.actions, table.policy[states]
    inks = [COLOURS[each] for each in (0, 1, 2, 3, 5, 6)]
    shades = [0.45 + 0.55 * np.array(to_rgb(inks[n % len(inks)])) for n in range(len(actions))]
    colours = ListedColormap(shades).with_extremes(bad=(0, 0, 0, 0))
    limits: dict[str, Any] = {"vmin": -0.5, "vmax": len(actions) - 0.5}
    axes.imshow(np.ma.array(policy, mask=hidden), colours, interpolation="nearest", **limits)
    legend: Legend = {actions[n].name: Patch(fc=colours(n)) for n in np.unique(policy[~hidden])}
    legend |= _draw_ground(axes, table.world.layout, states, DARK_GREY)
    if not (table.world.layout.is_grid and legend):
        return legend
    moves = np.array([action.offset or (0, 0) for action in actions])[policy] * ~hidden[..., None]
    block = math.ceil(max(states.shape) / _ARROWS_ACROSS)
    tops, lefts = (np.arange(0, size, block) for size in states.shape)
    sums = np.add.reduceat(np.add.reduceat(moves, tops), lefts, axis=1)
    longest = max(np.linalg.norm(sums, axis=-1).max(), 1)
    down, across = (0.9 * block * sums / longest).transpose(2, 0, 1)
    ys, xs = (
        (np.r_[s[1:], n] + s - 1) / 2 for s, n in zip((tops, lefts), states.shape, strict=True)
    )
    exact: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "pivot": "middle"}
    axes.quiver(xs, ys, across, down, width=0.005, minlength=0, **exact)
    return legend | {f"mean of {block}×{block}": _sign("→")}


def _draw_landmarks(axes: Axes, layout: Layout, plane: Plane) -> Legend:
    legend: Legend = {}
    side = max(plane.states.shape)
    for row, column in np.argwhere(np.isin(plane.states, [*layout.starts, *layout.landmarks]))[:50]:
        state = int(plane.states[row, column])
        if state in layout.starts:
            axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, **_OUTLINE))
            legend["start"] = Patch(fill=False, color=RED, linewidth=2)
        if side <= 12 or side > _MOST_TILES_LABELLED:
            axes.text(column - 0.42, row - 0.42, layout.landmark(state), va="top", **_CORNER)
    if side > _MOST_TILES_LABELLED:
        legend.pop("start", None)
        goals = [s for s, terrain in layout.terrain.items() if terrain.kind is TileKind.GOAL]
        for row, column in np.argwhere(np.isin(plane.states, goals))[:50]:
            axes.text(column, row, "G", ha="right", va="bottom", **_CORNER)
    for first, second in layout.walls:
        (y, x), (dx, dy) = np.add(first, second) / 2, np.abs(np.subtract(first, second)) / 2
        axes.add_collection(LineCollection([[(x - dx, y - dy), (x + dx, y + dy)]], color="k", lw=4))
    return legend


def _axis_titles(world: World) -> tuple[str, str]:
    """Down, and across."""
    if chart := world.layout.chart:
        across = "; ".join(map(": ".join, zip(("left", "right"), chart.sections, strict=False)))
        return world.axes[0].name, f"{world.axes[1].name} ({across})"
    if arrangement_of(world):
        return "first number", "second number"
    if len(world.axes) == 1:
        return "", world.axes[0].name
    down, across_axis = usual_axes(world)
    return world.axes[down].name, world.axes[across_axis].name
