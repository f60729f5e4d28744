"""A 5x5 floor with two tiles that throw the agent elsewhere (Sutton and Barto, example 3.5)."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

from qtui.settings import Values
from qtui.worlds.base import DOWN, LEFT, RIGHT, UP, World
from qtui.worlds.layout import Layout, Place
from qtui.worlds.model import Model, Outcome, make_model
from qtui.worlds.spaces import Axis

SIDE = 5
JUMPS = {1: (21, 10.0), 3: (13, 5.0)}
"""From a state to another, with the reward."""


class Jumps(World):
    family = "Jumps"
    ids: ClassVar = {"Jumps": "a 5x5 floor: A jumps to a for 10, and B to b for 5"}
    scales_defaults = True
    best_reward = 10.0
    axes = (Axis("row", SIDE), Axis("column", SIDE))
    actions = (LEFT, DOWN, RIGHT, UP)
    layout = Layout(
        family, is_grid=True, landmarks={1: "A", 21: "a", 3: "B", 13: "b"}, shows_values=True
    )

    @classmethod
    def defaults(cls, chosen: Values) -> Mapping[str, Any]:
        return {"max_steps": 100}

    @cached_property
    def model(self) -> Model:
        states = range(SIDE * SIDE)
        moves = [action.offset for action in self.actions if action.offset]
        outcomes = [[self._outcome(state, move)] for state in states for move in moves]
        return make_model(self.table_shape, outcomes, dict.fromkeys(states, 1 / len(states)))

    def _outcome(self, state: int, move: Place) -> Outcome:
        (row, column), (down, across) = self.place(state), move
        row, column = row + down, column + across
        is_inside = 0 <= row < SIDE and 0 <= column < SIDE
        walked = (row * SIDE + column, 0.0) if is_inside else (state, -1.0)
        return Outcome(1.0, *JUMPS.get(state, walked), False)

    def move_made(self, state: int, action: int, next_state: int, reward: float) -> int:
        return action


WORLD = Jumps
