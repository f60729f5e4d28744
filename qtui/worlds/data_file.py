"""A world's file that holds data and no code. A saved run keeps a copy."""

from pathlib import Path
from typing import NamedTuple

from qtui.errors import about_file
from qtui.text import read_bytes, user_path

MAX_MEGABYTES = 128


class DataFile(NamedTuple):
    path: Path | None
    """None for the copy in a run file."""
    text: bytes

    @classmethod
    def read(cls, name: str) -> "DataFile":
        with about_file(path := user_path(name)):
            return cls(path.resolve(), read_bytes(path, MAX_MEGABYTES))


def is_data_file(env: str) -> bool:
    return env.lower().endswith((".csv", ".tsv", ".txt", ".npz", ".npy", ".xlsx"))
