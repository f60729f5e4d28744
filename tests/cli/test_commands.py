"""The commands, as scripts see them."""

import csv
import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from qtui import Run, Settings
from qtui.files.autosave import autosaves
from qtui.files.run_file import load_run
from tests.terminal import QTUI, Terminal, copy_project


def test_train_json_has_the_contracts_keys_and_the_apis_table(qtui):
    result = qtui("train --episodes 300 --seed 4 --json")
    found, run = result.json, Run(Settings(seed=4)).train(300)
    assert (result.status, found["episodes"], found["steps"]) == (0, 300, run.steps)
    assert (found["q"], found["policy"]) == (run.q.tolist(), run.policy.tolist())
    assert (found["score"], found["exact"], found["best"]) == (run.score().value, True, run.best())
    assert found["settings"]["max_steps"] == 100 and found["seconds"] > 0
    assert isinstance(found["diagnosis"], list)


def test_an_estimated_score_says_so(qtui):
    found = qtui("train --env CartPole-v1 --episodes 20 --json").json
    assert (found["exact"], found["best"]) == (False, None)
    assert found["interval"][0] <= found["score"] <= found["interval"][1]
    assert "an estimate, from 100 episodes" in qtui("train --env CartPole-v1 --episodes 20").out


def test_train_prints_report_policy_curve_and_score(qtui):
    out = qtui("train").out
    for part in (
        "at least 1",
        "10,000",
        "GOAL",
        "←",
        "Score by episode",
        "best possible is 0.744190",
    ):
        assert part in out
    assert qtui("train --ascii").out.isascii()


def test_the_csv_and_the_report_agree(qtui):
    found = qtui(
        "train --env Taxi --episodes 20000 --report-every 3000 --mark 8 --csv log.csv --json"
    ).json
    rows = list(csv.DictReader(Path("log.csv").read_text().splitlines()))
    assert [int(row["episode"]) for row in rows] == list(range(1, 20_001))
    assert sum(int(row["steps"]) for row in rows) == found["steps"]
    assert float(rows[0]["epsilon"]) == 1
    rewards = np.array([float(row["reward"]) for row in rows[6000:9000]])
    expected = {"mean": rewards.mean(), "min": rewards.min(), "max": rewards.max()}
    assert found["report"][2] == pytest.approx(
        {"episode": 9000, "at_mark": (rewards >= 8).sum(), **expected}
    )


def test_solve(qtui):
    found = qtui("solve --no-slippery --gamma 1 --json").json
    assert (found["score"], found["best"], found["sweeps"]) == (1, 1, 7)
    assert {"settings", "policy", "q", "seconds"} <= found.keys()
    qtui("solve --no-slippery --gamma 1 --save tied.npy")
    assert qtui("eval tied.npy --no-slippery --json").json[0]["score"] == 1
    assert "7.930000" in qtui("solve --env Taxi-v4 --method policy-iteration").out


def test_a_run_goes_on_from_its_file(qtui):
    qtui("train --episodes 100 --alpha 0.2 --save a.qtui")
    resumed = qtui("train --from a.qtui --episodes 250 --save a.qtui --csv log.csv --json").json
    assert resumed["q"] == qtui("train --episodes 250 --alpha 0.2 --json").json["q"]
    assert len(Path("log.csv").read_text().splitlines()) == 251
    assert "cannot change during a run" in qtui("train --from a.qtui --map 8x8").err
    qtui("train --from a.qtui --episodes 300 --alpha 0.4 --save b.qtui")
    assert [(c.episode, c.name, c.new) for c in load_run(Path("b.qtui")).changes] == [
        (250, "alpha", 0.4)
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train --env Taxi-v3", "Running Taxi-v4"),
        ("train --agent sweeping --alpha 0.5", "sweeping ignores alpha"),
        ("train --env Taxi-v4 --map 8x8", "Taxi ignores map"),
        ("train --map HHHHHH/SFFFFG/HHHHHH", "the best scores 0.011236"),
        (
            "train --epsilon-schedule multiply --epsilon-decay 0.005",
            "at its floor after one episode",
        ),
        ("train --agent transition --prefill 20", "prefilled from 20 episodes"),
        ("compare --map SFFFHFFFG --seeds 1", "read as 3x3"),
        ("solve --alpha 0.5", "solve ignores alpha"),
    ],
)
def test_notices_go_to_stderr(qtui, line, message):
    result = qtui(f"{line} --episodes 5 --json")
    assert message in result.err and result.json


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train --alpha 2", "alpha must be a number from 0 to 1"),
        ("train --alpah 0.1", "--alpha"),
        ("solve --agent policy-iteration", "--method policy-iteration"),
        ("trian", "Did you mean train"),
        ("--alpha 0.1 train", "Settings go after the command"),
        ("train --from [/x/q.npy]", "[/x/q.npy]"),
        ("train --save no/such/folder.qtui", "There is no folder no/such"),
        ("train --csv .", "It is a folder"),
        ("train --csv a --save a", "named twice"),
        ("train --env Pendulum-v1", "continuous actions"),
        ("train --preset cartpole-epsilon", "qtui compare --preset cartpole-epsilon"),
        ("resume", "no autosave"),
        ("--speed fast", "speed must be"),
        ("", "use `qtui train`"),
    ],
)
def test_bad_input_exits_with_2_and_the_cause(qtui, line, message):
    result = qtui(line)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_a_failing_environment_is_reported_and_its_table_kept(qtui):
    result = qtui("train --env tests.envs:Faulty-v0 --env-arg fail_after=9000 --save kept.qtui")
    assert result.status == 2 and "the wheels came off" in result.err
    assert load_run(Path("kept.qtui"), "tests.envs:Faulty-v0").steps == 9000


