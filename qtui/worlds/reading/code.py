"""Reads the odds out of an environment's code: calls it once for each way its draws could fall."""

import math
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from qtui.errors import WorldError
from qtui.slices import Job
from qtui.worlds.masks import mask_of
from qtui.worlds.model import Outcome
from qtui.worlds.progress import Progress
from qtui.worlds.reading.attributes import Attributes, Snapshot
from qtui.worlds.reading.draws import Paths, TooUnlikely
from qtui.worlds.reading.failure import GaveUp
from qtui.worlds.reading.graph import Allowed, EnvToRead, Origin, StateGraph
from qtui.worlds.reading.unread import AttributeKey, ReadAgain, Unread, Usage

MOST_CALLS = 1_000_000
MOST_PATHS = 50_000
"""In one call of `reset` or `step`."""
_INNER_STATES_A_ROW, _INNER_STATES_BESIDES = 60, 2000
_LOST_CHANCE = 1e-9
_RESETS_CHECKED = 3

_Result = tuple[Hashable, int, float, bool, bool]
"""What a path led to: the state's key (None after the episode), its row, reward, ended and cut."""


class CodeReader:
    """One attempt. It raises `ReadAgain` if an attribute that it left out proves to be state."""

    def __init__(
        self, source: EnvToRead, usages: dict[AttributeKey, Usage], progress: Progress
    ) -> None:
        self._source, self._usages, self._progress = source, usages, progress
        self._needed = self._count_needed()
        self._env, self._paths = source.make_env(), Paths()
        self._attributes = Attributes(self._env, self._paths, usages)
        self.standing_in = self._attributes.standing_in
        self._numbers: dict[Hashable, int] = {}
        self._found: list[tuple[Snapshot, int, Allowed]] = []
        self._origins: list[Origin] = []
        self._endings: dict[int, Origin] = {}
        self._parent: int | None = None
        self._last_ending: Snapshot | None = None

    def reading(self) -> Job[StateGraph]:
        unplayed = self._attributes.take()
        starts = yield from self._results(unplayed, None)
        table: list[list[dict[_Result, float]]] = []
        rows_seen = set()
        for self._parent, (snapshot, row, allowed) in enumerate(self._found):  # noqa: B020 - it grows
            rows_seen.add(row)
            self._progress.states = len(rows_seen)
            if len(table) > _INNER_STATES_BESIDES + _INNER_STATES_A_ROW * len(rows_seen):
                raise GaveUp(
                    f"it has far more states than it shows{self._most_varied()}", is_state=True
                )
            by_action = []
            for action in range(self._source.shape[1]):
                is_allowed = allowed is None or allowed[action]
                by_action.append((yield from self._results(snapshot, action)) if is_allowed else {})
            table.append(by_action)
        self._attributes.check_constants()
        limit = yield from self._own_limit(table)
        # A reset must give the same starts after an ending, and in a few states along the way.
        stride = 1 + len(self._found) // _RESETS_CHECKED
        later = [snapshot for snapshot, _, _ in self._found[::-stride]]
        for snapshot in filter(None, (self._last_ending, *later)):
            if not _same(starts, (yield from self._results(snapshot, None))):
                raise GaveUp("it carries state over from one episode to the next", is_state=True)
        return StateGraph(
            starts={self._numbers[result[0]]: chance for result, chance in starts.items()},
            rows=[row for _, row, _ in self._found],
            allowed=[allowed for _, _, allowed in self._found],
            outcomes=[[self._outcomes(results) for results in by_action] for by_action in table],
            limit=limit,
            origins=self._origins,
            endings=[*self._endings.items()],
        )

    def _outcomes(self, results: dict[_Result, float]) -> list[Outcome]:
        return [
            Outcome(chance, row if key is None else self._numbers[key], reward, ended, cut)
            for (key, row, reward, ended, cut), chance in results.items()
        ]

    def _results(
        self, snapshot: Snapshot, action: int | None, counts: dict[AttributeKey, int] | None = None
    ) -> Job[dict[_Result, float]]:
        """The chance of each result of an action, or for None of a reset."""
        results: dict[_Result, float] = {}
        for _ in range(MOST_PATHS):
            self._progress.calls += 1
            if self._progress.calls > MOST_CALLS:
                raise GaveUp(f"reading it would take more than {MOST_CALLS:,} calls")
            self._attributes.put(snapshot, None if action is None else counts or {})
            if result := self._follow_path(action, is_last_step=bool(counts)):
                results[result] = results.get(result, 0) + self._paths.chance
            yield
            if not self._paths.next_path():
                if abs((total := math.fsum(results.values())) - 1) > _LOST_CHANCE:
                    break
                return {result: chance / total for result, chance in results.items()}
        call = "reset" if action is None else "step"
        raise GaveUp(f"the draws of one {call} can fall in more than {MOST_PATHS:,} ways")

    def _follow_path(self, action: int | None, is_last_step: bool) -> _Result | None:
        try:
            row, reward, ended, cut, allowed = self._call_environment(action)
        except TooUnlikely:
            return None
        except (Exception, GaveUp) as error:
            self._begin_again_if_needed()
            if isinstance(error, GaveUp):
                raise
            if isinstance(error, TypeError) and "Uniform" in str(error):
                raise GaveUp("it uses a continuous random number", error) from error
            if isinstance(error, TypeError) and "Unread" in str(error):
                self._need(lambda _: True)
            if isinstance(error, WorldError):
                raise GaveUp(str(error)) from error
            raise GaveUp(f"it raised {type(error).__name__} while it was read", error) from error
        self._begin_again_if_needed()
        if ended or cut or is_last_step:
            self._last_ending = self._attributes.take()
            if not is_last_step and row not in self._endings:
                self._endings[row] = Origin(self._parent, action, self._paths.taken())
            return None, row, reward, ended, cut and not ended
        self._note_counts(action is None)
        snapshot = self._attributes.take()
        if (key := (snapshot.key, row, allowed)) not in self._numbers:
            self._numbers[key] = len(self._found)
            self._found.append((snapshot, row, allowed))
            self._origins.append(Origin(self._parent, action, self._paths.taken()))
        return key, row, reward, False, False

    def _call_environment(self, action: int | None) -> tuple[int, float, bool, bool, Allowed]:
        source, ended, cut = self._source, False, False
        env: Any = self._env
        reward = 0.0
        if action is None:
            observation, info = env.reset()
        else:
            observation, reward, ended, cut, info = env.step(source.first_action + action)
        if not math.isfinite(reward):
            raise ValueError(reward)
        ended, cut = bool(ended), bool(cut)
        allowed = mask_of(env, info) if source.masks and not (ended or cut) else None
        return source.encode(observation), float(reward), ended, cut, allowed

    def _note_counts(self, is_reset: bool) -> None:
        for usage, value in zip(self._usages.values(), self._attributes.values(), strict=False):
            if usage.is_needed:
                continue
            if is_reset:
                is_whole = type(value) is int or issubclass(type(value), np.integer)
                usage.starts.add(int(value) if is_whole else None)
            else:
                is_own = type(value) is Unread and value.usages[0] is usage
                usage.changes.add(value.added if is_own else None)
            if usage.comparisons:
                usage.at_step(0)  # raises unless it still looks like a count of steps

    def _own_limit(self, table: list[list[dict[_Result, float]]]) -> Job[int | None]:
        """A count of steps that only ends the episode is a step limit. Any other is state."""
        counters = {name: usage for name, usage in self._usages.items() if usage.comparisons}
        last = min((usage.first_difference() for usage in counters.values()), default=math.inf)
        if last == math.inf:
            return None
        counts = {name: usage.at_step(int(last)) for name, usage in counters.items()}
        for (snapshot, _, _), by_action in zip(self._found, table, strict=True):
            for action, usual in enumerate(by_action):
                final = (yield from self._results(snapshot, action, counts)) if usual else {}
                is_over = all(ended or cut for _, _, _, ended, cut in final)
                if not (is_over and _same(_rewards(usual), _rewards(final))):
                    self._need(lambda usage: bool(usage.comparisons))
        return int(last) + 1

    def _need(self, is_meant: Callable[[Usage], bool]) -> None:
        for usage in filter(is_meant, self._usages.values()):
            usage.is_needed = True
        self._begin_again_if_needed()

    def _count_needed(self) -> int:
        return sum(usage.is_needed for usage in self._usages.values())

    def _begin_again_if_needed(self) -> None:
        if self._count_needed() > self._needed:
            raise ReadAgain

    def _most_varied(self) -> str:
        columns = zip(*(snapshot.key for snapshot, _, _ in self._found), strict=True)
        variety = {
            name: len(set(column)) for (_, name), column in zip(self._usages, columns, strict=False)
        }
        return f", in self.{max(variety, key=variety.__getitem__)}" if variety else ""


def _rewards(results: dict[_Result, float]) -> dict[Any, float]:
    chances: dict[Any, float] = {}
    for (_, row, reward, _, _), chance in results.items():
        chances[row, reward] = chances.get((row, reward), 0) + chance
    return chances


def _same(one: dict[Any, float], other: dict[Any, float]) -> bool:
    return all(abs(one.get(key, 0) - other.get(key, 0)) < _LOST_CHANCE for key in {*one, *other})
