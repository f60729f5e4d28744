"""One state's Bellman backup in the last sweep, with its numbers, to be checked by hand."""

import re
from itertools import product
from typing import NamedTuple

import numpy as np

from qtui.analysis.explain import LINE_WIDTH, action_name, name_of, title_of
from qtui.planning.planner import LastSweep
from qtui.text import brief
from qtui.worlds import World


class Term(NamedTuple):
    chance: float
    reward: float
    next_value: float | None
    """What the next state was worth before the sweep. None for an ending."""


def terms_of(sweep: LastSweep, state: int) -> list[Term]:
    """One for each next state and reward of its action, the likeliest first."""
    model = sweep.model
    sums: dict[tuple[int, float, bool], list[float]] = {}
    for inner in np.flatnonzero(model.rows == state).tolist():
        pair = inner * model.shape[1] + int(sweep.policy[state])
        for k in range(model.first[pair], model.first[pair + 1]):
            chance, after = float(model.weights[inner] * model.chance[k]), model.next_state[k]
            ends = bool(model.ended[k] or model.cut[k])
            key = 0 if ends else int(model.rows[after]), float(sweep.reward[k]), ends
            total = sums.setdefault(key, [0.0, 0.0])
            total[:] = total[0] + chance, total[1] + chance * float(sweep.values_before[after])
    terms = [
        Term(chance, reward, None if ends else worth / chance)
        for (_, reward, ends), (chance, worth) in sums.items()
        if chance
    ]
    return sorted(terms, key=lambda term: -round(term.chance, 9))


def explain_backup(world: World, sweep: LastSweep, state: int, width: int = LINE_WIDTH) -> str:
    """In the fullest form that fits: every term if it can, and else the likeliest."""
    if not world.playable[state]:
        word = world.layout.word(state)
        return f"{title_of(world, state)} ({word}): the agent never acts here, so it has no backup."
    terms, gamma = terms_of(sweep, state), sweep.gamma
    value = sum(term.chance * (term.reward + gamma * (term.next_value or 0)) for term in terms)
    action, rule = int(sweep.policy[state]), "max" if sweep.improved else "policy"
    # A name, which may end in a number, is kept apart from the sum.
    rule += (": {}" if world.actions[action].offset else " ({}):").format(
        action_name(world, action)
    )
    names = [name_of(world, state), "s"]
    for form, digits in product((_in_full, _with_mean_reward), (4, 3)):
        line = f"V({names[0]}) = {rule} {form(terms, gamma, digits)} = {_number(value, digits)}"
        if len(line) <= width:
            return line
    for name, count in product(names, range(min(len(terms), width // 8), -1, -1)):
        sums = _with_mean_reward(terms, gamma, 3, count) if count else f"Σ of {len(terms)} outcomes"
        line = f"V({name}) = {rule} {sums} = {_number(value, 4)}"
        if len(line) <= width and (count or name == "s"):
            break
    return line


def _in_full(terms: list[Term], gamma: float, digits: int) -> str:
    """Σ p × (r + gamma × V)"""
    parts = []
    for chance, reward, next_value in terms:
        if next_value is None:
            target = _factor(reward, digits)
        else:
            later = f"{_number(gamma, 6)}×{_factor(next_value, digits)}"
            target = f"({_number(reward, digits)}+{later})"
        parts.append(f"{_number(chance, digits)}×{target}")
    return " + ".join(parts)


def _with_mean_reward(terms: list[Term], gamma: float, digits: int, most: int | None = None) -> str:
    """The mean reward + gamma × Σ p × V, which is shorter, with the `most` likeliest terms."""
    reward = _number(round(sum(term.chance * term.reward for term in terms), 12), digits)
    parts = [
        f"{_number(term.chance, digits)}×{_factor(term.next_value or 0, digits)}"
        for term in terms[:most]
    ]
    if left := len(terms) - len(parts):
        parts.append(f"…{left} more")
    return f"{reward} + {_number(gamma, 6)}×({' + '.join(parts)})"


def _number(value: float, digits: int) -> str:
    return re.sub(r"^(-?)0\.", r"\1.", brief(value, digits))


def _factor(value: float, digits: int) -> str:
    return f"({_number(value, digits)})" if value < 0 else _number(value, digits)
