"""A decision process typed as rows: state, action, next, probability, reward, and maybe spread."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from qtui.arrays import Indices, Table
from qtui.errors import QtuiError
from qtui.settings.setting import LARGEST
from qtui.text import brief, number_in
from qtui.worlds.base import check_cells
from qtui.worlds.model import Model, model_of_columns
from qtui.worlds.process_cells import CsvRows, rows_in
from qtui.worlds.typos import mistyped

_WIDE_COMMA, _UNDECODED = map(unicodedata.lookup, ("FULLWIDTH COMMA", "REPLACEMENT CHARACTER"))
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(rf"(?i)\d+[-. ]+{_MONTH}|{_MONTH}[-. ]\d+|\d+(?P<by>[-/.])\d+(?P=by)\d+.*")


class NamedModel(NamedTuple):
    states: tuple[str, ...]
    actions: tuple[str, ...]
    model: Model
    notices: list[str]


def read_rows(text: str) -> NamedModel:
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ").replace(_WIDE_COMMA, ",")
    rows, alone = rows_in(text)
    columns = rows.columns
    states = _numbered(chain.from_iterable(zip(columns["state"], columns["next"], strict=True)))
    actions = _numbered(columns["action"])
    check_cells("This process", shape := (len(states), len(actions)))
    state, action, reached = (
        np.fromiter(map(numbers.__getitem__, columns[name]), np.int64, len(rows.lines))
        for name, numbers in (("state", states), ("action", actions), ("next", states))
    )
    _refuse_what_is_unclear(rows, {"state": states, "next": states, "action": actions})
    _refuse_typos(rows, [*states], state, reached, alone)
    chance, reward = rows.numbers("probability", _chance), rows.numbers("reward", _reward)
    spread = rows.numbers("spread", _spread) if "spread" in columns else np.zeros(len(chance))
    pairs = state * len(actions) + action
    remarks = [(line, name[:40]) for name, line in alone.items() if name not in states]
    notices = [f"Row {line}, {name!r}, is taken as a remark." for line, name in remarks[:3]]
    chance /= _sums(rows, pairs, chance, notices.append)[pairs]
    real = np.flatnonzero(chance)
    order = real[np.argsort(pairs[real], kind="stable")]
    model = model_of_columns(
        shape, pairs[order], chance[order], reached[order], reward[order], spread=spread[order]
    )
    return NamedModel(tuple(states), tuple(actions), model, notices)


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def _chance(cell: str) -> float:
    if _DATE.fullmatch(cell):
        raise QtuiError(f"{cell!r} is a date. A spreadsheet makes one of 1/3: type =1/3 there.")
    if not 0 <= (chance := number_in(cell, may_be_a_share=True)) <= 1 + 1e-9:
        raise QtuiError(f"{cell} is not from 0 to 1.")
    return chance


def _reward(cell: str) -> float:
    if abs(reward := number_in(cell, may_be_a_share=True)) > LARGEST:
        raise QtuiError(f"{cell} is beyond the limit of {LARGEST:,.0f}.")
    return reward


def _spread(cell: str) -> float:
    if (spread := _reward(cell or "0")) < 0:
        raise QtuiError(f"{cell} is below 0.")
    return spread


def _sums(rows: CsvRows, pairs: Indices, chance: Table, tell: Callable[[str], None]) -> Table:
    """Chances that miss 1 only by being rounded, as 0.33 three times does, are scaled."""
    sums = np.bincount(pairs, chance).astype(np.float64)
    wrong = np.flatnonzero(abs(sums[pairs] - 1) > 1e-9)
    slack = np.zeros(len(chance))  # half a unit in the last decimal place that was typed
    for row in wrong:
        places = len(re.findall(r"[.,](\d*)", rows.columns["probability"][row] + ".")[0])
        slack[row] = 0.5 * 10.0**-places if places >= 2 else 0
    allowed = np.minimum(np.bincount(pairs, slack), 0.021)[pairs[wrong]]
    for row in wrong[abs(sums[pairs[wrong]] - 1) >= allowed - 1e-12][:1]:
        others = [str(rows.lines[each]) for each in np.flatnonzero(pairs == pairs[row])]
        listed = f" (rows {', '.join(others[:8])}{', …' * (len(others) > 8)})" * (len(others) > 1)
        raise rows.error(
            row,
            f"the chances of {rows.columns['action'][row]} in {rows.columns['state'][row]} sum to "
            f"{brief(sums[pairs[row]], 6)}{listed}, and must sum to 1.",
        )
    for row in wrong[abs(sums[pairs[wrong]] - 1) > 1e-5][:1]:
        tell(f"Rounded chances, as in row {rows.lines[row]}, are scaled to sum to 1.")
    return sums


def _refuse_what_is_unclear(rows: CsvRows, names: dict[str, dict[str, int]]) -> None:
    for column, known in names.items():
        for name in known:
            if re.search(r"[\x00-\x1f\x7f-\x9f]", name) and name in rows.columns[column]:
                cause = f"{name[:40]!r} has a line break or a control character."
                raise rows.error(rows.columns[column].index(name), cause)
            if _UNDECODED in name and name in rows.columns[column]:  # two names might become one
                cause = f'{name[:40]!r} is not UTF-8. From a spreadsheet, save it as "CSV UTF-8".'
                raise rows.error(rows.columns[column].index(name), cause)
    rewards = dict.fromkeys(rows.columns["reward"])
    if any("," in cell for cell in {*rewards, *rows.columns["probability"]}):
        for cell in filter(re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}").fullmatch, rewards):
            cause = f"beside decimal commas, {cell} could be read in two ways. Leave out the point."
            raise rows.error(rows.columns["reward"].index(cell), cause)


def _refuse_typos(
    rows: CsvRows, names: Sequence[str], state: Indices, reached: Indices, endings: Container[str]
) -> None:
    """A mistyped name would silently make an ending, or a state that nothing leads to."""
    leaves, enters = (np.bincount(each, minlength=len(names)) for each in (state, reached))
    rarest_first = np.argsort(leaves + enters + (np.arange(len(names)) == 0), kind="stable")
    suspects = [
        names[s] for s in rarest_first if not leaves[s] * enters[s] and names[s] not in endings
    ]
    if found := mistyped(suspects, names):
        number = names.index(found[0])
        fault = "nothing leads to it" if leaves[number] else "it has no rows of its own"
        raise rows.error(
            np.flatnonzero((state == number) | (reached == number))[0],
            f"is {found[0]!r} a typo for {found[1]!r}? As typed, {fault}. "
            "If it is meant, add a row with that name alone.",
        )
    actions = rows.columns["action"]
    counts = Counter(actions)
    if found := mistyped(sorted(counts, key=counts.__getitem__), counts, case_only=True):
        raise rows.error(actions.index(found[0]), f"is {found[0]!r} a typo for {found[1]!r}?")
