"""The search for good settings."""

import shlex
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qtui import Settings, compare, stopped, tune
from qtui.api.tune import make_search
from qtui.experiments.runner import Runner
from qtui.experiments.search.search import Search
from qtui.settings import Spacing, Span

POOR = {"episodes": 300, "alpha": 0.001}
RULE = """
def update(q, state, action, reward, next_state, terminated, gamma, rate={rate}, repeats=2):
    {first}
    for _ in range(repeats):
        target = reward + (0 if terminated else gamma * q[next_state].max())
        q[state, action] += rate * (target - q[state, action])
"""


def without_time(result):
    return {**result.to_dict(), "seconds": 0}


def bounds(over=None, by=None, **choices):
    return make_search(Settings(**choices), over, by, None).findings.to_dict()["searched"]


@given(st.sampled_from(Spacing), st.floats(1e-9, 0.99), st.floats(1e-9, 0.99), st.floats(0, 1))
def test_values_stay_within_their_span(spacing, one, other, share):
    span = Span(*sorted((one, other)), spacing)
    assert span.low <= span.value_at(share) <= span.high
    assert 0 <= span.share_of(share) <= 1


def test_ranges_follow_the_rewards_the_episodes_and_the_schedule():
    assert bounds()["initial_q"] == "0 to 1"
    assert bounds(env="Taxi-v4")["initial_q"] == "0 to 20"
    assert bounds(env="MountainCar-v0")["initial_q"] == "-50 to 0"
    assert bounds(episodes=1000)["epsilon_decay"] == "0.0001 to 0.3"
    assert bounds(episodes=1000, epsilon_schedule="multiply")["epsilon_decay"] == "0.7408 to 0.9999"
    assert "gamma" not in bounds(by="error")
    assert bounds(["alpha=0.1:0.5"]) == {"alpha": "0.1 to 0.5"}
    wider = bounds(["usual", "buckets"], env="MountainCar-v0")
    assert wider["buckets"] == "10x10 to 40x40" and "alpha" in wider


def test_one_seed_gives_one_answer_which_compare_confirms():
    one, three = (tune(Settings(**POOR), trials=24, jobs=jobs) for jobs in (1, 3))
    assert without_time(one) == without_time(three)
    assert one.improved and "alpha" in [e.setting.name for e in one.effects if e.mattered]
    for settings, score in ((one.settings, one.score), (one.start, one.baseline)):
        assert compare(settings, seeds=one.fresh_seeds).variants[0].mean == pytest.approx(score)
    assert len(one.figure().axes) == 2


def test_the_search_never_sees_the_fresh_seeds(monkeypatch):
    search, seen, train = (
        Search(Settings(**POOR), trials=8),
        {True: set(), False: set()},
        Runner.train,
    )

    def spy(runner, tasks):
        is_choosing = search.findings.stage.name in ("SEARCHING", "NARROWING")
        seen[is_choosing] |= {task.seed for each in tasks.values() for task in each}
        return train(runner, tasks)

    monkeypatch.setattr(Runner, "train", spy)
    search.run()
    assert seen[True] and seen[False] == set(range(16)) and not seen[True] & seen[False]


def test_where_nothing_is_better_the_settings_stay():
    result = tune(start := Settings(slippery=False, episodes=3000), trials=8)
    assert result.settings == start and result.score == result.baseline == 1
    assert "Nothing clearly better" in result.verdict


def test_a_lower_error_wins():
    result = tune(Settings(**POOR), by="error", trials=16)
    assert result.score < result.baseline and result.settings.gamma == result.start.gamma


def test_the_saved_file_and_the_command_give_the_winner(qtui):
    found = qtui("tune --episodes 300 --alpha 0.001 --over alpha=0.1:0.5 --trials 6 "
                 "--save best.toml --json").json  # fmt: skip
    assert found["trials"] == 6 and 0.1 <= found["settings"]["alpha"] <= 0.5
    assert {**found["settings"], "alpha": 0.001} == Settings(**POOR).as_dict()
    assert Settings(config="best.toml").as_dict() == found["settings"]
    again = qtui("", *shlex.split(found["command"])[1:], "--json").json
    assert again["q"] == qtui("train --config best.toml --json").json["q"]


def test_buckets_and_choices_can_be_searched():
    over = {"buckets": (3, "5x6"), "ties": None}
    search = make_search(Settings(env="MountainCar-v0", episodes=20), over, None, 4)
    space = search.findings.space
    assert space.changes_at(space.start) == {"buckets": "5x6", "ties": "random"}
    search.run()
    assert search.findings.fresh_seeds and not search.findings.failed


def test_a_users_settings_are_searched_and_those_that_diverge_are_bad_trials(qtui):
    Path("rule.py").write_text(RULE.format(rate=50.0, first=""))
    found = qtui("tune --agent rule.py --episodes 200 --over usual --over rate=0.01:90 "
                 "--trials 16 --json").json  # fmt: skip
    assert found["searched"]["repeats"] == "1 to 20" and found["settings"]["repeats"] % 1 == 0
    assert found["failed"] and found["baseline"] is None and found["settings"]["rate"] < 50
    hopeless = qtui("tune --agent rule.py --episodes 200 --over rate=50:90 --trials 2")
    assert hopeless.status == 2 and "Every trial failed" in hopeless.err


@pytest.mark.parametrize(("first", "is_python"), [("", False), ("import json", True)])
def test_only_an_agent_in_plain_python_needs_processes(tmp_path, first, is_python):
    (path := tmp_path / "rule.py").write_text(RULE.format(rate=50.0, first=first))
    with (runner := Runner()).opened([Settings(agent=path)], 2, None, 2):
        assert runner.needs_python == is_python


def test_ctrl_c_keeps_the_best_so_far(monkeypatch, qtui):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Search, "_halve", interrupt)
    with pytest.raises(KeyboardInterrupt):
        tune(Settings(**POOR), trials=8)
    assert stopped().score > stopped().baseline and not stopped().fresh_seeds
    result = qtui("tune --episodes 300 --alpha 0.001 --trials 8 --save best.toml")
    assert result.status == 130 and "Not checked on fresh seeds" in result.out
    assert Settings(config="best.toml") == stopped().settings


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--over alhpa", "Did you mean"),
        ("--over alpha=0.1,0.5", "LOW:HIGH"),
        ("--over alpha=0.5:0.1", "low to high"),
        ("--over alpha=0:2", "from 0 to 1"),
        ("--over episodes", "Only the agent's"),
        ("--over buckets", "ignores buckets"),
        ("--over gamma --by error", "optimal values"),
        ("--env CartPole-v1 --by error", "not known"),
        ("--episodes 0", "nothing to tune"),
        ("--save best.txt", ".toml"),
    ],
)
def test_bad_input_is_named(qtui, flags, words):
    result = qtui(f"tune {flags}")
    assert result.status == 2 and words in result.err
