"""The presets give the textbooks' figures, as a separate program computed them."""

import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import qtui
from qtui import Run, Settings
from qtui.config.presets import read_presets
from qtui.experiments.measures import Measure
from qtui.experiments.variants import make_experiment
from qtui.jit import Mode
from qtui.lab.commands import load_preset
from qtui.lab.session import Session
from qtui.planning.planner import POLICY_ITERATION, Planner
from qtui.training.history import CurveName
from tests.terminal import Terminal

LESSONS = {name: recipe for name, recipe in read_presets().items() if recipe.watch}
OPEN_TILES = [0, 1, 2, 4, 6, 8, 9, 10, 11]


@pytest.mark.parametrize(
    ("flags", "states", "printed"),
    [
        ("russell-norvig", OPEN_TILES, ".8116 .8678 .9178 .7616 .6603 .7053 .6553 .6114 .3879"),
        ("cs188-book", OPEN_TILES, ".6450 .7444 .8478 .5663 .5719 .4907 .4308 .4755 .2773"),
        ("cs188-book --sweeps 3", OPEN_TILES, ".0000 .5184 .7848 .0000 .4284" + " .0000" * 4),
        ("cs188-book --sweeps 3", [3, 7], "1.0000 -1.0000"),
        ("cs188-bridge", [8], "-17.28"),
        ("racing-car --gamma 1 --sweeps 2", [0, 1], "3.5 2.5"),
        ("racing-car", [0, 1], "15.5 14.5"),
        ("gridworld-5x5", range(5), "21.98 24.42 21.98 19.42 17.48"),
        ("gridworld-5x5 --policy random", range(5), "3.31 8.79 4.43 5.32 1.49"),
        ("car-rental", [0, 440], "421.414 636.990"),
        ("gambler", [1, 25, 50, 75, 99], ".002066 .160000 .400000 .640000 .964333"),
        ("random-walk", range(1, 6), ".1667 .3333 .5000 .6667 .8333"),
        ("windy", [30], "-15.000"),
        ("windy --moves 8", [30], "-7.000"),
        ("max-bias", [0, 1], ".000 -.100"),
        ("n-step-walk", [1, 10, 19], "-.900 .000 .900"),
        ("dyna-maze", [18], f"{0.95**13:.6f}"),
    ],
)
def test_exact_values_to_the_places_given(qtui, flags, states, printed):
    values = qtui(f"solve --preset {flags} --json").json["values"]
    for state, text in zip(states, printed.split(), strict=True):
        assert values[state] == approx(float(text), abs=0.5 * 0.1 ** len(text.split(".")[1]))


@cache
def variants(preset, seeds, **vary):
    return {each.label: each for each in qtui.compare(None, vary, seeds, preset=preset).variants}


def at(variant, curve, episode):
    return [
        values[episodes == episode][0]
        for episodes, values in (t.curves[curve] for t in variant.trials)
    ]


def assert_like(samples, printed):
    """Within four standard errors of the mean, and the rounding of the printed figure."""
    rounding = 0.5 * 0.1 ** len(printed.partition(".")[2])
    error = np.std(samples) / np.sqrt(len(samples))
    assert np.mean(samples) == approx(float(printed), abs=4 * error + rounding)


@pytest.mark.parametrize(
    ("label", "early", "late"),
    [
        ("TD, alpha 0.05", ".110", ".036"),
        ("TD, alpha 0.1", ".056", ".056"),
        ("MC, alpha 0.01", ".182", ".098"),
        ("MC, alpha 0.03", ".143", ".094"),
    ],
)
def test_the_random_walk(label, early, late):
    variant = variants("random-walk", 400)[label]
    assert_like(at(variant, CurveName.ERROR, 25), early)
    assert_like(at(variant, CurveName.ERROR, 100), late)


def test_the_windy_gridworld():
    steps = at(variants("windy", 100)["as set"], CurveName.ELAPSED, 170)
    assert_like(np.divide(steps, 1000), "8.2")
    assert np.std(steps) == approx(230, rel=0.25)


@pytest.mark.parametrize(
    ("agent", "midway", "late"), [("q-learning", ".46", ".12"), ("double-q", ".09", ".07")]
)
def test_maximization_bias(agent, midway, late):
    settings = Settings(preset="max-bias", agent=agent, report_every=1)
    compared = qtui.compare(settings, seeds=2000)
    [variant] = compared.variants
    lefts = np.array([trial.curves[CurveName.STEPS][1] for trial in variant.trials]) - 1
    assert_like(lefts[:, 99], midway)
    assert_like(lefts[:, 299], late)
    if agent == "q-learning":
        assert_like(lefts[:, 23], ".94")
        assert lefts.mean(axis=0).argmax() + 1 == approx(24, abs=5)
    mistakes = variant.band(CurveName.MISTAKES)
    so_far = np.cumsum(mistakes.mean * np.diff(mistakes.episodes, prepend=0))
    assert so_far == approx(lefts.mean(axis=0).cumsum()[mistakes.episodes - 1])
    episodes, drawn = compared.figure("mistakes").axes[0].lines[0].get_data()
    assert (episodes[0], drawn[0]) == (1, approx(0.5, abs=0.04))
    assert np.interp(100, episodes, drawn) == approx(lefts[:, 95:104].mean(), abs=0.01)


