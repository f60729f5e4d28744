"""The session's commands that change the settings, and with them perhaps the run."""

from collections.abc import Collection
from copy import copy
from functools import partial
from typing import Any

from qtui.config.presets import Recipe, preset_names, preset_path, read_recipe
from qtui.config.registry import WORLD_SETTINGS, is_own
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.lab.background import in_background
from qtui.lab.grid_edits import rows_to_edit, with_map
from qtui.lab.lake_edits import carry_over
from qtui.lab.map_preview import MapPreview
from qtui.lab.reading import UNNOTICED_SECONDS, Reading, Wait, checked
from qtui.lab.session import Session
from qtui.planning.planner import PROBLEM
from qtui.settings import shared
from qtui.training.run import Run
from qtui.worlds.data_file import is_data_file
from qtui.worlds.registration import names_code

_BELONG_TO_A_WORLD = (*WORLD_SETTINGS, shared.EPISODES.name, shared.TARGET_SCORE.name)


def change(session: Session, changes: dict[str, Any]) -> None:
    """Apply rates to the live run, or start a new run for anything else."""
    if session.is_put_off:
        session.when_ready(change, changes)
        return
    session.catch_up()
    old = session.wanted
    if changes.get("env", session.run.settings.env) != session.run.settings.env:
        changes = dict.fromkeys(_BELONG_TO_A_WORLD) | changes
    if name := _users_file_in(changes):
        loading = Wait(name, in_background(lambda: checked(old.replace(**changes))))
        session.wait_for(loading, partial(_change_to, changed=changes))
    else:
        _change_to(session, old.replace(**changes), changes)


def _users_file_in(changes: dict[str, Any]) -> str:
    env, agent = (str(changes.get(name, "")).strip() for name in ("env", "agent"))
    return env if names_code(env) or is_data_file(env) else agent * is_own(agent)


def _change_to(session: Session, new: Settings, changed: Collection[str]) -> None:
    env, planning = session.run.settings.env, copy(session.planning)  # a pause cancels its orders
    old, reading = session.wanted, session.reading
    running = session.running and not session.demo
    if isinstance(reading, Reading) and new.world is old.world:
        reading.settings = new
    else:
        reading = Reading(new)
    is_read = reading is not session.reading and reading.work(UNNOTICED_SECONDS)
    if session.reading or not is_read:
        _stand_in(session, reading)
        session.work()  # which puts the real run in its place, if that is ready
        return
    if old.fixed_differences(new):
        begin(session, new)
    else:
        session.learning.retune(new, again=changed)
        if any(setting in PROBLEM for setting in old.differences(new)):
            session.evaluator.replan()
    if planning and new.method is old.method:
        if new.env == env:
            session.plan_again(planning, running)
        else:
            session.plan(planning.method)
    for notice in new.notices:
        if new.world is not old.world or notice != new.world.why_inexact:
            session.tell(notice)


def begin(session: Session, settings: Settings) -> None:
    if (reading := Reading(settings)).work(UNNOTICED_SECONDS):
        session.take_over(Run(settings, mode=session.run.mode))
    else:
        _stand_in(session, reading)


def _stand_in(session: Session, reading: Reading) -> None:
    goal = session.goal if session.reading else None
    if session.reading:
        reading.waiting = session.reading.waiting
    session.take_over(Run(reading.stand_in, mode=session.run.mode))
    session.reading, session.goal = reading, goal


def restart(session: Session) -> None:
    if session.planner:
        session.plan(session.planner)
    else:
        begin(session, session.run.settings)


def load_preset(session: Session, name: str) -> None:
    """Or, for a name that is no preset, the defaults of this world."""
    if name not in preset_names():
        begin(session, Settings(env=session.run.settings.env))
        return
    begin(session, Settings(preset=name))
    introduce(session, read_recipe(preset_path(name)))


def introduce(session: Session, recipe: Recipe) -> None:
    """Open on the recipe's planner, if it has one, and say what to watch for."""
    if recipe.planner:
        session.when_ready(Session.plan, recipe.planner)
    if recipe.watch:
        session.tell(recipe.watch)


def apply_remedy(session: Session) -> None:
    finding = session.evaluator.finding
    if not finding:
        raise QtuiError("There is no diagnosis, so there is no remedy to apply.")
    if not finding.changes:
        raise QtuiError(f"No setting cures this by itself: {finding.remedy}.")
    change(session, dict(finding.changes))
    session.evaluator.finding = None
    session.notices.clear()
    session.tell(f"Applied: {finding.remedy}.{'' if session.running else ' Press space to run.'}")


def preview(session: Session, rows: tuple[str, ...] | None) -> None:
    """Show how good a map could be, without touching the run."""
    session.pause()
    session.map_preview = None
    if rows:
        old = session.run.settings
        new = old if rows == rows_to_edit(old.world) else with_map(old, rows)
        session.map_preview = MapPreview(new, session.run.mode)
        session.map_preview.work()


def move_to_map(session: Session, rows: tuple[str, ...], keep_table: bool) -> None:
    old, planner = session.run, session.planner
    run = Run(with_map(old.settings, rows), mode=old.mode)
    if keep_table:
        carry_over(old, run)
    session.take_over(run)
    session.learning.autosave.keep_from_the_start()
    session.plan(planner)
