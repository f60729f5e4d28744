"""The geometry of a diagram: a box for each state, and curves that keep clear of the boxes."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from qtui.analysis.arrangement import arrangement_of, links_of
from qtui.arrays import Table
from qtui.render.braille import braille
from qtui.render.process_view import Box
from qtui.worlds import World
from qtui.worlds.layout import GAP

Cell = tuple[int, int]
_BENDS = (0.0, 0.12, 0.22, -0.12, 0.35, -0.22, 0.5, -0.35, -0.5)


class Route(NamedTuple):
    solid: dict[Cell, str]
    """In order, from where it leaves to its arrowhead."""
    dotted: dict[Cell, str]


class Routes(NamedTuple):
    boxes: dict[int, Box]
    routes: dict[tuple[int, int], Route]


@lru_cache(maxsize=4)
def routes_of(world: World, width: int, height: int) -> Routes | None:
    """None if there is no room for a diagram."""
    if not (boxes := _boxes(world, width, height)):
        return None
    cost, routes = np.zeros((width, height)), {}
    for box in boxes.values():
        cost[box.x : box.x + box.width, box.y : box.y + box.height] = 30
    links = [(first, second) for first, second in links_of(world).tolist()]
    for first, second in sorted(links, key=lambda link: link[0] != link[1]):
        if first == second:
            route = _loop(boxes[first], height)
        else:
            route = _curve(boxes[first], boxes[second], cost, (second, first) in links)
        routes[first, second] = route
        for x, y in route.solid:
            cost[x, y] += 8 if first == second else 0.5
        cost[x, y] += 6  # arrowheads are not to hide each other
    return Routes(boxes, routes)


def _boxes(world: World, width: int, height: int) -> dict[int, Box]:
    arrangement = arrangement_of(world)
    assert arrangement
    rows = [row[row != GAP].tolist() for row in arrangement.plane.states]
    across = max(map(len, rows))
    if height < 3 * len(rows) + 1 or width < 7 * across:
        return {}
    margin = 1 + (height >= 5 * len(rows))  # a line for loops, and one for their labels
    room = height - margin * (1 + bool(world.playable[rows[-1]].any()))  # an ending has no loop
    tall = max(room // (2 * len(rows) - 1), 2)
    framed = 4 + (len(world.actions) > 1)  # a frame is not to take the room of a word
    tall = framed if tall >= framed and width > 40 else min(tall, 3)
    longest = max(map(cell_len, (*world.layout.names, *(each.name for each in world.actions))))
    wide = min(
        max(longest + 4, 9 if width <= 40 else 14), width * 2 // (3 * across) + (across > 2), 18
    )
    side = (width - wide) // 12 * (width > 40)
    boxes = {}
    for number, row in enumerate(rows):
        down = number / (len(rows) - 1) if rows[1:] else 0.5
        is_inset = len(rows) > 2 and down in (0, 1) and (len(row) == 2 or width > 40)
        left = side + (width - wide) // (7 if len(row) == 2 else 12) * is_inset
        for column, state in enumerate(row):
            along = column / (len(row) - 1) if row[1:] else 0.5
            x, y = left + along * (width - wide - 2 * left), down * (room - tall)
            is_alone = not row[1:] and number  # it would leave the rest of its row empty
            size = min(max(wide, cell_len(world.layout.names[state]) + 2), 18) if is_alone else wide
            boxes[state] = Box(round(x - (size - wide) / 2), margin + round(y), size, tall)
    return boxes


def _loop(box: Box, height: int) -> Route:
    """On the side of its box that faces outwards."""
    is_below = box.y > height / 2
    y, arm = box.y + box.height if is_below else box.y - 1, 1 + (box.width > 10)
    x, corners = box.x + box.width // 2 - arm - 1, "╰╯" if is_below else "╭╮"

    def cells(line: str) -> dict[Cell, str]:
        text = corners[0] + line * (2 * arm + 1) + corners[1]
        found = {(x + step, y): char for step, char in enumerate(text) if step != arm + 1}
        return found | {(x + arm + 1, y): "◂"}

    return Route(cells("─"), cells("╌"))


def _curve(start: Box, end: Box, cost: Table, has_return: bool) -> Route:
    """The bend that crosses the least. A pair that leads both ways prefers not to be straight."""

    def price(points: Table) -> float:
        cells = np.floor(points).astype(int)
        if not len(cells) or (cells < 0).any() or (cells >= cost.shape).any():
            return np.inf
        return float(cost[tuple(np.unique(cells, axis=0).T)].sum() + cost[tuple(cells[-1])])

    curves = [_bent(start, end, bend) for bend in _BENDS[has_return:] + _BENDS[:has_return]]
    points = min(enumerate(curves), key=lambda each: price(each[1]) + 0.7 * each[0])[1]
    if not len(points):
        points = np.array([[end.x, end.y]], float)
    x, y = np.floor(points[-1]).astype(int).tolist()
    head = "▾" if y < end.y else "▴" if y >= end.y + end.height else "▸" if x < end.x else "◂"
    run = np.abs(np.diff(points * (2, 4), axis=0, prepend=points[:1] * (2, 4))).max(axis=1).cumsum()
    solid, dotted = (
        {cell: char for cell, char in braille(points[kept]).items() if cell != (x, y)}
        | {(x, y): head}
        for kept in (np.unique(run // step, return_index=True)[1] for step in (1, 3))
    )
    return Route(solid, dotted)


def _bent(start: Box, end: Box, bend: float) -> Table:
    """Points from one box to the other. A cell is twice as tall as it is wide."""
    first, last = (np.array([b.x + b.width / 2, b.y + b.height / 2]) for b in (start, end))
    across, down = last - first
    middle = (first + last) / 2 + bend * np.array([2 * down, -across / 2])
    t = np.linspace(0, 1, 8 + int(4 * abs(across) + 8 * abs(down)))[:, None]
    points = (1 - t) ** 2 * first + 2 * t * (1 - t) * middle + t**2 * last + 1e-6
    for box in (start, end):
        points = points[((points < box[:2]) | (points >= np.add(box[:2], box[2:]))).any(axis=1)]
    return np.asarray(points)
