"""A CSV row for each episode, written as training goes."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from qtui.arrays import Table
from qtui.errors import about_file
from qtui.training import history
from qtui.training.run import Run

HEADER = b"episode,reward,steps,epsilon,timed_out\n"


def write_episodes(file: BinaryIO, done_before: int, rows: Table) -> None:
    numbered = enumerate(rows.tolist(), done_before + 1)
    lines = ["%d,%.12g,%d,%.8g,%d\n" % (episode, *row) for episode, row in numbered]  # noqa: UP031
    file.write("".join(lines).encode())


def begin_log(file: BinaryIO, run: Run, earlier: Path | None) -> range:
    """Write the episodes so far: from an earlier log, then the run's own. Returns any gap."""
    recent, copied = run.recent(history.RECENT), 0
    forgotten = run.episodes - len(recent)
    file.write(HEADER)
    for episode, _, line in _rows(earlier) if earlier else ():
        if episode <= forgotten:
            file.write(line)
            copied = episode
    write_episodes(file, forgotten, recent)
    return range(copied + 1, forgotten + 1)


def is_log_of(run: Run, path: Path) -> bool:
    """Whether its steps add up to the run's, over each stretch of episodes that both have."""
    if not (run.episodes and path.is_file()):
        return False
    ends, means = run.binned()
    width, sizes = int(ends[0]), np.diff(ends, prepend=0)
    totals, counts = [0] * len(ends), [0] * len(ends)
    try:
        for episode, steps, _ in _rows(path):
            if 0 < episode <= run.episodes:
                totals[(episode - 1) // width] += steps
                counts[(episode - 1) // width] += 1
    except (ValueError, IndexError):
        return False
    shared = sizes == counts
    expected = (means[:, history.STEPS] * sizes).round()
    return bool(shared.any() and (expected == totals)[shared].all())


def _rows(path: Path) -> Iterator[tuple[int, int, bytes]]:
    """Each episode's number, its steps and its line."""
    with about_file(path), path.open("rb") as file:
        next(file, None)
        for line in file:
            if line := line.strip(b", \r\n"):
                cells = line.split(b",")
                yield int(cells[0]), int(cells[2]), line + b"\n"
