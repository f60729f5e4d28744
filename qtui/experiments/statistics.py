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


class Lead(NamedTuple):
    """The variant that beats the most others, beside its nearest rival."""

    leader: int
    rival: int
    won: int
    lost: int
    seeds: int
    is_clear: bool


def mean_and_margin(samples: Table) -> tuple[Any, Any]:
    """The mean down the first axis, and half its 95% interval by Student's t (NaN for one)."""
    from scipy.special import stdtrit

    count, mean = len(samples), samples.mean(axis=0)
    if count < 2:
        return mean, mean * np.nan
    return mean, stdtrit(count - 1, 1 - LEVEL / 2) * samples.std(axis=0, ddof=1) / np.sqrt(count)


def show_score(score: float, more_places: int = 0) -> str:
    if abs(score) >= 1e9:
        return f"{score:.{2 + more_places}g}"
    return f"{score:z.{(3 if abs(score) < 10 else 1) + more_places}f}"


def apart(low: float, high: float) -> tuple[str, str]:
    """Two scores, with as many decimals as it takes to tell them apart."""
    pairs = [(show_score(low, more), show_score(high, more)) for more in range(10)]
    return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])


def sign_test(wins: int, losses: int) -> float:
    """How often tosses of a fair coin would split at least this unevenly."""
    from scipy.special import bdtr

    return 1.0 if wins == losses else min(2 * float(bdtr(min(wins, losses), wins + losses, 0.5)), 1)


def find_lead(
    scores: Sequence[Mapping[int, float]], level: float = LEVEL, lower_wins: bool = False
) -> Lead | None:
    """A lead is clear only if it beats each other variant on more seeds. `scores` are by seed.

    This says nothing of means, which a disaster too rare to have been seen can overturn.
    """
    entered, table = _side_by_side(scores)
    if len(entered) < 2:
        return None
    table = -table if lower_wins else table
    wins = np.array([(row > table + TIE).sum(axis=1) for row in table])
    leader = int(np.lexsort((-wins.sum(axis=1), -np.sign(wins - wins.T).sum(axis=1)))[0])
    won, lost = wins[leader].tolist(), wins[:, leader].tolist()
    rivals = [index for index in range(len(entered)) if index != leader]
    close = [i for i in rivals if won[i] <= lost[i] or sign_test(won[i], lost[i]) > level]
    rival = min(close or rivals, key=lambda i: (won[i] - lost[i], -wins[i].sum()))
    return Lead(entered[leader], entered[rival], won[rival], lost[rival], table.shape[1], not close)


def judge(
    labels: Sequence[str],
    scores: Sequence[Mapping[int, float]],
    level: float = LEVEL,
    lower_wins: bool = False,
) -> Verdict:
    """The lead by one measure, in words."""
    if not (lead := find_lead(scores, level, lower_wins)):
        return Verdict(None, "There is no second variant to compare with.")
    if lead.seeds < LEAST_SEEDS:
        return Verdict(
            None,
            f"Too close to call on {counted(lead.seeds, 'seed')}: it takes at least {LEAST_SEEDS}.",
        )
    leader, rival = labels[lead.leader], labels[lead.rival]
    lost = f"{lead.lost:,}" if lead.lost else "none"
    tally = f"on {lead.won:,} of {lead.seeds:,} seeds, and loses on {lost}"
    if not lead.is_clear:
        result = f"beats {rival} {tally}"
        if not lead.won + lead.lost:
            result = f"ends level with {rival} on every seed"
        return Verdict(None, f"Too close to call: {leader} {result}.")
    nearest = f"the runner-up, {rival}," if sum(map(bool, scores)) > 2 else rival
    text = f"{leader} is ahead seed for seed: it beats {nearest} {tally}."
    return Verdict(lead.leader, text + _caveat(labels, scores, lead.leader, lower_wins))


def _side_by_side(scores: Sequence[Mapping[int, float]]) -> tuple[list[int], Table]:
    """The variants that have scores, and a row for each on the seeds that they share."""
    entered = [index for index, by_seed in enumerate(scores) if by_seed]
    seeds = set.intersection(*(set(scores[index]) for index in entered)) if entered else set()
    return entered, np.array([[scores[index][seed] for seed in seeds] for index in entered])


def _caveat(
    labels: Sequence[str], scores: Sequence[Mapping[int, float]], leader: int, lower_wins: bool
) -> str:
    """What winning on more seeds can hide."""
    entered, table = _side_by_side(scores)
    sign, worse = (-1, "higher") if lower_wins else (1, "lower")
    table, row = sign * table, entered.index(leader)
    for what, values in (("mean", table.mean(axis=1)), ("worst seed", table.min(axis=1))):
        if values[other := int(values.argmax())] > values[row] + TIE:
            ours, theirs = apart(sign * values[row], sign * values[other])
            label = labels[entered[other]]
            return f" But its {what} is {worse}: {ours}, against {theirs} for {label}."
    return ""
