"""Comparing whole settings, such as the winners of two searches; and what a comparison shows."""

from pathlib import Path

import numpy as np
import pytest

from qtui import QtuiError, Run, Settings, compare, tune

RULE = """
def update(q, state, action, reward, next_state, alpha, doubt=1.0):
    q[state, action] += alpha * doubt * (reward + q[next_state].max() - q[state, action])
"""


def test_each_file_is_a_variant_and_flags_hold_for_all(qtui):
    Path("rule.py").write_text(RULE)
    Path("mine.toml").write_text('agent = "rule.py"\ndoubt = 0.5\nepisodes = 900')
    Path("base.toml").write_text("alpha = 0.4\nepisodes = 900")
    line = "compare --vary config=mine.toml,base.toml --episodes 200 --seeds 2 --jobs 1"
    mine, base = qtui(f"{line} --json --csv a.csv --curves-csv b.csv").json["variants"]
    assert (mine["label"], mine["settings"]["doubt"], base["label"]) == ("mine", 0.5, "base")
    assert base["scores"][0] == Run(Settings(alpha=0.4)).train(200).score().value
    assert mine["settings"]["alpha"] == Settings().alpha
    assert qtui(f"{line} --doubt 0.2 --json").json["variants"][0]["settings"]["doubt"] == 0.2
    assert qtui(f"{line} --vary gamma=0.9,1 --against config --plot a.png").status == 0


@pytest.mark.parametrize("flag", ["config", "preset"])
def test_a_second_file_is_not_dropped_in_silence(qtui, flag):
    for name in ("cliff", "bellman"):
        Path(name).write_text("alpha = 0.4")
    result = qtui(f"compare --{flag} cliff --{flag} bellman")
    assert result.status == 2
    assert f"--vary {flag}=cliff,bellman" in result.err


def test_python_takes_a_list_or_a_dict():
    first, second = Settings(episodes=100), Settings(episodes=100, agent="sarsa", alpha=0.4)
    for several, labels in [
        ([first, second], ["q-learning", "sarsa"]),
        ([second, second], ["sarsa #1", "sarsa #2"]),
        ({"old": first, "new": second}, ["old", "new"]),
    ]:
        variants = compare(several, seeds=2, jobs=1).variants
        assert [each.label for each in variants] == labels
        assert variants[1].settings.alpha == 0.4


@pytest.mark.parametrize("call", [compare, Run])
@pytest.mark.parametrize("given", ["Taxi-v4", [1], object()])
def test_what_is_not_settings_is_refused(call, given):
    with pytest.raises(QtuiError, match=r"qtui\.Settings"):
        call(given)


def test_labels_leave_out_the_noise_of_arithmetic():
    result = compare(Settings(episodes=5), {"alpha": np.linspace(0.1, 0.5, 3)}, 1, jobs=1)
    assert result.variants[1].label == "alpha 0.3"


def test_the_figure_has_the_intervals_of_the_table():
    result = compare(Settings(env="Blackjack-v1", episodes=5000), {"alpha": [0.1, 0.5]}, 3, jobs=1)
    (bars,) = result.figure(against="alpha").axes[0].collections
    drawn = [tuple(bar[:, 1]) for bar in bars.get_segments()]
    assert drawn == [each.interval for each in result.variants]


def test_a_comparison_says_when_it_ends_before_exploration_does(qtui):
    line = "compare --env Blackjack-v1 --episodes 1000 --seeds 2 --jobs 1"
    assert "set epsilon-decay to 0.005" in " ".join(qtui(line).out.split())
    assert "Epsilon is still" not in qtui(f"{line} --epsilon-decay 0.00001").out


def test_no_command_is_offered_for_an_agent_that_only_python_has():
    def update(q, state, action, reward, alpha):
        q[state, action] += alpha * (reward - q[state, action])

    result = tune(Settings(agent=update, episodes=10), "alpha", trials=8, jobs=1)
    assert "qtui train" not in str(result)
