"""Two lots of rental cars, with up to five moved overnight (Sutton and Barto, example 4.2)."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from qtui.arrays import Indices, Table
from qtui.settings import Values
from qtui.worlds.base import Action, World
from qtui.worlds.layout import Layout
from qtui.worlds.model import Model, model_of_columns
from qtui.worlds.spaces import Axis

MOST_CARS, MOST_MOVED = 20, 5
RENT, MOVING_COST = 10, 2
REQUESTS, RETURNS = (3, 4), (3, 2)
_PLACES = MOST_CARS + 1
_START = _PLACES**2 // 2
_MOVES = np.arange(-MOST_MOVED, MOST_MOVED + 1)


class CarRental(World):
    family = "CarRental"
    ids: ClassVar = {"CarRental": "move cars overnight to the lot that will want them"}
    scales_defaults = True
    best_reward = 2.0 * MOST_CARS * RENT
    first_policy = MOST_MOVED  # move no cars, as the book begins
    axes = (Axis("first lot", _PLACES), Axis("second lot", _PLACES))
    actions = tuple(Action(str(cars), f"move {cars}") for cars in _MOVES)
    layout = Layout(family, starts=[_START], runs_upward=True)

    @classmethod
    def defaults(cls, chosen: Values) -> Mapping[str, Any]:
        return {"max_steps": 10}

    @cached_property
    def model(self) -> Model:
        """An outcome's reward is the mean over all the days that end with those cars."""
        # The cars in each lot after the move, for every state and action.
        first, second = np.indices(self.shape).reshape(2, -1, 1)
        first, second = (first - _MOVES).ravel(), (second + _MOVES).ravel()
        pairs = np.flatnonzero((first >= 0) & (second >= 0))
        chance, rent = _day(first[pairs], REQUESTS[0], RETURNS[0])
        other_chance, other_rent = _day(second[pairs], REQUESTS[1], RETURNS[1])
        rent -= MOVING_COST * abs(_MOVES[pairs % len(_MOVES), None])
        return model_of_columns(
            self.table_shape,
            pairs.repeat(_PLACES**2),
            (chance[:, :, None] * other_chance[:, None]).ravel(),
            np.tile(np.arange(_PLACES**2), len(pairs)),
            (rent[:, :, None] + other_rent[:, None]).ravel(),
            starts=[_START],
        )


def _day(mornings: Indices, requests: float, returns: float) -> tuple[Table, Table]:
    """For each morning's cars in a lot, by its cars that evening: the chance and the mean rent."""
    chance, rent = np.zeros((2, _PLACES, _PLACES))
    for cars in range(_PLACES):
        for rented, asked in enumerate(_poisson(requests, cars)):
            evening = asked * _poisson(returns, MOST_CARS - cars + rented)
            chance[cars, cars - rented :] += evening
            rent[cars, cars - rented :] += evening * rented * RENT
    np.divide(rent, chance, out=rent, where=chance > 0)
    mornings = mornings.clip(max=MOST_CARS)
    return chance[mornings], rent[mornings]


def _poisson(mean: float, most: int) -> Table:
    """The chances of 0 to `most`. The last is the chance of that many or more."""
    chances = math.exp(-mean) * np.cumprod(np.append(1, mean / np.arange(1, 60)))
    return np.append(chances[:most], chances[most:].sum())


WORLD = CarRental
