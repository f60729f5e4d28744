import csv
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qtui import Run, Settings, evaluate, solve
from qtui.api.grading import Grading

CORRIDOR = {"map": "SFG/", "slippery": False}


def optimal(**choices):
    return solve(Settings(**choices)).q


def save(name, q):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    np.save(name, q)


def rows_of(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_errors_by_hand():
    """At gamma 0.5 the rows are (.25, .25, .5, .25) and (.25, .5, 1, .5). The goal's is ignored."""
    q = [[0.25, 0.25, 0.5, 0.25], [0.25, 1.25, 1, 0.5], [9, 9, 9, 9]]
    grade = evaluate(q, Settings(**CORRIDOR, gamma=0.5), episodes=0)
    assert (grade.value_error, grade.costly_states) == (0.75, [1])
    assert (grade.mean, grade.deviation) == (None, None)
    assert "At gamma 0.5" in repr(grade) and "state 1 (column 1): down, not right" in repr(grade)


def test_ties_and_states_out_of_reach_cost_nothing():
    world = {"map": "SFHF/FGHF", "slippery": False}
    q = optimal(**world)
    q[[3, 7]] = 5, 4, 3, 2
    for action in (1, 2):
        tipped = q.copy()
        tipped[0, action] += 1e-6
        grade = evaluate(tipped, Settings(**world), episodes=0)
        assert grade.costly_states == [] and grade.value_error == pytest.approx(1e-6)


@pytest.mark.parametrize("env", ["Taxi-v4", "Blackjack-v1", "CliffWalking-v1"])
def test_a_solution_is_right_for_its_own_gamma_and_named_under_another(env):
    solution = solve(Settings(env=env, gamma=0.9))
    grade = evaluate(solution, episodes=0)
    assert (grade.gamma, grade.costly_states, grade.optimal_for) == (0.9, [], None)
    assert grade.value_error < 1e-8
    assert evaluate(solution, Settings(gamma=0.99), episodes=0).optimal_for == (0.9, None, True)


@given(st.integers(100, 1000).filter(lambda n: n != 990), st.booleans())
def test_any_gamma_and_either_ice_is_found(thousandths, slippery):
    q = optimal(gamma=thousandths / 1000, slippery=slippery).astype(np.float32)
    found = evaluate(q, episodes=0).optimal_for
    assert found == (thousandths / 1000, None if slippery else False, True)


def test_a_trained_table_is_named_and_an_under_trained_one_is_not():
    rates = {"initial_q": 0, "alpha": 0.02, "epsilon": 1, "epsilon_min": 1}
    run = Run(Settings(**rates))
    for episodes in (1, 100, 1000, 3000, 5000, 10_000, 20_000, 40_000):
        assert evaluate(run.train(episodes).q, episodes=0).optimal_for is None
    run = Run(Settings(**rates, gamma=0.9)).train(50_000)
    assert "close to optimal for gamma 0.9, not 0.99" in repr(evaluate(run.q, episodes=0))
    assert evaluate(run, episodes=0).gamma == 0.9


def test_probabilities_have_no_value_error_but_show_the_ice():
    chances = np.eye(4)[optimal(slippery=False).argmax(axis=1)] * 0.6 + 0.1
    grade = evaluate(chances, episodes=0)
    assert grade.value_error is None and grade.costly_states
    assert "optimal for dry ice (--no-slippery), not slippery ice" in repr(grade)


@pytest.mark.usefixtures("uncompiled_loop")
def test_a_stepped_run_is_graded_among_the_actions_that_it_saw_allowed():
    run = Run(Settings(env="Taxi-v4", mask=True, engine="gymnasium")).train(30)
    before = evaluate(run, episodes=3)
    run.q[~run.allowed] = -np.inf
    assert evaluate(run, episodes=3) == before


def test_a_world_without_a_table_has_only_a_score():
    grade = evaluate(Run(Settings(env="CartPole-v1")), episodes=0).to_dict()
    assert grade["score"] > 0 and grade["value_error"] is grade["costly_states"] is None


def test_wrong_discounting_gets_another_grade(qtui):
    for gamma in (0.9, 0.95, 0.99):
        save(f"{gamma}.npy", optimal(gamma=gamma))
    result = qtui("eval 0.9.npy 0.95.npy 0.99.npy --episodes 0 --json")
    errors = [each["value_error"] for each in result.json]
    assert errors[0] > errors[1] > 0.1 and errors[2] < 1e-8
    assert [each["costly_states"] for each in result.json] == [[2], [2], []]
    assert "0.95.npy: This table is optimal for gamma 0.95, not 0.99." in result.err
    assert qtui("eval 0.9.npy --gamma 0.9 --json").json[0]["value_error"] < 1e-8


def test_a_folder_is_graded_into_a_sheet_again_and_again(qtui):
    long = f"class/{'long name ' * 9}/q.npy"
    for name in ("class/s10/q.npy", "class/s2/q.npy", long, "class/.old/q", "class/__MACOSX/q"):
        save(name, optimal(gamma=0.9))
    Path("class/s2/report.pdf").write_bytes(b"%PDF\0")
    Path("class/s3").mkdir()
    save("class/s4/q.npy", np.zeros((3, 3)))
    os.mkfifo("class/s5")
    for _ in range(2):
        result = qtui("eval class --csv class/grades.csv --episodes 2")
        rows = rows_of("class/grades.csv")
        names = ["s2/q.npy", "s2/report.pdf", "s3", "s4/q.npy", "s5", "s10/q.npy"]
        assert [row["file"] for row in rows] == [long, *(f"class/{name}" for name in names)]
    assert result.status == 2 and "report.pdf" in result.err and "shape" in rows[4]["error"]
    assert (rows[1]["optimal_for"], rows[1]["costly_states"]) == ("gamma 0.9", "2")
    wide = [line for line in result.out.splitlines() if len(line) > 80]
    assert wide == [long.removeprefix("class/")]
    assert qtui("eval class/s2 --episodes 0").status == 0


def test_a_name_stays_text_in_the_sheet(qtui):
    save("=José().npy", optimal())
    qtui("eval =José().npy --csv grades.csv --episodes 0")
    [row] = rows_of("grades.csv")
    assert (row["file"], row["mean"]) == ("'=José().npy", "")


@pytest.mark.parametrize("line", ["a.csv --csv a.csv", ". --csv a.csv", "--csv a.csv b.npy"])
def test_the_sheet_never_replaces_a_table(qtui, line):
    np.savetxt("a.csv", optimal(), delimiter=",")
    save("b.npy", optimal())
    before, result = Path("a.csv").read_bytes(), qtui(f"eval {line}")
    assert result.status == 2 and "overwrite" in result.err
    assert Path("a.csv").read_bytes() == before


def test_ctrl_c_keeps_what_was_graded(qtui, monkeypatch):
    for name in "ab":
        save(f"class/{name}.npy", optimal())
    grade_next = Grading.grade_next

    def interrupted(grading):
        grade_next(grading)
        raise KeyboardInterrupt

    monkeypatch.setattr(Grading, "grade_next", interrupted)
    result = qtui("eval class --csv grades.csv --episodes 0 --json")
    assert result.status == 130 and len(result.json) == 1 and "1 of 2" in result.err
    first, second = rows_of("grades.csv")
    assert first["score"] and "stopped" in second["error"]
