"""Comparisons: the same numbers as single runs, and honest verdicts."""

import csv
import re
import threading
from pathlib import Path

import numpy as np
import pytest

from qtui import Run, Settings
from qtui.experiments.compare import Comparison
from qtui.experiments.statistics import judge, mean_and_margin, sign_test
from qtui.experiments.trial import run_trial
from qtui.experiments.variants import make_experiment
from qtui.jit import Kernel
from tests.terminal import Terminal


def scores(result):
    return [variant["scores"] for variant in result.json["variants"]]


@pytest.mark.parametrize("world", ["", "--env CartPole-v1", "--engine gymnasium"])
def test_seed_k_equals_train_whatever_the_jobs(qtui, world):
    line = f"compare {world} --vary alpha=0.1,0.4 --episodes 150 --seed 5 --seeds 3 --json"
    alone, together = qtui(line, "--jobs", 1), qtui(line, "--jobs", 2)
    trained = qtui(f"train {world} --alpha 0.4 --episodes 150 --seed 7 --json").json
    assert scores(alone) == scores(together) and scores(alone)[1][2] == trained["score"]
    assert alone.json["steps"] == together.json["steps"]


def test_the_printed_comparison_and_its_files(qtui):
    result = qtui(
        "compare --vary alpha=0,0.1 --vary gamma=0.5,0.99 --episodes 1500 --seeds 10 "
        "--csv out.csv --plot out.svg"
    )
    for part in (
        "95% bands",
        "Mean final score",
        "of best",
        "to 0.67",
        "(alpha 0.1, gamma 0.99) is ahead",
    ):
        assert part in result.out
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert len(rows) == 40 and (rows[-1]["alpha"], rows[-1]["gamma"], rows[-1]["seed"]) == (
        "0.1",
        "0.99",
        "9",
    )
    assert "alpha 0.1, gamma 0.99" in Path("out.svg").read_text()


def test_the_interval_is_students():
    assert mean_and_margin(np.array([1.0, 2.0, 3.0])) == pytest.approx((2, 4.302653 / 3**0.5))


@pytest.mark.parametrize(("variants", "seeds"), [(2, 32), (2, 8), (5, 32)])
def test_equal_variants_get_a_winner_one_time_in_twenty_at_most(variants, seeds):
    """Drawn from real scores on ice, which are lumpy and skewed."""
    real = [
        Run(Settings(preset="bellman", seed=seed)).train(3000).score().value for seed in range(60)
    ]
    rng, rounds, winners = np.random.default_rng(1), 1500, 0
    for _ in range(rounds):
        drawn = [dict(enumerate(rng.choice(real, seeds))) for _ in range(variants)]
        winners += judge("abcde", drawn).winner is not None
    noise = 2 * (0.05 * 0.95 / rounds) ** 0.5
    assert winners / rounds <= 0.05 + noise
    # Wins are whole numbers, so the sign test spends only 2% to 5% here.
    assert winners / rounds >= 0.02 - noise or (variants, seeds) != (2, 32)


def test_a_few_seeds_prove_nothing():
    assert (
        "at least 6" in judge("ab", [dict.fromkeys(range(5), 1), dict.fromkeys(range(5), 0)]).text
    )
    assert judge("ab", [dict.fromkeys(range(8), 0), dict.fromkeys(range(8), 1)]).winner == 1


def test_what_a_trial_keeps_does_not_grow_with_its_episodes():
    small, large = (run_trial({"episodes": episodes}, 0) for episodes in (2000, 200_000))
    assert all(
        len(large.curves[name][0]) <= len(small.curves[name][0]) + 2 for name in small.curves
    )


def test_the_cliff_preset(qtui):
    q_learning, sarsa = qtui("compare --preset cliff --json").json["variants"]
    assert q_learning["late_reward"] == pytest.approx(-50, abs=4)
    assert sarsa["late_reward"] == pytest.approx(-29, abs=4)


def test_flags_override_a_presets_variants():
    experiment = make_experiment({"preset": "frozenlake-methods", "episodes": "70"})
    assert [v.label for v in experiment.variants] == [
        "bellman",
        "transition",
        "probabilistic",
        "propagation",
        "sweeping",
    ]
    assert {v.choices["episodes"] for v in experiment.variants} == {70}
    assert make_experiment({"preset": "cartpole-epsilon"}).seeds == 8


