"""Taxi: fetch a passenger from one of four stands and drop them at another."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from gymnasium.envs.toy_text.taxi import MAP

from qtui.settings import Values
from qtui.worlds.base import DOWN, LEFT, RIGHT, UP, Action
from qtui.worlds.spaces import Axis
from qtui.worlds.tabular import GridWorld

STANDS = {"R": (0, 0), "G": (0, 4), "Y": (4, 0), "B": (4, 3)}
WALLS_EAST_OF = frozenset(
    (row, column) for row in range(5) for column in range(4) if MAP[row + 1][2 * column + 2] == "|"
)


class Taxi(GridWorld):
    family = "Taxi"
    ids: ClassVar = {"Taxi-v4": "fetch a passenger and drop them off"}
    best_reward = 20.0
    actions = (DOWN, UP, RIGHT, LEFT, Action("P", "pick up"), Action("D", "drop off"))
    axes = (
        Axis("row", 5),
        Axis("column", 5),
        Axis("passenger", 5, names=(*STANDS, "aboard")),
        Axis("destination", 4, names=tuple(STANDS)),
    )

    def __init__(self, values: Values) -> None:
        super().__init__(values)
        # A fickle passenger changes their mind in a way that the table leaves out.
        self.exact = not self.env_args.get("fickle_passenger")
        self.through_gymnasium |= not self.exact

    @classmethod
    def defaults(cls, chosen: Values) -> Mapping[str, Any]:
        return {"max_steps": 200, "episodes": 10_000, "mark": 7.5}

    @property
    def title(self) -> str:
        return "Taxi, rainy" if self.env_args.get("is_rainy") else "Taxi"

    @cached_property
    def inert(self) -> Mapping[int, str]:
        _, _, passenger, destination = np.indices(self.shape)
        return dict.fromkeys(np.flatnonzero(passenger == destination).tolist(), "delivered")


WORLD = Taxi
