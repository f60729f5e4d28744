"""FrozenLake: cross the ice from S to G without falling into a hole."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from qtui.arrays import Mask
from qtui.errors import QtuiError
from qtui.settings import Setting, Values
from qtui.settings.setting import LARGEST
from qtui.settings.shared import HOLE_PENALTY, SLIPPERY
from qtui.worlds.base import DOWN, LEFT, RIGHT, UP
from qtui.worlds.grid_map import usual_step_limit
from qtui.worlds.lake_map import MAP, rows_of
from qtui.worlds.layout import GOAL, Layout, Terrain, TileKind
from qtui.worlds.spaces import Axis
from qtui.worlds.toy_text import ToyTextWorld

ICE = Setting(
    "ice",
    0.8,
    "The share of a random lake that is ice.",
    low=0.65,  # With less there is hardly ever a way across, and the search for one never ends.
    high=1,
    when=lambda values: values[MAP].startswith("random:"),
    label=" ice",
)
_TERRAIN = {"H": Terrain(TileKind.HAZARD, "hole", "H"), "G": GOAL}


class Lake(ToyTextWorld):
    family = "FrozenLake"
    ids: ClassVar = {"FrozenLake-v1": "cross the ice without falling in"}
    settings = (MAP, ICE, SLIPPERY)
    shaping: ClassVar = (HOLE_PENALTY,)
    arguments: ClassVar = {"is_slippery": "slippery", "map_name": "map", "desc": "map"}
    actions = (LEFT, DOWN, RIGHT, UP)

    def __init__(self, values: Values) -> None:
        super().__init__(values)
        self.rows = rows_of(values[MAP], values[ICE])
        self.tiles = "".join(self.rows)
        self.slippery = values[SLIPPERY]
        self.axes = (Axis("row", len(self.rows)), Axis("column", len(self.rows[0])))
        ice = "slippery" if self.slippery else "dry"
        self.title = "FrozenLake {}x{}, {}".format(*self.shape, ice)
        rewards = self.env_args.get("reward_schedule", [1, 0, 0])
        is_a_list = isinstance(rewards, list | tuple) and len(rewards) == 3
        if not (is_a_list and all(type(r) in (int, float) and abs(r) <= LARGEST for r in rewards)):
            raise QtuiError("env-arg reward_schedule takes three numbers: (goal, hole, ice).")
        self.best_reward = float(max(rewards))
        self.pays_for_the_goal_alone = "reward_schedule" not in self.env_args
        if values[MAP].startswith("random:"):
            self.how_to_ease = "More ice, such as 0.9, makes a kinder lake."

    @classmethod
    def defaults(cls, chosen: Values) -> Mapping[str, Any]:
        rows = rows_of(chosen[MAP], chosen[ICE])
        tiles = len(rows) * len(rows[0])
        return {
            "max_steps": usual_step_limit(rows),
            "mark": 1.0,
            # No tile is worth more than 1, so every untried action is tempting.
            "initial_q": 1.0,
            # Close calls on ice need a small alpha, and a large lake cannot wait for one.
            "alpha": 0.03 if tiles <= 36 else 0.05 if tiles <= 100 else 0.1,
            "episodes": 10_000 if tiles <= 16 else 20_000 if tiles <= 36 else 50_000,
        }

    @classmethod
    def settings_in(cls, args: Mapping[str, Any]) -> dict[str, Any]:
        """`desc` wins over `map_name`, and with neither Gymnasium draws a random 8x8 lake."""
        desc, name = args.get("desc"), args.get("map_name", MAP.default)
        rows = desc.astype(str).tolist() if isinstance(desc, np.ndarray) else desc
        return super().settings_in(args) | {"map": (name or "random:8") if rows is None else rows}

    @cached_property
    def layout(self) -> Layout:
        tiles = list(enumerate(self.tiles))
        terrain = {state: _TERRAIN[tile] for state, tile in tiles if tile in _TERRAIN}
        starts = {state for state, tile in tiles if tile == "S"}
        return Layout("Lake", is_grid=True, terrain=terrain, starts=starts)

    @cached_property
    def penalized(self) -> Mask:
        return np.array([tile == "H" for tile in self.tiles])

    @property
    def make_args(self) -> dict[str, Any]:
        # Lists of letters, because Gymnasium misreads one column of strings.
        desc = [list(row) for row in self.rows]
        return {**self.env_args, "desc": desc, "is_slippery": self.slippery}


WORLD = Lake