def test_a_variant_that_fails_spoils_no_other(qtui):
    worlds = "tests.envs:Corridor-v0,tests.envs:Faulty-v0,Pendulum-v1"
    result = qtui(f"compare --vary env={worlds} --episodes 200 --seeds 2 --json")
    assert scores(result) == [[1, 1], [], []] and result.status == 2
    assert "the wheels came off" in result.err and "continuous actions" in result.err


def test_nor_does_one_that_ends_its_process(qtui):
    Path("fatal.py").write_text(
        "import multiprocessing, os, gymnasium, tests.envs\n"
        "def make():\n"
        "    return os._exit(1) if multiprocessing.parent_process() else tests.envs.Corridor()\n"
        "gymnasium.register('Fatal-v0', make, max_episode_steps=9)\n"
    )
    result = qtui(
        "compare --vary env=fatal:Fatal-v0,tests.envs:Corridor-v0 --engine gymnasium "
        "--episodes 200 --seeds 2 --jobs 2 --json"
    )
    assert scores(result) == [[], [1, 1]] and "ended the process" in result.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--vary alpha", "NAME=A,B"),
        ("--vary alpah=1,0", "Did you mean alpha"),
        ("--vary alpha=0.1,7", "from 0 to 1"),
        ("--vary alpha=0 --vary alpha=1", "varied twice"),
        ("--seeds 0", "seeds must be"),
        ("--plot figure.bmp", ".png, .svg, .pdf"),
        (f"--seeds 5000 --vary max-steps={','.join(map(str, range(1, 30)))}", "limits"),
    ],
)
def test_a_bad_request_is_refused_before_any_training(qtui, flags, message):
    result = qtui(f"compare --episodes 100000000000 {flags}")
    assert result.status == 2 and message in result.err


def test_a_label_is_no_formula(qtui):
    Path("mine.toml").write_text('[[variants]]\nlabel = "=1+1"\n[[variants]]\nlabel = "$a^$ [b]"')
    result = qtui("compare --config mine.toml --episodes 5 --seeds 2 --csv a.csv --plot a.png")
    assert "$a^$ [b]" in result.out and "\n'=1+1," in Path("a.csv").read_text()


def test_ctrl_c_reports_what_has_finished(tmp_path):
    with Terminal(
        "compare", "--episodes", 100_000, "--seeds", 5000, "--csv", tmp_path / "a.csv"
    ) as terminal:
        terminal.until(r" [1-9]\d*/5000")
        terminal.press("ctrl+c")
        assert terminal.exit_status() == 130
    finished = int(re.search(rb"Stopped after (\d+) of 5,000", terminal.output)[1])
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 1 + finished > 1


def test_agents_with_different_defaults_get_the_same_episodes(qtui):
    variants = qtui("compare --vary agent=sweeping,sarsa --seeds 1 --json").json["variants"]
    assert [variant["settings"]["episodes"] for variant in variants] == [10_000, 10_000]


def test_the_verdict_neither_ranks_worlds_nor_ties_a_variant_with_itself(qtui):
    line = "compare --vary env=FrozenLake-v1,Taxi-v4 --episodes 9 --json"
    assert qtui(line).json["winner"] is None
    line = "compare --vary agent=q-learning,sweeping --vary alpha=0.1,0.5 --episodes 60 --json"
    assert qtui(line).json["winner"] == "sweeping, alpha 0.1"


@pytest.mark.parametrize(
    ("flags", "key"),
    [
        ("--vary map=4x4,8x8", "map"),
        ("--map random:5:1 --vary ice=0.7,0.9", "ice"),
        ("--vary slippery=true,false", "slippery"),
        ("--vary max-steps=10,100", "max-steps"),
        ("--vary env-arg=success_rate=0.5,success_rate=0.9", "env-arg"),
        ("--vary engine=auto,gymnasium", None),
        ("--vary hole-penalty=0,1", None),
        ("--env CartPole-v1 --vary 'buckets=1,1,6,6;1,1,3,3'", None),
    ],
)
def test_different_problems_get_no_winner(qtui, flags, key):
    result = qtui(f"compare {flags} --episodes 30 --seeds 6 --jobs 1 --json").json
    if key:
        assert result["winner"] is None and f"No verdict: {key} differs" in result["verdict"]
    else:
        assert "No verdict" not in result["verdict"]


