"""What figures plot."""

import io
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from PIL import Image

import qtui
from qtui import Run, Settings
from qtui.training.history import REWARD, CurveName


def panels(figure):
    return {axes.get_label(): axes for axes in figure.axes}


def texts(svg):
    return [node.text for node in ElementTree.parse(svg).findall(".//{*}text")]


@pytest.mark.parametrize("env", ["FrozenLake-v1", "Taxi-v4", "MountainCar-v0"])
def test_a_runs_figure_has_its_curves(env):
    run = Run(Settings(env=env)).train(50)
    axes = panels(figure := run.figure())
    assert figure.get_suptitle() == f"{run.world.title} · q-learning · 50 episodes"
    scores, *best = axes["score"].lines
    assert tuple(map(list, scores.get_data())) == run.scores()
    assert [line.get_ydata()[0] for line in best] == [run.best()] * run.world.exact
    assert np.array_equal(axes["reward"].lines[0].get_ydata(), run.recent(50)[:, REWARD])
    assert axes["reward"].get_xlabel() == "episode"
    assert np.isin(axes["map"].images[0].get_array().compressed(), run.values).all()


def test_a_solutions_figure_has_its_values_arrows_and_sweeps():
    axes = panels(qtui.solve(Settings(map="SF/HG", slippery=False, gamma=0.5)).figure())
    assert axes["map"].images[0].get_array().tolist() == [[0.5, 1], [None, None]]
    assert {"→\n0.5", "↓\n1", "hole", "goal"} <= {text.get_text() for text in axes["map"].texts}
    assert axes["value"].lines[0].get_xydata().tolist() == [[1, 0], [2, 0.5], [3, 0.5]]
    np.testing.assert_equal(axes["change"].lines[0].get_ydata(), [1, 0.5, np.nan])
    assert (axes["change"].get_yscale(), axes["change"].get_xlabel()) == ("log", "sweep")


def test_a_comparisons_figure_has_each_variants_mean_and_the_heat_map():
    result = qtui.compare(Settings(episodes=900), {"alpha": [0.1, 0.5], "gamma": [0.9, 1]}, 3)
    axes = panels(result.figure())
    scores, heat = axes["score"], axes["heat"]
    lines = {line.get_label(): line.get_ydata() for line in scores.lines}
    for variant in result.variants:
        by_seed = [trial.curves[CurveName.SCORE][1] for trial in variant.trials]
        assert lines[variant.label] == pytest.approx(np.mean(by_seed, axis=0))
    assert heat.images[0].get_array().ravel().tolist() == [v.mean for v in result.variants]
    assert (heat.get_ylabel(), heat.get_xlabel()) == ("alpha", "gamma")


def test_a_figure_keeps_its_style_and_leaves_the_users_alone(command):
    before, figure = dict(matplotlib.rcParams), qtui.solve(method="policy-iteration").figure()
    figure.savefig("mine.svg")
    command("solve --method policy-iteration --save plan.svg")
    assert texts("mine.svg") == texts("plan.svg")
    assert "policy-iteration · gamma 0.99" in " ".join(filter(None, texts("plan.svg")))
    assert dict(matplotlib.rcParams) == before


def test_a_notebook_and_each_format_get_the_picture():
    run = Run()
    assert Image.open(io.BytesIO(run.figure()._repr_png_())).size == (600, 500)
    run.save("f.png")
    run.save("f.pdf")
    assert Image.open("f.png").size == (1020, 850)
    assert b"/MediaBox [ 0 0 432 360 ]" in Path("f.pdf").read_bytes()
