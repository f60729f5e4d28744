"""The dashboard, driven by keys."""

import asyncio
import math
from contextlib import asynccontextmanager
from pathlib import Path

import numpy as np
import pytest
from textual import events

from qtui import Run, Settings
from qtui.files.run_file import load_run
from qtui.lab.session import Session
from qtui.ui import keys
from qtui.ui.app import Qtui
from qtui.ui.help import described

BY_HAND = {"slippery": False, "initial_q": 0, "gamma": 0.9}
TABLES = Path(__file__).parents[1] / "data" / "tables"


class User:
    def __init__(self, pilot, session):
        self.pilot, self.app, self.session = pilot, pilot.app, session
        self.view = self.app.dashboard.view

    @property
    def run(self):
        return self.session.run

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def press(self, keys):
        for key in keys.split():
            await self.pilot.press(key)
            await self.app.worker.ask(lambda _: None)

    async def type(self, text):
        await self.pilot.press(*text)

    async def sees(self, *texts):
        for _ in range(2000):
            if all(text in self.screen for text in texts):
                return
            await asyncio.sleep(0.01)
        pytest.fail(f"{texts} is not on the screen:\n{self.screen}")

    async def sets(self, name, text):
        await self.press("f home")
        names = [field.name for field in self.app.dashboard.form.rows if field]
        await self.press("down " * names.index(name))
        await self.press("enter")
        await self.type(text)
        await self.press("enter")


@asynccontextmanager
async def dashboard(size=(80, 24), run=None, speed=math.inf, **choices):
    session = Session(run or Run(Settings(**choices)), speed)
    async with Qtui(session).run_test(size=size) as pilot:
        yield User(pilot, session)


@pytest.mark.parametrize("size", [(80, 24), (80, 23), (120, 36), (200, 55)])
async def test_it_opens_paused_with_four_whole_panels(size):
    async with dashboard(size) as user:
        await user.sees("paused", "episode 0", "1 Lake", "2 Q-table", "3 Curves", "4 Settings")
        await user.sees("of 0.74", "15", "GOAL", "epsilon", "? help", "q quit")
        assert ("best possible" in user.screen) == (size[0] >= 120)


async def test_a_frame_that_comes_while_it_closes_is_dropped():
    async def show_frames(screen):
        while True:
            screen.show(screen.view.snapshot)
            await asyncio.sleep(0)

    async with dashboard() as user:
        frames = asyncio.create_task(show_frames(user.app.dashboard))
    assert frames.cancel(), frames.exception()


@pytest.mark.parametrize("size", [(110, 32), (120, 36)])
async def test_the_whole_mountain_car_map_fits_under_its_hill(size):
    async with dashboard(size, env="MountainCar-v0") as user:
        await user.sees("⚑", " 0.067 ", "-0.067 ", "3 Curves")


async def test_a_click_on_the_forms_border_chooses_no_hidden_field():
    async with dashboard((80, 20)) as user:
        await user.sees("more ↓")
        form = user.app.dashboard.form
        assert form.rows[form.size.height - 2]  # a field lies just out of sight
        await user.pilot.click(form, offset=(2, form.size.height - 1))
        assert form.field.name == "alpha"


async def test_a_planner_at_top_speed_is_scored_on_unseen_sweeps_too():
    async with dashboard((120, 36)) as user:
        await user.press("p + + + + + space")
        await user.sees("Converged", "0.740 of")
        lines = user.screen.splitlines()
        top = next(y for y, line in enumerate(lines) if line.startswith("│ score"))
        assert "█" * 20 in lines[top + 3][:32]


async def test_the_whole_blackjack_chart_fits_above_a_plot():
    async with dashboard((120, 36), env="Blackjack-v1") as user:
        await user.sees(" 21 ·", "  4 ·", "usable ace", "exact score")


async def test_keys_give_the_table_that_training_flat_out_does():
    async with dashboard(episodes=300) as user:
        await user.press("e")
        await user.sees("episode 1 ", "▸")
        assert (user.run.q != 1).any()
        await user.press("s E")
        await user.sees("episode 101")
        await user.press("space")
        await user.sees("paused", "episode 300", "300 episodes done")
        assert np.array_equal(user.run.q, Run().train(300).q)


