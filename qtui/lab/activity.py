"""What a session asks of whatever is on show: learning, planning or a demonstration."""

from collections import deque
from typing import NamedTuple, Protocol

from qtui.arrays import Indices, Table
from qtui.lab.scene import Scene
from qtui.planning.planner import PlanningMethod
from qtui.training.loop import UNSTEERED


class Order(NamedTuple):
    """So many episodes, or else one step."""

    episodes: int = 0
    steer: int = UNSTEERED


class Goal(NamedTuple):
    """How far a run had been taken, so that the next can be taken as far."""

    episodes: int
    running: bool
    planner: PlanningMethod | None


class Activity(Protocol):
    """It can be left to run."""

    @property
    def done(self) -> bool: ...

    def rate_at(self, speed: float) -> float: ...

    def advance(self, steps: int) -> int:
        """Spend one slice on up to so many steps, and return how many were taken."""


class Subject(Activity, Protocol):
    """It has a table of its own, and the keys drive it."""

    orders: deque[Order]

    @property
    def policy(self) -> Indices: ...

    def start(self) -> None: ...

    def carry_out_order(self) -> None: ...

    def cancel_orders(self) -> None: ...

    def take_back(self) -> bool: ...

    def note_score(self, score: float) -> None: ...

    def scene(self, optimal: Table | None) -> Scene: ...
