"""The real program, on a real pseudo-terminal."""

import random
import re
import signal
import subprocess
import sys

import numpy as np
import pytest

from qtui import Run
from qtui.files.autosave import autosaves
from qtui.files.run_file import load_run, save_run
from tests.terminal import ROOT, UNCOMPILED, Terminal

FLAT_OUT = ("--speed", "max", "--episodes", 10**11)


def trained(terminal):
    terminal.until("paused")
    terminal.press("E")
    terminal.until("episode 100")


def autosaved():
    return [header.position.episode for _, header in autosaves()]


@pytest.mark.parametrize(("key", "env"), [("q", {}), ("ctrl+c", UNCOMPILED)], ids=["q", "ctrl+c"])
def test_quitting_autosaves_and_resume_goes_on(key, env):
    with Terminal(env=env) as terminal:
        trained(terminal)
        terminal.press(key)
        assert terminal.exit_status() == 0
        assert b"\x1b[?1049l" in terminal.output and b"qtui resume" in terminal.output
    with Terminal(env=env) as terminal:
        terminal.until("To resume your last run")
    with Terminal("resume", env=env) as terminal:
        terminal.until("episode 100")
        terminal.press("E")
        terminal.until("episode 200")
        terminal.press("q")
        assert terminal.exit_status() == 0
    assert (load_run(next(autosaves())[0]).q == Run().train(200).q).all()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_signal_saves_and_restores_the_terminal(number):
    with Terminal(env=UNCOMPILED) as terminal:
        trained(terminal)
        terminal.process.send_signal(number)
        assert terminal.exit_status() == 128 + number
    assert autosaved() == [100] and b"\x1b[?1049l" in terminal.output


@pytest.mark.parametrize(("stalls", "answers"), [(False, True), (True, True), (True, False)])
def test_a_hang_up_saves_and_ends_the_process(stalls, answers):
    with Terminal(*FLAT_OUT, size=(160, 48), answers=answers) as terminal:
        trained(terminal)
        terminal.press("space")
        terminal.until("running")
        if stalls:
            with pytest.raises(subprocess.TimeoutExpired):
                terminal.process.wait(3)  # while nothing reads what it writes
        terminal.hang_up()
        assert terminal.exit_status() == 128 + signal.SIGHUP
    assert autosaved()[0] > 100


def test_so_does_a_terminal_that_vanishes_with_no_signal():
    with Terminal(controlling=False, env=UNCOMPILED) as terminal:
        trained(terminal)
        terminal.hang_up()
        terminal.exit_status()
    assert autosaved() == [100]


def test_a_kill_during_a_save_leaves_the_old_file(tmp_path):
    save_run(Run().train(7), tmp_path / "run.qtui")
    dies_in_a_save = (
        "import os, numpy, qtui.__main__;"
        "numpy.save = lambda *_, **__: os.kill(os.getpid(), 9);"
        "qtui.__main__.main()"
    )
    with Terminal(
        program=(sys.executable, "-c", dies_in_a_save), cwd=tmp_path, env=UNCOMPILED
    ) as terminal:
        trained(terminal)
        terminal.press("w enter")
        terminal.until("already exists")
        terminal.press("down enter")
        assert terminal.exit_status() == -signal.SIGKILL
    assert load_run(tmp_path / "run.qtui").episodes == 7


def test_a_run_stuck_in_its_environment_is_saved_as_it_last_was_whole(tmp_path):
    (tmp_path / "stuck.py").write_text(
        "import time, gymnasium, tests.envs\n"
        "class Stuck(tests.envs.Faulty):\n"
        "    def step(self, action):\n"
        "        if not self.steps_left:\n"
        "            open('stuck', 'w').close(), time.sleep(99)\n"
        "        return super().step(action)\n"
        "gymnasium.register('Stuck-v0', Stuck, max_episode_steps=50,"
        " kwargs={'fail_after': 150_003})"
    )
    with Terminal(
        "--env", "stuck:Stuck-v0", *FLAT_OUT, cwd=tmp_path, env={"PYTHONPATH": str(ROOT)}
    ) as terminal:
        trained(terminal)
        terminal.press("space")
        while not (tmp_path / "stuck").exists():
            assert terminal.process.poll() is None
            terminal.run_for(0.1)
        terminal.process.terminate()
        terminal.exit_status()
    path, header = next(autosaves())
    assert np.load(path)["record.visits"].sum() == header.position.steps > 100


def test_two_instances_keep_their_own_runs():
    with Terminal(env=UNCOMPILED) as one, Terminal(env=UNCOMPILED) as other:
        for terminal, episodes in ((one, 1), (other, 2)):
            terminal.until("paused")
            terminal.press("e " * episodes)
            terminal.until(rf"episode {episodes}\b")
        one.press("q")
        other.press("q")
        assert (one.exit_status(), other.exit_status()) == (0, 0)
    assert sorted(autosaved()) == [1, 2]


def test_keys_that_arrive_together_take_effect_in_order():
    with Terminal(env=UNCOMPILED) as terminal:
        terminal.until("paused")
        terminal.press("f 0 . 7 9 \x7f enter down 0 . 9 enter up up enter s a r s a enter e e")
        terminal.until(r"(?s)sarsa.*episode 2 .*alpha +0\.7│.*gamma +0\.9│")


