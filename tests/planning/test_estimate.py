"""Planning on a table that is estimated from real steps."""

import json
import signal

import numpy as np
import pytest
from pytest import approx

from qtui import Settings, evaluate, solve, stopped
from qtui.jit import Mode
from qtui.lab.activity import Order
from qtui.lab.planning import Planning
from qtui.planning.planner import PLANNERS, VALUE_ITERATION
from qtui.training import estimate

CARTPOLE = {"env": "CartPole-v1"}
CORRIDOR = {"env": "tests.envs:Corridor-v0", "engine": "gymnasium"}


@pytest.fixture(autouse=True)
def nothing_remembered():
    estimate._latest.clear()


@pytest.mark.parametrize(
    ("env", "mark", "seeds"), [("CartPole-v1", 475, 7), ("MountainCar-v0", -140, 3)]
)
def test_the_median_seed_reaches_its_mark_with_both_planners(env, mark, seeds):
    settings = [Settings(env=env, seed=seed) for seed in range(seeds)]
    scores = [[solve(each, method).score().value for method in PLANNERS] for each in settings]
    assert (np.median(scores, axis=0) >= mark).all()


@pytest.mark.parametrize("method", PLANNERS)
@pytest.mark.usefixtures("uncompiled_loop")
def test_a_world_without_chance_is_estimated_rightly(method):
    solution = solve(Settings(gamma=0.5, **CORRIDOR), method, samples=300)
    assert solution.values == approx([1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 0])
    assert solution.planner.start_value == approx(1 / 16)
    assert solution.score()[:2] == (1, False) and solution.best() is None


@pytest.mark.parametrize("samples", [1, 7, 450])
def test_what_was_never_seen_is_not_taken_for_the_goal(samples):
    solution = solve(Settings(env="MountainCar-v0", gamma=0.5), samples=samples)
    model = solution.estimator.model
    assert np.add.reduceat(model.chance, model.first[:-1]) == approx(1)
    assert solution.planner.start_value == approx(-2)


@pytest.mark.usefixtures("uncompiled_loop")
def test_a_plan_keeps_to_the_masks_that_were_met(tmp_path):
    taxi = Settings(env="Taxi-v4", env_arg="fickle_passenger=true", engine="gymnasium", mask=True)
    solution, env = solve(taxi, samples=2000), taxi.world.make_env().unwrapped
    solution.save(tmp_path / "plan.npy")
    policy, met = np.load(tmp_path / "plan.npy").argmax(axis=1), np.flatnonzero(solution.values)
    assert len(met) > 50 and all(env.action_mask(state)[policy[state]] for state in met)
    assert evaluate(solution, episodes=1).score == solution.score()


def test_the_seed_alone_fixes_the_estimate():
    def table(**chosen):
        estimate._latest.clear()
        return solve(Settings(**CARTPOLE, **chosen), samples=3000).q

    assert np.array_equal(table(seed=1), table(seed=1, agent="sarsa", epsilon=0.5))
    assert not np.array_equal(table(seed=1), table(seed=2))


def test_ctrl_c_while_estimating_loses_no_step(monkeypatch):
    work = estimate.Estimator.work
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(
            estimate.Estimator,
            "work",
            lambda self: (work(self), signal.raise_signal(signal.SIGINT)),
        )
        solve(Settings(**CARTPOLE), samples=3000)
    solution = stopped()
    assert "still being estimated" in repr(solution) and 0 < solution.estimator.steps < 3000
    solution.plan()
    estimate._latest.clear()
    assert np.array_equal(solution.q, solve(Settings(**CARTPOLE), samples=3000).q)


def test_it_is_called_estimated_everywhere(qtui, tmp_path):
    command = "solve --env CartPole-v1 --seed 3 --samples 20000"
    printed = qtui(f"{command} --save {tmp_path / 'plan.svg'}")
    assert "estimated from 20,000 real steps" in printed.out and "exact" not in printed.out
    assert "ignores" not in printed.err
    assert "on an estimated table" in (tmp_path / "plan.svg").read_text()
    result = json.loads(qtui(f"{command} --json --save {tmp_path / 'plan.npy'}").out)
    assert (result["exact"], result["best"], result["settings"]["seed"]) == (False, None, 3)
    grade = evaluate(tmp_path / "plan.npy", Settings(seed=3, **CARTPOLE))
    assert grade.score.value == result["score"]


def test_the_dashboard_estimates_in_slices_and_then_sweeps():
    settings = Settings(**CARTPOLE)
    planning = Planning(settings, VALUE_ITERATION, Mode.COMPILED)
    assert planning.solution.estimator.steps == 0 and "estimated" in planning.scene(None).title
    planning.orders.append(Order())
    planning.carry_out_order()
    assert planning.scene(None).explanation[0].startswith("Estimating the table")
    while planning.orders:
        planning.carry_out_order()
    assert planning.planner.sweeps == 1
    assert planning.take_back() and not planning.solution.is_estimating
    while not planning.done:
        planning.advance(1)
    estimate._latest.clear()
    assert np.array_equal(planning.solution.q, solve(settings).q)
