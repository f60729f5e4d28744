"""Takes a snapshot of a session."""

import math
from typing import Any

from qtui.agents.base import Holds
from qtui.analysis.plane import first_state
from qtui.analysis.table_view import TableView
from qtui.jit import is_compiling
from qtui.lab.own_code import standing_notice
from qtui.lab.reading import Wait
from qtui.lab.scene import Notice, Snapshot
from qtui.lab.session import Session
from qtui.settings import shared
from qtui.text import abbreviate, counted
from qtui.training.schedule import describe_epsilon

_WATCHABLE = 50
"""Steps a second."""


def seconds_between_frames(session: Session) -> float:
    """Flat out, drawing takes time from training."""
    if session.reading:
        return 0.125
    if not session.is_training:
        return 0.03
    if session.rate == math.inf:
        return 0.125
    return 0.04 if session.rate <= _WATCHABLE else 0.08


def take_snapshot(session: Session, assess: bool = True) -> Snapshot:
    """With `assess`, the scores are first brought as far up to date as is quick."""
    run, evaluator, planning = session.run, session.evaluator, session.planning
    policy, is_training = session.subject.policy, session.is_training
    if assess and not session.reading:
        with session.surviving():
            evaluator.assess(policy, running=is_training and not planning)
    is_current = evaluator.is_current(policy)
    if evaluator.score and is_current:
        session.subject.note_score(evaluator.score.value)
    scene = session.subject.scene(evaluator.optimal)
    notices, session.notices = (*session.notices, *map(Notice, run.take_notices())), []
    seen = run.chances_seen(selected := min(session.selected, len(run.q) - 1))
    if session.demo:
        scene = session.demo.over(scene)
    world, path, reading = run.world, scene.agent_path, session.reading
    here = first_state(world) if path.state is None else path.state
    return Snapshot(
        settings=run.settings,
        scene=scene,
        episodes=run.episodes,
        running=session.running or is_training,
        speed=_speed_in_words(session),
        is_watchable=not is_training or (session.running and session.rate <= _WATCHABLE),
        is_compiling=is_training and is_compiling() and not run.is_compiled,
        is_planning=bool(planning),
        score=evaluator.score,
        score_is_stale=not is_current,
        start_value=_start_value(scene.table) if evaluator.is_continuing else None,
        best=evaluator.best,
        awaits_best=evaluator.awaits_best,
        finding=None if planning else evaluator.finding,
        ghosts=() if planning else tuple(session.ghosts),
        epsilon=describe_epsilon(run.schedule, run.settings[shared.EPISODES]),
        learned_model=None if planning or not seen else (selected, seen),
        preview=session.map_preview.preview if session.map_preview else None,
        notices=notices,
        standing_notice=standing_notice(session),
        picture=path.text or world.text_of(here),
        selected_picture=world.text_of(selected),
        reading=_lines_on(reading) if reading else None,
    )


def _lines_on(reading: Wait[Any]) -> tuple[str, str]:
    hint = "Esc stops this: Gymnasium is then stepped, and scores are estimates."
    if keys := len(reading.waiting):
        hint = f"{counted(keys, 'key')} will be carried out afterwards. Esc stops reading."
    elif reading.then:
        hint = "Esc stops this, and leaves it unopened."
    return reading.line, hint


def _start_value(table: TableView) -> float | None:
    model = table.world.model
    return model.at_the_start(table.values[model.rows]) if table.holds is Holds.VALUES else None


def _speed_in_words(session: Session) -> str:
    if (rate := session.rate) < math.inf:
        unit = "sweep" if session.planning and not session.demo else "step"
        return f"{abbreviate(rate)} {unit}{'s' * (rate != 1)}/s"
    measured = session.throttle.measured
    return f"max, {abbreviate(measured, 2)}/s" if session.running and measured else "max speed"
