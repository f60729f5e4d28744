"""What a session does about the user's own files: reloading them, and going on with one."""

import math
from functools import partial
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from qtui.agents.own.absent import Absent
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.files.run_file import SUFFIX, load_run, save_run
from qtui.lab import commands
from qtui.lab.background import in_background
from qtui.lab.reading import Wait
from qtui.lab.scene import Notice
from qtui.lab.session import Session
from qtui.text import counted
from qtui.training.run import Run


def seconds_until_look(session: Session) -> float:
    """A new run would throw away a lake being edited or a file being opened, so the files wait."""
    if session.map_preview or session.is_put_off:
        return math.inf
    return session.watcher.seconds_until_due(session.wanted)


def follow_files(session: Session) -> bool:
    """Start again if one has been saved, and say whether there is anything new to show."""
    if seconds_until_look(session):
        return False
    watcher, before = session.watcher, session.watcher.notice
    if loaded := watcher.look(session.wanted):
        try:
            _start_again(session, loaded)
        except QtuiError as error:
            watcher.refuse(error)
    return bool(loaded) or watcher.notice != before


def _start_again(session: Session, loaded: Settings) -> None:
    """With the settings as they are now: the form may have been used during the import."""
    code = {name: loaded.chosen[name] for name in ("env", "agent") if name in loaded.chosen}
    goal, had_episodes = session.goal or session.heading, session.run.episodes > 0
    told = len(session.notices)
    commands.begin(session, session.wanted.replace(**code))
    del session.notices[told:]
    ghost = " The last run is a ghost, and o opens its autosave."
    hint = "" if any(goal) else " Press space to run."
    session.tell(f"Reloaded {session.watcher.names}.{ghost if had_episodes else hint}")
    session.goal = goal
    if not session.reading:
        for notice in filter(None, [session.run.world.why_inexact]):
            session.tell(notice)
        session.pursue_goal()


def standing_notice(session: Session) -> Notice | None:
    if session.watcher.notice or not (file := _absent_file(session)):
        return session.watcher.notice
    return Notice(f"{file} is not loaded. To go on with this run, press f and make it the agent.")


def choose_agent(session: Session, agent: str | None) -> None:
    """A run that was opened without its agent goes on, once the user names that file."""
    if not agent or PurePath(agent.strip()).name != _absent_file(session):
        commands.change(session, {"agent": agent})
        return
    loading = in_background(partial(_with_agent, session.run, agent))
    session.wait_for(Wait(agent, loading), _go_on_with)


def _with_agent(run: Run, agent: str) -> Run:
    with TemporaryDirectory() as folder:
        save_run(run, path := Path(folder, f"run{SUFFIX}"))
        try:
            return load_run(path, run.settings.chosen.get("env"), run.mode, agent=agent)
        except QtuiError as error:
            raise QtuiError(str(error).removeprefix(f"{path}: ")) from error


def _go_on_with(session: Session, run: Run) -> None:
    session.put_away()
    session.switch_to(run)
    episodes = counted(run.episodes, "episode")
    session.tell(f"Loaded {run.settings.agent}. Space goes on from {episodes}.")


def _absent_file(session: Session) -> str:
    agent = session.run.settings.chosen.get("agent")
    is_absent = agent and isinstance(getattr(agent, "source", None), Absent)
    return PurePath(agent).name if agent and is_absent and not agent.is_from_python else ""
