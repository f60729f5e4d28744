"""Large models are swept several states at a time, to the same bits."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qtui
from qtui import Settings
from qtui.jit import Mode
from qtui.planning import exact
from qtui.planning.columns import LargeSweeper, suits_columns
from qtui.planning.sweeps import Sweeper, Tolerance
from qtui.slices import finish

OPEN_FLOOR = "/".join(["S" + " ." * 44, *["." + " . . #" * 14 + " -1 ."] * 44, ". " * 44 + "1"])
WORLDS = [
    {"map": "random:46:1", "ice": 0.95},
    {"map": "random:46:2", "slippery": False},
    {"env": "grid", "map": OPEN_FLOOR, "noise": 1, "moves": 8, "step_reward": -0.01},
]


@settings(max_examples=9, deadline=None, derandomize=True)
@given(st.sampled_from(WORLDS), st.lists(st.integers(1, 60), min_size=1, max_size=4))
def test_the_table_and_its_history_are_those_of_plain_sweeps(world, slices):
    model, tolerance = Settings(**world).world.model, Tolerance(0.0)
    assert suits_columns(model)
    plain, large = Sweeper(model, Mode.COMPILED), LargeSweeper(model, Mode.COMPILED)
    for most in slices:
        histories = np.zeros((2, most, 2))
        for sweeper, history in zip((plain, large), histories, strict=True):
            sweeper.sweep(0.9, True, most, tolerance, history)
        assert np.array_equal(*histories) and np.array_equal(plain.q, large.q)
        assert large.q[large.states, large.policy] == pytest.approx(plain.values[:-1], rel=1e-11)


@pytest.mark.parametrize("world", WORLDS)
def test_scores_are_those_of_plain_sweeps(world, monkeypatch):
    model = Settings(**world).world.model
    policy = np.random.default_rng(0).integers(1, 3, model.shape[0])
    scores = []
    for least in (1, 10**9):
        monkeypatch.setattr(exact, "LEAST_STATES", least)
        jobs = (exact.expected_return(model, 400, each, Mode.COMPILED) for each in (policy, None))
        scores.append([*map(finish, jobs)])
    assert scores[0] == scores[1] and scores[0][1] != 0


def test_leaping_ends_where_the_textbooks_sweeps_do_and_far_sooner():
    cars = Settings(env="CarRental", gamma=0.9)
    leaping, plain = qtui.solve(cars), qtui.solve(cars, sweeps=1000)
    assert leaping.q == pytest.approx(plain.q, abs=1e-8)
    assert 2 * leaping.planner.sweeps < plain.planner.sweeps < 1000
