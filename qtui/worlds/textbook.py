"""Small processes from Sutton and Barto (second edition), and from Berkeley's CS188."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, ClassVar

import numpy as np

from qtui.settings import Setting, Values
from qtui.settings.shared import ENV
from qtui.worlds.model import model_of_columns
from qtui.worlds.process import START, Process
from qtui.worlds.process_rows import NamedModel

HEADS = Setting(
    "heads",
    0.4,
    "The chance that the gambler wins a bet.",
    low=0,
    high=1,
    when=lambda values: values[ENV] == "Gambler",
)
_GOAL = 100
Row = tuple[Any, Any, Any, float, float]
"""A state, an action, the next state, its chance and its reward."""


class Textbook(Process):
    family = "Textbook"
    ids: ClassVar = {
        "RacingCar": "go fast, and risk overheating",
        "Gambler": "stake some of your capital on a coin, until 0 or 100",
        "RandomWalk": "five states and no choice; the right end pays",
        "RandomWalk19": "nineteen states and no choice; the ends pay -1 and 1",
        "MaxBias": "a bad turning that noise makes look good",
    }
    settings = (HEADS, START)

    @classmethod
    def named_model(cls, values: Values) -> NamedModel:
        return _textbook_model(values[ENV], values[HEADS])


@cache
def _textbook_model(name: str, heads: float) -> NamedModel:
    if name == "Gambler":
        return _model_of_rows(_bets(heads), range(_GOAL + 1), start=_GOAL // 2)
    if name == "RandomWalk":
        states = ["left", *"ABCDE", "right"]
        return _model_of_rows(_walk(states, left_pays=0), states, start="C")
    if name == "RandomWalk19":
        return _model_of_rows(_walk([*range(21)], left_pays=-1), range(21), start=10)
    if name == "MaxBias":
        rows: list[Row] = [("A", "left", "B", 1, 0), ("A", "right", "end", 1, 0)]
        rows += [("B", number, "end", 1, -0.1) for number in range(10)]
        return _model_of_rows(rows, ["A", "B", "end"], spread=[0] * 2 + [1] * 10)
    rows = [("Cool", "slow", "Cool", 1, 1)]
    rows += [("Cool", "fast", then, 0.5, 2) for then in ("Cool", "Warm")]
    rows += [("Warm", "slow", then, 0.5, 1) for then in ("Cool", "Warm")]
    return _model_of_rows(
        [*rows, ("Warm", "fast", "Overheated", 1, -10)], ["Cool", "Warm", "Overheated"]
    )


def _bets(heads: float) -> Iterator[Row]:
    for capital in range(1, _GOAL):
        for stake in range(1, min(capital, _GOAL - capital) + 1):
            yield capital, stake, capital + stake, heads, float(capital + stake == _GOAL)
            yield capital, stake, capital - stake, 1 - heads, 0


def _walk(states: list[Any], left_pays: float) -> Iterator[Row]:
    for left, state, right in zip(states, states[1:], states[2:], strict=False):
        yield state, "walk", left, 0.5, left_pays * (left == states[0])
        yield state, "walk", right, 0.5, float(right == states[-1])


def _model_of_rows(
    rows: Iterable[Row], states: Sequence[Any], start: Any = None, spread: list[int] | None = None
) -> NamedModel:
    """The rows are in the order of their states and actions."""
    state, action, reached, chance, reward = zip(*(row for row in rows if row[3]), strict=True)
    actions = [*dict.fromkeys(action)]
    pairs = np.array([*map(states.index, state)]) * len(actions) + [*map(actions.index, action)]
    model = model_of_columns(
        (len(states), len(actions)),
        pairs,
        np.array(chance, np.float64),
        np.array([*map(states.index, reached)]),
        np.array(reward, np.float64),
        starts=[0 if start is None else states.index(start)],
        spread=None if spread is None else np.array(spread, np.float64),
    )
    return NamedModel(tuple(map(str, states)), tuple(map(str, actions)), model, [])


WORLD = Textbook
