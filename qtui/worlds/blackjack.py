"""Blackjack: take cards to come closer to 21 than the dealer, without going over."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from qtui.settings import Values
from qtui.worlds.base import Action
from qtui.worlds.registered import RegisteredWorld
from qtui.worlds.spaces import Axis, Encoder, whole_number_encoder


class Blackjack(RegisteredWorld):
    family = "Blackjack"
    ids: ClassVar = {"Blackjack-v1": "hit or stick"}
    score_episodes = 5000  # One hand says very little.
    best_reward = 1.0
    actions = (Action("S", "stick"), Action("H", "hit"))
    axes = (
        Axis("sum", 32),
        Axis("dealer shows", 11, names=("0", "A", *map(str, range(2, 11)))),
        Axis("usable ace", 2, names=("no", "yes")),
    )

    def __init__(self, values: Values) -> None:
        super().__init__(values)
        self.through_gymnasium = True

    @classmethod
    def defaults(cls, chosen: Values) -> Mapping[str, Any]:
        return {
            "max_steps": 100,
            "alpha": 0.1,
            "alpha_decay": 0.00004,
            "gamma": 1.0,
            "epsilon_min": 0.1,
            "epsilon_decay": 0.00005,
            "episodes": 100_000,
            "mark": -0.07,
        }

    @property
    def title(self) -> str:
        return "Blackjack"

    @cached_property
    def inert(self) -> Mapping[int, str]:
        total, dealer, ace = np.indices(self.shape)
        never = (total < np.where(ace, 12, 4)) | (dealer == 0)
        bust = dict.fromkeys(np.flatnonzero(total > 21).tolist(), "bust")
        return bust | dict.fromkeys(np.flatnonzero(never).tolist(), "never dealt")

    @property
    def encoder(self) -> Encoder:
        return whole_number_encoder([0, 0, 0], self.shape)


WORLD = Blackjack
