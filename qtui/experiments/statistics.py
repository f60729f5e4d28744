"""Intervals, and a verdict that is wrong no more often than it admits."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from qtui.arrays import Table
from qtui.text import counted

LEVEL = 0.05
LEAST_SEEDS = 6
"""With fewer, even winning on every seed happens by chance more than one time in twenty."""
TIE = 1e-9
"""Scores that are closer than this differ only by rounding."""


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


def show_score(score: float, more_places: int = 0) -> str:
    return f"{score:z.{(3 if abs(score) < 10 else 1) + more_places}f}"


def apart(low: float, high: float) -> tuple[str, str]:
    """Two scores, with as many decimals as it takes to tell them apart."""
    pairs = [(show_score(low, more), show_score(high, more)) for more in range(10)]
    return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])


def chance_of_a_fluke(wins: int, losses: int) -> float:
    """The sign test: how often tosses of a fair coin would split at least this unevenly."""
    from scipy.special import bdtr

    return 1.0 if wins == losses else min(2 * float(bdtr(min(wins, losses), wins + losses, 0.5)), 1)


def judge(labels: Sequence[str], scores: Sequence[Mapping[int, float]]) -> Verdict:
    """A variant is ahead only if it beats each other on more seeds. `scores` are by seed.

    This says nothing of means, which a disaster too rare to have been seen can overturn.
    """
    entered = [index for index, by_seed in enumerate(scores) if by_seed]
    if len(entered) < 2:
        return Verdict(None, "There is no second variant to compare with.")
    seeds = sorted(set.intersection(*(set(scores[index]) for index in entered)))
    if len(seeds) < LEAST_SEEDS:
        return Verdict(
            None,
            f"Too close to call on {counted(len(seeds), 'seed')}: it takes at least {LEAST_SEEDS}.",
        )
    names = [labels[index] for index in entered]
    table = np.array([[scores[index][seed] for seed in seeds] for index in entered])
    wins = np.array([(row > table + TIE).sum(axis=1) for row in table])
    everyone = range(len(entered))
    leader = max(everyone, key=lambda i: (np.sign(wins[i] - wins[:, i]).sum(), wins[i].sum()))
    won, lost = wins[leader].tolist(), wins[:, leader].tolist()
    rivals = [index for index in everyone if index != leader]
    close = [i for i in rivals if won[i] <= lost[i] or chance_of_a_fluke(won[i], lost[i]) > LEVEL]
    rival = min(close or rivals, key=lambda index: won[index] - lost[index])
    tally = f"on {won[rival]:,} of {len(seeds):,} seeds, and loses on {lost[rival] or 'none'}"
    if close:
        result = f"beats {names[rival]} {tally}"
        if not won[rival] + lost[rival]:
            result = f"ends level with {names[rival]} on every seed"
        return Verdict(None, f"Too close to call: {names[leader]} {result}.")
    nearest = "the runner-up, " * (len(rivals) > 1) + names[rival] + "," * (len(rivals) > 1)
    text = f"{names[leader]} is ahead seed for seed: it beats {nearest} {tally}."
    return Verdict(entered[leader], text + _caveat(names, table, leader))


def _caveat(names: Sequence[str], table: Table, leader: int) -> str:
    """What winning on more seeds can hide."""
    for what, values in (("mean", table.mean(axis=1)), ("worst seed", table.min(axis=1))):
        if values[other := int(values.argmax())] > values[leader] + TIE:
            ours, theirs = apart(values[leader], values[other])
            return f" But its {what} is lower: {ours}, against {theirs} for {names[other]}."
    return ""
