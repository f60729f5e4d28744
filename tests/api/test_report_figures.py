"""Choosing a comparison's panels, and what makes a figure fit for a report."""

from pathlib import Path

import numpy as np
import pytest

import qtui
from qtui import Run, Settings
from qtui.experiments.measures import Measure
from qtui.render.canvas import Canvas
from qtui.render.chart import Line, draw_chart
from qtui.render.palette import palette_for
from qtui.training.history import CurveName
from tests.api.test_figures import panels, texts
from tests.api.test_planners import rows
from tests.envs import Diagonal

ALPHAS, AGENTS = [0.5, 0.01, 0.1, 0.03], ["q-learning", "sarsa"]


@pytest.fixture(scope="module")
def eight():
    return qtui.compare(Settings(episodes=300), {"alpha": ALPHAS, "agent": AGENTS}, 3, by="speed")


def test_against_has_a_line_for_each_value_of_the_other_setting(eight):
    (axes,) = eight.figure(against="alpha").axes
    assert (axes.get_xlabel(), axes.get_xscale()) == ("alpha", "log")
    assert axes.get_ylabel() == Measure.SPEED.label
    means = {each.label: each.measure(Measure.SPEED) for each in eight.variants}
    for line, agent in zip(axes.lines, AGENTS, strict=True):
        assert line.get_xdata().tolist() == sorted(ALPHAS)
        assert line.get_ydata() == pytest.approx(
            [means[f"alpha {a}, {agent}"] for a in sorted(ALPHAS)]
        )
    first, second = axes.lines
    assert first.get_marker() != second.get_marker()
    assert first.get_linestyle() != second.get_linestyle()


def test_the_legend_and_the_title_fit_a_figure_that_is_made_narrow(eight):
    figure = eight.figure(against="alpha")
    figure.set_size_inches(3.4, 2.6)
    figure.draw_without_rendering()
    (legend,) = figure.subfigs[0].legends
    assert {*AGENTS} < {text.get_text() for text in legend.texts}
    for box in (each.get_window_extent() for each in (legend, *figure.texts)):
        assert box.x0 >= 0 and box.x1 <= figure.bbox.x1 and box.y0 >= 0
    figure.suptitle("Mine")
    figure.set_size_inches(5, 3)
    assert figure.get_suptitle() == "Mine"


def test_many_variants_become_small_panels(eight):
    figure = eight.figure(curves=["error"])
    assert [axes.get_title("left") for axes in figure.axes] == [f"alpha {a}" for a in ALPHAS]
    drawn = [line.get_ydata().tolist() for axes in figure.axes for line in axes.lines]
    assert drawn == [each.band(CurveName.ERROR).mean.tolist() for each in eight.variants]
    assert figure.get_suptitle() == "FrozenLake 4x4, slippery · 3 seeds · 300 episodes"


def test_a_file_chooses_the_panels_and_its_labels_stay_text(command):
    Path("f.toml").write_text(
        'episodes = 50\nseeds = 2\ncurves = ["steps"]\nagainst = "alpha"\n'
        '[[variants]]\nlabel = "$x^$"\nalpha = 0.5\n[[variants]]\nlabel = "_b"\n'
        '[[variants]]\nlabel = "=1+1"\nalpha = 0.9\n'
    )
    out = command("compare --config f.toml --plot f.svg --curves-csv c.csv").out
    assert "Steps in an episode" in out and "Reward in training" not in out
    wanted = {"$x^$", "_b", "steps in an episode", "alpha", "95% interval of the mean"}
    assert wanted <= {*texts("f.svg")}
    named = {(row["variant"], row["alpha"]) for row in rows("c.csv")}
    assert named == {("$x^$", "0.5"), ("_b", str(Settings().alpha)), ("'=1+1", "0.9")}
    out = command("compare --config f.toml --curves error,optimal").out
    assert "optimal action" in out and "Steps in an episode" not in out


