"""A run or a comparison, written in the format that a path's extension names."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.experiments.summary import Summary
from qtui.files.atomic import replacing
from qtui.files.course import course_notices, course_pickle
from qtui.files.run_file import SUFFIX, save_run
from qtui.planning.planner import Planner
from qtui.training.run import Run

FIGURES = (".png", ".svg", ".pdf")


def export_run(run: Run, path: Path) -> list[str]:
    """Returns what the user should know about the file."""
    suffix = check_format(path, RUN_FORMATS)
    if suffix == SUFFIX:
        save_run(run, path)
    elif suffix in FIGURES:
        from qtui.render.figures import run_figure

        _write(path, run_figure(run, suffix))
    else:
        _write(path, _ENCODERS[suffix](run))
    return course_notices(run.world) if suffix == ".pkl" else []


def export_plan(settings: Settings, planner: Planner, path: Path) -> list[str]:
    if (suffix := check_format(path, RUN_FORMATS)) in FIGURES:
        from qtui.render.figures import plan_figure

        _write(path, plan_figure(settings, planner, suffix))
        return []
    return export_run(Run.from_table(settings, planner.table()), path)


def export_comparison(summary: Summary, path: Path, suffix: str = "") -> None:
    suffix = suffix or check_format(path, (".csv", ".json", *FIGURES))
    if suffix in FIGURES:
        from qtui.render.figures import comparison_figure

        _write(path, comparison_figure(summary, suffix))
    else:
        _write(
            path,
            _trials_csv(summary) if suffix == ".csv" else json.dumps(summary.as_dict()).encode(),
        )


def check_format(path: Path, allowed: tuple[str, ...]) -> str:
    suffix = path.suffix.lower()
    if suffix not in allowed:
        raise QtuiError(f"{path}: the extension decides the format. Use {', '.join(allowed)}.")
    return suffix


def _write(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def _npy(run: Run) -> bytes:
    np.save(buffer := io.BytesIO(), run.q)
    return buffer.getvalue()


def _table_csv(run: Run) -> bytes:
    header = ["state", *(action.name for action in run.world.actions)]
    return _csv([header, *([state, *row] for state, row in enumerate(run.q.tolist()))])


def _toml(run: Run) -> bytes:
    """The settings that the run began with, and in comments what was changed on the way."""
    settings = run.settings_at(0)
    notes = [f"# At episode {c.episode}, {c.name} became {c.new}.\n" for c in run.changes]
    return (
        tomli_w.dumps({k: v for k, v in settings.as_dict().items() if v != {}}) + "".join(notes)
    ).encode()


def _trials_csv(summary: Summary) -> bytes:
    varied = [each for each in summary.experiment.varied if each.name != "preset"]
    rows: list[list[Any]] = [
        [
            "variant",
            *(each.name for each in varied),
            "seed",
            "score",
            "best",
            "episodes_to_mark",
            "late_reward",
            "steps",
            "seconds",
        ]
    ]
    for variant, result in zip(summary.experiment.variants, summary.variants, strict=True):
        values = [each.show(variant.choices[each.name]) for each in varied]
        for trial in result.trials:
            needed = trial.episodes_to(result.mark)
            results = trial.score, result.best, int(needed) if needed < np.inf else None
            rows.append(
                [
                    result.label,
                    *values,
                    trial.seed,
                    *results,
                    trial.late_reward,
                    trial.steps,
                    round(trial.seconds, 6),
                ]
            )
    return _csv(rows)


def _csv(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue().encode()


def _inert(cell: Any) -> Any:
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
