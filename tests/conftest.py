import gc
import json
import os
import shlex
from typing import NamedTuple

import pytest
from hypothesis import settings

from qtui import cli
from qtui.training.many_seeds import PLAY_SEEDS
from qtui.training.player import PLAY

settings.register_profile("qtui", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("qtui")


def pytest_configure():
    """For the processes that are started from here. Spare threads only spin, on busy cores."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"


def pytest_collection_finish():
    """Compiling and drawing make many objects, and each search for garbage would pass all tests."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    """Keep autosaves out of the user's own state folder."""
    folder = tmp_path / "state"
    monkeypatch.setenv("QTUI_STATE_DIR", str(folder))
    return folder


@pytest.fixture(autouse=True)
def same_terminal(monkeypatch):
    """The screen snapshots must not depend on where the tests are run."""
    monkeypatch.setenv("TERM", "xterm")
    for name in ("COLORTERM", "NO_COLOR", "QTUI_THEME"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def uncompiled_loop(monkeypatch):
    """For short runs of a kind that no other test has. The contract tests hold the bits equal."""
    for kernel in (PLAY, PLAY_SEEDS):
        monkeypatch.setattr(kernel, "choose", lambda *_, plain=kernel.function: plain)


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def qtui(capsys, tmp_path, monkeypatch):
    """Runs a command line, in a folder of its own."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        status = cli.run([*shlex.split(line), *map(str, more)])
        return Result(status, *capsys.readouterr())

    return run
