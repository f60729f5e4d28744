"""Saving the user's files while a session is open."""

import math
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from qtui import Run, Settings
from qtui.files import autosave
from qtui.files.autosave import autosaves
from qtui.files.run_file import read_header
from qtui.jit import Mode
from qtui.lab import commands, own_code, watcher
from qtui.lab.activity import Order
from qtui.lab.file_commands import open_file
from qtui.lab.session import Session
from tests.ui.envs import HELD_IMPORT, PAUSE

AGENT = """
def update(q, state, action, reward, next_state, gamma, size=0.5, times=2):
    for _ in range(times):
        q[state, action] += size * (reward + gamma * q[next_state].max() - q[state, action])
"""
EDITED = AGENT.replace("0.5", "0.25")


@pytest.fixture
def session(qtui, monkeypatch):
    monkeypatch.setattr(watcher, "LOOK_SECONDS", 0.001)
    qtui("new world river.py")
    Path("mine.py").write_text(AGENT)
    run = Run(Settings(agent="mine.py", env="river.py"), mode=Mode.INTERPRETED)
    session = Session(run, speed=math.inf)
    session.order(Order(20))
    until(session, lambda: session.run.episodes == 20)
    return session


def turn(session):
    with session.surviving():
        own_code.follow_files(session)
        session.work()
    time.sleep(0.001)


def until(session, holds):
    deadline = time.monotonic() + 20
    while not holds():
        assert time.monotonic() < deadline, (session.notices, session.watcher.notice)
        turn(session)


def reloads(session, name, text):
    old = session.run
    Path("draft").write_text(text)
    Path("draft").replace(name)
    until(session, lambda: session.run is not old and not (session.reading or session.is_training))


def test_a_save_trains_a_new_run_as_far_and_keeps_the_old(session):
    reloads(session, "mine.py", EDITED)
    fresh = Run(Settings(agent="mine.py", env="river.py"), mode=Mode.INTERPRETED).train(20)
    assert np.array_equal(session.run.q, fresh.q)
    assert [ghost.label for ghost in session.ghosts] == ["size 0.5"]
    assert [header.position.episode for _, header in autosaves()] == [20]


def test_what_the_user_set_outlasts_an_edited_default(session):
    commands.change(session, {"size": 0.9})
    reloads(session, "mine.py", EDITED)
    assert session.run.settings.size == 0.9


def test_a_running_run_goes_on(session):
    session.speed, old = 1, session.run
    session.toggle()
    Path("mine.py").write_text(EDITED)
    until(session, lambda: session.run is not old and not session.subject.orders)
    assert session.running and session.run.episodes >= 20


def test_the_same_text_does_nothing_however_it_is_saved(session):
    run, file = session.run, Path("mine.py")
    for step in (file.unlink, file.touch, lambda: file.write_text(AGENT)):
        step()
        for _ in range(20):
            turn(session)
            assert session.run is run and not session.watcher.notice


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("mine.py", "def update(:", "mine.py:1"),
        ("mine.py", "1 / 0", "ZeroDivisionError"),
        ("mine.py", AGENT.replace("gamma,", "discount,"), "no discount"),
        ("mine.py", "while True: pass", "had not ended"),
        ("river.py", "while True: pass", "had not ended"),
        ("river.py", "x = 1", "no class"),
    ],
)
def test_a_broken_file_keeps_the_last_good_one(session, monkeypatch, name, text, cause):
    run, good = session.run, Path(name).read_text()
    with monkeypatch.context() as patch:
        if "while" in text:
            patch.setattr(watcher, "IMPORT_SECONDS", 0.1)
        Path(name).write_text(text)
        until(session, lambda: (notice := session.watcher.notice) and notice.is_error)
    assert cause in session.watcher.notice.text
    commands.change(session, {"gamma": 0.5})
    assert session.run is run
    reloads(session, name, f"{good}# mended")
    assert not session.watcher.notice and session.run.episodes == 20


