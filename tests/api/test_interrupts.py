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


def stopped(work):
    with pytest.raises(KeyboardInterrupt) as interrupt:
        work()
    assert "qtui.stopped()" in interrupt.value.__notes__[0]
    return qtui.stopped()


def test_a_stopped_run_can_go_on():
    run = stopped(lambda: Run().train(10**9, watch=lambda run: run.episodes > 50 and ctrl_c()))
    assert run.to_dict()["report"][-1]["episode"] == run.episodes
    assert np.array_equal(run.train(run.episodes + 5).q, Run().train(run.episodes).q)


def test_a_stopped_solve_keeps_the_sweeps_so_far(monkeypatch, command):
    with monkeypatch.context() as patch:
        ctrl_c_after(patch, Planner, "sweep")
        solution = stopped(qtui.solve)
        assert command("solve").status == 130
    assert len(solution.history) == 1 and "had not settled" in repr(solution)
    solution.plan()
    assert solution.history == qtui.solve().history


def test_a_stopped_comparison_keeps_the_runs_that_finished(monkeypatch, command):
    ctrl_c_after(monkeypatch, Comparison, "_take")
    result = stopped(lambda: qtui.compare(Settings(episodes=50), {"alpha": [0.1, 0.5]}))
    assert not result.to_dict()["complete"] and "Stopped after 16 of 64" in repr(result)
    assert command("compare --episodes 50").status == 130
