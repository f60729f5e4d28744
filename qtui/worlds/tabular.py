"""Worlds that Gymnasium describes with a transition table."""

from functools import cached_property

from qtui.errors import QtuiError
from qtui.settings import Values
from qtui.worlds.model import Model, model_in
from qtui.worlds.registered import RegisteredWorld


class GridWorld(RegisteredWorld):
    has_goal = True

    def __init__(self, values: Values) -> None:
        super().__init__(values)
        for key, value in self.env_args.items():
            is_chance = key.endswith(("_rate", "_probability"))
            if is_chance and not (isinstance(value, int | float) and 0 <= value <= 1):
                raise QtuiError(f"env-arg {key} must be a number from 0 to 1, not {value!r}.")

    @cached_property
    def model(self) -> Model:
        return super().model if self.reads_code else model_in(self.make_env().unwrapped)
