"""The defaults learn."""

import numpy as np
import pytest

from qtui import Run, Settings
from qtui.jit import Mode
from qtui.planning.planner import VALUE_ITERATION, Planner
from qtui.slices import finish
from qtui.training.scoring import scoring

DRY = {"slippery": False}
CLIFF = {"env": "CliffWalking-v1"}
TAXI = {"env": "Taxi-v4"}
RAINY = {"env": "Taxi-v4", "env_arg": "is_rainy=true"}
CARTPOLE = {"env": "CartPole-v1"}
MOUNTAIN_CAR = {"env": "MountainCar-v0"}


def trained(run, episodes=None):
    """As `train`, without the cost of a score curve."""
    episodes = episodes or run.settings.episodes
    while run.episodes < episodes:
        run.play(until_episode=episodes)
    return run


def runs(seeds, **chosen):
    return [Run(Settings(seed=seed, **chosen)) for seed in range(seeds)]


def scores(runs, episodes=None):
    return np.array([trained(run, episodes).score().value for run in runs])


def optimal_score(**chosen):
    settings = Settings(**chosen)
    planner = finish(Planner(settings.world, settings, VALUE_ITERATION, Mode.COMPILED).solving())
    return finish(scoring(settings.world, planner.policy, 0, Mode.COMPILED)).value


class TestQLearning:
    @pytest.mark.parametrize("world", [{}, DRY, {"map": "8x8"}, CLIFF, TAXI, CARTPOLE])
    def test_the_first_episode_shows_in_two_decimals(self, world):
        for run in runs(5, **world):
            before = run.q.copy()
            assert np.abs(trained(run, 1).q - before).max() >= 0.01

    @pytest.mark.parametrize("world", [{}, DRY])
    def test_19_of_20_seeds_learn_the_small_lake(self, world):
        assert (scores(runs(20, **world)) >= 0.95 * optimal_score(**world)).sum() >= 19

    @pytest.mark.parametrize("slippery", [True, False])
    @pytest.mark.parametrize(
        "rows",
        [
            *("8x8", "SFFG/", "S/F/F/G", "SFF/FHF/FFG", "SFFF/HHFF/GFFF", "GFFH/FHFF/FFSF/SFFH"),
            *("HHHHHH/SFFFFG/HHHHHH", "random:4:50", "random:5:51", "random:6:52"),
        ],
    )
    def test_the_median_seed_learns_other_lakes(self, rows, slippery):
        lake = {"map": rows, "slippery": slippery}
        assert np.median(scores(runs(9, **lake))) >= 0.95 * optimal_score(**lake)

    @pytest.mark.parametrize(
        "chosen", [{"initial_q": 0}, {"epsilon": 0.1}, {"initial_q": 0, "epsilon": 0.1}]
    )
    def test_a_tutorials_settings_learn_the_dry_lake(self, chosen):
        assert scores(runs(20, **DRY, **chosen), 1000).min() == 1

    def test_with_first_index_ties_a_table_of_zeros_stays_so(self):
        stuck = runs(20, **DRY, initial_q=0, epsilon=0.1, epsilon_decay=0, ties="first")
        assert sum(not trained(run, 1000).q.any() for run in stuck) >= 17

    def test_a_large_lake_needs_an_optimistic_start(self):
        lake = {"map": "random:20:0", **DRY}
        assert not trained(Run(Settings(**lake, initial_q=0)), 5000).q.any()
        assert trained(Run(Settings(**lake))).score().value == 1

    def test_18_of_20_seeds_balance_the_pole(self):
        assert (scores(runs(20, **CARTPOLE)) >= 475).sum() >= 18

    def test_every_seed_learns_taxi(self):
        assert scores(runs(20, **TAXI)).min() >= 7.9

    @pytest.mark.parametrize(
        ("world", "mark"),
        [(CLIFF, -13), (CLIFF | {"slippery": True}, -72), (RAINY, 3.5), (MOUNTAIN_CAR, -150)],
    )
    def test_the_median_seed_learns_the_other_worlds(self, world, mark):
        assert np.median(scores(runs(7, **world))) >= mark

    def test_every_seed_plays_blackjack_within_a_hundredth_of_best(self):
        assert scores(runs(20, env="Blackjack-v1")).min() >= -0.043113 - 0.01


class TestSweeping:
    @pytest.mark.parametrize(
        ("world", "episodes", "mark"),
        [({}, 60, 0.70), ({"map": "8x8"}, 400, 0.85), (TAXI, 250, 7.5), (CARTPOLE, 150, 475)],
    )
    def test_it_reaches_its_mark_and_keeps_it(self, world, episodes, mark):
        seeds = runs(20, agent="sweeping", **world)
        assert np.median(scores(seeds, episodes)) >= mark
        assert np.median(scores(seeds, 10 * episodes)) >= mark
        assert np.median(scores(seeds[:3], 100 * episodes)) >= mark
        # By now it has stopped exploring, so it earns that much itself.
        assert np.median([run.recent(2000)[:, 0].mean() for run in seeds[:3]]) >= mark

    @pytest.mark.parametrize(
        ("world", "episodes", "mark"),
        [({}, 80, 0.70), ({"map": "8x8"}, 120, 0.85), (TAXI, 60, 7.5), (CARTPOLE, 80, 475)],
    )
    def test_most_seeds_get_there_soon(self, world, episodes, mark):
        """Nine in ten, less what chance may take from 40."""
        assert (scores(runs(40, agent="sweeping", **world), episodes) >= mark).sum() >= 34

    @pytest.mark.parametrize(("size", "maps"), [(16, 12), (32, 3), (64, 1)])
    def test_it_learns_large_random_lakes(self, size, maps):
        lakes = [
            Run(Settings(agent="sweeping", map=f"random:{size}:{500 + n}", ice=0.9, seed=n))
            for n in range(maps)
        ]
        assert np.median(scores(lakes) / [run.best() for run in lakes]) >= 0.9

    @pytest.mark.parametrize(
        ("world", "episodes", "mark"),
        [
            (DRY, 30, 1),
            ({"map": "random:20:1", **DRY}, 1000, 1),
            (CLIFF, 30, -13),
            (MOUNTAIN_CAR, 300, -160),
        ],
    )
    def test_it_learns_the_other_worlds(self, world, episodes, mark):
        assert np.median(scores(runs(3, agent="sweeping", **world), episodes)) >= mark


@pytest.mark.parametrize(
    "agent",
    ["sarsa", "expected-sarsa", "double-q", "q-lambda", "monte-carlo", "dyna-q", "transition"],
)
@pytest.mark.parametrize(("world", "mark"), [({}, 0.7), (DRY, 1), (CLIFF, -19), (TAXI, 7)])
def test_the_course_agents_learn(agent, world, mark):
    assert np.median(scores(runs(7, agent=agent, **world))) >= mark
