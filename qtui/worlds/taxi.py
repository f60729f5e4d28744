"""Taxi: fetch a passenger from one of four stands and drop them at another."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from gymnasium.envs.toy_text.taxi import MAP

from qtui.settings import Values
from qtui.worlds.base import DOWN, LEFT, RIGHT, UP, Action
from qtui.worlds.layout import GOAL, Layout
from qtui.worlds.model import Model
from qtui.worlds.spaces import Axis
from qtui.worlds.toy_text import ToyTextWorld

STANDS = {"R": (0, 0), "G": (0, 4), "Y": (4, 0), "B": (4, 3)}
_WALLS = [((r, c), (r, c + 1)) for r, c in np.ndindex(5, 4) if MAP[r + 1][2 * c + 2] == "|"]
_CAPTIONS = "◆ passenger: {2}   ⚑ destination: {3}", "◆ {2}  to ⚑ {3}"


class Taxi(ToyTextWorld):
    family = "Taxi"
    ids: ClassVar = {"Taxi-v4": "fetch a passenger and drop them off"}
    may_mask = True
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
        self.reads_code = bool(self.env_args.get("fickle_passenger"))
        words = {"rainy": self.env_args.get("is_rainy"), "fickle": self.reads_code}
        self.title = ", ".join(["Taxi", *(word for word, holds in words.items() if holds)])

    @classmethod
    def defaults(cls, chosen: Values) -> Mapping[str, Any]:
        return {"max_steps": 200, "episodes": 10_000, "mark": 7.5, "mask": False}

    @cached_property
    def model(self) -> Model:
        model = super().model
        if self.reads_code or not self.obeys_masks:
            return model
        env: Any = self.make_env().unwrapped
        return replace(model, allowed=np.array([*map(env.action_mask, range(500))], np.bool_))

    def state_name(self, state: int) -> str:
        row, column, passenger, destination = self.labels(state)
        return f"{row},{column} {passenger.replace('aboard', '◆')}→{destination}"

    @cached_property
    def layout(self) -> Layout:
        states, landmarks, items = np.arange(500).reshape(self.shape), {}, {}
        for stand, (letter, place) in enumerate(STANDS.items()):
            for (passenger, destination), state in np.ndenumerate(states[place]):
                landmarks[int(state)] = letter
                items[int(state)] = "◆" * (stand == passenger) + "⚑" * (stand == destination)
        delivered = states.diagonal(axis1=2, axis2=3).ravel().tolist()
        return Layout(
            "Taxi",
            is_grid=True,
            terrain=dict.fromkeys(delivered, GOAL._replace(word="delivered")),
            landmarks=landmarks,
            items=items,
            walls=_WALLS,
            captions=_CAPTIONS,
        )


WORLD = Taxi
