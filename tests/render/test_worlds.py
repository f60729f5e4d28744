"""Grids and processes, as they are drawn."""

import dataclasses
import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

import qtui
from qtui import Settings
from qtui.analysis.arrangement import Shape, arrangement_of
from qtui.analysis.plane import plane_through
from qtui.analysis.table_view import TableView
from qtui.render.ascii import to_ascii
from qtui.render.board import Board
from qtui.render.canvas import Canvas, shorten
from qtui.render.layers import layers_of, make_layer
from qtui.render.palette import palette_for
from qtui.render.world import draw_world


def process(folder, rows):
    lines = ["state;action;next;probability;reward", *(";".join(map(str, row)) for row in rows)]
    (path := folder / "process.csv").write_text("\n".join(lines), encoding="utf-8")
    return Settings(env=path, gamma=0.9)


def drawn(chosen, width, height, colours=None):
    world = chosen.world
    table = TableView.of_planner(world, qtui.solve(chosen).planner)
    board = Board(make_layer(table, layers_of(world)[0]), plane_through(world, 0, (0, 1)))
    placing = draw_world(canvas := Canvas(width, height, palette_for(colours)), board)
    return str(canvas), placing


def test_the_book_grid_reads_without_colour():
    text, _ = drawn(Settings(env="grid", noise=0.2, step_reward=-0.04, gamma=1), 24, 9)
    assert ".812 │.868 │.918" in text
    assert "↑  │▒▒▒▒▒│  ↑  │ -1" in text


def test_small_tiles_mark_only_the_arrows_that_cost_most():
    chosen = Settings(env="grid", map="S . . . . . . . . 1", gamma=0.5)
    best = qtui.solve(chosen).planner
    right = TableView.of_planner(chosen.world, best, best.q)
    wrong = dataclasses.replace(right, q=np.tile([1.0, 0, 0, 0], (10, 1)))
    for layer, marked, note in ("value", range(3, 9), "! 6 of 9"), ("error", range(9), ""):
        board = Board(make_layer(wrong, layer), plane_through(chosen.world, 0, (0, 1)))
        placing = board.draw(canvas := Canvas(30, 1, palette_for(None)))
        assert [x // 3 for x, sign in enumerate(str(canvas)) if sign == "!"] == [*marked]
        assert placing.marks == note


@pytest.mark.parametrize("width", [56, 64, 72])
def test_the_cursor_and_its_mark_touch_no_number(width):
    chosen = Settings(env="FrozenLake-v1")
    best = qtui.solve(chosen).planner
    right = TableView.of_planner(chosen.world, best, best.q)
    wrong = dataclasses.replace(right, q=np.tile([0.25, 0.75, 0.5, 0.5], (16, 1)))
    board = Board(make_layer(wrong), plane_through(chosen.world, 0, (0, 1)), cursor=0)
    board.draw(canvas := Canvas(width, 20, palette_for(None)))
    assert re.search(r"\.250? +\[↓!\] +\.50", str(canvas))


def test_an_exit_that_is_a_state_has_a_value_and_no_arrow():
    text, _ = drawn(Settings(env="grid", map="S 5", exits="action", gamma=0.5), 12, 3)
    assert text.replace("│", " ").split() == ["S", "→", "+5", "2.50", "5.00"]


def test_wind_stands_under_its_column_and_diagonals_differ_in_ascii():
    chosen = Settings(env="grid", map="S . ./. . 1", wind="0,2,-1", moves=8)
    assert drawn(chosen, 18, 7)[0].splitlines()[-1].split() == ["0", "↑2", "↓1"]
    assert len({to_ascii(action.glyph) for action in chosen.world.actions} - {"?"}) == 8


def test_the_racing_car_is_a_diagram():
    text, placing = drawn(Settings(preset="racing-car"), 78, 16)
    for words in ("fast 50% +2", "fast -10", "Overheated"):
        assert words in text
    lines = text.splitlines()
    cards = [
        [line[box.x :][: box.width].strip() for line in lines[box.y :][: box.height]]
        for box in placing.boxes.values()
    ]
    assert cards[:2] == [["Cool", "15.50", "fast"], ["Warm", "14.50", "slow"]]
    assert [placing.state_at(box.x, box.y) for box in placing.boxes.values()] == [*placing.boxes]


@pytest.mark.parametrize("typed", [(1, 2, 3, 4, 5), (3, 1, 5, 2, 4), (5, 4, 3, 2, 1)])
def test_a_chain_is_in_line_however_it_was_typed(tmp_path, typed):
    names = "LABCDER"
    rows = [(names[at], "go", names[at + step], 0.5, 0) for at in typed for step in (-1, 1)]
    world = process(tmp_path, rows).world
    shape, plane = arrangement_of(world)
    assert (shape, "".join(world.names[state] for state in plane.states[0])) == (Shape.CHAIN, names)


def test_names_with_two_numbers_are_a_map(tmp_path):
    names = ["(10, 2)", "9,1", "(9, 2)", "10,1"]
    plane = arrangement_of(process(tmp_path, [(n, "stay", n, 1, 0) for n in names]).world).plane
    assert (plane.states.tolist(), plane.row_labels) == ([[1, 2], [3, 0]], ("9", "10"))


def test_a_large_map_of_amounts_is_shown_whole():
    text, placing = drawn(Settings(preset="car-rental"), 24, 11, "truecolor")
    assert (text.count("▀"), placing.more) == (21 * 11, "")


def test_wide_names_are_shortened_by_columns():
    assert [shorten("図書館の本", width) for width in (10, 6, 5)] == [
        "図書館の本",
        "図書…",
        "図書…",
    ]


@settings(max_examples=60, deadline=None, derandomize=True, suppress_health_check=[*HealthCheck])
@given(
    st.integers(1, 14), st.sampled_from(["{}", "図書館{}x"]), st.integers(1, 90), st.integers(1, 30)
)
def test_any_process_is_drawn_at_any_size(tmp_path, count, form, width, height):
    rng, names = np.random.default_rng(width), [form.format(n) for n in range(count + 1)]
    rows = [
        (name, a, rng.choice(names), 1, rng.integers(-3, 9)) for name in names[1:] for a in "ab"
    ]
    chosen = process(tmp_path, rows)
    text, placing = drawn(chosen, width, height)
    assert text.count("\n") == height - 1
    assert not text.isascii() or max(map(cell_len, text.split("\n"))) <= width
    assert placing.boxes
    assert sorted({*arrangement_of(chosen.world).plane.states.flat} - {-1}) == [
        *range(len(chosen.world.names))
    ]
