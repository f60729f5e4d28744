"""What each tile of a board shows: its colours, its arrows and its number."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from qtui.arrays import Indices, Mask
from qtui.render.layers import Layer
from qtui.render.palette import Palette
from qtui.render.tiles import UNVISITED, WALL, Tile, shows_every_action
from qtui.training.player import AgentPath
from qtui.worlds.layout import GAP, Terrain, TileKind

_MOST_FLOOR = 150
"""Among more tiles than this, a bright floor would outshine the few that are visited."""


@dataclass(frozen=True)
class TileMaker:
    layer: Layer
    agent_path: AgentPath
    cursor: int | None
    palette: Palette
    size: tuple[int, int]
    """A tile's width and height."""
    has_gaps: bool

    def tiles(self, in_view: Indices, costly: Mask) -> Iterator[tuple[list[int], Tile]]:
        """The row and column, and the tile, of each state in view."""
        layer, palette, world = self.layer, self.palette, self.layer.table.world
        layout, agent = world.layout, self.agent_path.state
        places, states = np.argwhere(in_view != GAP), in_view[in_view != GAP]
        path = set(self.agent_path.path) if layout.is_grid else ()
        has_floor = layout.is_grid and len(states) <= _MOST_FLOOR

        @cache
        def tile_of(
            state: int,
            terrain: Terrain | None,
            known: bool,
            greedy: tuple[bool, ...],
            number: float | None,
            is_costly: bool,
            shade: str,
            is_odd: int,
        ) -> Tile:
            if state in layout.exits:
                tile, is_costly = self._exit(state, None if terrain else number), False
            elif terrain:
                tile = self._terrain(state, terrain)
            elif known:
                ink, arrows = palette.ink_on(shade), world.spell(greedy)
                tile = Tile(state, shade, ink, arrows, number=number, around=self._around(state))
            else:
                tile = self._unvisited(state, has_floor, is_odd, number)
            return tile._replace(
                badge=layout.landmark(state) + layout.items.get(state, ""),
                costly=is_costly,
                selected=state == self.cursor,
                has_agent=state == agent,
                on_path=state in path,
                shows_value=layout.shows_values,
            )

        shown, numbers = states, layer.by_state[states]
        if self.size[1] == 1:
            # Such a tile shows neither its state nor its number. With those blanked, thousands of
            # tiles are alike, and the cache makes each kind once.
            special = *layout.exits, *layout.starts, *layout.landmarks, *layout.items, *path
            is_special = np.isin(states, (*special, self.cursor or 0, agent or 0))
            shown, numbers = np.where(is_special, states, GAP), np.zeros(len(states))
        elif self.size[0] < 5 and max(map(abs, layer.limits)) >= 10 and not layout.shows_values:
            numbers = np.rint(numbers.clip(-1e15, 1e15)).astype(int)  # 9.6 beside 11 is ragged
        tiles = map(
            tile_of,
            shown.tolist(),
            map(layout.terrain.get, states.tolist()),
            layer.known[states].tolist(),
            map(tuple, layer.arrows(states).tolist()),
            numbers.tolist(),
            costly.tolist(),
            palette.shades(layer.shares(states)),
            (places.sum(axis=1) % 2).tolist(),
        )
        return zip(places.tolist(), tiles, strict=True)

    def _exit(self, state: int, number: float | None) -> Tile:
        palette, world = self.palette, self.layer.table.world
        exits = world.layout.exits
        paper, sign = (palette.bad, "X") if exits[state] < 0 else (palette.prize, "G")
        ink, text = palette.ink_on(paper), world.layout.pays(state) if exits[state] else "GOAL"
        # Numbers that fill their tiles would run together, so every other one drops a line.
        is_tight = len(text) == self.size[0] and not self.has_gaps
        has_neighbour = state - 1 in exits or state + 1 in exits
        is_lowered = is_tight and has_neighbour and world.place(state)[1] % 2 == 0
        if is_lowered:
            paper = palette.tint(paper, 0.85) or paper
        return Tile(state, paper, ink, text, sign, number, is_exit=True, is_lowered=is_lowered)

    def _terrain(self, state: int, terrain: Terrain) -> Tile:
        palette = self.palette
        if terrain.kind is TileKind.WALL:
            return Tile(state, palette.faint, palette.muted, WALL, WALL)
        if terrain.kind is TileKind.GOAL:
            paper = palette.ramp[-1]
            return Tile(state, paper, palette.ink_on(paper), "GOAL", terrain.sign)
        return Tile(state, palette.hole, palette.hole_ink, terrain.word, terrain.sign)

    def _unvisited(self, state: int, has_floor: bool, is_odd: int, number: float | None) -> Tile:
        palette, layout = self.palette, self.layer.table.world.layout
        paper = palette.floor if has_floor else palette.unvisited
        ink = palette.text if paper == palette.floor else palette.muted
        if is_odd and not self.has_gaps:  # tiles that are all alike would run together
            paper = palette.tint(paper, 0.8) or paper
        # The textbooks show a grid's zeros. Any other initial value is given once, at the cursor.
        is_shown = layout.shows_values and (not number or state == self.cursor)
        return Tile(state, paper, ink, UNVISITED, number=number if is_shown else None)

    def _around(self, state: int) -> tuple[tuple[str, float | None], ...]:
        """Each action's glyph and number, if the tile has room for them."""
        world = self.layer.table.world
        has_room = world.layout.is_grid and shows_every_action(*self.size)
        if world.layout.shows_values:
            has_room &= self.size[1] >= 5 and len(world.actions) == 4
        if not has_room:
            return ()
        glyphs = (action.glyph for action in world.actions)
        return tuple(zip(glyphs, self.layer.sides(state), strict=True))
