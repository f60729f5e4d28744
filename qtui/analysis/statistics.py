"""Intervals, and a verdict that is wrong no more often than it admits."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from qtui.arrays import Table
from qtui.text import brief, counted

LEVEL = 0.05
LEAST_SEEDS = 6
"""With fewer, even winning on every seed happens by chance more than one time in twenty."""
_SHUFFLES = 1999


class Verdict(NamedTuple):
    winner: int | None
    text: str


def mean_and_margin(samples: Table) -> tuple[Any, Any]:
    """The mean down the first axis, and half its 95% interval by Student's t (NaN for one)."""
    from scipy.special import stdtrit

    count, mean = len(samples), samples.mean(axis=0)
    if count < 2:
        return mean, mean * np.nan
    return mean, stdtrit(count - 1, 1 - LEVEL / 2) * samples.std(axis=0, ddof=1) / np.sqrt(count)


def chance_of_a_fluke(gaps: Table) -> float:
    """How often two equal variants would differ this much, given their gaps seed by seed.

    If they are equal, each gap is as likely to have the other sign. This holds for scores of any
    distribution, and those on ice are far from normal.
    """
    gaps = gaps[np.abs(gaps) > 1e-9]
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.int8), (_SHUFFLES, len(gaps)))
    as_large = np.abs(signs @ gaps) >= abs(gaps.sum()) - 1e-12
    return (1 + int(as_large.sum())) / (1 + _SHUFFLES)


def judge(labels: Sequence[str], scores: Sequence[Mapping[int, float]]) -> Verdict:
    """A variant is ahead only if it beats every other. `scores` are by seed."""
    entered = [index for index, by_seed in enumerate(scores) if by_seed]
    if len(entered) < 2:
        return Verdict(None, "There is no second variant to compare with.")
    seeds = sorted(set.intersection(*(set(scores[index]) for index in entered)))
    if len(seeds) < LEAST_SEEDS:
        return Verdict(
            None,
            f"Too close to call on {counted(len(seeds), 'seed')}: it takes at least {LEAST_SEEDS}.",
        )
    table = {index: np.array([scores[index][seed] for seed in seeds]) for index in entered}
    leader, *rivals = sorted(entered, key=lambda index: -table[index].mean())
    close = [rival for rival in rivals if chance_of_a_fluke(table[leader] - table[rival]) > LEVEL]
    if close:
        others = f" or {counted(len(close) - 1, 'other')}" if close[1:] else ""
        is_level = abs((table[leader] - table[close[0]]).mean()) < 1e-9
        relation = "ends level with" if is_level and not others else "does not clearly beat"
        return Verdict(
            None, f"Too close to call: {labels[leader]} {relation} {labels[close[0]]}{others}."
        )
    lead = brief(float((table[leader] - table[rivals[0]]).mean()), 2)
    return Verdict(
        leader,
        f"{labels[leader]} is ahead, by {lead} over {labels[rivals[0]]}, with 95% confidence.",
    )
