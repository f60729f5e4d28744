"""`qtui eval`"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from qtui.cli import options, output
from qtui.config.registry import WORLD_SETTINGS
from qtui.config.settings import Settings
from qtui.errors import QtuiError, about_file
from qtui.files.run_file import is_run_file, load_run
from qtui.files.tables import Imported, checked, read_table, world_settings
from qtui.jit import default_mode
from qtui.render.canvas import shorten
from qtui.settings import shared
from qtui.slices import finish
from qtui.text import brief
from qtui.training.scoring import finding_best, rolling_out, scoring
from qtui.worlds.gym_world import GymWorld
from qtui.worlds.lake import MAP
from qtui.worlds.lake_map import NAMED_MAPS

EVALUATION_EPISODES = 100
_USED = (*WORLD_SETTINGS, "episodes", "seed")
_MOST_EPISODES = 1_000_000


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
    episodes = options.given(flags).get("episodes", EVALUATION_EPISODES)
    episodes = shared.EPISODES.parse(episodes)
    if not 1 <= episodes <= _MOST_EPISODES:
        raise QtuiError(f"eval plays from 1 to {_MOST_EPISODES:,} episodes, not {episodes:,}.")
    grades = []
    with output.progress_bar("Grading", len(files)) as show:
        for path in files:
            try:
                grades.append({"file": str(path), **_grade(path, choices, episodes)})
            except QtuiError as error:
                output.complain(str(error))
                grades.append(
                    {
                        "file": str(path),
                        **dict.fromkeys(("score", "exact", "best")),
                        "error": str(error),
                    }
                )
            show(len(grades))
    if as_json:
        output.print_json(grades)
    else:
        _print_grades(grades, episodes)
    return output.BAD_INPUT if any("error" in grade for grade in grades) else 0


def _grade(path: Path, choices: Mapping[str, Any], episodes: int) -> dict[str, Any]:
    imported = _read(path, choices)
    settings, q = imported.settings, imported.q
    world, policy, seed, mode = (
        settings.world,
        q.argmax(axis=1),
        settings[shared.SEED],
        default_mode(),
    )
    with about_file(path):
        score = finish(scoring(world, policy, seed, mode))
        earned = finish(rolling_out(world, policy, episodes, seed, mode, in_gymnasium=True))
    for message in imported.notices + imported.notices_on(score.value):
        output.notice(f"{path}: {message}")
    return {
        "world": _name_of_world(settings),
        "score": score.value,
        "exact": score.exact,
        "best": finish(finding_best(world, mode)),
        "mean": float(earned.mean()),
        "deviation": float(earned.std()),
        "episodes": episodes,
    }


def _read(path: Path, choices: Mapping[str, Any]) -> Imported:
    if not is_run_file(path):
        return read_table(path, choices)
    run = load_run(path, choices.get("env"))
    named = {k: v for k, v in run.settings.chosen.items() if k in (*WORLD_SETTINGS, "seed")}
    with about_file(path):
        settings = world_settings({"env": run.settings.env, **named}, choices)
        return Imported(settings, checked(run.q, settings.world), [])


def _name_of_world(settings: Settings) -> str:
    """With whatever sets it apart from the usual one, so that an easier lake shows as such."""
    usual = (
        settings
        if isinstance(settings.world, GymWorld)
        else settings.replace(max_steps=None, env_arg=None)
    )
    extras = [
        f"{s.key} {s.show(settings[s])}"
        for s in settings.differences(usual)
        if s.name in WORLD_SETTINGS
    ]
    if MAP in settings.in_effect and settings[MAP] not in NAMED_MAPS:
        extras.insert(0, f"map {shorten(settings[MAP], 30)}")
    return settings.world.title + (f" ({', '.join(extras)})" if extras else "")


def _print_grades(grades: list[dict[str, Any]], episodes: int) -> None:
    worlds = {grade["world"] for grade in grades if "world" in grade}
    columns = ["file", "world"] if len(worlds) > 1 else ["file"]
    table = output.table(
        *columns, "score", "best", f"{episodes:,} played", text_columns=len(columns)
    )
    for grade in grades:
        cells = ["refused"]
        if "error" not in grade:
            score = f"{grade['score']:.6f}" if grade["exact"] else f"≈{brief(grade['score'], 4)}"
            best = "–" if grade["best"] is None else f"{grade['best']:.6f}"
            cells = [score, best, f"{brief(grade['mean'])} ± {brief(grade['deviation'], 2)}"]
        table.add_row(*(grade.get(column, "") for column in columns), *cells)
    output.say(*(worlds if len(worlds) == 1 else ()), table)
