"""The four measures, and a verdict that says what was asked and no more than is true."""

import re
from pathlib import Path

import numpy as np
import pytest

import qtui as library
from qtui import Run, Settings
from qtui.config.presets import read_presets
from qtui.experiments.measures import Measure
from qtui.experiments.statistics import judge
from qtui.experiments.trial import CurvesOfOne, Trial, median_episodes_to, run_trial
from qtui.experiments.verdict import LEVELS, VariantTrials, decide
from qtui.training.history import CurveName


def made_up(seed, early, score, reward=0.0, error=0.0):
    episodes = np.array([0, 10, 100])
    curves = {
        CurveName.SCORE: (episodes, np.array([0.0, early, score])),
        CurveName.ERROR: (episodes, np.array([1.0, 1.0, error])),
    }
    return Trial(seed, 0, 0.0, reward, curves, reward)


def as_a_batch(trials):
    """The same trials, whose measures are then worked out only once."""
    curves, measured = {}, {}
    for name, (episodes, _) in trials[0].curves.items():
        curves[name] = episodes, np.array([trial.curves[name][1] for trial in trials])
    return [each._replace(curves=CurvesOfOne(curves, measured, k)) for k, each in enumerate(trials)]


def entrant(label, *numbers, seeds=12):
    return VariantTrials(label, [made_up(seed, *numbers) for seed in range(seeds)], 0.9)


def test_speed_weighs_uneven_samples_by_their_episodes():
    assert made_up(0, 1.0, 0.5).measure(Measure.SPEED) == (10 * 0.5 + 90 * 0.75) / 100


def test_the_measures_are_those_of_the_run():
    choices = {"episodes": 700, "gamma": 0.9}
    trial, run = run_trial(choices, 3), Run(Settings(**choices, seed=3)).train()
    acts = [0, 1, 2, 3, 4, 6, 8, 9, 10, 13, 14]
    gaps = run.q.max(axis=1)[acts] - library.solve(run.settings).values[acts]
    assert trial.measure(Measure.ERROR) == pytest.approx(np.sqrt(np.mean(gaps**2)))
    assert trial.measure(Measure.REWARD) == pytest.approx(run.recent(700)[:, 0].mean())
    assert trial.measure(Measure.SCORE) == run.score().value


@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"env": "CartPole-v1"},
        {"agent": "probabilistic"},
        {"env": "CartPole-v1", "engine": "gymnasium"},
    ],
)
def test_asking_for_one_measure_gives_the_same_value(choices):
    choices = {"episodes": 30 if "engine" in choices else 300, **choices}
    whole = run_trial(choices, 1)
    alone = [run_trial(choices, 1, only=measure).measure(measure) for measure in Measure]
    np.testing.assert_array_equal(alone, [whole.measure(measure) for measure in Measure])
    assert np.isnan(alone[-1]) == (len(choices) > 1)


def test_a_short_run_has_a_point_for_every_episode():
    curves = run_trial({"episodes": 80}, 0).curves
    assert set(curves) == set(CurveName) - {CurveName.EPSILON, CurveName.START_VALUE}
    assert all(episodes[-80:].tolist() == [*range(1, 81)] for episodes, _ in curves.values())


def test_the_verdict_in_words():
    slow, quick = entrant("slow", 0.1, 1.0), entrant("quick", 1.0, 1.0)
    assert decide([slow, quick], None) == (
        1,
        "Same final score; quick gets there about 10 times sooner: "
        "0.9 after 10 episodes, against 100 for slow.",
    )
    assert decide([slow, quick], Measure.SCORE).winner is None
    hasty = decide([slow, entrant("hasty", 0.95, 0.95)], None)
    assert hasty.winner == 0 and "Yet hasty gets to a good score about 10 times" in hasty.text
    near, far = entrant("near", 0, 1, 0, 0.1), entrant("far", 0, 1, 5, 0.2)
    assert decide([far, near], Measure.ERROR).winner == 1
    assert "far earns more while training: 5.000, against 0.000" in decide([far, near], None).text


