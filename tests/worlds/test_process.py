"""Decision processes that are typed as rows, or saved as arrays."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pytest import approx

import qtui
from qtui import Run, Settings
from qtui.errors import QtuiError
from qtui.jit import Mode

CAR = """state,action,next,probability,reward
Cool,slow,Cool,1,1
Cool,fast,Cool,0.5,2
Cool,fast,Warm,0.5,2
Warm,slow,Cool,0.5,1
Warm,slow,Warm,0.5,1
Warm,fast,Overheated,1,-10
"""


@pytest.fixture
def process(tmp_path):
    def write(text, **choices):
        (path := tmp_path / "process.csv").write_text(text, encoding="utf-8")
        return Settings(env=path, **choices)

    return write


@pytest.mark.parametrize(
    "text",
    [
        CAR,
        CAR.replace("0.5", "1/2"),
        CAR.replace("0.5", "50%").replace(",", " , "),
        "\ufeffRacing car;;;;\n\n" + CAR.replace(",", ";").replace(".", ",") + ";;;;\n",
        CAR.replace("Cool,fast,Warm", ",,Warm").replace("Warm,fast", ",fast"),
        CAR.replace(",", "  ").replace("state  action  next  probability", "s  a  s'  p"),
        CAR.replace("0.5", "½").replace("next,probability,reward", "s',T(s,a,s'),R(s,a,s')"),
        CAR.replace("next", "Next State").replace(",", "\t") + "Overheated\n",
    ],
)
def test_the_racing_car_however_it_is_saved(process, text):
    solved = qtui.solve(process(text, gamma=0.9)).to_dict()
    assert (solved["states"], solved["actions"]) == (
        ["Cool", "Warm", "Overheated"],
        ["slow", "fast"],
    )
    assert solved["values"] == approx([15.5, 14.5, 0])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            "fast,Warm,0.5",
            "fast,Warm,0.4",
            r"Row 3: the chances of fast in Cool sum to 0.9 \(rows 3, 4",
        ),
        (
            "probability",
            "probabilty",
            "Row 1: there is no column called 'probabilty'. Did you mean",
        ),
        (",reward", "", "the column reward is missing"),
        ("slow,Warm", "slow,Wram", "Row 6: is 'Wram' a typo for 'Warm'"),
        ("Warm,fast", "warm,fast", "Row 7: is 'warm' a typo for 'Warm'"),
        ("Warm,fast", "Warm,Fast", "Row 7: is 'Fast' a typo for 'fast'"),
        ("Cool,0.5,1", "Cool,02-Jan,1", "Row 5: in probability, '02-Jan' is a date"),
        ("-10", "lots", "Row 7: in reward, 'lots' is not a number"),
        ("-10", "-1,5", "Row 7 has 6 cells"),
        ("-10", "1½", "Row 7: in reward, '1½' is not a number"),
        ("Cool,0.5,1", "Cool,1-0.5,1", "Row 5: in probability, '1-0.5' is not a number"),
        ("Warm,fast,Overheated,1,-10", "Warm;fast;Overheated;1;-10", "Row 7 is all in one cell"),
        ("Warm,slow,Cool", '"Warm,slow,Cool', "Row 5: a quotation mark is not closed"),
        ("Overheated", "\ufffd", "Row 7: .* is not UTF-8"),
        (CAR, ". . 1\nS . .", "--env grid --map FILE"),
    ],
)
def test_a_mistake_gets_its_row_and_cause(process, old, new, words):
    with pytest.raises(QtuiError, match=words):
        process(CAR.replace(old, new))


@pytest.mark.parametrize(
    ("meant", "typed"), [("Low", "Lo"), ("Low", "Lwo"), ("A", "a"), ("1", "1.0"), ("s₁", "s1")]
)
def test_a_short_name_that_is_mistyped_makes_no_ending(process, meant, typed):
    with pytest.raises(QtuiError, match=f"Row 3: is '{typed}' a typo for '{meant}'"):
        process(f"s,a,s',p,r\n{meant},go,High,1,0\nHigh,go,{typed},1,0")


def test_names_stay_as_typed_and_no_row_is_dropped_in_silence(process):
    chosen = process("s,a,s',p,r\ns₁,go,in,1,0\nin,go,win,1,0\nin,stop,--,1,0\ngamma = 0.9")
    assert chosen.world.names == ("s₁", "in", "win", "--")
    assert chosen.notices == ["Row 5, 'gamma = 0.9', is taken as a remark."]


def test_names_of_a_series_and_declared_endings_are_no_slips(process):
    rows = "room A,go,room B,.33,0\nroom A,go,stateC,.33,0\nroom A,go,stateD,.33,3\n"
    rows += "room B,lose,lose,1,0\nroom B,go,lost,1,0\nroom B,stay,room A,1,0\nlost\n"
    chosen = process(CAR.splitlines()[0] + "\n" + rows + "lose,go,lost,1,0")
    assert chosen.world.model.outcomes(0, 0)[2][:3] == (approx(1 / 3), 3, 3)
    assert "scaled to sum to 1" in chosen.notices[0]


def test_an_action_without_rows_is_not_allowed_and_the_start_can_be_chosen(process):
    chosen = process(CAR.replace("Warm,fast,Overheated,1,-10\n", ""), start="warm", episodes=20)
    run = Run(chosen).train()
    assert run.to_dict()["q"][1][1] is None and run.visits[1, 1] == 0
    assert run.world.model.start_rows.tolist() == [1] and not run.world.has_ending


def test_a_spread_makes_the_reward_normal(process):
    chosen = process("state,action,next,probability,reward,spread\nA,go,B,1,-0.1,2", episodes=4000)
    run = Run(chosen).train()
    rewards = run.recent(4000)[:, 0]
    assert (rewards.mean(), rewards.std()) == approx((-0.1, 2), abs=0.1)
    assert run.score().value == approx(-0.1)
    assert Run(chosen, mode=Mode.INTERPRETED).train(50).q == approx(Run(chosen).train(50).q)


def test_a_saved_run_needs_no_copy_of_the_file(process, tmp_path):
    run = Run(process(CAR, episodes=10)).train()
    run.save(tmp_path / "run.qtui")
    (tmp_path / "process.csv").unlink()
    assert np.array_equal(qtui.load(tmp_path / "run.qtui").train(20).q, run.train(20).q)


def test_the_forest():
    forest = Settings(env=Path(__file__).parents[1] / "data/worlds/forest.npz", gamma=0.9)
    assert qtui.solve(forest).to_dict()["values"] == approx([26.244, 29.484, 33.484])


@settings(max_examples=15, deadline=None, derandomize=True, suppress_health_check=[*HealthCheck])
@given(st.integers(0, 10**6), st.integers(1, 5), st.integers(1, 3))
def test_rows_and_arrays_give_the_values_of_plain_value_iteration(tmp_path, process, seed, n, k):
    rng = np.random.default_rng(seed)
    chances, rewards = rng.dirichlet(np.ones(n), (k, n)), rng.normal(size=(k, n, n))
    values = np.zeros(n)
    for _ in range(60):
        values = (chances * (rewards + 0.5 * values)).sum(axis=2).max(axis=0)
    np.savez(tmp_path / "p.npz", P=chances, R=rewards)
    rows = [f"s{s},a{a},s{t},{p},{rewards[a, s, t]}" for (a, s, t), p in np.ndenumerate(chances)]
    typed = process("\n".join([CAR.splitlines()[0], *rows]), gamma=0.5)
    for each in (typed, typed.replace(env=tmp_path / "p.npz")):
        assert qtui.solve(each).to_dict()["values"] == approx(values, abs=1e-8)


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"P": np.eye(3)[None]}, "It holds P, and needs P and R"),
        ({"P": np.ones((3, 2, 3)) / 3, "R": np.ones((3, 2))}, "transpose"),
        ({"P": np.ones((3, 3, 2)) / 3, "R": np.ones((3, 2))}, r"transpose\(2, 0, 1\)"),
        ({"P": np.eye(3)[None], "R": np.ones((1, 3))}, r"must be \(3, 1\)"),
        ({"P": np.eye(3)[None] / 2, "R": np.ones(3)}, r"P\[0, 0\] sums to 0.5"),
        ({"P": np.array([None]), "R": np.ones(3)}, "not dense arrays of numbers"),
    ],
)
def test_wrong_arrays_get_their_cause(tmp_path, arrays, words):
    np.savez(tmp_path / "p.npz", **arrays)
    with pytest.raises(QtuiError, match=words):
        Settings(env=tmp_path / "p.npz")


def test_one_array_alone_gets_its_cause(tmp_path):
    np.save(tmp_path / "p.npy", np.eye(3)[None])
    with pytest.raises(QtuiError, match="It holds one array, and needs P and R"):
        Settings(env=tmp_path / "p.npy")
