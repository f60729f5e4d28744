"""Grids and processes in the dashboard, driven by keys."""

from pathlib import Path

import pytest

from tests.ui.test_dashboard import dashboard
from tests.worlds.test_process import CAR
from tests.worlds.test_reading import coin


@pytest.mark.usefixtures("uncompiled_loop")
async def test_a_grid_is_edited_in_place():
    async with dashboard(env="grid", map="S . 1/. . .", wind="0,0,1") as user:
        await user.press("i space")
        await user.sees("The start is here")
        await user.press("right space down space")
        await user.sees("best possible score is 0.", "space wall")
        await user.press("u 5 enter")
        await user.sees("best possible score is 5.")
        await user.press("right_square_bracket left s enter enter")
        await user.sees("Grid 2x4, windy")
        assert (user.run.settings.map, user.run.world.wind) == (". # 1 ./S 5 . .", (0, 0, 1, 0))


async def test_the_editor_changes_the_wind_of_a_column():
    async with dashboard(env="grid", map=". . 1/S . -1", step_reward=-0.1) as user:
        await user.press("p i")
        await user.sees("best possible score is 0.7.", "^ and v change the wind", "s start")
        await user.press("right circumflex_accent")
        await user.sees("best possible score is 0.8.", "↑1")
        await user.press("circumflex_accent")
        await user.sees("No wind can push further than 1 cell")
        await user.press("left v right right v u enter enter")
        await user.sees("↓1")
        assert user.run.world.wind == (-1, 1, 0)


async def test_a_walk_with_one_action_is_charted_by_its_error():
    async with dashboard(preset="random-walk") as user:
        await user.sees("error", "change")
        assert "score" not in user.screen


async def test_a_walk_with_one_action_speaks_of_no_arrow_and_no_policy():
    async with dashboard(env="RandomWalk") as user:
        await user.sees("A state gets its value", "watch the values form")
        await user.press("right")
        await user.sees("so it has no value")


async def test_a_grid_gives_its_initial_value_only_at_the_cursor():
    async with dashboard(env="grid", map="S . ./. . 1", initial_q=7) as user:
        await user.sees("Nothing is learned")
        assert user.screen.count("7.0") == 1 + 4  # its tile, and its row of the table


async def test_the_form_shows_the_limit_of_a_world_that_cuts_itself_off():
    async with dashboard(env=coin(is_cut=lambda env: env.steps >= 7)) as user:
        await user.sees("step limit           7")
        assert user.run.world.max_steps == 1000


async def test_the_form_leads_from_lake_to_grid_to_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("car.csv").write_text(CAR)
    async with dashboard(map="8x8") as user:
        await user.press("f home enter")
        await user.type("grid")
        await user.press("enter down enter")
        await user.sees("an open room")
        await user.press("down enter")
        await user.sees("Grid 3x5")
        await user.press("home enter")
        await user.type("car.csv")
        await user.press("enter")
        await user.sees("[Cool]", "Overheated", "fast 50% Cool 50% Warm")
        await user.press("escape right")
        await user.sees("[Warm]", "fast 100% Overheated")
        await user.press("f home enter")
        await user.type("FrozenLake-v1")
        await user.press("enter")
        await user.sees("FrozenLake 4x4")


@pytest.mark.parametrize(
    ("preset", "seen"), [("cliff", "sarsa is ahead"), ("dyna-maze", "[steps]")]
)
async def test_a_lesson_offers_its_own_experiment_first(preset, seen):
    async with dashboard((120, 36), preset=preset) as user:
        await user.press("c")
        await user.sees("this lesson's figure")
        await user.press("enter")
        await user.sees(f"qtui compare --preset {preset}", "done in", seen)
