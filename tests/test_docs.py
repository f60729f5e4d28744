"""The docs do what they say."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests import reference
from tests.terminal import QTUI, ROOT, UNCOMPILED, Terminal, copy_project

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def test_the_settings_reference_is_up_to_date():
    assert reference.PAGE.read_text() == reference.page()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert heading in [
                re.sub(r"[^\w ]", "", title).lower().replace(" ", "-") for title in titles
            ]


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        *(
            f"docs/{n}.md"
            for n in ("tutorial", "commands", "methods", "worlds", "files", "textbook", "grids")
        ),
    ],
)
def test_commands_run_as_written(qtui, name):
    page, results = ROOT / name, []
    for code in blocks(page, "python"):
        if "class Hallway" in code:
            Path("hallway.py").write_text(code)
        else:
            exec(code, {})
    for text in blocks(page, "toml"):
        Path("example.toml").write_text(text)
        results.append(qtui("compare --config example.toml --seeds 2"))
    for line in "".join(blocks(page, "sh")).splitlines():
        if re.match("qtui [a-z]", line):
            results.append(qtui(line.removeprefix("qtui")))
    assert results and [result.err for result in results if result.status] == []


TOURS = re.findall(
    r"```sh\nqtui (--.*)\n```\n\n((?:\|.*\n)+)", (ROOT / "docs/tutorial.md").read_text()
)


@pytest.mark.parametrize(("flags", "table"), TOURS, ids=["by hand", "real ice", "not learning"])
def test_the_tutorials_keys_show_what_it_says(flags, table):
    with Terminal(*shlex.split(flags)) as terminal:
        terminal.until("paused")
        for keys, seen in re.findall(r"^\| `(.*?)` \| (`.*?`) \|", table, re.MULTILINE):
            terminal.press(keys)
            for expected in re.findall("`(.*?)`", seen):
                assert terminal.until(re.escape(expected))


def with_example(folder, package, name, after):
    """Copies qtui, adds a file from the architecture page and its line, and gives its command."""
    copy_project(folder)
    page = (ROOT / "docs/architecture.md").read_text()
    [code] = re.findall(rf"`qtui/{package}/{name}.py`:\n\n```python\n(.*?)```", page, re.DOTALL)
    (folder / f"qtui/{package}/{name}.py").write_text(code)
    listing = folder / f"qtui/{package}/__init__.py"
    listing.write_text(listing.read_text().replace(f'"{after}",', f'"{after}", "{name}",'))

    def qtui(line, env=UNCOMPILED):
        command = [*QTUI, *line.split(), "--json"]
        result = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True)
        assert result.returncode == 0, result.stderr.decode()
        return json.loads(result.stdout)

    return qtui


def test_a_new_world_is_one_file_and_one_line(tmp_path):
    qtui = with_example(tmp_path, "worlds", "warehouse", after="taxi")
    solved = qtui("solve --env Warehouse-v0 --save policy.svg")
    assert solved["score"] == pytest.approx(-7.5)
    assert "goal" in (tmp_path / "policy.svg").read_text()
    assert qtui("train --env Warehouse-v0", env={})["score"] == pytest.approx(-7.5)
    with Terminal("--env", "Warehouse-v0", cwd=tmp_path, env=UNCOMPILED) as terminal:
        for expected in ("1 Warehouse", "┃", "GOAL", r"of -7\.5"):
            terminal.until(expected)
    contract = [sys.executable, "-m", "pytest", "tests/test_contract.py", "-k", "Warehouse"]
    result = subprocess.run(contract, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout  # it is 5 if no test was chosen


def test_a_new_agent_is_one_file_and_one_line(tmp_path):
    qtui = with_example(tmp_path, "agents", "hysteretic", after="sarsa")
    qtui("train --agent hysteretic --doubt 1 --episodes 50 --save run.qtui", env={})
    assert qtui("train --from run.qtui --episodes 90")["q"] == qtui("train --episodes 90")["q"]
    compared = qtui("compare --agent hysteretic --vary doubt=0.2,1 --seeds 2", env={})
    assert len(compared["variants"]) == 2
    with Terminal("--agent", "hysteretic", cwd=tmp_path, env=UNCOMPILED) as terminal:
        terminal.until(r"doubt +0\.5")