def test_the_curves_csv_has_every_point_once(eight):
    eight.save_curves("c.csv")
    found = rows("c.csv")
    assert len({(row["variant"], row["seed"], row["episode"]) for row in found}) == len(found)
    own = [r for r in found if (r["alpha"], r["agent"], r["seed"]) == ("0.01", "sarsa", "2")]
    for name, curve in eight.variants[3].trials[2].curves.items():
        points = [[float(row["episode"]), float(row[name])] for row in own if row[name]]
        assert points == np.transpose(curve).tolist()


def test_presets_can_be_the_setting_on_the_axis():
    vary = {"preset": ["bellman", "transition"], "alpha": [0.1, 0.2]}
    (axes,) = qtui.compare(Settings(episodes=5), vary, 1).figure(against="preset").axes
    assert [label.get_text() for label in axes.get_xticklabels()] == vary["preset"]
    assert [line.get_label() for line in axes.lines] == ["alpha 0.1", "alpha 0.2"]


@pytest.mark.parametrize(
    ("flags", "words"), [("--curves scor", "Did you mean"), ("--against gamma", "These do: alpha.")]
)
def test_a_bad_choice_is_refused_before_any_work(command, flags, words):
    result = command(f"compare --vary alpha=0.1,0.2 --episodes 100000000 {flags}")
    assert result.status == 2 and words in result.err


def test_a_runs_figure_has_its_convergence():
    axes = panels((run := Run().train(300)).figure())
    for name in (CurveName.ERROR, CurveName.OPTIMAL):
        assert np.array_equal(axes[name].lines[0].get_data(), run.convergence_curves()[name])
    assert all(each.get_xlabel() and each.get_ylabel() for each in axes.values())


def test_a_large_lake_is_coloured_by_action():
    solution = qtui.solve(Settings(map="random:48:1", slippery=False))
    axes = panels(solution.figure())["map"]
    shown = axes.images[0].get_array().ravel()
    assert shown.count() > 1000
    assert np.array_equal(shown.compressed(), solution.policy[~shown.mask])
    assert {"right", "down", "hole"} <= {text.get_text() for text in axes.get_legend().texts}


def test_blackjacks_wrong_hands_are_marked(command):
    out = command("train --env Blackjack-v1 --episodes 3000 --save b.qtui").out
    (marks,) = panels(qtui.load("b.qtui").figure())["map"].lines
    wrong = len(marks.get_xdata())
    chart = out[out.index("Policy by") : out.index("! marks")]
    assert chart.count("!") == wrong > 0 and f"not optimal: {wrong} in all" in out


def test_forbidden_moves_are_crossed_out():
    (crosses,) = panels(qtui.solve(Settings(env="Taxi-v4", mask=True)).figure())["map"].lines
    assert len(crosses.get_xdata()) == 4 * 5 + 2 * 6  # the edges, and both sides of six walls


def test_in_a_terminal_no_variants_curve_hides_another():
    def drawn(*levels):
        canvas = Canvas(30, 6, palette_for("truecolor"))
        lines = [Line([0, 9], [y, y], ink, tag="A") for y, ink in levels]
        draw_chart(canvas, lines, 9, (0, 1))
        cells = [(c, s.style.color.name) for line in canvas.lines() for s in line for c in s.text]
        return [(ord(char), ink) for char, ink in cells if "\u2800" < char <= "\u28ff"]

    low, high = (0.48, "red"), (0.55, "blue")
    both = drawn(low, high)
    assert {dots for dots, _ in both} == {drawn(low)[0][0] | drawn(high)[0][0]}
    assert {ink for _, ink in both} == {"red", "blue"}


def test_tiles_that_are_never_reached_are_named_once_in_the_legend():
    axes = panels(qtui.solve(Settings(env=Diagonal)).figure())["map"]
    assert "never reached" not in [text.get_text() for text in axes.texts]
    assert "never reached" in [text.get_text() for text in axes.get_legend().texts]


def test_a_few_sweeps_and_many_stakes_get_plain_ticks():
    figure = qtui.solve(Settings(preset="gambler"), sweeps=3).figure()
    assert all(tick == round(tick) for tick in panels(figure)["value"].get_xticks())
    [stakes] = [axes for axes in figure.axes if axes.get_ylabel() == "action"]
    assert [label.get_text() for label in stakes.get_yticklabels()] == ["1", "13", "25", "37", "50"]
