"""Measures and convergence in the dashboard, by keys."""

import pytest

from tests.ui.test_dashboard import dashboard


async def test_b_judges_a_finished_comparison_by_the_next_measure():
    async with dashboard(episodes=1500) as user:
        await user.press("c")
        await user.type("alpha=0,0.1 seeds=8")
        await user.press("enter")
        await user.sees("done in", "alpha 0.1 is ahead", "esc back")
        await user.press("b")
        await user.sees("By mean score over the run", "--by speed")
        await user.press("b b")
        await user.sees("By error in the values, alpha 0.1", "Error in the values, with")
        await user.press("b")
        await user.sees("By mean error over the run", "--by mean-error")
        await user.press("b")
        await user.sees("Score, with 95% bands")
        assert "--by" not in user.screen


@pytest.mark.parametrize(("size", "keys"), [((80, 24), "down"), ((160, 48), "down " * 4)])
async def test_convergence_is_the_second_page_of_the_curves(size, keys):
    async with dashboard(size) as user:
        await user.press("E")
        await user.sees("episode 100")
        assert "convergence" not in user.screen and "error in values" not in user.screen
        await user.press(f"3 {keys}")
        await user.sees("error in values", "largest change", "optimal actions")
        await user.press("r up")
        await user.sees("episode 0", "↓ convergence")
