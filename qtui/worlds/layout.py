"""How a world looks, as plain data. The terminal and the figures both draw from it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from qtui.arrays import Indices
from qtui.text import abbreviate

GAP = -1
Place = tuple[int, int]
"""A row and a column."""


class TileKind(Enum):
    GOAL = auto()
    HAZARD = auto()
    WALL = auto()
    UNUSED = auto()
    """Neither good nor bad: a plain ending, or a state that never comes up."""


class Terrain(NamedTuple):
    """A tile on which the agent never acts."""

    kind: TileKind
    word: str
    sign: str
    """One character, for where the word does not fit."""


GOAL = Terrain(TileKind.GOAL, "goal", "G")
END = Terrain(TileKind.UNUSED, "end", "E")
BLOCK = Terrain(TileKind.WALL, "wall", "#")
NEVER_REACHED = Terrain(TileKind.UNUSED, "never reached", " ")


@dataclass(frozen=True)
class Plane:
    states: Indices
    """The state on each tile, or GAP."""
    row_labels: tuple[str, ...] = ()
    column_labels: tuple[str, ...] = ()

    def find(self, state: int | None) -> Place | None:
        places = np.flatnonzero(self.states == state).tolist() if state is not None else []
        return divmod(places[0], self.states.shape[1]) if places else None

    def moved(self, state: int, down: int, across: int) -> int:
        """The next state in a direction, over any gap; the same one at the edge."""
        row, column = self.find(state) or (0, 0)
        rows, columns = self.states.shape
        while 0 <= (row := row + down) < rows and 0 <= (column := column + across) < columns:
            if self.states[row, column] != GAP:
                return int(self.states[row, column])
        return state


class Chart(NamedTuple):
    """All the states, arranged by hand and not by two axes."""

    plane: Plane
    heading: str
    first_state: int
    sections: tuple[str, ...] = ()
    """Captions for equal parts of its width."""


class Track(NamedTuple):
    """For a cart with a pole, whose body is its position, speed, angle and spin."""

    end: float
    fallen_angle: float


class Hill(NamedTuple):
    """For a car, whose body starts with its position. The height is sin(waves × position)."""

    ends: tuple[float, float]
    waves: float
    start: float
    flag: float


@dataclass(frozen=True)
class Layout:
    title: str
    """Of the world's panel."""
    is_grid: bool = False
    """Whether the first two axes are the row and column of a floor that the agent walks on."""
    terrain: Mapping[int, Terrain] = field(default_factory=dict)
    starts: Collection[int] = ()
    landmarks: Mapping[int, str] = field(default_factory=dict)
    """By state, a letter for the corner of its tile."""
    items: Mapping[int, str] = field(default_factory=dict)
    """By state, signs for what lies beside the landmark."""
    walls: Collection[tuple[Place, Place]] = ()
    """Each stands between two neighbours on the grid."""
    exits: Mapping[int, float] = field(default_factory=dict)
    """By state, what an exit pays. It is terrain too, unless it has to be left by an action."""
    wind: tuple[int, ...] = ()
    """For each column, the cells by which it pushes up."""
    shows_values: bool = False
    """Whether a tile's value comes before those of its actions, as in a textbook's grid."""
    runs_upward: bool = False
    """Whether the first row is at the bottom, as on a graph."""
    names: Sequence[str] = ()
    """For each state, where the user has named them."""
    captions: tuple[str, str] | None = None
    """A long one and a short one. {0} is the label of the state's place on axis 0."""
    chart: Chart | None = None
    scenery: Track | Hill | None = None

    @property
    def has_fixed_axes(self) -> bool:
        return self.is_grid or self.chart is not None

    def word(self, state: int) -> str:
        return self.terrain[state].word if state in self.terrain else ""

    def pays(self, state: int) -> str:
        """The number on an exit."""
        return f"{'+' * (self.exits[state] > 0)}{abbreviate(self.exits[state])}"

    def landmark(self, state: int) -> str:
        return self.landmarks.get(state, "S" * (state in self.starts))
