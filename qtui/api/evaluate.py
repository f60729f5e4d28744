"""`qtui.evaluate`: grade a table exactly, and by playing it in Gymnasium."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from qtui.agents.base import Holds
from qtui.analysis.mix_up import MixUp, mix_up_of_policy, mix_up_of_values
from qtui.api.export import as_path
from qtui.api.load import read_file
from qtui.api.result import Description, Result, score_line, settings_or_default
from qtui.api.run import Run
from qtui.api.solve import Solution
from qtui.arrays import Mask, Table, masked
from qtui.config.registry import SETTINGS, WORLD_SETTINGS
from qtui.config.settings import Settings
from qtui.errors import about_file
from qtui.files.tables import STOCK_MAPS, Imported, table_from, world_settings
from qtui.jit import default_mode
from qtui.planning.evaluation import certain
from qtui.planning.planner import PROBLEM
from qtui.render.canvas import shorten
from qtui.settings import Setting, shared
from qtui.slices import finish
from qtui.text import brief, counted
from qtui.training.optimum import Problem, optimum_of
from qtui.training.scoring import Score, finding_best, rolling_out, scoring
from qtui.worlds import World

PLAYED = Setting("episodes", 100, "Episodes to play in Gymnasium.", low=0, high=1_000_000)
Gradable = str | PathLike[str] | Run | Solution | ArrayLike | Mapping[Any, Any]
_MOST_NAMED = 3


@dataclass(frozen=True, repr=False)
class Grade(Result):
    """A table's score, how it compares with the optimal one, and what it earned in `episodes`."""

    file: str | None
    world: str
    score: Score
    best: float | None
    mean: float | None
    deviation: float | None
    episodes: int
    score_episodes: int
    """How many episodes the score rests on, if it is an estimate."""
    problem: Problem
    value_error: float | None
    """The largest difference from the optimal Q. None without values, or an optimal table."""
    costly_states: list[int] | None
    """The states whose action loses value. None without an optimal table."""
    costliest: list[str]
    """The first few of them in words, the greatest loss first."""
    optimal_for: MixUp | None
    notices: list[str]

    @property
    def gamma(self) -> float:
        return self.problem.gamma

    @property
    def basis(self) -> str:
        """What the optimal table was worked out for."""
        chosen = zip(PROBLEM, self.problem, strict=True)
        return ", ".join(f"{s.key} {brief(v, 6)}" for s, v in chosen if v or s is shared.GAMMA)

    @property
    def played(self) -> str:
        if self.mean is None or self.deviation is None:
            return ""
        return f"{brief(self.mean)} ± {brief(self.deviation, 2)}"

    @property
    def verdict(self) -> list[str]:
        """A line, if the table is for another gamma or the other ice."""
        return [self.optimal_for.sentence(self.gamma)] if self.optimal_for else []

    def result_lines(self) -> list[str]:
        lines = [score_line(self.score, self.best, self.score_episodes)]
        if self.episodes:
            lines.append(f"Played {self.episodes:,} in Gymnasium: {self.played}")
        if self.value_error is not None:
            error = brief(round(self.value_error, 6))
            lines.append(f"At {self.basis}, the largest error in a value is {error}.")
        if self.costly_states:
            states = counted(len(self.costly_states), "state")
            most = ", most of all" if len(self.costly_states) > len(self.costliest) else ""
            lines.append(f"At {self.basis}, the action loses value in {states}{most}:")
            lines += [f"  {words}" for words in self.costliest]
        elif self.costly_states is not None:
            lines.append(f"At {self.basis}, every action is optimal.")
        return lines + self.verdict

    def to_dict(self) -> dict[str, Any]:
        """One file's entry in what `qtui eval --json` prints."""
        return {
            "file": self.file,
            "world": self.world,
            "gamma": self.gamma,
            "score": self.score.value,
            "exact": self.score.exact,
            "best": self.best,
            "value_error": self.value_error,
            "costly_states": self.costly_states,
            "optimal_for": self.optimal_for and self.optimal_for._asdict(),
            "mean": self.mean,
            "deviation": self.deviation,
            "episodes": self.episodes,
        }

    def _describe(self) -> Description:
        title = " · ".join(filter(None, (self.file, self.world)))
        return Description(title, [*self.result_lines(), *self.notices])


@dataclass(frozen=True)
class Refusal:
    """In place of a `Grade`, for a file that could not be graded."""

    file: str
    error: str
    is_stray: bool = False
    """Whether it was only found in a folder, with an extension that no table has."""

    def to_dict(self) -> dict[str, Any]:
        unknown = dict.fromkeys(("score", "exact", "best", "value_error", "costly_states"))
        return {"file": self.file, **unknown, "error": self.error}


class _Entry(NamedTuple):
    """A table, with all that its grade depends on."""

    table: Imported
    problem: Problem
    allowed: Mask | None
    holds_values: bool


def evaluate(
    table: Gradable, settings: Settings | None = None, episodes: int = PLAYED.default
) -> Grade:
    """Grade an array, a dict, a file, a run or a solution, and play it for so many `episodes`.

    One that names its world and gamma is graded on those, under any that `settings` chooses.
    """
    return grade(table, settings_or_default(settings).chosen, PLAYED.parse(episodes))


def grade(table: Gradable, choices: Mapping[str, Any], episodes: int) -> Grade:
    with _opened(table, choices) as (found, file):
        return _grade(_entry(found, choices), file, episodes)


