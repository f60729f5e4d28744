"""Reading a slow environment, on a real terminal."""

import pytest

from qtui import Run, Settings
from tests.terminal import Terminal
from tests.ui.envs import PAUSE

SLOW = ("--env", "tests.ui.envs:Slow-v0")


@pytest.mark.parametrize("command", [("train",), ("solve",), ("compare", "--seeds", 2)], ids=str)
def test_a_command_shows_progress_and_ctrl_c_ends_it_with_a_hint(command):
    with Terminal(*command, *SLOW) as terminal:
        terminal.until(r"Reading its odds: \d+ state")
        terminal.press("ctrl+c")
        assert terminal.exit_status() == 130
        assert b"--engine gymnasium" in terminal.output and b"Traceback" not in terminal.output


def test_the_dashboard_opens_while_reading_and_q_quits():
    with Terminal(*SLOW) as terminal:
        terminal.until("Q-table")
        terminal.until("Reading its odds")
        terminal.press("q")
        assert terminal.exit_status() == 0


def test_resume_opens_while_reading_and_then_goes_on(tmp_path, monkeypatch):
    monkeypatch.setenv(PAUSE, "0")
    Run(Settings(env=SLOW[1])).train(3).save(path := tmp_path / "slow.qtui")
    with Terminal("resume", path, *SLOW, env={PAUSE: "0.0002"}) as terminal:
        terminal.until("slow.qtui · Reading its odds|slow.qtui · Checking")
        terminal.press("e")
        terminal.until("1 key will be carried out")
        terminal.until("paused +episode 4")
