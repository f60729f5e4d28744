"""The presets give the figures that an independent implementation measured."""

import math

import numpy as np
import pytest
from pytest import approx

from qtui import Run, Settings
from qtui.jit import Mode
from qtui.slices import finish
from qtui.training.scoring import scoring
from tests.agents.test_learning import runs, scores, trained

LAKE_SEEDS = 32
CARTPOLE_EPISODES = (10_500, 11_000, 11_500, 12_000, 12_500, 13_000, 14_000, 15_500)


def mean_reward(run, until, last):
    return trained(run, until).recent(last)[:, 0].mean()


def cartpole_curve(seeds, episodes, **chosen):
    """The mean reward of the 500 episodes up to each of these, over the seeds."""
    each = runs(seeds, preset="cartpole-buckets", **chosen)
    return [np.mean([mean_reward(run, until, 500) for run in each]) for until in episodes]


def like(mean, deviation):
    """Within three standard errors of the difference between two means of `LAKE_SEEDS`."""
    return approx(mean, abs=3 * deviation * math.sqrt(2 / LAKE_SEEDS))


@pytest.mark.parametrize(
    ("chosen", "reward", "score"),
    [
        ({"preset": "bellman"}, like(0.491, 0.024), like(0.54, 0.19)),
        ({"preset": "bellman", "alpha": 0.1}, like(0.620, 0.025), like(0.69, 0.09)),
        ({"preset": "transition"}, like(0.651, 0.034), like(0.71, 0.04)),
        ({"preset": "probabilistic"}, like(0.072, 0.011), like(0.20, 0.16)),
        ({"preset": "propagation"}, like(0.102, 0.075), like(0.10, 0.08)),
    ],
)
def test_the_frozenlake_presets(chosen, reward, score):
    on_ice, at_100_steps = runs(LAKE_SEEDS, **chosen), Settings().world
    assert np.mean([mean_reward(run, 10_000, 1000) for run in on_ice]) == reward
    scored = [finish(scoring(at_100_steps, run.policy, 0, Mode.COMPILED)) for run in on_ice]
    assert np.mean([each.value for each in scored]) == score
    assert scores(runs(4, slippery=False, **chosen)).min() == 1


def test_the_published_cartpole_curve():
    curve = cartpole_curve(16, CARTPOLE_EPISODES)
    assert curve == approx([26, 42, 68, 123, 178, 212, 259, 272], rel=0.08)
    assert curve == approx([27, 42, 71, 119, 176, 225, 268, 271], rel=0.05)


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ({"rounding": "even"}, [30, 58, 124, 241, 347, 411, 459, 484]),
        ({"learn_last_step": True}, [27, 41, 67, 98, 117, 129, 129, 134]),
    ],
)
def test_the_cartpole_curve_without_each_oddity(chosen, expected):
    assert cartpole_curve(16, CARTPOLE_EPISODES, **chosen) == approx(expected, rel=0.05)


@pytest.mark.parametrize(
    ("chosen", "seeds", "expected"),
    [
        ({"epsilon_decay": 0.9995}, 3, approx([42, 273, 272, 261], rel=0.12)),
        ({"epsilon_decay": 0.995}, 3, approx([269, 256, 258, 237], rel=0.12)),
        ({"epsilon_decay": 0.99995}, 3, approx([23, 33, 143, 277], rel=0.12)),
        ({"epsilon": 0}, 8, approx([17, 17, 17, 17], abs=3)),
    ],
)
def test_what_exploration_is_worth_on_cartpole(chosen, seeds, expected):
    assert cartpole_curve(seeds, (11_000, 15_500, 30_000, 70_000), **chosen) == expected


@pytest.mark.parametrize(
    ("agent", "reward", "walks_the_edge"), [("q-learning", -50, True), ("sarsa", -29, False)]
)
def test_the_cliff(agent, reward, walks_the_edge):
    textbook = {"alpha": 0.5, "gamma": 1, "epsilon": 0.1, "epsilon_decay": 0}
    each = runs(40, env="CliffWalking-v1", agent=agent, **textbook)
    assert np.mean([mean_reward(run, 500, 100) for run in each]) == approx(reward, abs=4)
    assert set(scores(each, 500) == -13) == {walks_the_edge}


def test_the_course_taxi_recipe():
    assert trained(Run(Settings(preset="course-taxi"))).score().value > 7.8
