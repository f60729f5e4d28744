"""A decision process typed as rows: state, action, next, probability, reward, and maybe spread."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from qtui.arrays import Indices, Table
from qtui.errors import QtuiError, nearest
from qtui.settings.setting import LARGEST
from qtui.text import brief, number_in
from qtui.worlds.base import check_cells
from qtui.worlds.model import Model, model_of_columns
from qtui.worlds.typos import mistyped

MAX_ROWS = 4_000_000
_NEEDED = ("state", "action", "next", "probability", "reward")
_ALSO_CALLED = {
    "state": "s from currentstate",
    "action": "a",
    "next": "s' s′ s’ s2 to nextstate newstate",
    "probability": "p prob chance",
    "reward": "r",
    "spread": "sd std sigma",
}
_COLUMNS = {word: name for name, words in _ALSO_CALLED.items() for word in (name, *words.split())}
_DATE = re.compile(r"\d+[-. ][^\W\d]{3}\w*|[^\W\d]{3}\w*[-. ]\d+|\d+[-/.]\d+[-/.]\d+.*")
_LINES_ABOVE_HEADER = 30


class Listing(NamedTuple):
    states: tuple[str, ...]
    actions: tuple[str, ...]
    model: Model
    notices: list[str]


class _Rows(NamedTuple):
    lines: list[int]
    columns: dict[str, list[str]]

    def error(self, row: int | np.integer[Any], cause: str) -> QtuiError:
        return QtuiError(f"Row {self.lines[row]}: {cause}")

    def numbers(self, name: str, read: Callable[[str], float]) -> Table:
        known, cells = {}, self.columns[name]
        for cell in dict.fromkeys(cells):
            try:
                known[cell] = read(cell)
            except QtuiError as error:
                raise self.error(cells.index(cell), f"in {name}, {error}") from None
        return np.fromiter(map(known.__getitem__, cells), np.float64, len(cells))


def read_rows(text: str) -> Listing:
    rows, endings = _rows_in(text)
    columns = rows.columns
    states = _numbered(chain.from_iterable(zip(columns["state"], columns["next"], strict=True)))
    actions = _numbered(columns["action"])
    check_cells("This process", shape := (len(states), len(actions)))
    state, action, reached = (
        np.fromiter(map(numbers.__getitem__, columns[name]), np.int64, len(rows.lines))
        for name, numbers in (("state", states), ("action", actions), ("next", states))
    )
    _refuse_typos(rows, [*states], state, reached, endings)
    chance, reward = rows.numbers("probability", _chance), rows.numbers("reward", _reward)
    spread = rows.numbers("spread", _spread) if "spread" in columns else np.zeros(len(chance))
    pairs, notices = state * len(actions) + action, list[str]()
    chance /= _sums(rows, pairs, chance, notices.append)[pairs]
    order = (real := np.flatnonzero(chance))[np.argsort(pairs[real], kind="stable")]
    model = model_of_columns(
        shape, pairs[order], chance[order], reached[order], reward[order], spread=spread[order]
    )
    return Listing(tuple(states), tuple(actions), model, notices)


def _numbered(names: Any) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def _rows_in(text: str) -> tuple[_Rows, set[str]]:
    """And the states that stand alone on a row, which says that they are endings."""
    if text.count("\n") > MAX_ROWS:
        raise QtuiError(f"It has more rows than the limit of {MAX_ROWS:,}.")
    above, mark, header = _header_in(text)
    places = {name: place for place, name in enumerate(header) if name}
    source = io.StringIO(text, newline=None)
    lines = (re.sub(r"\s+", " ", line.strip()) for line in source) if mark == " " else source
    reader = csv.reader(islice(lines, above, None), delimiter=mark, skipinitialspace=True)
    rows, endings = _Rows([], {name: [] for name in places}), set()
    state, action, reached = (places[name] for name in _NEEDED[:3])
    filling = [(place, rows.columns[name].append) for name, place in places.items()]
    last, width, known = [""] * len(header), len(header), dict[str, str]().setdefault
    try:
        for raw in reader:
            cells = [known(text := cell.strip(), text) for cell in raw]  # one copy of each name
            if len(cells) != width or not cells[reached] or not (cells[state] and cells[action]):
                filled, line = (
                    [cell for cell in cells if cell.strip("-: ")],
                    above + reader.line_num,
                )
                if not filled or (filled[0].startswith(("#", "```")) and len(filled) < 5):
                    continue
                cells += [""] * (width - len(cells))
                if filled == [cells[state]]:
                    endings.add(filled[0])
                    continue
                _complete(cells, last, places, width, line)
            if cells[reached].startswith("--") or (cells[state][0] == "#" and " " in cells[state]):
                continue
            rows.lines.append(above + reader.line_num)
            for place, append in filling:
                append(cells[place])
            last = cells
    except csv.Error as error:
        raise QtuiError(f"Row {above + reader.line_num}: {error}.") from error
    if not rows.lines:
        raise QtuiError("It has a header and no rows.")
    return rows, endings


def _complete(
    cells: list[str], last: list[str], places: dict[str, int], width: int, line: int
) -> None:
    """A blank state or action is the one above, as merged cells are saved."""
    if any(cells[width:]):
        raise QtuiError(
            f"Row {line} has {len(cells)} cells, and the header {width}. "
            "Put quotes round a name or a number that has a comma."
        )
    for name in ("action", "state"):
        if not cells[places["state"]]:
            cells[places[name]] = cells[places[name]] or last[places[name]]
    for name in _NEEDED[:3]:
        if not cells[places[name]]:
            raise QtuiError(f"Row {line}: its {name} is empty.")


def _header_in(text: str) -> tuple[int, str, list[str]]:
    """The header's line, what parts its cells, and each one's column. Titles may stand above."""
    tried = [
        (number, mark, [cell.strip("\"'*` ") if cell.strip() != "s'" else "s'" for cell in cells])
        for number, line in enumerate(
            islice(io.StringIO(text, newline=None), _LINES_ABOVE_HEADER), 1
        )
        for mark in ",;\t| "
        for cells in [line[:1000].strip("\n#").split(mark.strip(" ") or None)]
    ]
    number, mark, cells = max(tried, key=lambda each: len({*map(_column, each[2])} - {None}))
    names = [*map(_column, cells)]
    if len({*names} - {None}) < 3:
        raise QtuiError(f"It needs a header that names its columns: {', '.join(_NEEDED)}.")
    for cell, name in zip(cells, names, strict=True):
        if cell.strip() and not name and not cell.startswith("Unnamed: "):
            raise QtuiError(
                f"Row {number}: there is no column called {cell.strip()[:40]!r}."
                f"{nearest(cell.lower(), _ALSO_CALLED)} They are {', '.join(_NEEDED)} and spread."
            )
    for name in _ALSO_CALLED:
        if names.count(name) > 1 or (name in _NEEDED and name not in names):
            how = "twice" if name in names else "missing"
            raise QtuiError(f"Row {number}: the column {name} is {how}.")
    return number, mark, [name or "" for name in names]


def _column(cell: str) -> str | None:
    return _COLUMNS.get(re.sub(r"[\s_-]|\(.*\)", "", cell.lower()))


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


def _sums(rows: _Rows, pairs: Indices, chance: Table, tell: Callable[[str], None]) -> Table:
    """Chances that miss 1 only by being rounded, as 0.33 three times does, are scaled."""
    sums = np.bincount(pairs, chance).astype(np.float64)
    wrong = np.flatnonzero(abs(sums[pairs] - 1) > 1e-9)
    slack = np.zeros(len(chance))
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


def _refuse_typos(
    rows: _Rows, names: Sequence[str], state: Indices, reached: Indices, endings: set[str]
) -> None:
    """A slip of the finger would silently make an ending, or a state that nothing leads to."""
    leaves, enters = (np.bincount(each, minlength=len(names)) for each in (state, reached))
    enters[0] += 1
    rarest_first = np.argsort(leaves + enters, kind="stable")
    suspects = [
        names[s] for s in rarest_first if not leaves[s] * enters[s] and names[s] not in endings
    ]
    if found := mistyped(suspects, names):
        number = names.index(found[0])
        fault = "nothing leads to it" if leaves[number] else "it has no rows of its own"
        raise rows.error(
            np.flatnonzero((state == number) | (reached == number))[0],
            f"is {found[0]!r} a slip for {found[1]!r}? As typed, {fault}. "
            "If it is meant, add a row with that name alone.",
        )
    actions = rows.columns["action"]
    if found := mistyped(sorted(counts := Counter(actions), key=counts.__getitem__), counts, True):
        raise rows.error(actions.index(found[0]), f"is {found[0]!r} a slip for {found[1]!r}?")
