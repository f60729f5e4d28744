"""Each fault is brought about, named, and cured by its remedy."""

import numpy as np
import pytest

from qtui import Run, Settings
from qtui.analysis.diagnose import diagnosing
from qtui.slices import finish
from tests.published import env_id

FAULTS = {
    "Goal never reached": {"map": "random:20:3", "ice": 0.9, "initial_q": 0, "episodes": 1000},
    "Exploration was over": {
        "slippery": False,
        "initial_q": 0,
        "ties": "first",
        "epsilon_decay": 1,
        "episodes": 3000,
    },
    "within ten episodes": {"epsilon_decay": 0.999, "initial_q": 0},
    "episodes are cut off": {"env": "Taxi-v4", "max_steps": 8},
    "No policy does well": {"map": "HHHHHH/SFFFFG/HHHHHH"},
    "goes round in loops": {"slippery": False, "gamma": 1, "max_steps": 100},
    "waiting costs nothing": {"gamma": 1, "agent": "sweeping"},
    "train on to 20,000": {"env": "MountainCar-v0", "episodes": 1000},
    "keeps flipping": {"alpha": 0.9, "epsilon_min": 0.1},
    "Epsilon is still": {"env": env_id("RiverSwim"), "agent": "monte-carlo", "episodes": 1000},
    "of the buckets have been visited": {"env": "CartPole-v1", "buckets": "30x30x30x30"},
}


def findings(run):
    return finish(diagnosing(run, run.score().value, run.best()))


def lately(run):
    """One score can be a lucky one."""
    return np.mean([*run.curve.values[-7:], run.score().value])


@pytest.mark.parametrize("cause", FAULTS)
def test_the_fault_is_named_and_the_remedy_helps(cause):
    run = Run(Settings(**FAULTS[cause])).train()
    finding = findings(run)[0]
    assert cause in str(finding)
    before, cured = lately(run), run.settings.replace(**finding.changes)
    if not run.settings.fixed_differences(cured):
        run.change(**finding.changes)
        run.train(max(2 * run.episodes, run.settings.episodes))
    else:
        run = Run(cured).train()
    assert lately(run) > before + 0.1
    assert not findings(run)


def test_a_lake_with_no_route_has_no_setting_to_blame():
    [finding] = findings(Run(Settings(map="SHG/")))
    assert "holes cut the goal off" in finding.cause and not finding.changes


def test_a_large_lake_is_offered_all_that_works():
    [finding] = findings(Run(Settings(**FAULTS["Goal never reached"])).train())
    assert all(word in str(finding) for word in ("optimistic start", "hole penalty", "sweeping"))


@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"slippery": False},
        {"map": "8x8"},
        {"agent": "sweeping"},
        {"agent": "sarsa"},
        {"env": "Taxi-v4"},
        {"env": "CliffWalking-v1"},
        {"env": "CliffWalking-v1", "agent": "sarsa"},
        {"env": "CartPole-v1"},
        {"env": "MountainCar-v0"},
    ],
    ids=str,
)
def test_a_healthy_run_gets_no_message_at_any_time(choices):
    for seed in range(3):
        run = Run(Settings(seed=seed, **choices))
        for tenth in range(11):
            assert not findings(run.train(run.settings.episodes * tenth // 10)), (seed, tenth)


def test_it_is_not_told_to_set_what_it_has():
    [finding] = findings(Run(Settings(map="random:32")).train())
    assert "initial-q" not in str(finding)
    assert Run(Settings(map="random:32").replace(**finding.changes)).train().score().value > 0.1
