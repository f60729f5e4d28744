"""Reading a slow environment, on a real terminal."""

import pytest

from tests.terminal import Terminal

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
