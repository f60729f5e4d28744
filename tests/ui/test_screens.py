"""Each world and mode looks as it did. After a change on purpose: `make snapshots`."""

import os
import re
from pathlib import Path

import pytest

from qtui import Run, Settings
from qtui.lab.snapshot import take_snapshot
from qtui.worlds import KINDS
from tests.ui.test_dashboard import dashboard

FOLDER = Path(__file__).parent / "snapshots"
WORLDS = [*(env for kind in KINDS.values() for env in kind.ids), "tests.envs:Tuple-v0"]
OWN_WORLDS = {
    "shop": {"env": "tests.ui.envs:Shop-v0"},
    "vault": {"env": "tests.ui.envs:Vault-v0"},
    "masked-taxi": {"env": "Taxi-v4", "mask": True},
}
MODES = {
    "first-frame": ("", "Nothing is learned"),
    "step": ("E s s", "chose"),
    "steering": ("m right", "steered"),
    "visits": ("E v", "Visits:"),
    "error": ("E v v", "Error:"),
    "optimal": ("E v v v", "Optimal:"),
    "form": ("f", "How far one update"),
    "zoom": ("E 3 z", "exact score"),
    "demonstration": ("E g", "episode is over"),
    "value-iteration": ("p s s s", "Sweep 3"),
    "policy-iteration": ("p p e", "round 1 improves"),
    "editor": ("i right x", "score is 0."),
    "help": ("question_mark", "esc closes"),
    "comparison": ("c enter", "done in"),
}


def settle(session):
    """Finish all that the worker would get round to, so that timing shows nowhere."""
    for _ in range(3):
        take_snapshot(session)
        while not session.idle_seconds():
            session.work()
    return take_snapshot(session)


async def check(user, name):
    user.app.dashboard.show(await user.app.worker.ask(settle))
    await user.pilot.pause()
    screen = re.sub(r" *done in \S+ s|[\d.]+s\b", "", user.screen)
    screen = "".join(f"{line.rstrip()}\n" for line in screen.splitlines())
    path = FOLDER / f"{name}.txt"
    if os.environ.get("QTUI_UPDATE_SNAPSHOTS"):
        path.write_text(screen, "utf-8")
    assert screen == path.read_text("utf-8")


@pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=str)
@pytest.mark.parametrize("env", WORLDS)
async def test_each_world(env, size):
    async with dashboard(size, Run(Settings(env=env)).train(300)) as user:
        await user.press("s")
        await check(user, "{}-{}x{}".format(env.rpartition(":")[2], *size))


@pytest.mark.parametrize("mode", MODES)
async def test_each_mode(mode):
    keys, sign = MODES[mode]
    async with dashboard(episodes=300) as user:
        for key in keys.split():
            await user.app.worker.ask(settle)
            await user.press(key)
        await user.sees(sign)
        await check(user, mode)


@pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=str)
@pytest.mark.parametrize("name", OWN_WORLDS)
@pytest.mark.usefixtures("uncompiled_loop")
async def test_named_states_masks_and_pictures(name, size):
    async with dashboard(size, Run(Settings(**OWN_WORLDS[name])).train(300)) as user:
        await user.press("s right")
        await check(user, "{}-{}x{}".format(name, *size))