@pytest.mark.parametrize(("variants", "seeds"), [(2, 6), (2, 32), (2, 60), (3, 32), (10, 32)])
def test_equal_variants_are_told_apart_one_time_in_twenty_at_most(variants, seeds):
    """By any measure. These are independent and never tie, which gives luck the most chances."""
    rng, rounds, claims = np.random.default_rng(0), 3000 // variants, 0
    pool = as_a_batch([made_up(0, *numbers) for numbers in rng.random((4000, 4)) * [100, 1, 1, 1]])
    for _ in range(rounds):
        drawn = rng.integers(len(pool), size=(variants, seeds)).tolist()
        trials = [[pool[i]._replace(seed=seed) for seed, i in enumerate(row)] for row in drawn]
        verdict = decide([VariantTrials("v", each) for each in trials], None)
        claims += verdict.winner is not None or "Yet" in verdict.text
    assert sum(LEVELS) == pytest.approx(0.05) and claims / rounds <= 0.05


def test_sooner_agrees_with_scoring_ten_times_as_often(qtui):
    line = "compare --vary agent=q-learning,sweeping --episodes 3000 --seeds 15 --json"
    result = qtui(line).json
    said = re.search(r"sooner: 0.67 after (\d+) episodes, against ([\d,]+)", result["verdict"])
    assert result["winner"] == "sweeping" and said
    episodes = np.unique(np.geomspace(1, 3000, 400).round().astype(int))
    for agent, number in zip(("sweeping", "q-learning"), said.groups(), strict=True):
        trials = []
        for seed in range(15):
            run = Run(Settings(agent=agent, episodes=3000, seed=seed))
            scores = np.array([run.train(each).score().value for each in episodes.tolist()])
            trials.append(Trial(seed, 0, 0, 0, {CurveName.SCORE: (episodes, scores)}))
        assert 0.9 < int(number.replace(",", "")) / median_episodes_to(trials, 0.67) < 1.5


def test_the_cliff_tells_its_lesson(qtui):
    result = qtui("compare --preset cliff --seeds 16 --json").json
    assert (result["by"], result["winner"]) == ("reward", "sarsa")
    assert "q-learning ends with the better greedy policy: -13.0" in result["verdict"]
    assert (
        qtui("compare --preset cliff --seeds 16 --by score --json").json["winner"] == "q-learning"
    )
    assert all(Measure(recipe.by) for recipe in read_presets().values())


def test_where_there_is_no_error_it_says_why(qtui):
    line = "compare --vary agent=sarsa,probabilistic --episodes 20 --seeds 2 --by error --json"
    result = qtui(line).json
    values, chances = result["variants"]
    assert values["measures"]["error"] == pytest.approx(values["curves"]["error"]["mean"][-1])
    assert chances["measures"]["error"] is None and "error" not in chances["curves"]
    assert "probabilistic learns probabilities" in result["verdict"]
    refused = qtui("compare --env CartPole-v1 --by error --episodes 100000000")
    assert refused.status == 2 and "are not known" in refused.err


def test_a_measure_that_does_not_exist_is_refused(qtui):
    Path("mine.toml").write_text("by = 3")
    assert "mine.toml" in qtui("compare --config mine.toml").err
    assert "Did you mean speed" in qtui("compare --by spede").err
    assert library.compare(Settings(episodes=5), seeds=2, by="speed").to_dict()["by"] == "speed"


def test_an_agent_in_plain_python_says_so_once(qtui):
    Path("slow.py").write_text(
        "import fractions\n"
        "def update(q, state, action, reward):\n"
        "    q[state, action] += float(fractions.Fraction(reward))\n"
    )
    result = qtui("compare --agent slow.py --vary epsilon=0.5,1 --episodes 5 --seeds 3 --jobs 1")
    assert result.status == 0 and result.err.count("plain Python") == 1


def test_of_two_that_always_lose_the_runner_up_is_the_better():
    scores = [dict.fromkeys(range(10), score) for score in (1, 2, 3)]
    assert "the runner-up, second," in judge(["last", "second", "first"], scores).text
