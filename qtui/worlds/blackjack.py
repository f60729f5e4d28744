"""Blackjack: take cards to come closer to 21 than the dealer, without going over."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from qtui.settings import Values
from qtui.settings.shared import ENGINE
from qtui.worlds.base import Action
from qtui.worlds.blackjack_rules import blackjack_model
from qtui.worlds.layout import GAP, Chart, Layout, Plane, Terrain, TileKind
from qtui.worlds.model import Model
from qtui.worlds.registered import RegisteredWorld
from qtui.worlds.spaces import Axis, Encoder, whole_number_encoder


class Blackjack(RegisteredWorld):
    family = title = "Blackjack"
    ids: ClassVar = {"Blackjack-v1": "hit or stick"}
    best_reward = 1.0
    actions = (Action("S", "stick"), Action("H", "hit"))
    axes = (
        Axis("sum", 32),
        Axis("dealer shows", 11, names=("0", "A", *map(str, range(2, 11)))),
        Axis("usable ace", 2, names=("no", "yes")),
    )

    @classmethod
    def defaults(cls, chosen: Values) -> Mapping[str, Any]:
        usual = {"max_steps": 100, "alpha": 0.1, "gamma": 1.0, "epsilon_min": 0.1, "mark": 1.0}
        # One hand says very little, so it takes many; but Gymnasium is slow to deal them.
        if chosen[ENGINE] == "gymnasium":
            pace = {"alpha_decay": 4e-5, "epsilon_decay": 5e-5, "episodes": 100_000}
        else:
            pace = {"alpha_decay": 2e-5, "epsilon_decay": 2e-5, "episodes": 200_000}
        return usual | pace

    @cached_property
    def model(self) -> Model:
        return blackjack_model(bool(self.env_args.get("sab")), bool(self.env_args.get("natural")))

    def state_name(self, state: int) -> str:
        total, dealer, ace = self.labels(state)
        return f"{'soft' if ace == 'yes' else 'hard'} {total} v {dealer}"

    @cached_property
    def layout(self) -> Layout:
        """Sums down the side, the dealer's card along the top; hard hands beside soft ones."""
        total, dealer, ace = np.indices(self.shape)
        hands = np.arange(total.size).reshape(self.shape)
        never = (total < np.where(ace, 12, 4)) | (dealer == 0)
        terrain = dict.fromkeys(hands[total > 21].tolist(), Terrain(TileKind.HAZARD, "bust", "×"))
        terrain |= dict.fromkeys(
            hands[never].tolist(), Terrain(TileKind.UNUSED, "never dealt", " ")
        )
        # Sums from 21 down to 4, and dealer's cards from the ace up.
        hard, soft = np.where(never, GAP, hands)[21:3:-1, 1:].transpose(2, 0, 1)
        states = np.hstack([hard, np.full((len(hard), 1), GAP), soft])
        plane = Plane(states, tuple(map(str, range(21, 3, -1))), (*"A23456789T", "", *"A23456789T"))
        heading = "Policy by sum and dealer's card; on the right, with a usable ace"
        chart = Chart(plane, heading, int(hands[16, 10, 0]), ("no ace", "usable ace"))
        return Layout("Blackjack", terrain=terrain, chart=chart)

    @property
    def encoder(self) -> Encoder:
        return whole_number_encoder([0, 0, 0], self.shape)


WORLD = Blackjack