def test_what_an_environment_prints_stays_out_of_the_json(qtui):
    Path("chatty.py").write_text("print('hello')\nfrom tests.envs import *\n")
    result = qtui("train --env chatty:Corridor-v0 --episodes 3 --json")
    assert result.json["episodes"] == 3 and "hello" in result.err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_reported_and_the_run_autosaved(qtui):
    result = qtui("train --episodes 50 --save /dev/full")
    assert result.status == 2 and "No space left" in result.err
    assert next(autosaves())[1].position.episode == 50


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_is_kept_and_is_the_start_of_a_longer_one(number):
    with Terminal("train", "--episodes", 10**11) as terminal:
        terminal.until(r" [1-9]\d{3,}/")
        terminal.process.send_signal(number)
        assert terminal.exit_status() == 130
        terminal.until("qtui train --from")
    kept = load_run(next(autosaves())[0])
    assert np.array_equal(kept.train(kept.episodes + 5).q, Run().train(kept.episodes).q)


def test_presets_are_listed_and_spelled_out(qtui):
    assert {
        "bellman",
        "transition",
        "probabilistic",
        "propagation",
        "cartpole-buckets",
        "course-taxi",
    } <= {line.split()[0] for line in qtui("presets").out.splitlines()}
    assert qtui("presets frozenlake-methods").out.count("qtui train --") == 5


def test_help_has_every_command_and_imports_neither_numba_nor_textual():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *QTUI[1:], "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported and not {"numba", "textual"} & imported
    for word in (
        "resume",
        "train",
        "solve",
        "compare",
        "eval",
        "export",
        "presets",
        "--trace-decay",
    ):
        assert word in result.stdout


def test_version(qtui):
    assert qtui("--version").out.startswith("qtui 0.")


def test_an_edit_to_an_agent_is_not_hidden_by_the_compile_cache(tmp_path):
    """numba's own cache would miss it, because the loop is in another file."""
    copy_project(tmp_path)
    command = [
        *QTUI,
        "train",
        "--map",
        "SG",
        "--no-slippery",
        "--alpha",
        "1",
        "--episodes",
        "9",
        "--json",
    ]

    def value():
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
        return json.loads(result.stdout)["q"][0][2]

    assert value() == 1
    agent = tmp_path / "qtui" / "agents" / "q_learning.py"
    agent.write_text(agent.read_text().replace("future = 0.0 if", "future = 100.0 if"))
    assert value() == 100


FAILS = "train --env tests.envs:Faulty-v0 --env-arg fail_after="


@pytest.mark.parametrize("steps", [0, 9000])
def test_an_unfinished_run_replaces_no_other_runs_files(qtui, steps):
    qtui("train --episodes 40 --save n.qtui --csv n.csv")
    before = [Path(name).read_bytes() for name in ("n.qtui", "n.csv")]
    assert qtui(f"{FAILS}{steps} --save n.qtui --csv n.csv").status == 2
    assert [Path(name).read_bytes() for name in ("n.qtui", "n.csv")] == before
    assert [header.position.steps for _, header in autosaves()] == [steps] * bool(steps)


def test_an_unfinished_run_replaces_the_file_that_it_came_from(qtui):
    qtui(f"{FAILS}9000 --episodes 10 --save n.qtui")
    qtui("train --from n.qtui --env tests.envs:Faulty-v0 --episodes 9999 --save ./n.qtui")
    assert load_run(Path("n.qtui"), "tests.envs:Faulty-v0").steps > 9000


def test_a_log_is_carried_on(qtui):
    qtui("train --episodes 20000 --save c.qtui --csv c.csv")
    qtui("train --from c.qtui --episodes 21000 --csv c.csv")
    qtui("train --episodes 21000 --csv whole.csv")
    assert Path("c.csv").read_text() == Path("whole.csv").read_text()
    qtui("train --episodes 21000 --seed 1 --csv other.csv")
    Path("c.csv").unlink()
    assert "not this run's log" in qtui("train --from c.qtui --csv other.csv").err


def test_save_goes_by_the_extension(qtui):
    trained = qtui("train --episodes 50 --save q.npy --json").json
    assert np.load("q.npy").tolist() == trained["q"]
    assert qtui("train --episodes 50 --save alpha-0.5").status == 0
    assert load_run(Path("alpha-0.5")).episodes == 50
    assert "the extension decides" in qtui("train --save q.xlsx").err


def test_blackjacks_chart_is_printed_whole(qtui):
    out = qtui("solve --env Blackjack-v1").out
    assert "\n 4  H  H" in out and "in part" not in out


def test_a_study_of_buckets_names_its_world_and_has_no_empty_column(qtui):
    out = qtui("compare --env CartPole-v1 --vary buckets=2,3 --episodes 5 --seeds 2").out
    assert out.startswith("CartPole-v1 · 2 seeds") and "of best" not in out


def test_help_cuts_no_commands_summary(qtui, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    commands = qtui("--help").out.partition("Commands:")[2].partition("Options:")[0]
    assert "solve" in commands and "..." not in commands
