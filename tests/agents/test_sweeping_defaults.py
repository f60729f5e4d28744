"""`sweeping`: its defaults by a lake's size, replanning between episodes, and extra counts."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from qtui import Run, Settings
from qtui.agents.base import Step
from qtui.files.run_file import load_run, save_run
from qtui.jit import Mode
from tests.agents.test_rules import LEFT, RIGHT, UP, lake, walk


@pytest.mark.parametrize(
    ("rows", "gamma", "optimism", "episodes"),
    [("4x4", 0.998, 1.5, 1000), ("8x8", 0.999, 2, 1000), ("random:40:1", 0.9995, 1, 7000)],
)
def test_a_lakes_defaults_follow_its_size_alone(rows, gamma, optimism, episodes):
    usual = Settings(agent="sweeping", map=rows)
    assert (usual.gamma, usual.optimism, usual.episodes) == (gamma, optimism, episodes)
    chosen = usual.replace(episodes=7, gamma=0.5)
    assert (chosen.gamma, chosen.optimism, chosen.episodes) == (0.5, optimism, 7)


class TestReplanningBetweenEpisodes:
    def test_what_it_acts_on_waits_for_the_end_and_what_it_shows_does_not(self):
        run = lake("SFG/", "sweeping", replan_each_step=False, optimism=1, max_steps=9)
        acts_on = run.player.agent.optimistic.q
        walk(run, LEFT, RIGHT)
        assert (acts_on[:2] == 1).all()
        walk(run, RIGHT)
        assert acts_on[0] == approx([(0.9 + 1) / 2, 1, (0.9 + 1) / 2, 1])
        assert run.q[0] == approx([0.81, 0, 0.9, 0])

    def test_the_same_steps_lead_to_the_same_solution(self):
        at_once, later = (
            lake("SFF/FHG", "sweeping", slippery=True, backups=200, replan_each_step=each)
            for each in (True, False)
        )
        for run in (at_once, later):
            while run.episodes < 20:
                run.step(run.steps % 4)
        assert later.player.agent.optimistic.q == approx(
            at_once.player.agent.optimistic.q, abs=2e-3
        )

    def test_a_run_saved_within_an_episode_goes_on_as_it_would_have(self, tmp_path):
        run = Run(Settings(env="CartPole-v1", agent="sweeping"), mode=Mode.INTERPRETED)
        save_run(walk(run.train(3), 0, 1, 0), path := tmp_path / "run.qtui")
        assert np.array_equal(load_run(path, mode=Mode.INTERPRETED).train(6).q, run.train(6).q)

    def test_a_version_1_run_still_replans_at_each_step(self):
        path = Path(__file__).parents[1] / "data" / "version-1-sweeping" / "cartpole.qtui"
        run = load_run(path, mode=Mode.INTERPRETED).train(15)
        assert (run.steps, run.q.sum()) == (1123, approx(6438.703985622296))


class TestExtraCounts:
    @staticmethod
    def bet(wins, losses):
        """One state and one action, which pays 1 or nothing; they come in a well-mixed order."""
        run = lake("HSG/", "sweeping", slippery=True)
        for n in range(tries := wins + losses):
            won = (n + 1) * wins // tries > n * wins // tries
            step = Step(0, 1, UP, float(won), 2 * won, True, True, float(won))
            run.player.agent.learn(step, run.rates, None)
        return run.q[1, UP], run.player.agent.optimistic.q[1, UP]

    def test_one_action_is_not_evidence_enough(self):
        assert self.bet(21, 19)[0] == approx(21 / 40)

    def test_even_outcomes_count_eight_more_times_in_the_table_shown(self):
        shown, acted_on = self.bet(2200, 1900)
        assert shown == approx((2200 + 8) / (4100 + 16), abs=1e-9)
        assert acted_on == approx((2200 + 1.5) / (4100 + 1.5), abs=1e-9)

    def test_uneven_outcomes_keep_their_plain_counts(self):
        assert self.bet(3100, 1000)[0] == approx(3100 / 4100, abs=1e-9)

    def test_the_table_solves_the_model_with_its_extra_counts(self):
        run = Run(Settings(agent="sweeping", gamma=0.9, backups=100)).train(80)
        values, goal = run.q.max(axis=1), np.eye(16)[15]
        for state, action in zip(*run.visits.nonzero(), strict=True):
            chances = run.chances_seen(state)[action]
            counts = np.array([*chances.values()]) * run.visits[state, action] + 8
            mean = np.average((goal + 0.9 * values)[[*chances]], weights=counts)
            assert run.q[state, action] == approx(mean, abs=1e-3)

    def test_a_version_1_run_never_gets_them(self):
        run = load_run(Path(__file__).parents[1] / "data" / "version-1" / "sweeping.qtui")
        assert run.train(300).q.sum() == approx(24.822491837125632)