async def test_speeds_run_from_a_step_a_second_to_flat_out():
    async with dashboard(speed=10) as user:
        await user.press("minus minus minus space")
        await user.sees("1 step/s", "running", "State 0: chose")
        await user.press("space" + " plus" * 11)
        await user.sees("max speed", "paused")


@pytest.mark.parametrize(
    ("choices", "moves", "expected"),
    [
        (
            {"map": "SFG", "alpha": 0.5},
            "right right right",
            "Q(0,→) = 0 + 0.5 × (0 + 0.9 × 0.5 − 0) = 0.225",
        ),
        (
            {"map": "SFG", "alpha": 0.5},
            "2 2 2 2",
            "Q(1,→) = 0.5 + 0.5 × (1 + 0.9 × 0 − 0.5) = 0.75",
        ),
        (
            {"map": "SG", "alpha": 1, "initial_q": 5},
            "right",
            "Q(0,→) = 5 + 1 × (1 + 0.9 × 0 − 5) = 1",
        ),
        (
            {"map": "SFFG", "alpha": 1, "max_steps": 1, "initial_q": 0.5},
            "right",
            "(0 + 0.9 × 0.5 − 0.5) = 0.45",
        ),
        ({"map": "SFG", "agent": "monte-carlo"}, "right", "nothing until the episode is over"),
        ({"map": "SFG", "agent": "monte-carlo"}, "right right", "1 other cell"),
    ],
)
async def test_steered_steps_are_explained_with_the_updates_own_numbers(choices, moves, expected):
    async with dashboard(**BY_HAND | choices) as user:
        await user.press(f"m {moves}")
        await user.sees(expected, "(steered)", "steering")
        steps = user.run.steps
        await user.press("escape left")
        assert user.run.steps == steps


async def test_a_slip_shows_the_move_chosen_and_the_move_made():
    lakes = (Settings(map="FFF/FSF/FFG", seed=seed) for seed in range(99))
    slips_left = next(lake for lake in lakes if Run(lake).step(3).step.next_state == 3)
    async with dashboard(run=Run(slips_left)) as user:
        await user.press("m up")
        await user.sees("State 4: chose ↑ (steered), slipped ←, reached 3, reward 0")


async def test_the_cursor_is_shared_and_the_state_is_explained():
    async with dashboard(run=Run(Settings(agent="sweeping")).train()) as user:
        await user.press("2 home 1")
        await user.sees(
            "← is greedy and optimal. ← gives 67% stay put, 33% ↓ to 4", "leads to", "seen"
        )
        await user.press("j")
        await user.sees(">4", "State 4:")
        await user.press("2 down")
        await user.sees(">5", "Hole: the agent never acts here")
        await user.pilot.click("WorldPanel", offset=(15, 5))
        assert user.view.cursor == 10


async def test_arrows_come_from_visits_and_costly_ones_are_marked():
    run = Run(Settings(map="SFG", **BY_HAND))
    run.q[0], run.visits[0, 0] = (-1, -2, -3, -4), 1
    async with dashboard(run=run) as user:
        await user.sees("[←!]", "·")
        await user.press("v")
        await user.sees(" visits ")
        await user.press("v")
        await user.sees(" error ")
        await user.press("v")
        await user.sees(" optimal ", "[→]")


async def test_a_rate_applies_live_and_leaves_a_mark():
    async with dashboard((120, 36)) as user:
        await user.press("E f 0 full_stop 5 enter")
        await user.sees("alpha 0.5", "▴", "episode 100")
        assert user.run.rates.alpha == 0.5
        await user.press("delete")
        assert user.run.rates.alpha == Settings().alpha


async def test_a_bad_value_is_named_as_it_is_typed_and_changes_nothing():
    async with dashboard() as user:
        await user.press("f")
        await user.sees("alpha: How far one update")
        await user.press("7")
        await user.sees("alpha must be a number from 0 to 1")
        await user.press("enter escape escape e")
        await user.sees("episode 1 ")
        assert user.run.settings == Settings()


async def test_the_form_spells_out_the_schedule():
    async with dashboard(epsilon_schedule="multiply") as user:
        await user.sets("epsilon_decay", "0.005")
        await user.sees("max(0.01, 1 × 0.005^n): at its floor after one episode")


async def test_another_agent_starts_a_new_run_with_its_own_fields_and_a_ghost():
    async with dashboard((120, 36)) as user:
        await user.press("E")
        await user.sets("agent", "swee")
        await user.sees("· sweeping", "episode 0", "optimism", "a q-learning")
        assert "alpha" not in user.screen


