"""Ctrl+C leaves the user the work."""

import signal

import numpy as np
import pytest

import qtui
from qtui import Run, Settings
from qtui.experiments.compare import Comparison
from qtui.planning.planner import Planner


def ctrl_c(*_):
    signal.raise_signal(signal.SIGINT)


def ctrl_c_after(monkeypatch, owner, name):
    work = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: (work(*arguments), ctrl_c())[0])


def test_train_returns_a_run_that_can_go_on(capsys):
    run = Run().train(10**9, watch=lambda run: run.episodes > 50 and ctrl_c())
    [line] = capsys.readouterr().err.splitlines()
    assert f"Stopped at episode {run.episodes:,}" in line
    assert run.to_dict()["report"][-1]["episode"] == run.episodes
    assert np.array_equal(run.train(run.episodes + 5).q, Run().train(run.episodes).q)
    with pytest.raises(KeyboardInterrupt):
        run.train_or_raise(10**9, ctrl_c)


def test_solve_returns_the_sweeps_so_far(monkeypatch, capsys, command):
    with monkeypatch.context() as patch:
        ctrl_c_after(patch, Planner, "sweep")
        solution = qtui.solve()
        assert capsys.readouterr().err.count("Stopped after 1 sweep.") == 1
        assert command("solve").status == 130
    assert len(solution.history) == 1 and "had not settled" in repr(solution)
    solution.plan()
    assert solution.history == qtui.solve().history


def test_compare_returns_the_runs_that_finished(monkeypatch, capsys, command):
    ctrl_c_after(monkeypatch, Comparison, "_take")
    result = qtui.compare(Settings(episodes=50), {"alpha": [0.1, 0.5]})
    assert capsys.readouterr().err == "qtui: Stopped after 1 of 64 runs. Those are kept.\n"
    assert not result.to_dict()["complete"] and "Stopped after 1 of 64" in repr(result)
    assert command("compare --episodes 50").status == 130
