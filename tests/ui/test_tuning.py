"""Tuning in the dashboard."""

from qtui.experiments.search import search
from tests.ui.test_dashboard import dashboard


async def test_enter_puts_the_winner_in_the_form(monkeypatch):
    monkeypatch.setattr(search, "_STEPS", 0)  # the shortest search
    async with dashboard(episodes=300, alpha=0.001) as user:
        await user.press("T")
        await user.sees("done in", "Better on 16 fresh seeds", "B tuned", "gain")
        winner = user.app.screen.results.findings.settings
        await user.press("enter")
        await user.sees("4 Settings")
        assert user.run.settings == winner and winner.alpha > 0.001


async def test_stopping_keeps_the_best_so_far_and_leaving_changes_nothing():
    async with dashboard(episodes=5000, alpha=0.0001) as user:
        await user.press("e T")
        await user.sees("B tuned")
        await user.press("space")
        await user.sees("stopped at", "Best so far", "B tuned")
        await user.press("escape")
        await user.sees("4 Settings")
        assert user.run.episodes == 1 and user.run.settings.alpha == 0.0001
