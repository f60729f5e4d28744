"""What the worker hands to the screen. Nothing in it changes afterwards."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from qtui.analysis.diagnose import Finding
from qtui.analysis.table_view import TableView
from qtui.arrays import Indices, Mask, Table
from qtui.config.settings import Settings
from qtui.planning.planner import LastSweep
from qtui.render.words import score_in_words
from qtui.training.history import CurveName
from qtui.training.player import AgentPath
from qtui.training.schedule import Change
from qtui.training.scoring import Score


class Notice(NamedTuple):
    text: str
    is_error: bool = False


class Curve(NamedTuple):
    xs: Indices | Table
    ys: Table
    latest: float | None = None


class Ghost(NamedTuple):
    """The curves of a run that is gone."""

    label: str
    family: str
    curves: dict[CurveName, Curve]


class Preview(NamedTuple):
    """A lake that is being edited."""

    table: TableView
    best: float | None = None


@dataclass(frozen=True)
class Scene:
    """The part of a snapshot that depends on what is being watched."""

    title: str
    progress: str
    table: TableView
    curves: dict[CurveName, Curve]
    explanation: tuple[str, str]
    unit: str = "episode"
    agent_path: AgentPath = field(default_factory=AgentPath)
    changed: Mask = field(default_factory=lambda: np.zeros((0, 0), np.bool_))
    changes: tuple[Change, ...] = ()
    last_sweep: LastSweep | None = None


@dataclass(frozen=True)
class Snapshot:
    settings: Settings
    scene: Scene
    episodes: int
    running: bool
    speed: str
    is_watchable: bool
    """Whether steps come slowly enough to follow one by one."""
    is_compiling: bool
    is_planning: bool
    score: Score | None
    score_is_stale: bool
    start_value: float | None
    """By the table on show. Only for a world that never ends, where it comes before the score."""
    best: float | None
    awaits_best: bool
    """Whether it is still being worked out. Some worlds have none."""
    finding: Finding | None
    ghosts: tuple[Ghost, ...]
    epsilon: str
    learned_model: tuple[int, list[dict[int, float]]] | None
    """A state, and the chances that the agent has counted for each action there."""
    preview: Preview | None
    notices: tuple[Notice, ...]
    standing_notice: Notice | None
    """One that no key dismisses: it goes when its cause does."""
    picture: str
    """The environment's own text picture of where the agent is."""
    selected_picture: str
    reading: tuple[str, str] | None
    """While a file or a table is being read: how far that is, and what keys do meanwhile."""

    def score_in_words(self, room: int) -> str:
        return score_in_words(self.score, self.best, room, self.awaits_best)
