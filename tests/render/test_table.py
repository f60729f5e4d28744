"""The Q-table's colours and marks, and what a table says before anything is learned."""

import numpy as np
import pytest

import qtui
from qtui import Run, Settings
from qtui.analysis.explain import explain_state
from qtui.analysis.plane import first_to_plan
from qtui.analysis.table_view import TableView
from qtui.analysis.value_list import value_list, value_map
from qtui.render.canvas import Canvas
from qtui.render.layers import make_layer
from qtui.render.palette import _luminance, palette_for
from qtui.render.row_names import forms_of
from qtui.render.table import QTable
from tests.envs import Diagonal
from tests.render.test_worlds import drawn, process


def solved(chosen):
    return TableView.of_planner(chosen.world, qtui.solve(chosen).planner)


def rows(table, width=28, updated=None, changed=(), colours=None):
    mask = np.zeros(table.q.shape, bool)
    for cell in changed:
        mask[cell] = True
    canvas = Canvas(width, 3, palette_for(colours))
    QTable(make_layer(table), 0, updated, mask).draw(canvas, np.arange(2))
    return canvas


def test_the_initial_q_is_given_once_unless_it_differs():
    _, first, second = str(rows(TableView.of_run(Run(Settings(initial_q=1))))).splitlines()
    assert first.split() == [">0", *["1.00"] * 4] and second.split() == ["1", *"····"]
    assert "·" not in str(rows(TableView.of_run(Run(Settings(initial_spread=0.5)))))


@pytest.mark.parametrize("width", [28, 34, 42])
def test_marks_leave_the_brackets_whole(width):
    text = str(rows(solved(Settings()), width, updated=(0, 0), changed=[(1, 3)]))
    assert "▸[.542" in text and "•[.49" in text


@pytest.mark.parametrize("colours", ["truecolor", "256"])
def test_the_greedy_action_stands_out_from_close_rivals(colours):
    line = rows(solved(Settings()), colours=colours).lines()[1]
    papers = [each.style.bgcolor.name for each in line for _ in range(each.text.count("."))]
    best, *others = map(_luminance, papers)
    assert len(others) == 3 and best > 2 * max(others)


def test_a_solved_state_that_is_worth_nothing_is_known():
    table = solved(Settings(env="grid", map="S . 0", step_reward=0))
    assert not table.q.any() and table.known.tolist() == [True, True, False]


def test_an_exit_is_listed_as_one_and_not_as_four_moves():
    table = solved(Settings(env="grid", map="S 5", exits="action", gamma=0.5))
    assert value_map(table)[0].split() == ["2.5000", "→", "5.0000", "exit"]
    assert value_list(table)[2][1:] == ["5.0000", "exit"]


def test_endings_keep_their_names(tmp_path):
    chosen = process(tmp_path, [("Bet", "play", "Won", 0.6, 1), ("Bet", "play", "Lost", 0.4, 0)])
    assert explain_state(solved(chosen), 0)[1].endswith("60% Won; 40% Lost")


def test_wide_exits_side_by_side_do_not_touch():
    text, _ = drawn(Settings(env="grid", map="-100 -100 -100/S . 1"), 12, 4)
    assert text.split().count("-100") == 3


def test_planning_is_watched_from_the_goal_only_on_a_large_lake():
    assert first_to_plan(Settings(map="8x8").world) == 0
    assert first_to_plan(Settings(map="random:20:1", ice=0.9).world) in (379, 398)


@pytest.mark.parametrize("method", ["value-iteration", "policy-iteration"])
def test_a_bucket_that_an_estimate_never_saw_stays_unknown(method):
    chosen = Settings(env="CartPole-v1")
    solution = qtui.solve(chosen, method, samples=2000)
    known = TableView.of_planner(chosen.world, solution.planner).known
    assert solution.converged and 0 < known.sum() < len(known)
    assert (solution.values[known] >= 1).all()  # every step that was seen paid 1


def test_short_headings_keep_the_word_that_tells_axes_apart():
    headings = [form.heading for form in forms_of(Settings(env=Diagonal).world)]
    assert "row col fue" in headings and "r c f" in headings
