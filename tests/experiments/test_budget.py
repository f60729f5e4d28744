"""What scores may cost where Gymnasium is stepped."""

import numpy as np
import pytest

from qtui import Run, Settings, compare
from qtui.jit import Mode
from qtui.slices import Pace, finish
from qtui.training.scoring import Budget, OverBudgetError, scoring
from tests.published import env_id

THERMOSTAT = Settings(env=env_id("Thermostat"), episodes=300)
CORRIDOR = Settings(env="tests.envs:Corridor-v0", engine="gymnasium", max_steps=1000)


def score(settings, action, budget):
    policy = np.full(settings.world.table_shape[0], action)
    return finish(scoring(settings.world, policy, 0, Mode.COMPILED, budget))


@pytest.mark.parametrize(("steps", "episodes"), [(0, 3), (480, 10), (481, 11), (10**6, 100)])
def test_an_estimate_finishes_the_episode_in_which_its_steps_run_out(steps, episodes):
    assert score(THERMOSTAT, 0, Budget(100, steps)).episodes == episodes  # of 48 steps each


def test_the_length_of_a_slice_changes_nothing(monkeypatch):
    flat_out = score(THERMOSTAT, 1, Budget(100, 500))
    monkeypatch.setattr(Pace, "finish", lambda self, units: None)
    assert score(THERMOSTAT, 1, Budget(100, 500)) == flat_out


def test_a_policy_that_loops_is_given_up():
    assert score(CORRIDOR, 1, Budget(3, 15, gives_up=30)).value == 1
    with pytest.raises(OverBudgetError):
        score(CORRIDOR, 0, Budget(3, 15, gives_up=30))


def test_nothing_is_scored_before_training_and_pauses_move_no_point():
    flat_out, paused = Run(THERMOSTAT).train(), Run(THERMOSTAT).train(37).train(100).train()
    assert flat_out.curve.episodes == [100, 200, 300]
    assert paused.scores() == flat_out.scores()


def test_a_comparison_with_no_target_times_nothing():
    comparison = compare(THERMOSTAT.replace(episodes=20), seeds=2, jobs=1)
    variant = comparison.to_dict()["variants"][0]
    assert (variant["mark"], variant["episodes_to_mark"]) == (None, None)
    assert variant["curves"]["score"]["episodes"] == [4, 8, 12, 16, 20]
    assert not any(heading.startswith("to ") for heading in comparison.table()[0])
