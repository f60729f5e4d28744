"""Users' environments on the dashboard: reading them, masks, names and their own pictures."""

import itertools
import os
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest

from qtui import Run, Settings
from qtui.lab import commands
from tests.ui.envs import HELD_IMPORT, PAUSE
from tests.ui.test_dashboard import dashboard
from tests.ui.test_screens import settle

SHOP, VAULT, SLOW = (f"tests.ui.envs:{name}-v0" for name in ("Shop", "Vault", "Slow"))
_tags = itertools.count(1)


@pytest.fixture
def slow(monkeypatch):
    """The choices for a world that nobody has read."""
    monkeypatch.setenv(PAUSE, "0.05")
    return {"env": SLOW, "env_arg": {"tag": next(_tags)}}


async def start_reading(user, choices):
    await user.app.dashboard.worker.ask(commands.change, choices)
    await user.sees("reading", "Reading its odds", "esc stop reading")


async def test_keys_answer_while_reading_and_those_that_train_wait(slow):
    async with dashboard() as user:
        await start_reading(user, slow)
        await user.press("e e 2 z")
        await user.sees("2 keys will be carried out", "episode 0")
        assert "Settings" not in user.screen
        await user.press("z w")
        await user.sees("has to wait")
        await user.sets("alpha", "0.25")
        assert not user.run.steps
        os.environ[PAUSE] = "0"
        await user.sees("episode 2", "paused")
        assert user.run.world.exact, user.run.world.why_inexact
        assert np.array_equal(user.run.q, Run(Settings(**slow, alpha=0.25)).train(2).q)
        assert not user.session.ghosts


async def test_escape_stops_reading_and_goes_on_through_gymnasium(slow):
    async with dashboard() as user:
        await start_reading(user, slow)
        await user.press("s escape")
        os.environ[PAUSE] = "0"
        await user.sees("Reading stopped", "paused")
        assert (user.run.settings.engine, user.run.steps) == ("gymnasium", 1)


async def test_opening_a_run_waits_for_its_table_and_escape_leaves_it_unopened(
    slow, tmp_path, monkeypatch
):
    os.environ[PAUSE] = "0"
    Run(Settings(**slow)).train(3).save(tmp_path / "saved.qtui")
    monkeypatch.chdir(tmp_path)
    # The same run, in a world that nobody has read.
    with zipfile.ZipFile("saved.qtui") as saved, zipfile.ZipFile("a.qtui", "w") as unread:
        for name in saved.namelist():
            unread.writestr(name, saved.read(name).replace(b'"tag": ', b'"tag": -'))
    async with dashboard(env=SLOW, engine="gymnasium") as user:
        before, os.environ[PAUSE] = user.run, "0.05"
        await user.press("o enter")
        await user.sees("a.qtui · Reading its odds", "leaves it unopened")
        await user.press("e escape")
        await user.sees("a.qtui was not opened", "paused")
        assert user.run is before and not before.steps
        await user.press("o enter")
        await user.sees("Reading its odds")
        await user.press("e")
        await user.sees("1 key will be carried out")
        os.environ[PAUSE] = "0"
        await user.sees("episode 4", "paused")
        assert np.array_equal(user.run.q, Run(Settings(**slow)).train(4).q)


async def test_keys_answer_while_the_form_imports(slow, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("held.py").write_text(HELD_IMPORT + "class Held(Slow): ...")
    async with dashboard() as user:
        await user.sets("env", "held.py")
        await user.sees("Loading held.py…", "FrozenLake")
        await user.press("escape")
        await user.sees("held.py was not opened", "paused")
        await user.press("enter " + " ".join("held.py") + " enter")
        await user.sees("Loading held.py…")
        await user.press("e")
        os.environ[PAUSE] = "0"
        await user.sees("Held · q-learning", "episode 1", "paused")


@pytest.mark.parametrize(
    ("choices", "size"),
    [({"env": SHOP}, (80, 24)), ({"env": "Taxi-v4", "mask": True}, (160, 48))],
    ids=str,
)
@pytest.mark.usefixtures("uncompiled_loop")
async def test_forbidden_actions_show_as_such_in_every_layer_and_plan(choices, size):
    async with dashboard(size, Run(Settings(**choices)).train(200)) as user:
        await user.press("2 end")
        for key in "vvvpspe":
            await user.press(key)
            user.app.dashboard.show(await user.app.worker.ask(settle))
            await user.pilot.pause()
            assert not re.search(r"\b(inf|nan)\b", user.screen)
            assert user.screen.count(" × ") > 5
            table, layer = user.view.snapshot.scene.table, user.view.layer()
            assert np.isfinite([*layer.limits, *layer.by_state]).all()
            states = np.flatnonzero(table.known)
            assert not (layer.arrows(states) & ~user.run.world.allowed[states]).any()


async def test_an_ansi_picture_follows_the_cursor_and_shows_no_codes():
    async with dashboard((160, 48), env=VAULT) as user:
        await user.sees("|@ . . . D|", "|k . . . .|")
        await user.press("right")
        await user.sees("|. @ . . D|")
        assert not re.search(r"\x1b|\[\d+m|\[2J", user.screen)


async def test_a_small_picture_and_the_map_share_a_small_screen():
    async with dashboard((80, 24), env=VAULT) as user:
        await user.sees("|@ . . . D|", "|k . . . .|", "╰ value")
        assert "z adds the map" not in user.screen


async def test_a_world_without_a_table_can_be_planned_on():
    async with dashboard(env="MountainCar-v0") as user:
        await user.press("p")
        await user.sees("value iter", "sweep 0")
