"""`qtui eval`"""

import os
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import click
from rich.cells import cell_len
from rich.text import Text

from qtui.api.evaluate import PLAYED, Grade, Refusal
from qtui.api.grading import Grading
from qtui.cli import options, output
from qtui.cli.reading import read_world_of
from qtui.config.registry import WORLD_SETTINGS
from qtui.errors import QtuiError
from qtui.planning.planner import PROBLEM
from qtui.text import brief, counted

_USED = (*WORLD_SETTINGS, *(setting.name for setting in PROBLEM), "episodes", "seed")
_MOST_LISTED = 3


@click.command("eval", cls=options.Command)
@click.argument("files", nargs=-1, required=True, type=options.FILE)
@options.output_option("--csv", "sheet", help="Write a row for each file.")
@options.json_option
@options.ascii_option
@options.settings_options(_USED)
def evaluate(files: tuple[Path, ...], sheet: Path | None, as_json: bool, **flags: Any) -> int:
    """Grade runs and tables, or whole folders of them.

    Each is compared with the optimal table at --gamma, and played for 100 episodes, or --episodes
    (0 plays none). A run is graded on its own world and gamma, under any that are given here.
    """
    episodes = PLAYED.parse(options.given(flags).get("episodes", PLAYED.default))
    choices = options.choices_in(flags | {"episodes": None})
    options.tell_unused(flags, _USED)
    grading, stopped = Grading(files, choices, episodes), False
    if not grading.files:
        raise QtuiError("There is nothing to grade here but the grades from an earlier --csv.")
    if sheet:
        grading.check_sheet(sheet, *(Path(flags[k]) for k in ("config", "map", "env") if flags[k]))
    for path in filter(Path.is_file, grading.files):
        read_world_of(path, choices)
    try:
        with output.signals_interrupt(), output.progress_bar("Grading", len(grading.files)) as show:
            for done in range(len(grading.files)):
                grading.grade_next()
                show(done + 1)
    except KeyboardInterrupt:
        stopped = True
    grades = grading.grades
    try:
        if sheet and grades:
            grading.write_sheet(sheet)
    finally:
        if as_json:
            output.print_json([each.to_dict() for each in grades])
        else:
            _print_grades(grades)
        _tell_notices(grading, as_json, sheet)
    if stopped:
        output.complain(f"Stopped after {len(grades):,} of {counted(len(grading.files), 'file')}.")
        return output.INTERRUPTED
    meant = [each for each in grades if not (isinstance(each, Refusal) and each.is_stray)]
    return 0 if meant and all(isinstance(each, Grade) for each in meant) else output.BAD_INPUT


def _tell_notices(grading: Grading, with_verdicts: bool, sheet: Path | None) -> None:
    """Each once, however many files it is about."""
    about: dict[str, list[str]] = defaultdict(list)
    refused: dict[str, list[str]] = defaultdict(list)
    for each in grading.grades:
        if isinstance(each, Grade):
            for message in each.notices + (each.verdict if with_verdicts else []):
                about[message].append(str(each.file))
        elif each.is_stray:
            about["Not a table, so not graded."].append(each.file)
        elif each.error.startswith(name := f"{each.file}: "):
            refused[each.error.removeprefix(name)].append(each.file)
        else:
            output.complain(_printable(each.error))
    for path in sorted(grading.earlier_sheets):
        if not (sheet and sheet.resolve() == path.resolve()):
            about["Grades from an earlier --csv, so not graded."].append(str(path))
    for say, messages in ((output.complain, refused), (output.notice, about)):
        for message, files in messages.items():
            more = f" and {len(files) - _MOST_LISTED:,} more" if len(files) > _MOST_LISTED else ""
            say(_printable(f"{', '.join(files[:_MOST_LISTED])}{more}: {message}"))


def _print_grades(grades: list[Grade | Refusal]) -> None:
    """One in full; or a table for each world and gamma, with the refused files in the largest."""
    shown = [each for each in grades if isinstance(each, Grade) or not each.is_stray]
    if not (graded := [each for each in shown if isinstance(each, Grade)]):
        return
    if len(shown) == 1:
        output.say(_printable(f"{graded[0].file} · {graded[0].world}"), *graded[0].result_lines())
        return
    groups: dict[str, list[Grade | Refusal]] = defaultdict(list)
    [(usual, _)] = Counter(map(_heading, graded)).most_common(1)
    for each in shown:
        groups[_heading(each) if isinstance(each, Grade) else usual].append(each)
    # Names are shown from the folder that they all share.
    names = [str(each.file) for each in shown]
    shared = os.path.commonprefix(names).rfind(os.sep) + 1  # noqa: RUF071 - cut at a separator
    for index, (heading, members) in enumerate(groups.items()):
        rows = [{"file": _printable(str(each.file)[shared:]), **_cells(each)} for each in members]
        headings, *lines = _aligned(rows, output.console().width)
        if index:
            output.say("")
        output.say(heading, Text(headings, "bold"), "\n".join(lines))


def _heading(grade: Grade) -> str:
    best = "" if grade.best is None else f" · best score {grade.best:.6f}"
    return f"{grade.world} · {grade.basis}{best}"


def _cells(each: Grade | Refusal) -> dict[str, str]:
    if isinstance(each, Refusal):
        return {"score": "refused"}
    value, error, other = each.score.value, each.value_error, each.optimal_for
    return {
        "score": f"{value:.6f}" if each.score.exact else f"≈{brief(value, 4)}",
        "error": "–" if error is None else brief(round(error, 4)),
        "costly": "–" if each.costly_states is None else f"{len(each.costly_states):,}",
        f"{each.episodes:,} played": each.played,
        "optimal for": ("" if other.exact else "≈ ") + other.words(each.gamma) if other else "",
    }


def _aligned(rows: list[dict[str, str]], width: int) -> list[str]:
    """Headings, then the rows. A name that leaves no room stands whole on a line above its row."""
    columns = [name for name in max(rows, key=len) if any(row.get(name) for row in rows)][1:]
    rows = [{name: name for name in ("file", *columns)}, *rows]
    widths = {name: max(len(row.get(name, "")) for row in rows) for name in columns}
    room = max(width - sum(widths.values()) - 2 * len(columns), len("file"))
    room = max(size for row in rows if (size := cell_len(row["file"])) <= room)
    lines = []
    for row in rows:
        name, spare = row["file"], room - cell_len(row["file"])
        cells = [
            (str.ljust if column == "optimal for" else str.rjust)(row.get(column, ""), size)
            for column, size in widths.items()
        ]
        name += " " * spare if spare >= 0 else "\n" + " " * room
        lines.append("  ".join([name, *cells]).rstrip())
    return lines


def _printable(text: str) -> str:
    """A file's name may hold anything, such as a terminal's control codes."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
