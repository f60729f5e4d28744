"""CliffWalking: every step costs 1, and a step over the edge costs 100 and starts again."""

from collections.abc import Mapping
from typing import Any, ClassVar

from qtui.settings import Values
from qtui.settings.shared import SLIPPERY
from qtui.worlds.base import DOWN, LEFT, RIGHT, UP
from qtui.worlds.layout import GOAL, Layout, Terrain, TileKind
from qtui.worlds.spaces import Axis
from qtui.worlds.toy_text import ToyTextWorld

START, FINISH = 36, 47
FALL = -100
_EDGE = dict.fromkeys(range(START + 1, FINISH), Terrain(TileKind.HAZARD, "cliff", "×"))


class Cliff(ToyTextWorld):
    family = "CliffWalking"
    ids: ClassVar = {"CliffWalking-v1": "the short way runs along the edge"}
    settings = (SLIPPERY,)
    arguments: ClassVar = {"is_slippery": "slippery"}
    best_reward = -1.0
    actions = (UP, RIGHT, DOWN, LEFT)
    axes = (Axis("row", 4), Axis("column", 12))
    layout = Layout("Cliff", is_grid=True, terrain=_EDGE | {FINISH: GOAL}, starts=(START,))

    def __init__(self, values: Values) -> None:
        super().__init__(values)
        self.slippery = values[SLIPPERY]
        self.title = "CliffWalking, slippery" if self.slippery else "CliffWalking"

    @classmethod
    def defaults(cls, chosen: Values) -> Mapping[str, Any]:
        return {"slippery": False, "max_steps": 1000, "episodes": 2000, "mark": -20.0}

    @property
    def make_args(self) -> dict[str, Any]:
        return {**self.env_args, "is_slippery": self.slippery}

    def move_made(self, state: int, action: int, next_state: int, reward: float) -> int:
        if reward == FALL:
            return self.actions.index(RIGHT if state == START else DOWN)
        return super().move_made(state, action, next_state, reward)

    def mishap(self, reward: float) -> str:
        return "fell off the cliff" if reward == FALL else ""


WORLD = Cliff
