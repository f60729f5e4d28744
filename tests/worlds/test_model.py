"""The general model: any outcomes, weighted starts, masks and inner states."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from qtui import Run, Settings
from qtui.agents import METHODS
from qtui.files.run_file import load_run, save_run
from qtui.jit import Mode
from qtui.planning.exact import best_return, expected_return
from qtui.planning.planner import PLANNERS, Planner
from qtui.slices import finish
from qtui.worlds import KINDS
from qtui.worlds.dynamics import AnyChances, SharedChances, dynamics_of
from qtui.worlds.model import Outcome, make_model
from tests.processes import Masked, model_of, plain_return, random_process


@given(st.integers(0, 10_000), st.booleans())
def test_scores_are_those_of_a_plain_backward_induction(seed, masked):
    process = random_process(seed, masked)
    model = model_of(process)
    policy = process[2].argmax(axis=1) if masked else np.ones(model.shape[0], np.int64)
    assert finish(best_return(model, 9, Mode.COMPILED)) == approx(plain_return(process, 9))
    score = finish(expected_return(model, 9, policy, Mode.COMPILED))
    assert score == approx(plain_return(process, 9, policy))


@pytest.mark.parametrize("seed", range(4))
def test_starts_and_outcomes_come_as_often_as_they_should(seed):
    table, starts, _ = process = random_process(seed)
    dynamics, rng = dynamics_of(model_of(process)), np.random.default_rng(0)
    begun, seen, expected = Counter(), Counter(), Counter()
    for _ in range(4000):
        begun[dynamics.reset(0, rng)] += 1 / 4000
        dynamics.inner[0] = 1
        seen[dynamics.step(1, 1, rng)] += 1 / 4000
    for chance, *result in table[1][1]:
        expected[*result] += chance
    assert {state: begun[state] for state in starts} == approx(starts, abs=0.03)
    assert {result: seen[result] for result in {*seen, *expected}} == approx(expected, abs=0.03)


def test_the_data_selects_the_fast_step():
    assert isinstance(Settings().world.dynamics(), SharedChances)
    assert isinstance(Settings(env="Taxi", env_arg="is_rainy=true").world.dynamics(), SharedChances)
    assert isinstance(dynamics_of(Masked.model), AnyChances)


@pytest.mark.parametrize(("payoffs", "best"), [((1, 0, 3, 2), 2.5), ((1, 0, 0, 2), None)])
def test_best_is_known_only_if_what_is_hidden_changes_no_best_action(payoffs, best):
    """A hidden coin, heads one time in four, and then one choice."""
    outcomes = ([Outcome(1.0, 0, payoff, True)] for payoff in payoffs)
    model = make_model((1, 2), outcomes, {0: 0.25, 1: 0.75}, rows=[0, 0])
    assert finish(best_return(model, 5, Mode.INTERPRETED)) == best
    assert finish(expected_return(model, 5, np.array([1]), Mode.INTERPRETED)) == 1.5
    assert [outcome[::2] for outcome in model.outcomes(0, 1)] == [
        (approx(0.25), 0, False),
        (approx(0.75), 2, False),
    ]


@pytest.fixture
def masked(monkeypatch):
    monkeypatch.setitem(KINDS, "Masked", Masked)
    return Settings(env="masked", max_steps=30, episodes=300)


@pytest.mark.parametrize("agent", METHODS)
@pytest.mark.parametrize("exploration", ["epsilon-greedy", "softmax"])
def test_no_agent_takes_or_counts_on_a_forbidden_action(masked, agent, exploration):
    run = Run(masked.replace(agent=agent, exploration=exploration), mode=Mode.INTERPRETED)
    run.q[np.eye(3, dtype=bool)] = 50
    while run.episodes < 60:
        run.play(until_episode=60)
    assert not run.visits.diagonal().any() and run.visits.sum() > 60
    assert (run.policy != np.arange(3)).all()
    assert run.q[run.allowed].max() <= (1 if agent == "probabilistic" else 0)


@pytest.mark.parametrize("method", PLANNERS)
def test_nor_does_a_planner(masked, method):
    planner = finish(Planner(masked.world, masked, method, Mode.COMPILED).solving())
    assert planner.policy.tolist() == [1, 0, 0] and planner.start_value < 0


def test_a_world_registered_after_import_compiles_saves_and_goes_on(masked, tmp_path):
    run = Run(masked).train(20)
    while not run.position.time:
        run.step()
    save_run(run, tmp_path / "run.qtui")
    assert np.array_equal(load_run(tmp_path / "run.qtui").train().q, Run(masked).train().q)
    assert not run.visits.diagonal().any()
