"""`qtui new`, and the page that begins with it."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from qtui import Run, Settings
from tests.test_docs import ROOT, blocks


def test_the_agent_compiles_and_is_q_learning(qtui):
    command = qtui("new agent 'my agent'").out.splitlines()[-1]
    assert shlex.split(command) == ["qtui", "--agent", "my agent.py"]
    run = Run(Settings(agent="my agent.py")).train(300)
    assert run.take_notices() == []
    assert run.q == pytest.approx(Run().train(300).q)


def test_the_world_is_exact_and_has_names(qtui):
    assert qtui("new world river.py").out.endswith("qtui --env river.py\n")
    world = Settings(env="river.py").world
    assert world.exact
    assert [action.name for action in world.actions] == ["wade", "leap"]
    assert "rapids" in world.describe(3)


@pytest.mark.parametrize("kind", ["agent", "world"])
def test_what_it_writes_passes_the_linter(qtui, kind):
    qtui(f"new {kind} start.py")
    for check in ("check", "format --check"):
        ruff = [sys.executable, "-m", "ruff", *check.split(), "--config", ROOT / "pyproject.toml"]
        assert subprocess.run([*ruff, "--no-cache", "start.py"]).returncode == 0


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("mine.py", "exists"),
        ("mine", "exists"),
        ("a.txt", ".py"),
        (".", "folder"),
        ("a/b", "write"),
    ],
)
def test_it_never_overwrites(qtui, name, cause):
    Path("mine.py").write_text("mine")
    result = qtui(f"new agent {name}")
    assert result.status and cause in result.err
    assert {path.name: path.read_text() for path in Path().glob("*.*")} == {"mine.py": "mine"}


def test_the_page_runs_as_written(qtui):
    page, space = ROOT / "docs/own.md", {"__name__": "notebook"}
    for line in "".join(blocks(page, "sh")).splitlines():
        result = qtui(line.removeprefix("qtui"))
        assert not result.status, result.err
    for code in blocks(page, "python"):
        exec(code, space)
