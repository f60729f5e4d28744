"""A plane of states as coloured tiles, with arrows, the agent and the cursor."""

from dataclasses import dataclass, field
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from qtui.arrays import Indices, Mask
from qtui.render.canvas import Canvas
from qtui.render.layers import ERROR, Layer
from qtui.render.scroll import scrolled
from qtui.render.tile_maker import TileMaker
from qtui.render.tiles import COSTLY, draw_tile, shows_every_action
from qtui.training.player import AgentPath
from qtui.worlds import World
from qtui.worlds.layout import GAP, Place, Plane

_TALLEST_TILE = 9
_MOST_MARKS = 6


class Placing(NamedTuple):
    """Where the tiles went, so that a click can be traced back to a state."""

    left: int
    top: int
    width: int
    height: int
    states: Indices
    origin: tuple[int, int]
    more: str = ""
    """Arrows towards what is out of view."""
    marks: str = ""
    """How many of the costly arrows are marked, if not all."""

    def corner(self, place: Place) -> tuple[int, int]:
        """The x and y of a tile of the whole plane."""
        row, column = place[0] - self.origin[0], place[1] - self.origin[1]
        return self.left + column * self.width, self.top + row * self.height

    def state_at(self, x: int, y: int) -> int | None:
        row, column = (y - self.top) // self.height, (x - self.left) // self.width
        inside = 0 <= row < len(self.states) and 0 <= column < self.states.shape[1]
        return int(self.states[row, column]) if inside and self.states[row, column] != GAP else None