async def test_a_map_can_be_typed_or_pasted_and_a_preset_chosen():
    async with dashboard() as user:
        await user.sets("map", "SX/FG")
        await user.sees("row 1, column 2")
        await user.press("escape")
        user.app.post_message(events.Paste("My lake\n['SFF',\n 'FHG']\n"))
        await user.sees("SFF/FHG")
        await user.press("enter")
        await user.sees("FrozenLake 2x3")
        await user.sets("preset", "course")
        await user.sees("Taxi")
        assert user.run.settings.alpha == 0.7


async def test_a_demonstration_learns_nothing():
    async with dashboard(run=Run(Settings(slippery=False)).train()) as user:
        before = user.run.q.copy()
        await user.press("g")
        await user.sees("The greedy episode is over: 6 steps, reward 1")
        assert np.array_equal(user.run.q, before) and user.run.episodes == 10_000


async def test_undo_and_restart():
    async with dashboard() as user:
        await user.press("e e u")
        await user.sees("episode 1 ")
        await user.press("r u")
        await user.sees("episode 0", "nothing left to take back")


async def test_planning_goes_a_sweep_a_key():
    async with dashboard(tolerance=0.001, **BY_HAND) as user:
        await user.press("e p s s")
        await user.sees("value iteration", "Sweep 2: largest change 0.9")
        await user.press("u")
        await user.sees("Sweep 1: largest change 1")
        await user.press("E")
        await user.sees("sweep 7", "Converged", "1.00 of 1.00")
        await user.press("p e")
        await user.sees("policy iteration", "1 arrow turned")
        await user.press("escape")
        await user.sees("q-learning", "episode 1 ")


async def test_planning_dims_the_settings_that_it_does_not_use():
    async with dashboard() as user:

        def dimmed():
            parts = (
                part for strip in user.app.screen._compositor.render_strips() for part in strip
            )
            words = {part.text.strip() for part in parts if part.style and part.style.dim}
            return words & {"alpha", "epsilon", "gamma", "slippery"}

        assert not dimmed()
        await user.press("p")
        await user.sees("value iteration")
        assert dimmed() == {"alpha", "epsilon"}
        await user.press("f")
        await user.sees("Planning does not use it")
        await user.press("down")
        await user.sees("The plan follows each change")


