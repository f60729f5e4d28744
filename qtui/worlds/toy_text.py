"""Worlds of Gymnasium's `toy_text` family, which come with a transition table."""

from functools import cached_property
from typing import Any

import numpy as np

from qtui.errors import QtuiError
from qtui.settings import Values
from qtui.worlds.model import Model, make_model
from qtui.worlds.registered import RegisteredWorld


class ToyTextWorld(RegisteredWorld):
    has_goal = True

    def __init__(self, values: Values) -> None:
        super().__init__(values)
        for key, value in self.env_args.items():
            is_chance = key.endswith(("_rate", "_probability"))
            if is_chance and not (isinstance(value, int | float) and 0 <= value <= 1):
                raise QtuiError(f"env-arg {key} must be a number from 0 to 1, not {value!r}.")

    @cached_property
    def model(self) -> Model:
        return super().model if self.reads_code else _model_in(self.make_env().unwrapped)


def _model_in(env: Any) -> Model:
    """The table `P` of one of Gymnasium's own environments."""
    listed = (row for state in range(len(env.P)) for _, row in sorted(env.P[state].items()))
    chances = env.initial_state_distrib
    starts = {int(state): chances[state] for state in np.flatnonzero(chances)}
    return make_model((len(env.P), len(env.P[0])), listed, starts)
