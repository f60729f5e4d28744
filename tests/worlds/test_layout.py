"""Layouts, and what is drawn from them."""

from functools import cached_property

import numpy as np
import pytest
from matplotlib.figure import Figure

from qtui import Settings
from qtui.analysis.plane import first_state, plane_through, usual_axes
from qtui.analysis.table_view import TableView
from qtui.render.board import Board
from qtui.render.canvas import Canvas
from qtui.render.layers import make_layer
from qtui.render.palette import palette_for
from qtui.render.policy_figure import draw_policy
from qtui.worlds import KINDS, World
from qtui.worlds.base import LEFT, RIGHT, Action
from qtui.worlds.layout import END, GAP, Layout, Terrain, TileKind
from qtui.worlds.model import Outcome, make_model
from qtui.worlds.spaces import Axis


class Walk(World):
    family = "Walk"
    axes = (Axis("place", 5),)
    actions = (LEFT, RIGHT)

    @cached_property
    def model(self):
        steps = [(state, state + move) for state in range(5) for move in (-1, 1)]
        outcomes = [[Outcome(1, to, 0, to in (0, 4))] * (0 < at < 4) for at, to in steps]
        return make_model(self.table_shape, outcomes, {2: 1})


class Room(World):
    axes = (Axis("y", 2), Axis("x", 3))
    actions = (RIGHT, Action("\\", "down-right", (1, 1)))
    layout = Layout(
        "Room",
        is_grid=True,
        terrain={5: Terrain(TileKind.HAZARD, "goal", "~")},
        landmarks={1: "K"},
        walls=[((1, 0), (0, 0)), ((0, 1), (0, 2))],
    )


def empty_table(world):
    visits = np.zeros(world.table_shape, np.int64)
    return TableView(world, visits * 0.0, visits, visits[:, 0] > 0, visits[:, 0])


def board(world, width=36, height=10):
    canvas = Canvas(width, height, palette_for(None))
    plane = plane_through(world, first_state(world), usual_axes(world))
    Board(make_layer(empty_table(world)), plane).draw(canvas)
    return str(canvas)


def test_a_model_alone_gives_a_layout_with_its_starts_and_endings():
    world = Walk(Settings())
    assert world.exact
    assert world.layout == Layout("Walk", terrain={0: END, 4: END}, starts=[2])
    assert [word for word in board(world).split() if word.isalpha()] == ["S", "end", "end"]


def test_the_board_draws_walls_and_landmarks_and_goes_by_kind_not_by_word():
    world = Room(Settings())
    assert all(part in board(world) for part in ("┃", "━━━", "K", "goal"))
    assert "GOAL" not in board(world) and "~" in board(world, 9, 2)


def test_the_figure_draws_the_same_walls_and_landmarks():
    axes = Figure().subplots()
    draw_policy(axes.figure, axes, empty_table(Room(Settings())))
    walls = [line.tolist() for lines in axes.collections for line in lines.get_segments()]
    assert walls == [[[-0.5, 0.5], [0.5, 0.5]], [[1.5, -0.5], [1.5, 0.5]]]
    assert {text.get_text() for text in axes.texts} == {"", "K", "goal"}


def test_a_slip_on_a_grid_is_told_by_the_actions_offsets():
    world = Room(Settings())
    assert [world.move_made(0, 0, reached, 0) for reached in (0, 1, 4)] == [0, 0, 1]


@pytest.mark.parametrize("env", [env for kind in KINDS.values() for env in kind.ids])
def test_a_layout_names_only_states_and_tiles_that_its_world_has(env):
    world = Settings(env=env).world
    layout = world.layout
    named = {*layout.terrain, *layout.starts, *layout.landmarks, *layout.items}
    assert named <= set(range(world.table_shape[0]))
    assert all(np.abs(np.subtract(*wall)).sum() == 1 for wall in layout.walls)
    if layout.chart:
        states = layout.chart.plane.states
        assert sorted(states[states != GAP]) == np.flatnonzero(world.playable).tolist()
