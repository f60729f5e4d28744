"""Seeds that share one set-up."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from qtui import Settings
from qtui.agents import METHODS
from qtui.agents.q_learning import QLearning
from qtui.experiments.batch import Batch, batch_size
from qtui.experiments.measures import Measure
from qtui.experiments.trial import run_trial
from qtui.slices import finish


@pytest.mark.parametrize(
    "choices",
    [
        {"preset": "n-step-walk", "initial_spread": 0.5},
        {"preset": "max-bias", "agent": "double-q"},
        {"preset": "dyna-maze", "episodes": 8},
        {"preset": "windy", "max_steps": 40, "episodes": 1025},
        {"episodes": 9001},
    ],
)
def test_a_batch_gives_each_seed_the_numbers_that_it_has_alone(choices):
    assert_a_batch_agrees(choices)


@pytest.mark.parametrize("agent", [name for name, each in METHODS.items() if not each.warm_up])
@pytest.mark.usefixtures("uncompiled_loop")
def test_every_agent_can_go_in_a_batch(agent):
    assert_a_batch_agrees({"env": "RacingCar", "agent": agent, "episodes": 4, "max_steps": 6})


def assert_a_batch_agrees(choices):
    for trial in finish(Batch(Settings(**choices), range(3, 6)).trials()):
        alone = run_trial(choices, trial.seed)
        assert (trial.steps, trial.curves.keys()) == (alone.steps, alone.curves.keys())
        assert (trial.reward, trial.late_reward) == approx((alone.reward, alone.late_reward))
        for measure in Measure:
            assert trial.measure(measure) == approx(alone.measure(measure), nan_ok=True)
        for name, curve in alone.curves.items():
            assert np.array(trial.curves[name]) == approx(np.array(curve), rel=1e-12), name


@pytest.mark.parametrize(
    "choices",
    [
        {"env": "Taxi-v4", "mask": True, "max_steps": 5},
        {"env": "Blackjack-v1", "exploring_starts": True},
    ],
)
def test_masks_and_inner_states_are_heeded_in_a_batch(choices):
    assert_a_batch_agrees(choices | {"episodes": 3})


@pytest.mark.usefixtures("uncompiled_loop")
def test_no_seed_inherits_half_a_draw_from_another(monkeypatch):
    class Coin(QLearning):
        def act(self, state, rates, rng):
            return int(rng.integers(4)), 0  # which takes 32 bits of 64, and keeps the rest

    method = replace(METHODS["q-learning"], create=lambda start: Coin(start.table()))
    monkeypatch.setitem(METHODS, "q-learning", method)
    assert_a_batch_agrees({"episodes": 5, "max_steps": 3})


def test_a_world_with_millions_of_outcomes_goes_one_seed_at_a_time():
    choices = {"agent": "dyna-q", "initial_spread": 1, "episodes": 10}
    assert batch_size(Settings(**choices), 100, 4) == 100
    assert batch_size(Settings(preset="car-rental", **choices), 100, 4) == 1