async def test_the_lake_is_edited_in_place(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with dashboard(run=Run(Settings(slippery=False)).train()) as user:
        learned = user.run.q.copy()
        await user.press("2 home 1 i right space down left x")
        await user.sees("best possible score is 0.")
        await user.press("u right_square_bracket right right right right g w enter")
        await user.sees("Wrote lake.txt")
        assert Path("lake.txt").read_text() == "SHFFF\nFHFHG\nFFFHF\nHFFFF\n"
        await user.press("enter enter")
        await user.sees("FrozenLake 4x5", "1 Lake", "episode 0")
        assert np.array_equal(user.run.q[0], learned[0])
        await user.press("i r enter down enter e")
        await user.sees("FrozenLake 5x5", "episode 1 ")
        assert not user.run.inherited.any()


async def test_a_map_pasted_into_the_editor_says_how_it_was_read():
    async with dashboard() as user:
        await user.press("i")
        user.app.post_message(events.Paste("SFFFHFFFG"))
        await user.sees("The map is read as 3x3")


async def test_one_key_applies_the_remedy():
    async with dashboard(map="HHHHHH/SFFFFG/HHHHHH") as user:
        await user.sees("No policy does well: the best scores 0.011236", "a turn slippery off")
        await user.press("a")
        await user.sees("3x6, dry", "of 1.00 best")
        assert "No policy" not in user.screen


async def test_writing_asks_before_it_overwrites_and_opening_goes_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with dashboard() as user:
        await user.press("e w enter e w enter")
        await user.sees("run.qtui already exists")
        await user.press("enter escape")
        assert load_run(Path("run.qtui")).episodes == 1
        await user.press("w enter down enter E o enter")
        await user.sees("Opened run.qtui, at 2 episodes")
        await user.press("o")
        await user.type("[/x/q.npy]")
        await user.press("enter")
        await user.sees("Cannot read [/x/q.npy]")
        assert user.run.episodes == 2


async def test_a_table_is_opened_on_the_world_that_it_names():
    async with dashboard(agent="sweeping") as user:
        await user.press("o")
        user.app.post_message(events.Paste(str(TABLES / "course-taxi.pkl")))
        await user.sees("course-taxi.pkl")
        await user.press("enter")
        await user.sees("Taxi · q-learning", "7.93 of 7.93")


async def test_a_failing_environment_leaves_the_app_and_the_table_alive():
    async with dashboard(env="tests.envs:Faulty-v0", env_arg="fail_after=6000") as user:
        await user.press("space")
        await user.sees("the wheels came off", "paused")
        await user.press("v")
        assert user.run.steps == 6000 and user.run.q.any()


@pytest.mark.parametrize(
    ("env", "expected"),
    [
        ("Taxi-v4", ["┃", "◆", "⚑", " P "]),
        ("CliffWalking-v1", ["1 Cliff", "×"]),
        ("CartPole-v1", ["█████", "↕ spin  ↔ angle", "% "]),
        ("MountainCar-v0", ["⚑", "↕ speed  ↔ position"]),
        ("Blackjack-v1", ["usable ace", "stick", "hit"]),
        ("tests.envs:Tuple-v0", ["1 States", "of 1.000 best"]),
    ],
)
async def test_each_world_has_its_view_at_any_size(env, expected):
    async with dashboard(env=env) as user:
        await user.press("e s")
        await user.sees(*expected, "episode ")
        await user.press("down right_square_bracket x v z v")
        for size in [(160, 48), (76, 20), (110, 32)]:
            await user.pilot.resize_terminal(*size)
            await user.press("z tab")
        await user.pilot.resize_terminal(50, 12)
        await user.sees("too small")
        await user.pilot.resize_terminal(80, 24)
        await user.sees("qtui", "paused")


async def test_a_large_lake_scrolls_to_the_cursor():
    async with dashboard(map="random:64:1", ice=0.9) as user:
        await user.sees("more ↓→")
        await user.press("2 end")
        await user.sees("more ←↑", ">4095")


async def test_help_and_the_palette_list_every_key():
    async with dashboard((200, 55)) as user:
        everything = [words for _, words, _ in described([*keys.TRAIN, *keys.LOOK, *keys.ALWAYS])]
        await user.press("question_mark")
        await user.sees(*everything)
        await user.press("escape")
        await user.press("colon")
        assert set(everything) <= set(user.app.screen._options)
        await user.type("hundred")
        await user.sees("A hundred episodes")
        await user.press("enter")
        await user.sees("episode 100")


async def test_comparing_and_taking_a_row_to_the_dashboard():
    async with dashboard(episodes=1500) as user:
        await user.press("c escape")
        await user.sees("1 Lake")
        await user.press("c")
        await user.type("alpha=0,0.1 seeds=8")
        await user.press("enter")
        await user.sees(
            "done in",
            "alpha 0.1 is ahead",
            "$ qtui compare --episodes 1500 --vary alpha=0,0.1 --seeds 8",
        )
        await user.press("right")
        await user.sees("Reward in training")
        await user.press("down enter")
        await user.sees("1 Lake")
        assert user.run.settings == Settings(episodes=1500, alpha=0.1)


async def test_a_comparison_can_be_stopped():
    async with dashboard(episodes=10**11) as user:
        await user.press("c enter")
        await user.sees("running 0/96")
        await user.press("space")
        await user.sees("stopped at 0/96")


@pytest.mark.parametrize(
    ("choices", "moves", "expected"),
    [
        ({"env": "CliffWalking-v1"}, "right", "fell off the cliff, back to 36, reward -100"),
        ({"env": "CliffWalking-v1"}, "up right down", "fell off the cliff, back to 36"),
        ({"agent": "monte-carlo", "max_steps": 1}, "left", "with max Q for the rest"),
    ],
)
async def test_a_step_is_explained_as_what_it_was(choices, moves, expected):
    async with dashboard(**choices) as user:
        await user.press(f"m {moves}")
        await user.sees(expected)


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_an_action_with_two_digits_is_not_drawn_as_a_tie(size):
    run = Run(Settings(env="tests.envs:Wide-v0", engine="gymnasium"))
    run.q[:, 11], run.visits[:, 11] = 1, 1
    async with dashboard(size, run) as user:
        await user.sees("[11]")
        assert "+" not in "".join(user.screen.splitlines()[:-1])