def test_a_mended_update_trains_to_where_the_last_good_one_was(session):
    reloads(session, "mine.py", f"{AGENT}    q[99, 0] = 1")
    assert "mine.py:5: IndexError" in session.notices[-1].text
    reloads(session, "mine.py", EDITED)
    assert session.run.episodes == 20


def test_a_world_may_change_its_shape(session):
    reloads(session, "river.py", Path("river.py").read_text().replace('"reeds",', '"a", "b",'))
    assert (session.run.q.shape, session.run.episodes) == ((7, 2), 20)
    assert session.run.world.exact
    assert session.ghosts[-1].label == "before the edit"


def test_a_run_without_its_agent_goes_on_once_that_is_named(session):
    session.run.save("run.qtui")
    commands.change(session, {"agent": "sarsa"})
    open_file(session, Path("run.qtui"))
    until(session, lambda: not session.reading)
    assert "mine.py is not loaded" in own_code.standing_notice(session).text
    own_code.choose_agent(session, "mine.py")
    until(session, lambda: not session.reading)
    assert not own_code.standing_notice(session)
    fresh = Run(Settings(agent="mine.py", env="river.py"), mode=Mode.INTERPRETED).train(30)
    assert session.run.episodes == 20
    assert np.array_equal(session.run.train(30).q, fresh.q)


def test_a_slow_import_that_fails_is_told_and_leaves_the_run(session, monkeypatch):
    monkeypatch.setenv(PAUSE, "0.05")
    Path("held.py").write_text(HELD_IMPORT + "1 / 0")
    old = session.run
    commands.change(session, {"env": "held.py"})
    assert session.reading
    monkeypatch.setenv(PAUSE, "0")
    until(session, lambda: not session.reading)
    assert "ZeroDivisionError" in session.notices[-1].text and session.run is old


def test_the_run_is_autosaved_while_an_import_is_waited_for(session, monkeypatch):
    monkeypatch.setenv(PAUSE, "0.05")
    Path("held.py").write_text(HELD_IMPORT + "1 / 0")
    commands.change(session, {"env": "held.py"})
    session.run.step()
    monkeypatch.setattr(autosave, "PERIOD_SECONDS", 0)
    session.work()
    was_waiting = bool(session.reading)
    monkeypatch.setenv(PAUSE, "0")
    assert was_waiting
    assert read_header(session.learning.autosave.path).position == session.run.position
    until(session, lambda: not session.reading)


def test_an_import_that_is_stuck_holds_up_no_other_settings(qtui, monkeypatch):
    session = Session(Run(Settings(env="tests.ui.envs:Shop-v0"), mode=Mode.INTERPRETED))
    monkeypatch.setenv(PAUSE, "0.05")
    Path("held.py").write_text(HELD_IMPORT)
    commands.change(session, {"env": "held.py"})
    other = threading.Thread(target=session.run.settings.replace(alpha=0.3).check)
    other.start()
    other.join(5)
    is_held_up = other.is_alive()
    monkeypatch.setenv(PAUSE, "0")
    until(session, lambda: not session.reading)
    assert not is_held_up


@pytest.mark.parametrize("is_stopped", [True, False])
def test_a_reading_goes_on_after_a_file_that_was_not_opened(qtui, monkeypatch, is_stopped):
    session = Session(Run(mode=Mode.INTERPRETED))
    monkeypatch.setenv(PAUSE, "0.05")
    choices = {"env": "tests.ui.envs:Slow-v0", "env_arg": {"tag": f"stopped {is_stopped}"}}
    commands.change(session, choices)
    session.when_ready(Session.order, Order(1))
    Path("junk.npy").write_text("junk")
    open_file(session, Path("junk.npy"))
    assert session.is_put_off
    if is_stopped:
        session.stop_reading()
    monkeypatch.setenv(PAUSE, "0")
    until(session, lambda: not (session.reading or session.is_training))
    assert (session.run.settings.engine, session.run.episodes) == ("auto", 1)
