"""Gridworlds: the textbooks' values, and maps as people type them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import qtui
from qtui import Run, Settings
from qtui.errors import QtuiError

BOOK = ". . . 1/. # . -1/S . . ."
WINDY = "/".join(["." + " ." * 9] * 3 + ["S . . . . . . 0 . ."] + ["." + " ." * 9] * 3)


def values(sweeps=None, **choices):
    solution = qtui.solve(Settings(env="grid", **choices), sweeps=sweeps)
    return [solution.to_dict()["values"][state] for state in (0, 1, 2, 4, 6, 8, 9, 10, 11)]


def test_russell_and_norvigs_values():
    book = [0.8116, 0.8678, 0.9178, 0.7616, 0.6603, 0.7053, 0.6553, 0.6114, 0.3879]
    assert values(map=BOOK, noise=0.2, step_reward=-0.04, gamma=1) == approx(book, abs=5e-5)


def test_an_exit_that_is_left_by_an_action_pays_one_step_later():
    world = {"noise": 0.2, "exits": "action", "gamma": 0.9}
    book = [0.6450, 0.7444, 0.8478, 0.5663, 0.5719, 0.4907, 0.4308, 0.4755, 0.2773]
    assert values(**world) == approx(book, abs=5e-5)
    assert values(3, **world) == approx([0, 0.5184, 0.7848, 0, 0.4284, 0, 0, 0, 0])


@pytest.mark.parametrize(("moves", "best"), [(4, -15), (8, -7)])
def test_the_wind_of_the_column_left_pushes_up(moves, best):
    windy = Settings(env="grid", map=WINDY, wind="0 0 0 1 1 1 2 2 1 0", step_reward=-1, moves=moves)
    assert Run(windy).best() == best


@pytest.mark.parametrize(
    "text",
    [
        "_ _ _ +1\r\n_ # _ −1.0\r\ns _ _ _\r\n",
        "My grid\n\n,.,.,.,1\n,.,#,.,-1\n,S,.,.,.\n,,,,\n",
        ".;.;.;1,0\n.;#;.;-1\nS;.;.;.",
        "# Exported: 2020-05-06\n.,.,.,1\n.,#,.,-1\nS,.,.,.",
        "...1\n.#.-1\nS...",
        "grid = [[' ',' ',' ',+1],\n  [' ','#',' ',-1],\n  ['S',' ',' ',' ']]",
        "| . | . | . | 1 |\n|---|---|---|---|\n| . | # | . | -1 |\n| S | . | . | . |",
    ],
)
def test_a_map_as_people_write_it(text, tmp_path):
    (path := tmp_path / "grid.txt").write_text(text, encoding="utf-8-sig")
    assert Settings(env="grid", map=text).map == Settings(env="grid", map=path).map == BOOK


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"map": "S . ./. . G"}, "row 2, column 3: 'G' is not a tile"),
        ({"map": "S . ./. 1"}, "row 2 has 2 tiles"),
        ({"map": "S,,.\n.,.,1"}, "row 1, column 2: the cell is empty"),
        ({"map": ". . 1/. X ./S . ."}, "row 2, column 2: 'X' is not a tile"),
        ({"map": ". . 1;S . ."}, "/ between rows"),
        ({"map": "../maps/none"}, "No such file"),
        ({"env": "FrozenLake-v1", "map": "S F #\nF F G"}, "--env grid"),
        ({"map": "8x8"}, "a lake's"),
        ({"wind": "0,1"}, "wind has 2 numbers, and the map has 4 columns"),
        ({"moves": 6}, "4 or 8"),
        ({"env": "FrozenLake-v1", "map": BOOK}, "--env grid"),
        ({"env": "FrozenLake-v1", "map": "SFF/F#G"}, "--env grid"),
    ],
)
def test_a_wrong_map_gets_its_cause(choices, words):
    with pytest.raises(QtuiError, match=words):
        Settings(**{"env": "grid", **choices})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0 0 1/S 0 0", "A 0 is an exit"),
        (".,.,1\n,,\nS,.,.", "An empty row is passed over"),
        ("0,1,2\n.,.,1\nS,.,.", "Row 1 is read as exits"),
        ("4x4", "4x4 is a lake"),
    ],
)
def test_a_map_that_is_likely_not_what_was_meant_gets_a_notice(text, words):
    [notice] = Settings(env="grid", map=text).notices
    assert words in notice
    assert Settings(env="grid", map=f"\n\n{BOOK}\n\n").notices == Settings(env="grid").notices == []


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from([".", ".", "#", "1", "-2.5"]), min_size=11, max_size=11),
    st.sampled_from([0, 0.3, 1]),
    st.sampled_from([4, 8]),
    st.lists(st.integers(-1, 2), min_size=4, max_size=4),
)
def test_chances_sum_to_1_and_no_move_ends_in_a_wall(others, noise, moves, wind):
    tiles = np.array(["S", *others])
    rows = tiles.reshape(3, 4).tolist()
    world = Settings(env="grid", map=rows, noise=noise, moves=moves, wind=wind).world
    for state in np.flatnonzero(world.playable):
        for action in range(moves):
            outcomes = world.model.outcomes(state, action)
            assert sum(each.chance for each in outcomes) == approx(1)
            for _, reached, reward, ended, _ in outcomes:
                assert tiles[reached] != "#" and ended == (tiles[reached] not in ".S")
                assert reward == (float(tiles[reached]) if ended else 0)


def test_it_learns_and_its_run_keeps_the_map(tmp_path):
    run = Run(Settings(env="grid", map="S . # 5/. . . .", noise=0.1, step_reward=-1)).train()
    assert run.score().value == approx(run.best())
    run.save(tmp_path / "run.qtui")
    assert qtui.load(tmp_path / "run.qtui").settings == run.settings
