"""Comparing planners."""

import csv
from pathlib import Path

import pytest

import qtui
from qtui import Settings
from qtui.api import planners
from tests.api.test_figures import panels, texts

BOTH = ["value-iteration", "policy-iteration"]
VARY = f"--vary agent={','.join(BOTH)}"


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_each_variant_is_what_solve_gives(command):
    variants = command(f"compare {VARY} --vary gamma=0.5,0.9 --json").json["variants"]
    assert [each["label"] for each in variants][1:3] == [
        "value-iteration, gamma 0.9",
        "policy-iteration, gamma 0.5",
    ]
    for each in variants:
        solved = qtui.solve(Settings(**each["settings"]), each["method"]).to_dict()
        for key in ("sweeps", "score", "start_value", "converged", "best"):
            assert each[key] == solved[key]
        assert each["curves"]["change"] == [sweep["change"] for sweep in solved["history"]]
        assert each["improvement_sweeps"] == (solved["rounds"] or solved["sweeps"])
        assert each["improvement_sweeps"] + each["evaluation_sweeps"] == each["sweeps"]


def test_the_table_and_the_files(command):
    result = command(
        "compare --vary method=value-iteration --vary map=SG,SFG --no-slippery --gamma 0.5",
        *("--seeds", 9, "--csv", "t.csv", "--curves-csv", "c.csv", "--plot", "p.svg"),
    )
    assert (result.status, result.err) == (0, "Planners ignore seeds.\n")
    assert "improving" in result.out and "value-iteration, map SFG" in result.out
    found = [(row["map"], row["sweeps"], row["start_value"]) for row in rows("t.csv")]
    assert found == [("SG/", "2", "1.0"), ("SFG/", "3", "0.5")]
    assert [float(row["change"]) for row in rows("c.csv")] == [1, 0, 1, 0.5, 0]
    assert {"sweeps", "time (ms)", "map", "SFG/", "largest change"} <= {*texts("p.svg")}


def test_the_figure_plots_sweeps_against_what_varies():
    result = qtui.compare(vary={"agent": BOTH, "gamma": [0.9, 0.5]})
    sweeps = [each.sweeps for each in result.variants]
    first, second = panels(result.figure())["sweeps"].lines
    assert first.get_xydata().tolist() == [[0.5, sweeps[1]], [0.9, sweeps[0]]]
    assert second.get_ydata().tolist() == [sweeps[3], sweeps[2]]
    assert f"{sweeps[2]:,}" in repr(result)


def test_bars_part_the_sweeps_that_improve_from_the_rest():
    result = qtui.compare(vary={"agent": BOTH})
    value, policy = result.variants
    widths = [bar.get_width() for bar in result.figure(curves="start-value").axes[0].patches]
    assert widths == [value.sweeps, policy.improvements, 0, policy.sweeps - policy.improvements]


def test_one_planner_can_be_the_agent_and_an_estimate_says_so(command):
    out = command("compare --agent value-iteration --env MountainCar-v0 --gamma 0.5").out
    assert "planning on an estimated table" in out and "~ marks an estimate" in out


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--vary agent=sarsa,value-iteration", "sarsa is not a planner"),
        (f"{VARY} --curves reward", "Choose from change, start-value"),
        (f"{VARY} --vary gamma=2", "gamma must be"),
    ],
)
def test_bad_requests_are_refused(command, flags, words):
    result = command(f"compare {flags}")
    assert result.status == 2 and words in result.err


def test_an_interrupt_keeps_those_that_finished(monkeypatch):
    measure = planners._measure

    def first_only(label, solution):
        if label != BOTH[0]:
            raise KeyboardInterrupt
        return measure(label, solution)

    monkeypatch.setattr(planners, "_measure", first_only)
    with pytest.raises(KeyboardInterrupt):
        qtui.compare(vary={"agent": BOTH})
    assert "Stopped after 1 of 2 variants" in repr(qtui.stopped())
    assert not qtui.stopped().to_dict()["complete"] and qtui.stopped().figure().axes
