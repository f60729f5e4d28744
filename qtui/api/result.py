"""What results share: how they print, go into JSON, and are kept after Ctrl+C."""

import html
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from qtui.arrays import Indices, Table, masked
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.text import brief, share_in_words
from qtui.training.scoring import Score
from qtui.worlds import World


class Description(NamedTuple):
    title: str
    lines: Sequence[str]
    table: Sequence[Sequence[str]] = ()
    """Headings, then rows of the same length. It stands between the title and the lines."""


class Result:
    """Prints as text at a prompt, and as HTML in a notebook."""

    def _describe(self) -> Description:
        raise NotImplementedError

    def __repr__(self) -> str:
        title, lines, table = self._describe()
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        rows = [
            "  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
            for label, *cells in table
        ]
        return "\n".join([title, *rows, *lines])

    def _repr_html_(self) -> str:
        title, lines, table = self._describe()
        rows = "".join(
            f"<tr>{''.join(_element('td' if index else 'th', cell) for cell in row)}</tr>"
            for index, row in enumerate(table)
        )
        parts = [_element("strong", title), f"<table>{rows}</table>" if rows else ""]
        return "".join([*parts, *(_element("div", line) for line in lines)])


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{html.escape(text)}</{tag}>"


_stopped: list[Any] = []


def stopped() -> Any:
    """The run, solution or comparison that Ctrl+C last stopped, as far as it had come."""
    if not _stopped:
        raise QtuiError("Nothing has been stopped.")
    return _stopped[0]


@contextmanager
def kept_if_stopped(result: object) -> Iterator[None]:
    """Ctrl+C still ends the user's program or cell, so that no part is taken for the whole."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        _stopped[:] = [result]
        interrupt.add_note("The work so far is kept: qtui.stopped() returns it.")
        raise


class _Stoppable(Protocol):
    @property
    def interrupted(self) -> bool: ...


S = TypeVar("S", bound=_Stoppable)


def unless_stopped(result: S) -> S:
    """For work that catches Ctrl+C, to return what it has: this raises it again."""
    if result.interrupted:
        with kept_if_stopped(result):
            raise KeyboardInterrupt
    return result


def tell(*messages: str) -> None:
    for message in messages:
        print(f"qtui: {message}", file=sys.stderr)


def settings_or_default(settings: Settings | None) -> Settings:
    if not isinstance(settings, Settings | None):
        raise QtuiError(f"Give settings as qtui.Settings(...), not as {type(settings).__name__}.")
    return settings or Settings()


def score_line(score: Score, best: float | None, episodes: int, steps: int | None = None) -> str:
    """Give `steps` for a world in which only the step limit ends an episode."""
    if not score.exact:
        basis = f"an estimate, from {score.episodes or episodes:,} episodes"
        return f"Score {brief(score.value, 4)} ± {brief(score.margin, 2)} ({basis})"
    line = f"Score {score.value:.6f}{f' in {steps:,} steps' if steps else ''}, exactly"
    if best is None:
        return line
    share = f" ({share_in_words(score.value / best)})" if best > 0 and score.value >= 0 else ""
    return f"{line}; the best possible is {best:.6f}{share}"


def table_json(world: World, q: Table, policy: Indices, values: Table) -> dict[str, Any]:
    return {
        "states": [world.describe(state) for state in range(len(q))],
        "actions": [action.name for action in world.actions],
        "policy": policy.tolist(),
        "values": _with_nulls(values),
        "q": _with_nulls(masked(q, world.allowed)),
    }


def _with_nulls(array: Table) -> Any:
    """JSON has no infinity and no NaN."""
    cells = array.astype(object)
    cells[~np.isfinite(array)] = None
    return cells.tolist()
