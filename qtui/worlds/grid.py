"""The textbooks' gridworld: walls, exits that pay, noise and wind."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from qtui.arrays import Indices
from qtui.errors import QtuiError
from qtui.settings import Setting, Values
from qtui.text import brief
from qtui.worlds.base import DOWN, LEFT, RIGHT, UP, Action, World
from qtui.worlds.grid_map import FLOOR, MAX_SIDE, START, WALL, Tiles, tiles_of, usual_step_limit
from qtui.worlds.lake_map import MAP, is_a_lake
from qtui.worlds.layout import BLOCK, Layout, Terrain, TileKind
from qtui.worlds.model import Model, model_of_columns
from qtui.worlds.spaces import Axis

USUAL_MAP = ". . . 1/. # . -1/S . . ."
_DIAGONALS = (
    Action("↙", "down-left", (1, -1)),
    Action("↘", "down-right", (1, 1)),
    Action("↗", "up-right", (-1, 1)),
    Action("↖", "up-left", (-1, -1)),
)
_SIDES = {
    4: [(1, 3), (0, 2), (1, 3), (0, 2)],
    8: [(4, 7), (4, 5), (5, 6), (6, 7), (0, 1), (1, 2), (2, 3), (0, 3)],
}
"""With 4 moves and with 8: for each action, the two that it may slip into."""


def _read_wind(raw: Any) -> str:
    words = (
        [*map(str, raw)] if isinstance(raw, list | tuple) else re.findall(r"[^\s,;\[\]]+", str(raw))
    )
    if " ".join(words).lower() in ("", "none"):
        return "none"
    if not all(re.fullmatch(r"-?\d{1,3}", word) for word in words) or len(words) > MAX_SIDE:
        raise QtuiError("wind is a whole number for each column, such as 0,0,1,2,0; or none.")
    return ",".join(str(int(word)) for word in words)


def _read_moves(raw: Any) -> int:
    if str(raw).strip() not in ("4", "8"):
        raise QtuiError(f"moves must be 4 or 8, not {str(raw)[:40]!r}.")
    return int(raw)


NOISE = Setting("noise", 0.0, "The chance of slipping, half to each side.", low=0, high=1)
STEP_REWARD = Setting(
    "step_reward", 0.0, "Paid on every move, the last included. It is part of the score."
)
EXITS = Setting(
    "exits",
    "entry",
    "entry: arriving at an exit pays and ends. action: it is a state, and leaving it pays.",
    choices=("entry", "action"),
)
WIND = Setting(
    "wind",
    "none",
    "Cells pushed up in each column, such as 0,0,1,2,0.",
    read=_read_wind,
    metavar="N,N,...",
)
MOVES = Setting("moves", 4, "4, or 8 with the diagonals.", low=4, high=8, read=_read_moves)


class Grid(World):
    family = "Grid"
    ids: ClassVar = {"grid": "a gridworld with walls, exits and wind, drawn by its map"}
    settings = (MAP, NOISE, STEP_REWARD, EXITS, WIND, MOVES)
    suggestions: ClassVar = {
        MAP.name: {
            USUAL_MAP: "two exits and a wall",
            "S . . . 1/. . . . ./. . . . .": "an open room",
            "1 . S . . . 10": "a small exit near, a large one far",
            ". . . ./S -9 -9 1": "a cliff",
        }
    }
    scales_defaults = True

    def __init__(self, values: Values) -> None:
        super().__init__(values)
        self.tiles = _tiles(values)
        if values[MAP] == MAP.default:
            self.notices.append(f'{MAP.default} is a lake, so the grid is "{USUAL_MAP}".')
        self.noise, self.step_reward = values[NOISE], values[STEP_REWARD]
        self.exits_by_action = values[EXITS] == "action"
        self.axes = (Axis("row", len(self.tiles)), Axis("column", width := len(self.tiles[0])))
        self.actions = (LEFT, DOWN, RIGHT, UP, *_DIAGONALS)[: values[MOVES]]
        self.wind = () if values[WIND] == "none" else tuple(map(int, values[WIND].split(",")))
        if self.wind and len(self.wind) != width:
            raise QtuiError(f"wind has {len(self.wind)} numbers, and the map has {width} columns.")
        self._flat = np.array(self.tiles).ravel()
        is_exit = ~np.isin(self._flat, (FLOOR, WALL, START))
        self.exits = {int(state): float(self._flat[state]) for state in np.flatnonzero(is_exit)}
        self.has_goal = bool(self.exits)
        self.best_reward = max(self.step_reward, float(self.model.reward.max()))
        self.title = "Grid {}x{}".format(*self.shape)
        if any(self.wind):
            self.title += ", windy"
        if self.noise:
            self.title += f", noise {brief(self.noise)}"

    @classmethod
    def defaults(cls, chosen: Values) -> Mapping[str, Any]:
        return {"map": USUAL_MAP, "max_steps": usual_step_limit(_tiles(chosen))}

    @cached_property
    def layout(self) -> Layout:
        terrain = dict.fromkeys(np.flatnonzero(self._flat == WALL).tolist(), BLOCK)
        if not self.exits_by_action:
            terrain |= {state: _exit(pays) for state, pays in self.exits.items()}
        starts = set(np.flatnonzero(self._flat == START).tolist())
        return Layout(
            "Grid",
            is_grid=True,
            terrain=terrain,
            starts=starts,
            exits=self.exits,
            wind=self.wind if any(self.wind) else (),
            shows_values=True,
            captions=self._captions(),
        )

    def _captions(self) -> tuple[str, str] | None:
        long, short = [], []
        if any(self.wind):
            long.append("wind ↑ by column")
            short.append("wind ↑")
        if self.noise:
            long.append(f"noise {brief(self.noise)}")
            short.append(long[-1])
        if self.step_reward:
            long.append(f"each step pays {_signed(self.step_reward)}")
            short.append(f"step {_signed(self.step_reward)}")
        return (" · ".join(long), "  ".join(short)) if long else None

    @cached_property
    def model(self) -> Model:
        """Every move has the same outcomes in the same order, which makes for the fastest step."""
        states, actions = self.table_shape
        made = np.array([(action, *sides) for action, sides in enumerate(_SIDES[actions])])
        chances = np.array([1 - self.noise, self.noise / 2, self.noise / 2])
        # `reached`, `ended`, `reward` and `chance` are by state, action and outcome.
        reached = self._reached[:, made[:, chances > 0]]
        pays, is_exit = np.zeros(states), np.zeros(states, np.bool_)
        pays[[*self.exits]], is_exit[[*self.exits]] = [*self.exits.values()], True
        ended = is_exit[reached] & (not self.exits_by_action)
        reward = self.step_reward + pays[reached] * ended
        chance = np.tile(chances[chances > 0], (states, actions, 1))
        # In a wall or an exit, every action has one outcome: it stays, and the episode ends.
        idle = np.flatnonzero(is_exit | (self._flat == WALL))
        reached[idle], ended[idle] = idle[:, None, None], True
        reward[idle] = (pays[idle] * self.exits_by_action)[:, None, None]
        chance[idle] = 0
        chance[idle, :, 0] = 1
        real = chance > 0
        starts = np.flatnonzero(self._flat == (START if START in self._flat else FLOOR))
        pairs = real.reshape(states * actions, -1).nonzero()[0]
        columns = chance[real], reached[real], reward[real], ended[real]
        return model_of_columns(self.table_shape, pairs, *columns, starts, acts_in=self.playable)

    @cached_property
    def _reached(self) -> Indices:
        """By state and the move that is made: a step, and then the wind of the column left."""
        height, width = self.shape
        is_open = np.pad((self._flat != WALL).reshape(height, width), 1)
        row, column = np.indices(self.shape).reshape(2, -1, 1).repeat(len(self.actions), axis=2)
        wind = np.array(self.wind or [0] * width).clip(-height, height)[column]
        moves = [np.array([action.offset for action in self.actions]).T]
        # The wind pushes one cell at a time, so that a wall stops it.
        moves += [(-np.sign(wind) * (abs(wind) > k), 0) for k in range(abs(wind).max())]  # type: ignore[misc]
        for down, across in moves:
            is_free = is_open[row + down + 1, column + across + 1]
            row, column = row + down * is_free, column + across * is_free
        return np.asarray(row * width + column, np.int64)

    def move_made(self, state: int, action: int, next_state: int, reward: float) -> int:
        tried = action, *(_SIDES[len(self.actions)][action] if self.noise else ())
        return next((move for move in tried if self._reached[state, move] == next_state), action)


def _tiles(values: Values) -> Tiles:
    if values[MAP] != MAP.default and is_a_lake(values[MAP]):
        raise QtuiError(
            "That map is a lake's. A grid's has . (floor), # (wall), S (start) and numbers "
            f'(exits), as in "{USUAL_MAP}".'
        )
    return tiles_of(USUAL_MAP if values[MAP] == MAP.default else values[MAP])


def _exit(pays: float) -> Terrain:
    word = f"exit {_signed(pays)}"
    if pays > 0:
        return Terrain(TileKind.GOAL, word, "+")
    return Terrain(TileKind.HAZARD, word, "-") if pays else Terrain(TileKind.UNUSED, word, "E")


def _signed(number: float) -> str:
    return f"+{brief(number)}" if number > 0 else brief(number)


WORLD = Grid