@pytest.mark.parametrize(
    ("n", "alpha", "error"),
    [(1, 0.8, ".346"), (2, 0.6, ".281"), (4, 0.4, ".262"), (8, 0.2, ".277"), (32, 0.1, ".361")],
)
def test_the_n_step_walk(n, alpha, error):
    every = variants("n-step-walk", 200, n_steps=(n,))
    best = every[f"alpha {alpha}, n-steps {n}"]
    errors = [trial.measure(Measure.MEAN_ERROR) for trial in best.trials]
    assert_like(errors, error)
    assert_like(errors, f"{min(each.measure(Measure.MEAN_ERROR) for each in every.values()):.3f}")


@pytest.mark.parametrize(("planning", "episode"), [(0, approx(24, abs=2)), (5, 5), (50, 3)])
def test_the_dyna_maze(planning, episode):
    band = variants("dyna-maze", 200)[f"planning-steps {planning}"].band(CurveName.STEPS)
    assert band.episodes[band.mean <= 30][0] == episode


def test_exploring_starts_alone_learn_blackjack():
    run = Run(Settings(preset="blackjack-es")).train()
    assert run.recent()[:, 2].max() == 0
    assert run.score().value == approx(-0.043113, abs=0.003)


@pytest.mark.parametrize(
    ("preset", "across", "up", "lines"),
    [
        ("random-walk", "episode", "RMS error in the values", 7),
        ("windy", "time steps", "episodes", 1),
        ("max-bias", "episode", "mistakes in an episode", 2),
        ("n-step-walk", "alpha", "mean error over the run", 10),
        ("dyna-maze", "episode", "steps in an episode", 3),
    ],
)
def test_each_figure_has_the_axes_of_the_book(preset, across, up, lines):
    [axes] = qtui.compare(preset=preset, seeds=30).figure().axes
    assert (axes.get_xlabel(), axes.get_ylabel(), len(axes.lines)) == (across, up, lines)


def test_car_rental_is_printed_whole_and_the_way_up_of_the_book(qtui, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    out = qtui("solve --preset car-rental").out
    rows = [line.split() for line in out.splitlines()]
    top, *_, bottom = (row for row in rows if len(row) == 22)
    assert (top[:2], top[-1], bottom[:2], bottom[-1]) == (["20", "5"], "0", ["0", "0"], "-4")
    assert 0 < out.index("636.9896") < out.index("421.4141")


def test_car_rental_begins_by_moving_no_cars():
    world = (settings := Settings(preset="car-rental")).world
    planner = Planner(world, settings, POLICY_ITERATION, Mode.COMPILED)
    planner.sweep()
    assert {world.actions[action].name for action in planner.policy} == {"move 0"}


def test_a_grid_prints_each_value_once_whether_or_not_its_tiles_have_room(qtui, monkeypatch):
    for columns in ("80", "24"):
        monkeypatch.setenv("COLUMNS", columns)
        assert qtui("solve --preset russell-norvig").out.count(".8116") == 1


def test_a_long_list_of_values_stands_in_columns_and_loses_none(qtui, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    out = qtui("solve --preset n-step-walk").out
    rows = re.findall(r"(\d+) +(-?\d\.\d{4})\b", out)
    assert {int(state): float(value) for state, value in rows} == {
        state: approx((state - 10) / 10) for state in range(1, 20)
    }
    assert rows[1][0] == "11" and "action" not in out


def test_a_lesson_shows_what_it_is_about_and_no_more(qtui, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    windy = qtui("compare --preset windy").out
    assert re.search(r"2k +4k +6k +8k", windy) and "of best" not in windy
    assert "Mean reward while training: -48." in windy
    assert "of best" in qtui("compare --preset windy --curves score").out
    assert "Yet" not in qtui("compare --preset max-bias --seeds 500").out
    table = qtui("compare --preset n-step-walk --seeds 30").out.splitlines()[2:16]
    assert "n-steps (across)" in table[0] and max(map(len, table)) <= 80


@pytest.mark.parametrize("name", LESSONS)
@pytest.mark.usefixtures("uncompiled_loop")
def test_each_lesson_opens_with_its_line_and_trains(name):
    session = Session(Run())
    load_preset(session, name)
    while session.reading:
        session.work()
    assert session.planner == LESSONS[name].planner
    assert session.notices[-1].text == LESSONS[name].watch
    assert session.run.train(3).steps >= 3


def test_a_lesson_opens_from_the_command_line():
    with Terminal("--preset", "cs188-book") as terminal:
        assert terminal.until("value spreads from the exits")
        assert terminal.until("(?i)value.iteration")


def test_flags_and_vary_override_a_files_vary():
    def labels(choices, *vary):
        experiment = make_experiment({"preset": "n-step-walk", **choices}, vary)
        return [variant.label for variant in experiment.variants], experiment.against

    assert labels({"alpha": 0.5}, "n-steps=1,3") == (["n-steps 1", "n-steps 3"], None)
    assert labels({"n_steps": 2}, "alpha=0.1,1") == (["alpha 0.1", "alpha 1"], "alpha")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("vary = 3", "[vary] table"),
        ("[vary]\nalpha = 0.1", "list of its values"),
        ("[vary]\nalpah = [0.1]", "alpha"),
        ('planner = "sarsa"', "value-iteration or policy-iteration"),
    ],
)
def test_a_faulty_file_is_explained(qtui, text, words):
    Path("mine.toml").write_text(text)
    result = qtui("compare --config mine.toml")
    assert result.status == 2 and words in result.err and "mine.toml" in result.err