def test_the_sign_test_counts_seeds_and_owns_up_to_a_disaster():
    assert sign_test(6, 0) == pytest.approx(2 / 64)
    assert sign_test(1, 9) == pytest.approx(2 * 11 / 1024)
    safe, bold = dict.fromkeys(range(10), -15), dict.fromkeys(range(10), -13) | {0: -113}
    assert judge(["safe", "bold"], [safe, bold]) == (
        1,
        "bold is ahead seed for seed: it beats safe on 9 of 10 seeds, and loses on 1. "
        "But its mean is lower: -23.0, against -15.0 for safe.",
    )
    assert "worst seed is lower: -16.0, against -15.0" in judge("ab", [safe, bold | {0: -16}]).text
    assert judge("ab", [safe, bold | {1: -16}]).winner is None


def test_on_the_cliff_no_claim_is_made_for_a_mean(qtui):
    Path("cliff.toml").write_text(
        'env = "CliffWalking-v1"\n[[variants]]\nlabel = "Q"\nepisodes = 260\n'
        '[[variants]]\nlabel = "E"\nagent = "expected-sarsa"\nepisodes = 2000\n'
    )
    result = qtui("compare --config cliff.toml --seeds 160 --json").json
    q, e = result["variants"]
    wins = sum(ours > theirs for ours, theirs in zip(q["scores"], e["scores"], strict=True))
    assert q["mean"] < e["mean"] and q["worst"] == min(q["scores"]) < -100
    assert f"beats E on {wins} of 160 seeds" in result["verdict"]
    assert "its mean is lower" in result["verdict"] and "confidence" not in result["verdict"]
    assert q["interval"][1] <= -13 and max(q["curves"]["score"]["high"]) <= -13


@pytest.mark.parametrize(("world", "most"), [("", 1), ("--env CartPole-v1", 500)])
def test_bands_stay_within_what_is_possible(qtui, world, most):
    variant = qtui(f"compare {world} --episodes 900 --seeds 2 --json").json["variants"][0]
    highs = {"score": variant["best"] or most, "reward": most, "steps": 500}
    for name, high in highs.items():
        assert (
            min(variant["curves"][name]["low"]) >= 0 <= high - max(variant["curves"][name]["high"])
        )


def test_seeds_that_agree_give_no_interval(qtui):
    line = "compare --no-slippery --episodes 2000 --seeds 6"
    assert re.search(r"as set +1\.000 +– +1\.000", qtui(line).out)
    assert qtui(line, "--json").json["variants"][0]["interval"] is None


def test_cancelling_does_not_wait_for_the_compiler(monkeypatch):
    comparison, compiled = Comparison(make_experiment({})), threading.Event()

    def stuck(kernel, *_):
        comparison.cancel()
        compiled.wait()
        return kernel.function

    monkeypatch.setattr(Kernel, "choose", stuck)
    comparison.run()
    assert comparison.finished == 0
    compiled.set()


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_does_not_wait_for_an_environment(tmp_path, jobs):
    (tmp_path / "stuck.py").write_text(
        "import gymnasium, pathlib, time\n"
        "from gymnasium.envs.toy_text import FrozenLakeEnv\n"
        "class Stuck(FrozenLakeEnv):\n"
        "    def step(self, action):\n"
        "        if self.np_random_seed in seen and len(seen) > 20:\n"
        "            pathlib.Path('stuck').touch()\n"
        "            time.sleep(1000)\n"
        "        seen.add(self.np_random_seed)\n"
        "        return super().step(action)\n"
        "seen = set()\n"
        "gymnasium.register('Stuck-v0', Stuck, max_episode_steps=9)\n"
    )
    with Terminal("compare", "--env", "stuck:Stuck-v0", "--jobs", jobs, cwd=tmp_path) as terminal:
        while not (tmp_path / "stuck").exists() and terminal.process.poll() is None:
            terminal.run_for(0.05)
        terminal.press("ctrl+c")
        assert terminal.exit_status() == 130
    assert b"Stopped after 0 of 32" in terminal.output and b"Traceback" not in terminal.output
