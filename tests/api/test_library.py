"""The library's calls, and that they agree with the commands."""

import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import qtui
from qtui import QtuiError, Run, Settings
from qtui.jit import Mode
from qtui.planning.planner import PLANNERS, Planner
from tests.terminal import ROOT

CORRIDOR = Settings(map="SFG", slippery=False, gamma=0.5)


def untimed(value):
    if isinstance(value, dict):
        return {key: untimed(item) for key, item in value.items() if key != "seconds"}
    return [*map(untimed, value)] if isinstance(value, list) else value


def python(code):
    Path("script.py").write_text(code)
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_importing_qtui_imports_nothing_heavy():
    imported = python("import sys, qtui; print(*sys.modules)").split()
    assert not {"numpy", "numba", "gymnasium", "matplotlib", "textual", "click"} & {*imported}


def test_no_call_is_hidden_by_a_module():
    for _ in range(2):
        assert all(callable(getattr(qtui, name)) for name in qtui.__all__)
    assert {*qtui.__all__} <= {*dir(qtui)} and not hasattr(qtui, "train")


def test_the_python_page_runs(capsys):
    page = (ROOT / "docs/python.md").read_text()
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert "FrozenLake 8x8" in capsys.readouterr().out
    assert len(Path("alpha.csv").read_text().splitlines()) == 1 + 2 * 8


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("train --episodes 300", lambda: Run(Settings(episodes=300)).train()),
        ("solve --env Taxi-v4 --sweeps 3", lambda: qtui.solve(Settings(env="Taxi-v4"), sweeps=3)),
        ("solve --method policy-iteration", lambda: qtui.solve(method="policy-iteration")),
        (
            "compare --episodes 900 --vary alpha=0.1,0.5 --seeds 3",
            lambda: qtui.compare(Settings(episodes=900), {"alpha": np.array([0.1, 0.5])}, 3),
        ),
    ],
)
def test_to_dict_is_what_json_prints(command, line, call):
    assert untimed(call().to_dict()) == untimed(command(f"{line} --json").json)


def test_two_sweeps_of_a_corridor_by_hand():
    found = qtui.solve(CORRIDOR, sweeps=2).to_dict()
    assert found["history"] == [
        {"sweep": 1, "change": 1, "start_value": 0},
        {"sweep": 2, "change": 0.5, "start_value": 0.5},
    ]
    assert (found["values"], found["converged"]) == ([0.5, 1, 0], False)
    assert found["actions"] == ["left", "down", "right", "up"]
    assert found["states"] == [CORRIDOR.world.describe(state) for state in range(3)]


@pytest.mark.parametrize("method", PLANNERS)
@pytest.mark.parametrize("env", ["FrozenLake-v1", "Taxi-v4"])
def test_the_history_is_what_single_sweeps_show(env, method):
    settings = Settings(env=env)
    planner = Planner(settings.world, settings, method, Mode.COMPILED)
    for entry in qtui.solve(settings, method).history:
        planner.sweep()
        assert [*entry.values()] == pytest.approx(
            [planner.sweeps, planner.change, planner.start_value]
        )
    assert planner.converged


def test_a_runs_values_are_0_at_an_ending_and_null_for_probabilities():
    run = Run(CORRIDOR.replace(alpha=1)).train(200)
    assert run.to_dict()["values"] == [0.5, 1, 0]
    assert Run(CORRIDOR.replace(agent="probabilistic")).to_dict()["values"] == [None] * 3


def test_an_action_that_is_not_allowed_is_null_and_never_graded():
    world = (settings := Settings(map="SFFG", slippery=False, max_steps=77)).world
    world.allowed = np.tile([False, True, True, True], (4, 1))
    try:
        assert [row[0] for row in Run(settings).to_dict()["q"]] == [None] * 4
        table = np.tile([-np.inf, -2, -1, -2], (4, 1))
        assert qtui.evaluate(table, settings).score.value == 1
    finally:
        del world.allowed


def test_a_table_gets_one_grade_in_every_form(command):
    solution = qtui.solve(settings := Settings(map="8x8"))
    for name in ("q.npy", "q.qtui"):
        solution.save(name)
    [printed] = command("eval q.npy --map 8x8 --json").json
    assert qtui.evaluate("q.npy", settings).to_dict() == printed
    assert printed["score"] == solution.score().value
    for table in (solution.q, solution.q.tolist()):
        assert qtui.evaluate(table, settings).to_dict() == printed | {"file": None}
    for named in (solution, qtui.load("q.qtui"), Path("q.qtui")):
        assert qtui.evaluate(named).mean == printed["mean"]


