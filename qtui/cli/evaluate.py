"""`qtui eval`"""

from pathlib import Path
from typing import Any

import click

from qtui.api.evaluate import PLAYED, Grade, Refusal, grade
from qtui.cli import options, output
from qtui.cli.reading import read_world_of
from qtui.config.registry import WORLD_SETTINGS
from qtui.errors import QtuiError
from qtui.text import brief

_USED = (*WORLD_SETTINGS, "episodes", "seed")


@click.command("eval", cls=options.Command)
@click.argument("files", nargs=-1, required=True, type=options.FILE)
@options.json_option
@options.ascii_option
@options.settings_options(_USED)
def evaluate(files: tuple[Path, ...], as_json: bool, **flags: Any) -> int:
    """Grade runs and tables: exactly, and by playing in Gymnasium.

    Each is played for 100 episodes, or --episodes. A file that names its world is graded on that,
    under any world settings given here.
    """
    choices = options.choices_in(flags)
    options.tell_unused(flags, _USED)
    episodes = PLAYED.parse(options.given(flags).get("episodes", PLAYED.default))
    grades: list[Grade | Refusal] = []
    for path in files:
        read_world_of(path, choices)
    with output.progress_bar("Grading", len(files)) as show:
        for path in files:
            try:
                grades.append(graded := grade(path, choices, episodes))
                for message in graded.notices:
                    output.notice(f"{path}: {message}")
            except QtuiError as error:
                output.complain(str(error))
                grades.append(Refusal(str(path), str(error)))
            show(len(grades))
    if as_json:
        output.print_json([each.to_dict() for each in grades])
    else:
        _print_grades(grades, episodes)
    return output.BAD_INPUT if any(isinstance(each, Refusal) for each in grades) else 0


def _print_grades(grades: list[Grade | Refusal], episodes: int) -> None:
    worlds = {each.world for each in grades if isinstance(each, Grade)}
    columns = ["file", "world"] if len(worlds) > 1 else ["file"]
    table = output.table(
        *columns, "score", "best", f"{episodes:,} played", text_columns=len(columns)
    )
    for each in grades:
        cells = ["refused"]
        if isinstance(each, Grade):
            value = each.score.value
            score = f"{value:.6f}" if each.score.exact else f"≈{brief(value, 4)}"
            cells = [score, "–" if each.best is None else f"{each.best:.6f}", each.played]
        table.add_row(*(getattr(each, column, "") for column in columns), *cells)
    output.say(*(worlds if len(worlds) == 1 else ()), table)
