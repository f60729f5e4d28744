"""Users' agents on the dashboard."""

from pathlib import Path

from tests.lab.test_reloading import AGENT, EDITED
from tests.ui.test_dashboard import dashboard


async def test_a_file_is_chosen_tuned_left_and_reloaded(qtui):
    Path("mine.py").write_text(AGENT)
    Path("other.py").write_text(f"open('imported', 'w')\n{AGENT}")
    async with dashboard() as user:
        await user.sets("agent", "mi")
        await user.sees("· mine.py", "size", "times")
        await user.press("down right down right")
        assert (user.run.settings.size, user.run.settings.times) == (0.6, 3)
        await user.sets("agent", "sarsa")
        await user.sees("· sarsa")
        await user.sets("agent", "mine.py")
        await user.press("escape s")
        await user.sees("· mine.py", "went from")
        Path("mine.py").write_text("def update(:")
        await user.sees("SyntaxError")
        await user.press("e")
        await user.sees("episode 1", "SyntaxError")
        Path("mine.py").write_text(EDITED)
        await user.sees("Reloaded mine.py", "episode 1")
        assert "SyntaxError" not in user.screen
        await user.press("c")
        await user.sees("agent=mine.py,q-learning,sarsa", "times=2,3,4")
    assert not Path("imported").exists()