@contextmanager
def _opened(table: Gradable, choices: Mapping[str, Any]) -> Iterator[tuple[Any, str | None]]:
    """Its content, and its path if it is a file. An error raised inside then names that file."""
    if not isinstance(table, str | PathLike):
        yield table, None
        return
    found = read_file(path := as_path(table), choices)
    with about_file(path):
        yield found, str(path)


def policy_in(table: Gradable, choices: Mapping[str, Any]) -> tuple[Settings, Table, list[str]]:
    """The settings that it would be graded on, its chances by state and action, and notices."""
    with _opened(table, choices) as (found, _):
        imported, problem, allowed, holds_values = _entry(found, choices)
    settings, q = imported.settings.replace(**problem._asdict()), imported.q
    if holds_values or imported.is_policy or isinstance(found, Run):
        q = certain(masked(q, allowed).argmax(axis=1), q.shape[1])
    return settings, q, imported.notices


def _grade(entry: _Entry, file: str | None, episodes: int) -> Grade:
    table, problem, allowed, holds_values = entry
    settings, q, mode = table.settings, table.q, default_mode()
    world, seed, policy = settings.world, settings[shared.SEED], masked(q, allowed).argmax(axis=1)
    score = finish(scoring(world, policy, seed, mode))
    mean = deviation = value_error = costly = mix_up = None
    if episodes:
        earned = finish(rolling_out(world, policy, episodes, seed, mode, in_gymnasium=True))
        mean, deviation = float(earned.mean()), float(earned.std())
    notices, costliest = table.notices + table.notices_on(score.value), []
    if optimum := optimum_of(world, problem, mode):
        costly = optimum.costly_states(policy)
        costliest = [
            _mistake(world, state, policy[state], optimum.is_best[state])
            for state in costly[:_MOST_NAMED]
        ]
        if holds_values:
            value_error = optimum.value_error(q)
            mix_up = mix_up_of_values(q, settings, problem, mode)
        else:
            mix_up = mix_up_of_policy(policy, settings, problem, mode)
    elif world.exact:
        notices.append(f"No table is known to be optimal here at gamma {brief(problem.gamma, 6)}.")
    return Grade(
        file=file,
        world=_name_of_world(settings),
        score=score,
        best=finish(finding_best(world, mode)),
        mean=mean,
        deviation=deviation,
        episodes=episodes,
        score_episodes=world.score_episodes,
        problem=problem,
        value_error=value_error,
        costly_states=costly and sorted(costly),
        costliest=costliest,
        optimal_for=mix_up,
        notices=notices,
    )


def _entry(found: Any, choices: Mapping[str, Any]) -> _Entry:
    if isinstance(found, Run | Solution):
        return _entry_of_result(found, choices)
    table = found if isinstance(found, Imported) else table_from(found, choices)
    allowed = table.settings.world.allowed
    # Rows that each sum to 1 are a policy's probabilities.
    cells = table.q if allowed is None else table.q * allowed
    sums = cells[table.settings.world.playable].sum(axis=1)
    are_chances = cells.min() >= 0 and bool((np.abs(sums - 1) < 1e-3).all())
    holds_values = not (table.is_policy or are_chances)
    return _Entry(table, _problem(table.settings, choices), allowed, holds_values)


def _entry_of_result(found: Run | Solution, choices: Mapping[str, Any]) -> _Entry:
    own = {k: v for k, v in found.settings.chosen.items() if k in (*WORLD_SETTINGS, "seed")}
    named = {"env": found.settings.env, **own}
    world, q, holds = world_settings(named, choices).world, found.q, Holds.VALUES
    allowed = world.allowed
    if isinstance(found, Run):
        holds = found.settings.method.holds
        # A stepped world shows its masks only as it is played, and the run has kept those.
        if not world.exact and world.obeys_masks and q.shape == world.table_shape:
            allowed = found.allowed
    if allowed is not None and q.shape == allowed.shape:
        q = np.where(allowed, q, 0.0)
    table = table_from(q, choices, named)
    return _Entry(table, _problem(found.settings, choices), allowed, holds is Holds.VALUES)


def _problem(own: Settings, choices: Mapping[str, Any]) -> Problem:
    return Problem(*(choices.get(setting.name, own[setting]) for setting in PROBLEM))


def _mistake(world: World, state: int, action: int, is_best: Mask) -> str:
    better = " or ".join(world.actions[each].name for each in np.flatnonzero(is_best)[:2])
    name, number = world.describe(state), f"state {state}"
    where = number if name in ("", number) else f"{number} ({name})"
    return f"{where}: {world.actions[action].name}, not {better}"


def _name_of_world(settings: Settings) -> str:
    """With whatever sets it apart from the usual one, so that an easier lake shows as such."""
    # A user's own world has no usual form, and may need its arguments.
    usual = settings.replace(max_steps=None, env_arg=None) if settings.world.ids else settings
    differences = [s for s in settings.differences(usual) if s.name in WORLD_SETTINGS]
    extras = [f"{s.key} {s.show(settings[s])}" for s in differences]
    if SETTINGS["map"] in settings.in_effect and settings.map not in STOCK_MAPS:
        extras.insert(0, f"map {shorten(settings.map, 30)}")
    return settings.world.title + (f" ({', '.join(extras)})" if extras else "")