@dataclass(frozen=True)
class Board:
    layer: Layer
    plane: Plane
    agent_path: AgentPath = field(default_factory=AgentPath)
    cursor: int | None = None
    keep_in_view: int | None = None
    origin: tuple[int, int] = (0, 0)
    """The first row and column that were in view last time."""

    @property
    def world(self) -> World:
        return self.layer.table.world

    @property
    def _sections(self) -> tuple[str, ...]:
        return self.world.layout.chart.sections if self.world.layout.chart else ()

    def draw(self, canvas: Canvas) -> Placing:
        placing = self.place(canvas)
        width, height = placing.width, placing.height
        layout = self.world.layout
        gap_y = int(height >= 4 or (height == 3 and not shows_every_action(width, height)))
        gap_y |= height > 1 and any(first[0] != second[0] for first, second in layout.walls)
        gap_x = 1 if gap_y or (layout.walls and width > 1) else 0
        size = width - gap_x, height - gap_y
        states = placing.states[placing.states != GAP]
        costly, marks = self._costly_to_mark(states, height)
        maker = TileMaker(
            self.layer, self.agent_path, self.cursor, canvas.palette, size, bool(gap_y)
        )
        for (row, column), tile in maker.tiles(placing.states, costly):
            x, y = placing.left + column * width, placing.top + row * height
            draw_tile(canvas, x, y, *size, tile, has_gap=bool(gap_x))
            if gap_x and not gap_y:  # only a wall is to look like one
                canvas.part(x + size[0], y, 1, height).fill(tile.paper)
            if gap_y and tile.paper:
                canvas.put(x, y + size[1], "▀" * size[0], tile.paper)
        if gap_y and layout.shows_values and not canvas.palette.has_colour:
            _draw_rules(canvas, placing)
        for wall in layout.walls if gap_x else ():
            _draw_wall(canvas, placing, *sorted(wall))
        if gap_y and layout.is_grid:
            self._draw_path(canvas, placing)
        self._draw_labels(canvas, placing)
        _draw_wind(canvas, placing, layout.wind, size[0])
        return placing._replace(marks=marks)

    def _costly_to_mark(self, states: Indices, tile_height: int) -> tuple[Mask, str]:
        """Which of these states get a mark, and a note if some are left out.

        On tiles of one line, many marks would hide the arrows. The error layer shows them all.
        """
        costly = self.layer.costly(states)
        is_crowded = tile_height == 1 and self.world.layout.is_grid and costly.sum() > _MOST_MARKS
        if not is_crowded or self.layer.name == ERROR:
            return costly, ""
        note = f"{COSTLY} {_MOST_MARKS} of {costly.sum()}"
        losses = np.where(costly, self.layer.table.losses(states), 0)
        costly[np.argsort(-losses, kind="stable")[_MOST_MARKS:]] = False
        return costly, note

    def place(self, canvas: Canvas) -> Placing:
        """Choose the size of the tiles, and which of them are in view."""
        plane, (rows, columns) = self.plane, self.plane.states.shape
        margin = max(map(len, plane.row_labels), default=-1) + 1
        if columns + margin > canvas.width and margin > 3:
            margin = 0  # the tiles need the room more than their labels do
        heading = int(bool(plane.column_labels))
        layout = self.world.layout
        room_x = max(canvas.width - margin, 1)
        room_y = max(canvas.height - heading - bool(layout.wind or self._sections), 1)
        width, height = _tile_size(room_x // columns, room_y // rows, bool(heading))
        if (longest := max(len(action.glyph) for action in self.world.actions)) > 1:
            is_tight = self.cursor is None and width == longest + 1  # no brackets need the room
            width = max(width, min(longest + 2 - is_tight, room_x))
            if width <= longest + 2:  # a taller tile has a gap, and no room for the cursor
                height = min(height, 2)
        if width < 6 and any(len(layout.pays(state)) >= width for state in layout.exits):
            height = min(height, 2)  # an exit's number needs the room more than a gap does
        shown = min(rows, room_y // height), min(columns, room_x // width)
        focus = plane.find(self.keep_in_view) or self.origin
        top = scrolled(self.origin[0], focus[0], shown[0], rows, centre=True)
        left = scrolled(self.origin[1], focus[1], shown[1], columns, centre=True)
        hidden = left, rows - top - shown[0], top, columns - left - shown[1]
        return Placing(
            left=margin + (room_x - shown[1] * width + (height >= 3)) // 2,
            top=heading + (room_y - shown[0] * height) // 2,
            width=width,
            height=height,
            states=plane.states[top : top + shown[0], left : left + shown[1]],
            origin=(top, left),
            more="".join(compress("←↓↑→", hidden)),
        )

    def _draw_path(self, canvas: Canvas, placing: Placing) -> None:
        """Bridge the gaps that the agent crossed."""
        world, width, height = self.world, placing.width, placing.height
        for move in set(pairwise(self.agent_path.path)):
            first, second = sorted(map(world.place, move))
            x, y = placing.corner(first)
            if second == (first[0], first[1] + 1):
                canvas.put(x + width - 1, y + (height - 2) // 2, "█", canvas.palette.accent)
            elif second == (first[0] + 1, first[1]):
                canvas.put(x + (width - 2) // 2, y + height - 1, "█", canvas.palette.accent)

    def _draw_labels(self, canvas: Canvas, placing: Placing) -> None:
        (top, left), (rows, columns) = placing.origin, placing.states.shape
        ink = canvas.palette.muted
        for row, label in enumerate(self.plane.row_labels[top : top + rows]):
            y = placing.top + row * placing.height + max(placing.height - 2, 0) // 2
            if placing.left > max(map(len, self.plane.row_labels)):
                canvas.put(placing.left - len(label) - 1, y, label, ink)
        for index, section in enumerate(self._sections):
            width = (columns + 1) // len(self._sections) * placing.width  # with the gap after it
            x, y = placing.left + index * width, placing.top + rows * placing.height
            canvas.put(x + (width - placing.width - len(section)) // 2, y, section, ink)
        labels = self.plane.column_labels[left : left + columns]
        line = canvas.part(placing.left, placing.top - 1, columns * placing.width, 1)
        longest = max(map(len, labels), default=0)
        if longest > 1 and longest >= placing.width:
            line.put(0, 0, labels[0], ink)
            line.align("right", 0, labels[-1], ink)
            return
        for column, label in enumerate(labels):
            line.put(column * placing.width + (placing.width - len(label)) // 2, 0, label, ink)


def _tile_size(width: int, height: int, is_a_chart: bool) -> tuple[int, int]:
    """The largest that fits and is not far from square: a cell is twice as tall as it is wide."""
    height = max(min(height, (width + 2) // 2, _TALLEST_TILE), 1)
    widest = 4 * height if height > 2 else 3 * height + (3 if is_a_chart else 1)
    width = max(min(width, widest), 1)
    # An even width leaves, less the gap, a middle column for the arrow.
    return width - width % 2 if width > 6 else width, height


def _draw_rules(canvas: Canvas, placing: Placing) -> None:
    """Lines in the gaps, for where no colour shows the tiles' edges."""
    (rows, columns), width, height = placing.states.shape, placing.width, placing.height
    area = canvas.part(placing.left, placing.top, columns * width - 1, rows * height - 1)
    for y in range(area.height):
        is_rule = y % height == height - 1
        area.put(0, y, "─" * area.width * is_rule)
        for x in range(width - 1, area.width, width):
            area.put(x, y, "┼" if is_rule else "│")


def _draw_wind(canvas: Canvas, placing: Placing, wind: tuple[int, ...], width: int) -> None:
    """Its strength under each column."""
    (rows, columns), palette = placing.states.shape, canvas.palette
    for column, push in enumerate(wind[placing.origin[1] :][:columns]):
        arrow = "↑" if push > 0 else "↓" if push else ""
        forms = f"{arrow}{abs(push)}", str(push), arrow
        text = next(form for form in forms if len(form) <= width - (width == 2 and push > 0))
        x, y = placing.left + column * placing.width, placing.top + rows * placing.height
        canvas.put(x + (width - len(text)) // 2, y, text, palette.key if push else palette.muted)


def _draw_wall(canvas: Canvas, placing: Placing, first: Place, second: Place) -> None:
    """Along the right or the bottom of the first tile."""
    (x, y), width, height = placing.corner(first), placing.width, placing.height
    if first[0] == second[0]:
        for line in range(height):
            canvas.put(x + width - 1, y + line, "┃", attrs="bold")
    elif height > 1:
        canvas.put(x, y + height - 1, "━" * (width - 1), attrs="bold")
