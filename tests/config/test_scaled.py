"""Defaults for users' worlds, and their target score."""

import gymnasium
import numpy as np
import pytest

from qtui import Run, Settings
from qtui.agents import METHODS
from qtui.analysis.report import episode_target
from qtui.errors import QtuiError
from tests.published import HELD_OUT, TUNED_ON, env_id

INVENTORY, RIVER, THERMOSTAT = map(env_id, ("Inventory", "RiverSwim", "Thermostat"))


@pytest.mark.parametrize("name", TUNED_ON + HELD_OUT)
def test_the_defaults_come_within_a_twentieth_of_the_best(name):
    agents = "q-learning", "sweeping"
    plain, sweeping = runs = [Run(Settings(env=env_id(name), agent=a)).train() for a in agents]
    for run in runs:
        assert run.best() - run.score().value <= 0.05 * abs(run.best())
    assert sweeping.episodes < plain.episodes


@pytest.mark.parametrize(("agent", "share"), [("q-learning", 0.1), ("monte-carlo", 1)])
def test_exploring_is_over_within_a_share_of_the_default_episodes(agent, share):
    schedule = Run(Settings(env=RIVER, agent=agent)).schedule
    assert schedule.epsilon_in(share * 60_000) == pytest.approx(0.05 + 0.95 * np.exp(-5), rel=0.01)


def test_the_rule_by_hand():
    # 3 million steps in episodes of 50; a reward of 1 for ever is worth 1 / (1 - 0.98).
    settings = Settings(env=RIVER)
    assert (settings.episodes, settings.gamma, settings.initial_q) == (60_000, 0.98, 50)
    assert settings.alpha * np.exp(-settings.alpha_decay * 60_000) == pytest.approx(0.002, rel=0.1)


def test_a_world_that_counts_its_own_steps_gets_the_defaults_of_that_limit():
    class Year(gymnasium.Env):
        observation_space = action_space = gymnasium.spaces.Discrete(2)

        def reset(self, *, seed=None, options=None):
            self.month = 0
            return 0, {}

        def step(self, action):
            self.month += 1
            return int(action), float(action), False, self.month >= 12, {}

    own = Settings(env=Year)
    assert (own.episodes, own.gamma) == (250_000, 0.917)
    assert [s.name for s in own.differences(own.replace(max_steps=12))] == ["max_steps"]


def test_they_know_nothing_of_the_odds():
    slow, busy = (Settings(env=INVENTORY, env_arg={"mean_demand": mean}) for mean in (4.0, 9.0))
    assert [setting.name for setting in slow.differences(busy)] == ["env_arg"]


@pytest.mark.parametrize("agent", METHODS)
def test_no_default_follows_the_episodes(agent):
    usual = Settings(env=RIVER, agent=agent)
    assert [s.name for s in usual.differences(usual.replace(episodes=7))] == ["episodes"]


@pytest.mark.parametrize("world", [{"env": RIVER, "engine": "gymnasium"}, {"env": THERMOSTAT}])
def test_a_world_that_is_stepped_has_the_plain_defaults(world):
    settings = Settings(**world)
    assert (settings.episodes, settings.alpha, settings.gamma) == (2000, 0.1, 0.99)


class TestTargetScore:
    def test_it_is_near_the_best(self):
        settings = Settings(env=RIVER)
        assert episode_target(settings) == pytest.approx(0.9 * Run(settings).best())

    def test_the_user_or_a_built_in_world_may_give_one(self):
        assert episode_target(Settings(env=THERMOSTAT, mark="-20")) == -20
        assert episode_target(Settings(env="Taxi-v4")) == 7.5
        assert episode_target(Settings()) == 1
        with pytest.raises(QtuiError, match="mark must be a number"):
            Settings(mark="high")

    def test_without_a_best_there_is_none(self):
        result = Run(Settings(env=THERMOSTAT, episodes=100)).train().to_dict()
        assert {period["at_mark"] for period in result["report"]} == {None}
        assert result["diagnosis"] == []
