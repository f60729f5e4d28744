"""`qtui.evaluate`: grade a table exactly, and by playing it in Gymnasium."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qtui.api.export import as_path
from qtui.api.load import read_file
from qtui.api.result import Description, Result, score_line, settings_or_default
from qtui.api.run import Run
from qtui.api.solve import Solution
from qtui.arrays import masked
from qtui.config.registry import SETTINGS, WORLD_SETTINGS
from qtui.config.settings import Settings
from qtui.errors import QtuiError, about_file
from qtui.files.tables import STOCK_MAPS, Imported, checked, world_settings
from qtui.jit import default_mode
from qtui.render.canvas import shorten
from qtui.settings import Setting, shared
from qtui.slices import finish
from qtui.text import brief
from qtui.training.scoring import Score, finding_best, rolling_out, scoring

PLAYED = Setting("episodes", 100, "Episodes to play in Gymnasium.", low=1, high=1_000_000)
Gradable = str | PathLike[str] | Run | Solution | ArrayLike


@dataclass(frozen=True, repr=False)
class Grade(Result):
    """The score of a table's greedy policy, and what it earned in so many `episodes`."""

    file: str | None
    world: str
    score: Score
    best: float | None
    mean: float
    deviation: float
    episodes: int
    score_episodes: int
    """Behind the score, if that is an estimate."""
    notices: list[str]

    @property
    def played(self) -> str:
        return f"{brief(self.mean)} ± {brief(self.deviation, 2)}"

    def to_dict(self) -> dict[str, Any]:
        """One file's entry in what `qtui eval --json` prints."""
        return {
            "file": self.file,
            "world": self.world,
            "score": self.score.value,
            "exact": self.score.exact,
            "best": self.best,
            "mean": self.mean,
            "deviation": self.deviation,
            "episodes": self.episodes,
        }

    def _describe(self) -> Description:
        score = score_line(self.score, self.best, self.score_episodes)
        played = f"Played {self.episodes:,} in Gymnasium: {self.played}"
        title = " · ".join(filter(None, (self.file, self.world)))
        return Description(title, [score, played, *self.notices])


@dataclass(frozen=True)
class Refusal:
    """Stands among the grades for a file that could not be graded."""

    file: str
    error: str

    def to_dict(self) -> dict[str, Any]:
        return {"file": self.file, "score": None, "exact": None, "best": None, "error": self.error}


def evaluate(
    table: Gradable, settings: Settings | None = None, episodes: int = PLAYED.default
) -> Grade:
    """Grade an array, a file, a run or a solution, and play it for so many `episodes`.

    One that names its world is graded on that, under any world settings chosen in `settings`.
    """
    return grade(table, settings_or_default(settings).chosen, PLAYED.parse(episodes))


def grade(table: Gradable, choices: Mapping[str, Any], episodes: int) -> Grade:
    path = as_path(table) if isinstance(table, str | PathLike) else None
    found = read_file(path, choices) if path else table
    with about_file(path) if path else nullcontext():
        imported = _imported(found, choices)
        world, seed = imported.settings.world, imported.settings[shared.SEED]
        policy, mode = masked(imported.q, world.allowed).argmax(axis=1), default_mode()
        score = finish(scoring(world, policy, seed, mode))
        earned = finish(rolling_out(world, policy, episodes, seed, mode, in_gymnasium=True))
    return Grade(
        file=str(path) if path else None,
        world=_name_of_world(imported.settings),
        score=score,
        best=finish(finding_best(world, mode)),
        mean=float(earned.mean()),
        deviation=float(earned.std()),
        episodes=episodes,
        score_episodes=world.score_episodes,
        notices=imported.notices + imported.notices_on(score.value),
    )


def _imported(table: Any, choices: Mapping[str, Any]) -> Imported:
    if isinstance(table, Imported):
        return table
    named = {}
    if isinstance(table, Run | Solution):
        own = {k: v for k, v in table.settings.chosen.items() if k in (*WORLD_SETTINGS, "seed")}
        named, table = {"env": table.settings.env, **own}, table.q
    settings = world_settings(named, choices)
    try:
        array = np.asarray(table)
    except ValueError as error:
        raise QtuiError("The table's rows are not all of one length.") from error
    if not array.ndim:
        raise QtuiError(f"A table is an array, a run or a path, not {type(table).__name__}.")
    return Imported(settings, checked(array, settings.world), [])


def _name_of_world(settings: Settings) -> str:
    """With whatever sets it apart from the usual one, so that an easier lake shows as such."""
    # A user's own world has no usual form, and may need its arguments.
    usual = settings.replace(max_steps=None, env_arg=None) if settings.world.ids else settings
    differences = [s for s in settings.differences(usual) if s.name in WORLD_SETTINGS]
    extras = [f"{s.key} {s.show(settings[s])}" for s in differences]
    if SETTINGS["map"] in settings.in_effect and settings.map not in STOCK_MAPS:
        extras.insert(0, f"map {shorten(settings.map, 30)}")
    return settings.world.title + (f" ({', '.join(extras)})" if extras else "")