def test_invalid_bytes_do_no_harm():
    with Terminal(env=UNCOMPILED) as terminal:
        terminal.until("paused")
        terminal.send(b"\xe9\xff\x1b[M \xc8\xa0\x80")
        terminal.run_for(0.4)
        trained(terminal)


def test_paused_it_writes_nothing():
    with Terminal() as terminal:
        trained(terminal)
        terminal.until(r"of 0\.74")
        terminal.run_for(2)
        written = len(terminal.output)
        terminal.run_for(1.5)
        assert len(terminal.output) == written


def test_frames_are_dropped_while_the_link_is_busy():
    with Terminal(*FLAT_OUT, size=(120, 36)) as terminal:
        trained(terminal)
        terminal.link = 1
        terminal.press("space")
        terminal.run_for(0.5)
        written = len(terminal.output)
        terminal.run_for(2)
        assert len(terminal.output) - written < 20_000
        terminal.link = 32_000
        terminal.press("space")
        terminal.until(r"paused +episode \d{4}")


def test_the_cells_sent_add_up_to_the_whole_screen():
    with Terminal(size=(120, 36), env=UNCOMPILED) as terminal:
        trained(terminal)
        terminal.press("v ? esc")
        terminal.run_for(0.5)
        terminal.press("z z w 日 本 esc")
        terminal.run_for(0.5)
        terminal.resize((50, 10))
        terminal.until("too small")
        terminal.resize((100, 30))
        terminal.press("E")
        terminal.until("episode 200")
        terminal.run_for(1.5)

        def cells():
            rows = [terminal.screen.buffer[y] for y in range(30)]
            return [(row[x].data, row[x].bg) for row in rows for x in range(100)]

        piecemeal = cells()
        terminal.screen.erase_in_display(2)
        terminal.send(b"\x0c")
        terminal.until("q quit")
        assert cells() == piecemeal


@pytest.mark.parametrize(
    ("env", "flags", "has", "lacks"),
    [
        ({}, [], rb"48;2;", rb"48;5;"),
        ({"NO_COLOR": ""}, [], rb"48;2;", rb"48;5;"),
        ({"COLORTERM": ""}, ["--theme", "light"], rb"48;5;231", rb"[34]8;2;"),
        ({"COLORTERM": "", "TERM": "xterm"}, [], rb"[;\[](107|47)[;m]", rb"[34]8;[25];"),
        (
            {"NO_COLOR": "1"},
            [],
            rb"\xe2\x86\x90",
            rb"\x1b\[[\d;]*\b(3[0-8]|4[0-8]|9[0-7]|10[0-7])(;[\d;]*)?m",
        ),
        ({"LANG": "C"}, [], rb"\+- ", rb"[\x80-\xff]"),
        ({"PYTHONIOENCODING": "latin-1"}, [], rb"\+- ", rb"[\x80-\xff]|\\u"),
        ({}, ["--ascii"], rb"\+- ", rb"[\x80-\xff]"),
    ],
    ids=[
        "truecolor",
        "empty NO_COLOR",
        "256 light",
        "16",
        "NO_COLOR",
        "C locale",
        "Latin-1",
        "--ascii",
    ],
)
def test_it_uses_only_what_the_terminal_has(env, flags, has, lacks):
    with Terminal(*flags, env=env | UNCOMPILED, size=(120, 36)) as terminal:
        trained(terminal)
        terminal.press("f up enter")
        terminal.until("expected-sarsa")
    assert re.search(has, re.sub(rb"\x1b\[[\d;]*m", b"", terminal.output) + terminal.output)
    assert not re.search(lacks, terminal.output)


@pytest.mark.parametrize("seed", range(2))
def test_mashing_keys_never_crashes_it(tmp_path, seed):
    mash(seed, 400, tmp_path)


def mash(seed, presses, folder):
    rng = random.Random(seed)
    keys = [*"seEgurmpiavzfcwoxthjkl[]+-1234.05?:", "space", "tab"]
    keys += ["up", "down", "left", "right", "enter", "esc"] * 3
    with Terminal(cwd=folder) as terminal:
        terminal.until("paused")
        for _ in range(presses):
            terminal.press(key := rng.choice(keys))
            if rng.random() < 0.02:
                terminal.resize((rng.randint(40, 170), rng.randint(8, 50)))
            if rng.random() < 0.08:
                x, y = rng.randint(1, 70), rng.randint(1, 18)
                terminal.send(f"\x1b[<0;{x};{y}M\x1b[<0;{x};{y}m".encode())
            terminal.run_for(0.12 if key == "esc" else 0.01)
            if terminal.process.poll() is not None:
                break
        terminal.process.terminate()
        # It may have hit on "quit", in the footer or the palette.
        assert terminal.exit_status() in (0, 128 + signal.SIGTERM), terminal.output[-9000:].decode(
            errors="replace"
        )
    assert b"Traceback" not in terminal.output


def test_a_hang_up_keeps_edits_that_were_not_confirmed():
    with Terminal(env=UNCOMPILED) as terminal:
        trained(terminal)
        terminal.press("2 home 1 i right space")
        terminal.until("Editing")
        terminal.run_for(0.5)
        terminal.hang_up()
        terminal.exit_status()
    edited, before = (load_run(path) for path, _ in autosaves())
    assert edited.world.rows[0] == "SHFF" and before.episodes == 100
    assert np.array_equal(edited.q, before.q)
