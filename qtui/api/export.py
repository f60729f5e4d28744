"""A run, written in the format that a path's extension names."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import tomli_w

from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.files.atomic import replacing
from qtui.files.course import course_notices, course_pickle
from qtui.files.run_file import SUFFIX, save_run
from qtui.files.table_labels import own_names
from qtui.text import user_path
from qtui.training.run import Run
from qtui.worlds.data_file import is_data_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURES = (".png", ".svg", ".pdf")


def export_run(run: Run, path: Path) -> list[str]:
    """Returns what the user should know about the file."""
    refuse_world_file(run.settings.env, path)
    suffix = run_format(path)
    if suffix == SUFFIX:
        save_run(run, path)
    elif suffix in FIGURES:
        from qtui.render.figures import run_figure

        write_figure(run_figure(run), path)
    else:
        write(path, _ENCODERS[suffix](run))
    return course_notices(run.world) if suffix == ".pkl" else []


def refuse_world_file(env: str, *paths: Path | None) -> None:
    """A process and a table are both CSV files, so one is easily saved over the other."""
    for path in filter(None, paths):
        if is_data_file(env) and path.resolve() == user_path(env).resolve():
            raise QtuiError(f"{path} is the world's own file. Give another name.")


def write_figure(figure: "Figure", path: Path) -> None:
    figure.savefig(buffer := io.BytesIO(), format=check_format(path, FIGURES)[1:])
    write(path, buffer.getvalue())


def run_format(path: Path) -> str:
    """A name with no extension, such as alpha-0.5, is a run file's."""
    return check_format(path, RUN_FORMATS) if path.suffix[1:2].isalpha() else SUFFIX


def check_format(path: Path, allowed: tuple[str, ...]) -> str:
    suffix = path.suffix.lower()
    if suffix not in allowed:
        raise QtuiError(f"{path}: the extension decides the format. Use {', '.join(allowed)}.")
    return suffix


def as_path(path: str | PathLike[str]) -> Path:
    return user_path(fspath(path))


def write(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def _npy(run: Run) -> bytes:
    np.save(buffer := io.BytesIO(), run.q)
    return buffer.getvalue()


def _table_csv(run: Run) -> bytes:
    header = ["state", *(action.name for action in run.world.actions)]
    rows = zip(own_names(run.world) or range(len(run.q)), run.q.tolist(), strict=True)
    return csv_bytes([header, *([state, *row] for state, row in rows)])


def _toml(run: Run) -> bytes:
    """The settings that the run began with, and in comments what was changed on the way."""
    settings = run.settings_at(0)
    notes = [f"# At episode {c.episode}, {c.name} became {c.new}.\n" for c in run.changes]
    return (settings_toml(settings) + "".join(notes)).encode()


def settings_toml(settings: Settings) -> str:
    return tomli_w.dumps({k: v for k, v in settings.as_dict().items() if v != {}})


def csv_bytes(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_as_text, row) for row in rows)
    return text.getvalue().encode()


def _as_text(cell: Any) -> Any:
    """Text that a spreadsheet would take for a formula stays text."""
    is_formula = isinstance(cell, str) and re.match(r"\s*[-+=@]|[\t\r]", cell)
    return f"'{cell}" if is_formula and not re.fullmatch(r"-[\d.]+", cell) else cell


_ENCODERS: Mapping[str, Callable[[Run], bytes]] = {
    ".npy": _npy,
    ".csv": _table_csv,
    ".pkl": course_pickle,
    ".toml": _toml,
}
RUN_FORMATS = (SUFFIX, *_ENCODERS, *FIGURES)


class Compared(Protocol):
    """Learners or planners, side by side."""

    def figure(self) -> "Figure": ...
    def save_csv(self, path: Path) -> None: ...
    def to_dict(self) -> dict[str, Any]: ...


def save_comparison(result: Compared, path: Path) -> None:
    suffix = check_format(path, (".csv", ".json", *FIGURES))
    if suffix in FIGURES:
        write_figure(result.figure(), path)
    elif suffix == ".csv":
        result.save_csv(path)
    else:
        write(path, json.dumps(result.to_dict()).encode())
