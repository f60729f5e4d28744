"""Grading many files at once, as a teacher does."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from qtui.api.evaluate import Grade, Refusal, grade
from qtui.api.load import read_file
from qtui.errors import QtuiError
from qtui.files.atomic import check_writable
from qtui.files.grade_sheet import files_in, is_grade_sheet, write_grade_sheet

_TABLE_SUFFIXES = {".qtui", ".npy", ".npz", ".csv", ".tsv", ".txt", ".json", ".pkl", ".pickle"}


class Grading:
    """The files that were named, and all that is in the folders that were."""

    def __init__(self, paths: Sequence[Path], choices: Mapping[str, Any], episodes: int) -> None:
        self._named, self._choices, self._episodes = set(paths), choices, episodes
        found = [p for each in paths for p in (files_in(each) if each.is_dir() else [each])]
        self.earlier_sheets = {path for path in found if is_grade_sheet(path)}
        self.files = [path for path in found if path not in self.earlier_sheets]
        self.grades: list[Grade | Refusal] = []

    def check_sheet(self, path: Path, *other_inputs: Path) -> None:
        """Refuse, before any work, a path where the grades would replace someone's table."""
        check_writable(path)
        if not path.is_file() or is_grade_sheet(path):
            return
        is_input = any(p.exists() and p.samefile(path) for p in (*self.files, *other_inputs))
        with suppress(QtuiError):  # `--csv *.csv` takes the first table for the sheet
            is_input = is_input or bool(read_file(path, self._choices))
        if is_input:
            raise QtuiError(f"--csv would overwrite {path}, which is an input. Give a new name.")

    def grade_next(self) -> None:
        path = self.files[len(self.grades)]
        is_named = path in self._named
        try:
            if path.is_dir():
                raise QtuiError(f"{path}: This folder is empty, or cannot be read.")
            if not is_named and not path.is_file():  # a pipe would be waited on for ever
                raise QtuiError(f"{path}: This is a broken link, or not an ordinary file.")
            self.grades.append(grade(path, self._choices, self._episodes))
        except QtuiError as error:
            is_stray = not (is_named or path.is_dir() or path.suffix.lower() in _TABLE_SUFFIXES)
            words = f"{path}: This is not a table." if is_stray else str(error)
            self.grades.append(Refusal(str(path), words, is_stray))

    def write_sheet(self, path: Path) -> None:
        """A row for every file, even if its turn never came."""
        left = self.files[len(self.grades) :]
        stopped = [Refusal(str(file), "Grading was stopped before this file.") for file in left]
        write_grade_sheet(path, map(_row, [*self.grades, *stopped]))


def _row(each: Grade | Refusal) -> dict[str, Any]:
    if isinstance(each, Refusal):
        return {"file": each.file, "error": each.error.removeprefix(f"{each.file}: ")}
    costly, other = each.costly_states, each.optimal_for
    return each.to_dict() | {
        "costly_count": None if costly is None else len(costly),
        "costly_states": " ".join(map(str, costly or ())),
        "optimal_for": other and ("" if other.exact else "near ") + other.words(each.gamma),
        "notices": " ".join(each.notices),
    }