def test_a_loaded_run_goes_on_and_a_loaded_table_begins_one():
    run = Run(Settings(seed=2)).train(100)
    run.save("run")
    run.save(Path("q.csv"))
    table = qtui.load("q.csv", Settings(alpha=0.5))
    assert (table.episodes, table.settings.alpha, table.q.tolist()) == (0, 0.5, run.q.tolist())
    assert qtui.load("run").train(300).to_dict()["q"] == run.train(300).q.tolist()


def test_a_world_in_a_module_is_loaded_only_if_it_is_named():
    Run(settings := Settings(env="tests.envs:Corridor-v0")).train(3).save("own.qtui")
    with pytest.raises(QtuiError, match="would run its code"):
        qtui.load("own.qtui")
    assert qtui.load("own.qtui", settings).episodes == 3


@pytest.mark.parametrize("name", ["lake.txt", "./lake.txt", " lake.txt\n", "lake.txt/"])
def test_a_map_in_a_pickle_is_never_a_files_name(name):
    def lake(text):
        model = {"env_id": "FrozenLake-v1", "qtable": np.zeros((4, 4))}
        own = f"map = {json.dumps(text)}"
        Path("q.pkl").write_bytes(pickle.dumps(model | {"qtui_world": own}))
        return qtui.load("q.pkl").world.shape

    Path("lake.txt").write_text("SF\nFG")
    assert (lake("SF/FG"), lake("SFFG/")) == ((2, 2), (1, 4))
    with pytest.raises(QtuiError):
        lake(name)


def test_a_script_compares_in_processes_and_on_a_world_of_its_own():
    printed = python(
        "import gymnasium, qtui\n"
        "from gymnasium.envs.toy_text import FrozenLakeEnv\n"
        "print('started')\n"
        "class Mine(FrozenLakeEnv): pass\n"
        "gymnasium.register('Mine-v0', Mine)\n"
        "for env in ('Mine-v0', 'FrozenLake-v1'):\n"
        "    settings = qtui.Settings(env=env, engine='gymnasium', episodes=5)\n"
        "    print(qtui.compare(settings, seeds=2, jobs=2).trials)\n"
    )
    assert printed.split() == ["started", "2", "2"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: qtui.solve(method="policy-iteratoin"), "Did you mean policy-iteration"),
        (lambda: qtui.solve(sweeps=0), "sweeps must be a whole number from 1"),
        (lambda: qtui.solve("Taxi-v4"), "qtui.Settings"),
        (lambda: qtui.compare({"alpha": [0.1]}), "qtui.Settings"),
        (lambda: qtui.compare(vary={"alpha": 0.1}), "give a list"),
        (lambda: qtui.compare(vary={"agent": "sarsa"}), "give a list"),
        (lambda: qtui.compare(vary={"alpah": [0.1]}), "Did you mean alpha"),
        (lambda: qtui.compare(vary=["alpha=0.1"]), "vary is a dict"),
        (lambda: qtui.evaluate(np.zeros((4, 16))), "transposed"),
        (lambda: qtui.evaluate([[1, 2], [3]]), "not all of one length"),
        (lambda: qtui.evaluate(None), "not NoneType"),
        (lambda: qtui.load("gone.qtui"), "Cannot read gone.qtui"),
        (lambda: Run().save("q.xlsx"), "the extension decides"),
        (lambda: qtui.show(Run()), "needs a terminal, and a notebook"),
        (lambda: qtui.show(Settings()), "show takes a Run"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(QtuiError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "parts"),
    [
        (lambda: Run(CORRIDOR).train(500), ["q-learning", "500 episodes", "Score 1.000000"]),
        (lambda: Run(Settings(env="CartPole-v1")), ["0 episodes", "an estimate"]),
        (lambda: qtui.solve(CORRIDOR), ["3 sweeps", "the start is worth 0.500000"]),
        (lambda: qtui.evaluate(np.eye(4)[[2] * 3], CORRIDOR), ["(map SFG/)", "1 ± 0"]),
        (lambda: qtui.compare(CORRIDOR, {"alpha": [0.1, 1]}, 2), ["alpha 0.1", "100.0%"]),
    ],
)
def test_results_print_readably(call, parts):
    result = call()
    for text in (repr(result), result._repr_html_()):
        assert [part for part in parts if part not in text] == []
    assert len(repr(result).splitlines()) < 8


def test_a_users_text_stays_text_in_a_notebook():
    Run().save("<b>.npy")
    assert "&lt;b&gt;.npy" in qtui.evaluate("<b>.npy")._repr_html_()
