import gc
import json
import shlex
from typing import NamedTuple

import pytest
from hypothesis import settings

from qtui import cli

settings.register_profile("qtui", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("qtui")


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
