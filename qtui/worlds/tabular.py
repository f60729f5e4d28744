"""Worlds that Gymnasium describes with a transition table."""

from functools import cached_property

from qtui.errors import QtuiError
from qtui.settings import Values
from qtui.worlds.base import DOWN, LEFT, RIGHT, UP
from qtui.worlds.model import Model, model_in
from qtui.worlds.registered import RegisteredWorld

_OFFSETS = {LEFT: (0, -1), DOWN: (1, 0), RIGHT: (0, 1), UP: (-1, 0)}


class GridWorld(RegisteredWorld):
    """A world of tiles. Its first two axes are the row and the column."""

    exact = True
    has_goal = True

    def __init__(self, values: Values) -> None:
        super().__init__(values)
        for key, value in self.env_args.items():
            is_chance = key.endswith(("_rate", "_probability"))
            if is_chance and not (isinstance(value, int | float) and 0 <= value <= 1):
                raise QtuiError(f"env-arg {key} must be a number from 0 to 1, not {value!r}.")

    @cached_property
    def model(self) -> Model:
        return model_in(self.make_env().unwrapped) if self.exact else super().model

    def tile(self, state: int) -> tuple[int, int]:
        rows, columns = self.shape[:2]
        return divmod(state // (self.table_shape[0] // (rows * columns)), columns)

    def move_made(self, state: int, action: int, next_state: int, reward: float) -> int:
        (row, column), (next_row, next_column) = self.tile(state), self.tile(next_state)
        for index, move in enumerate(self.actions):
            if _OFFSETS.get(move) == (next_row - row, next_column - column):
                return index
        return action
