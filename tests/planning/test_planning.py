"""Exact scores, value iteration and policy iteration."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from qtui import QtuiError, Run, Settings
from qtui.jit import Mode
from qtui.planning.planner import PLANNERS, POLICY_ITERATION, VALUE_ITERATION, Planner
from qtui.slices import finish
from qtui.training.scoring import finding_best, scoring

both_planners = pytest.mark.parametrize("method", PLANNERS)


def solve(method=VALUE_ITERATION, mode=Mode.COMPILED, **chosen):
    settings = Settings(**chosen)
    return finish(Planner(settings.world, settings, method, mode).solving())


def score(policy, **chosen):
    return finish(scoring(Settings(**chosen).world, policy, 0, Mode.COMPILED)).value


def best(**chosen):
    return finish(finding_best(Settings(**chosen).world, Mode.COMPILED))


def six_places(value):
    return approx(value, abs=5e-7)


@pytest.mark.parametrize(
    ("world", "expected"),
    [
        ({}, six_places(0.744190)),
        ({"map": "8x8"}, six_places(0.913220)),
        ({"map": "8x8", "max_steps": 100}, six_places(0.640719)),
        ({"map": "HHHHHH/SFFFFG/HHHHHH"}, six_places(0.011236)),
        ({"env": "Taxi-v4"}, six_places(7.93)),
        ({"env": "Taxi-v4", "env_arg": "is_rainy=true"}, approx(3.9546, abs=5e-5)),
        ({"env": "CliffWalking-v1"}, -13),
        ({"map": "SFFG/", "slippery": False, "max_steps": 3}, 1),
        ({"map": "SFFG/", "slippery": False, "max_steps": 2}, 0),
        ({"map": "SHSG/", "slippery": False}, 0.5),
        ({"env": "CartPole-v1"}, None),
    ],
)
def test_the_best_possible_score(world, expected):
    assert best(**world) == expected


@both_planners
@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ({}, 0.740165),
        ({"gamma": 0.95}, 0.729766),
        ({"map": "8x8"}, 0.862955),
        ({"env": "Taxi-v4"}, 7.93),
        ({"env": "CliffWalking-v1"}, -13),
        ({"slippery": False, "gamma": 1}, 1),
        ({"env": "Taxi-v4", "gamma": 1}, 7.93),
        ({"env": "CliffWalking-v1", "gamma": 1}, -13),
    ],
)
def test_the_score_of_the_optimal_table(method, chosen, expected):
    planner = solve(method, **chosen)
    assert planner.converged
    assert score(planner.policy, **chosen) == six_places(expected)


@both_planners
def test_start_values(method):
    assert solve(method).q[0].max() == six_places(0.542026)
    assert solve(method, env="CliffWalking-v1").q[36].max() == six_places(-12.247898)


@pytest.mark.parametrize(("slippery", "sweeps"), [(False, 7), (True, 27)])
def test_sweeps_are_synchronous(slippery, sweeps):
    assert solve(slippery=slippery, gamma=0.9, tolerance=0.001).sweeps == sweeps


def test_planning_uses_the_rewards_that_an_agent_learns_from():
    q = solve(map="HSG/", slippery=False, gamma=0.5, step_cost=0.2, hole_penalty=2).q
    assert q[1] == approx([-2.2, 0.2, 0.8, 0.2])


@both_planners
def test_compiling_changes_no_plan(method):
    chosen = {"gamma": 0.8, "tolerance": 1e-4}
    assert np.array_equal(solve(method, Mode.INTERPRETED, **chosen).q, solve(method, **chosen).q)


@given(st.integers(2, 6), st.integers(0, 1000), st.booleans())
def test_the_planners_agree_and_nothing_beats_best(size, seed, slippery):
    lake = {"map": f"random:{size}:{seed}", "slippery": slippery}
    by_values, by_policies = solve(**lake), solve(POLICY_ITERATION, **lake)
    assert by_values.q == approx(by_policies.q, abs=1e-7)
    any_policy = np.random.default_rng(seed).integers(4, size=size * size)
    for policy in (by_values.policy, any_policy):
        assert 0 <= score(policy, **lake) <= best(**lake) + 1e-9


def test_scoring_a_policy_that_never_ends_stops_at_the_limit():
    assert score(np.full(48, 3), env="CliffWalking-v1", max_steps=700) == -700


@pytest.mark.parametrize(
    ("chosen", "episodes"),
    [
        ({"max_steps": 30}, 2000),
        ({"map": "SFF/FHS/FFG", "max_steps": 8, "env_arg": "success_rate=0.6"}, 2000),
        ({"env": "CliffWalking-v1", "slippery": True}, 300),
        ({"env": "Taxi-v4", "env_arg": "is_rainy=true"}, 1000),
    ],
)
def test_an_exact_score_is_what_gymnasium_pays(chosen, episodes):
    policy, env = solve(**chosen).policy, Settings(**chosen).world.make_env()
    env.reset(seed=0)
    earned = np.zeros(episodes)
    for episode in range(episodes):
        (state, _), ended, cut = env.reset(), False, False
        while not (ended or cut):
            state, reward, ended, cut, _ = env.step(int(policy[state]))
            earned[episode] += reward
    error = earned.std() / np.sqrt(episodes)
    assert score(policy, **chosen) == approx(earned.mean(), abs=3 * error)


@pytest.mark.parametrize(
    "chosen",
    [
        {"env": "CartPole-v1"},
        {"env": "Taxi-v4", "env_arg": "fickle_passenger=true", "engine": "gymnasium"},
        {"env": "tests.envs:Corridor-v0", "engine": "gymnasium"},
    ],
)
def test_without_a_trusted_table_nothing_is_called_exact(chosen):
    run = Run(Settings(max_steps=10, **chosen), mode=Mode.INTERPRETED)
    assert not run.score().exact and run.best() is None
    with pytest.raises(QtuiError, match="cannot be solved"):
        solve(**chosen)


@both_planners
@pytest.mark.parametrize("shaping", [{}, {"hole_penalty": 1}])
def test_values_far_below_the_tolerance_still_reach_the_start(method, shaping):
    lake = {"map": "random:128", "slippery": False, "gamma": 0.9, **shaping}
    planner = solve(method, **lake)
    assert planner.converged and score(planner.policy, **lake) == 1


def test_solve_says_when_gamma_is_why_the_optimal_table_scores_badly(qtui):
    assert "try a gamma nearer 1" in qtui("solve --map 8x8 --gamma 0.3").err
