"""The values of a policy that stays as it is, and how a textbook's worlds are reported."""

import pickle

import numpy as np
import pytest
from pytest import approx

import qtui
from qtui import QtuiError, Run, Settings
from qtui.api.result import score_line
from qtui.training.scoring import Score
from tests.worlds.test_process import CAR

CORNERS = {"env": "grid", "map": "0 . . ./. . . ./. . . ./. . . 0", "step_reward": -1, "gamma": 1}


@pytest.fixture
def car(tmp_path):
    (path := tmp_path / "car.csv").write_text(CAR)
    return Settings(env=path, gamma=0.9)


def test_the_random_policy_has_the_values_of_the_book():
    solution = qtui.solve(Settings(**CORNERS), policy="random")
    assert solution.converged and solution.values[:4] == approx([0, -14, -20, -22])
    early = qtui.solve(Settings(**CORNERS), policy="random", sweeps=2)
    assert early.values[:4] == approx([0, -1.75, -2, -2]) and len(early.history) == 2
    assert not early.converged


def test_a_policy_has_its_own_score(car):
    short = car.replace(max_steps=2)
    # 1.5 at first. Then 1.5 if it is still cool, and -4.5 if, one time in four, it is warm.
    assert qtui.solve(short, policy="random").score().value == approx(1.5 + 0.75 * 1.5 - 0.25 * 4.5)
    slow = qtui.solve(car, policy={"Cool": "slow", "Warm": "slow"})
    assert slow.values == approx([10, 10, 0]) and slow.score().value == approx(1000)


def test_chances_are_followed_and_forbidden_actions_are_not(tmp_path):
    (path := tmp_path / "p.csv").write_text(
        "state,action,next,probability,reward\nA,x,B,1,4\nA,y,B,1,0\nB,x,end,1,2\n"
    )
    settings = Settings(env=path, gamma=1)
    assert qtui.solve(settings, policy="random").values == approx([4, 2, 0])
    chances = np.array([[0.25, 0.75], [1, 0], [1, 0]])
    assert qtui.solve(settings, policy=chances).values == approx([3, 2, 0])


@pytest.mark.parametrize("env", ["FrozenLake-v1", "Blackjack-v1"])
def test_the_optimal_policy_has_the_optimal_values(env):
    best = qtui.solve(Settings(env=env))
    again = qtui.solve(policy=best)
    assert again.values == approx(best.values, abs=1e-7)
    assert again.score().value == approx(best.score().value)


def test_values_that_never_settle_are_said_to():
    solution = qtui.solve(Settings(**CORNERS), policy=[0] * 16)
    assert not solution.converged and "never settle: from 11 states" in repr(solution)


def test_a_world_without_a_table_is_refused():
    with pytest.raises(QtuiError, match="exact table"):
        qtui.solve(Settings(env="CartPole-v1"), policy="random")


def test_an_ending_that_is_best_avoided_puts_values_first(car):
    for result in qtui.solve(car), Run(car).train(50):
        text = repr(result)
        assert text.index("Warm") < text.index("15.5000", text.index("Warm")) < text.index("Score")
        assert "in 1,000 steps" in text
    assert not qtui.solve(Settings(**CORNERS)).is_continuing


def test_only_the_best_is_a_hundred_percent():
    assert score_line(Score(317.52, True), 317.61, 1).endswith("(99.9%)")
    assert score_line(Score(317.61 - 1e-12, True), 317.61, 1).endswith("(100.0%)")


def test_solve_prints_four_places(qtui):
    out = qtui("solve --env grid --noise 0.2 --step-reward -0.04 --gamma 1").out
    assert "S ↑ │ ← │ ← │ ← .7053 │ .6553 │ .6114 │ .3879" in " ".join(out.split())


@pytest.mark.parametrize("suffix", [".csv", ".npy", ".pkl", ".qtui"])
@pytest.mark.parametrize("names", [("Cool", "Warm"), ("2", "0"), ("-1 left", "very warm")])
def test_an_exported_table_is_read_back(tmp_path, suffix, names):
    (path := tmp_path / "car.csv").write_text(
        CAR.replace("Cool", names[0]).replace("Warm", names[1])
    )
    settings = Settings(env=path, gamma=0.9)
    qtui.solve(settings).save(saved := tmp_path / f"q{suffix}")
    assert qtui.evaluate(saved, settings, episodes=0).value_error == approx(0, abs=1e-8)


def test_rows_go_by_their_names(car, tmp_path):
    (path := tmp_path / "q.csv").write_text("state,slow,fast\nWarm,5,1\nCool,1,5\nOverheated,0,0\n")
    assert qtui.evaluate(path, car, episodes=0).costly_states == []


def test_a_table_is_never_saved_over_its_process(car, tmp_path):
    with pytest.raises(QtuiError, match="own file"):
        qtui.solve(car).save(tmp_path / "car.csv")
    assert (tmp_path / "car.csv").read_text() == CAR


def test_a_process_is_found_beside_its_settings(car, tmp_path):
    (path := tmp_path / "exam.toml").write_text('env = "car.csv"')
    assert Settings(config=path).world.title == "car.csv"


def test_a_course_pickle_is_judged_at_its_own_gamma(tmp_path):
    model = {"env_id": "FrozenLake-v1", "gamma": 0.9, "qtable": qtui.solve(Settings(gamma=0.9)).q}
    (path := tmp_path / "q.pkl").write_bytes(pickle.dumps(model))
    assert qtui.evaluate(path, episodes=0).value_error == approx(0, abs=1e-7)
    assert qtui.evaluate(path, Settings(gamma=0.5), episodes=0).gamma == 0.5
