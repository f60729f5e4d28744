"""The environment to read, the graph of states found in it, and the model made from that."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from qtui.arrays import Mask
from qtui.slices import Job
from qtui.worlds.model import Model, Outcome, make_model
from qtui.worlds.reading.failure import GaveUp
from qtui.worlds.spaces import Encoder

Allowed = tuple[bool, ...] | None
_MOST_ROUNDS = 30


class EnvToRead(NamedTuple):
    make_env: Callable[[], gymnasium.Env[Any, Any]]
    """A fresh one each time, without qtui's step limit."""
    encode: Encoder
    shape: tuple[int, int]
    first_action: int
    masks: bool
    """Whether its action masks are obeyed."""


class Origin(NamedTuple):
    """How a state was first reached: from which, by what action, and how the draws fell."""

    state: int | None
    action: int | None
    path: list[tuple[int, float]]


class StateGraph(NamedTuple):
    """By inner state. An outcome that ends the episode gives a row as its next state."""

    starts: dict[int, float]
    rows: list[int]
    allowed: list[Allowed]
    outcomes: list[list[list[Outcome]]]
    limit: int | None = None
    origins: Sequence[Origin] = ()
    endings: Sequence[tuple[int, Origin]] = ()
    """For each row in which an episode can end, one way there."""


def model_of(graph: StateGraph, shape: tuple[int, int]) -> Job[Model]:
    """States that behave alike are merged. The first of each row takes the row's number."""
    groups = yield from _group_alike_states(graph)
    rows, numbers, chosen = list(range(shape[0])), {}, {}
    for state, (row, group) in enumerate(zip(graph.rows, groups, strict=True)):
        if group not in numbers:
            numbers[group] = len(rows) if row in chosen else row
            rows += [row] * (row in chosen)
            chosen[numbers[group]] = state
    number_of = [numbers[group] for group in groups]
    outcomes: list[list[Outcome]] = [[]] * (len(rows) * shape[1])
    for number, state in chosen.items():
        merged = (_merged(each, number_of) for each in graph.outcomes[state])
        outcomes[number * shape[1] : (number + 1) * shape[1]] = merged
    starts: dict[int, float] = {}
    for state, chance in graph.starts.items():
        starts[number_of[state]] = starts.get(number_of[state], 0) + chance
    model = make_model(shape, outcomes, dict(sorted(starts.items())), rows, _mask(graph, shape))
    acts = np.isin(np.arange(shape[0]), graph.rows)
    return replace(model, limit=graph.limit, acts_in=acts)


def _mask(graph: StateGraph, shape: tuple[int, int]) -> Mask:
    mask = np.ones(shape, np.bool_)
    seen: dict[int, Allowed] = {}
    for row, allowed in zip(graph.rows, graph.allowed, strict=True):
        if seen.setdefault(row, allowed) != allowed:
            raise GaveUp("its action mask depends on more than it shows")
        mask[row] = True if allowed is None else allowed
    return mask


def _merged(outcomes: list[Outcome], number_of: list[int]) -> list[Outcome]:
    """Likeliest first, so that moves with the same chances are seen to have them."""
    chances: dict[tuple[int, float, bool, bool], float] = {}
    for chance, state, reward, ended, cut in outcomes:
        result = state if ended or cut else number_of[state], reward, ended, cut
        chances[result] = chances.get(result, 0) + chance
    rounded = (Outcome(_as_fraction(chance), *result) for result, chance in chances.items())
    return sorted(rounded, reverse=True)


@lru_cache(maxsize=4096)
def _as_fraction(chance: float) -> float:
    """A simple fraction, if only rounding sets it apart from one."""
    fraction = float(Fraction(chance).limit_denominator(1000))
    return fraction if math.isclose(fraction, chance, rel_tol=1e-14) else chance


def _group_alike_states(graph: StateGraph) -> Job[list[int]]:
    """A group for each state: those of one row are split until their futures agree."""
    groups, count = graph.rows, len(set(graph.rows))
    for _ in range(_MOST_ROUNDS):
        if count == len(groups):
            break
        signatures: dict[Hashable, int] = {}
        refined = []
        for group, by_action in zip(groups, graph.outcomes, strict=True):
            futures = (
                frozenset((round(each.chance, 12), *each[1:]) for each in _merged(outcomes, groups))
                for outcomes in by_action
            )
            refined.append(signatures.setdefault((group, *futures), len(signatures)))
            yield
        if len(signatures) == count:
            return groups
        groups, count = refined, len(signatures)
    return list(range(len(groups)))
