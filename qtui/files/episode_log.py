"""A CSV row for each episode, written as training goes."""

from typing import BinaryIO

from qtui.arrays import Table

HEADER = b"episode,reward,steps,epsilon,timed_out\n"


def write_episodes(file: BinaryIO, done_before: int, rows: Table) -> None:
    numbered = enumerate(rows.tolist(), done_before + 1)
    lines = ["%d,%.12g,%d,%.8g,%d\n" % (episode, *row) for episode, row in numbered]  # noqa: UP031
    file.write("".join(lines).encode())
