"""Exact tables, read out of environments' code; and never a wrong one called exact."""

import itertools
import random
import re
from bisect import bisect
from collections import Counter
from datetime import date
from types import SimpleNamespace
from typing import ClassVar

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.envs import toy_text
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from qtui import Run, Settings
from qtui.worlds.progress import Progress
from qtui.worlds.reading import attributes, check, code
from tests.processes import model_of, plain_return, random_process

_numbers = itertools.count()


@pytest.fixture(autouse=True)
def tidy_registry():
    yield
    for name in [name for name in gymnasium.registry if name.startswith("Read")]:
        del gymnasium.registry[name]


def settings_for(make, limit=12, **chosen):
    gymnasium.register(name := f"Read{next(_numbers)}-v0", make, max_episode_steps=limit)
    return Settings(env=name, **chosen)


def by_subtraction(env, chances):
    left = env.np_random.uniform(0, 10)
    for k, chance in enumerate(chances[:-1]):
        if (left := left - 10 * chance) < 0:
            return k
    return len(chances) - 1


def by_coins(env, chances):
    for k, chance in enumerate(chances[:-1]):
        if env.own.binomial(1, min(chance / sum(chances[k:]), 1)):
            return k
    return len(chances) - 1


STYLES = {
    "choice": lambda env, p: env.np_random.choice(len(p), p=p),
    "cumsum": lambda env, p: np.argmax(np.cumsum(p) > env.np_random.random()),
    "subtraction": by_subtraction,
    "own generator": by_coins,
    "np.random": lambda _, p: bisect(np.cumsum(p)[:-1].tolist(), np.random.rand()),
    "random": lambda _, p: random.choices(range(len(p)), p)[0],
}


class Written(gymnasium.Env):
    """A process as a user might write it, with a total and a log that decide nothing."""

    def __init__(self, process, style="choice"):
        self.table, self.starts, self.allowed = process
        self.pick, self.own = STYLES[style], np.random.default_rng(1)
        self.observation_space = spaces.Discrete(len(self.table))
        self.action_space = spaces.Discrete(len(self.table[0]))
        self.episodes = 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at = np.array([self.pick(self, [*self.starts.values()])])
        self.total, self.log = 0.0, []
        self.episodes += 1
        return int(self.at[0]), self.info()

    def step(self, action):
        outcomes = self.table[self.at[0]][action]
        _, self.at[0], reward, ended, _ = outcomes[self.pick(self, [o.chance for o in outcomes])]
        self.total += reward
        self.log.append((action, reward))
        return int(self.at[0]), reward, ended, False, self.info()

    def info(self):
        mask = {} if self.allowed is None else {"action_mask": self.allowed[self.at[0]]}
        return {"total": self.total, **mask}


def chances(model, state, action):
    return {outcome[1:4]: outcome.chance for outcome in model.outcomes(state, action)}


@pytest.mark.parametrize("style", STYLES)
@settings(max_examples=8)
@given(st.integers(0, 10_000), st.booleans())
def test_a_process_gives_its_table_back_however_it_is_written(style, seed, masked):
    process = random_process(seed, masked)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(check, "_LEAST_STEPS", 300)
        world = settings_for(lambda: Written(process, style)).world
        assert world.exact, world.why_inexact
    read, true = world.model, model_of(process)
    assert dict(zip(read.starts.tolist(), read.start_chances, strict=True)) == approx(process[1])
    for state, action in np.ndindex(true.shape):
        is_allowed = true.allowed is None or true.allowed[state, action]
        if read.acts_in[state]:
            assert is_allowed == (read.allowed is None or read.allowed[state, action])
            assert not is_allowed or chances(read, state, action) == approx(
                chances(true, state, action)
            )


@pytest.mark.parametrize(
    ("kind", "arguments", "limit", "best"),
    [
        (toy_text.FrozenLakeEnv, {}, 100, 0.744190),
        (toy_text.FrozenLakeEnv, {"map_name": "8x8"}, 200, 0.913220),
        (toy_text.TaxiEnv, {}, 200, 7.93),
        (toy_text.CliffWalkingEnv, {}, 1000, -13),
    ],
)
def test_gymnasiums_own_worlds_with_their_tables_hidden(kind, arguments, limit, best):
    class Hidden(kind):
        def __init__(self):
            super().__init__(**arguments)
            self.rules = vars(self).pop("P")

        def step(self, action):
            self.P = self.rules
            try:
                return super().step(action)
            finally:
                del self.P

    run = Run(settings_for(Hidden, limit, mask=False))
    assert run.best() == approx(best, abs=5e-7) and not run.world.through_gymnasium


def test_a_fickle_taxi_is_exact_and_pays_what_gymnasium_pays():
    run = Run(Settings(env="Taxi-v4", env_arg="fickle_passenger=true", episodes=30_000)).train()
    env, earned = run.world.make_env(), np.zeros(2000)
    env.reset(seed=0)
    for episode in range(len(earned)):
        (state, _), over = env.reset(), False
        while not over:
            state, reward, ended, cut, _ = env.step(int(run.policy[state]))
            earned[episode], over = earned[episode] + reward, ended or cut
    assert run.score().exact and run.world.model.has_inner_states
    assert run.score().value == approx(earned.mean(), abs=4 * earned.std() / 2000**0.5)


class Coin(gymnasium.Env):
    """Action 1 pays 1, half the time. The state is always 0."""

    observation_space, action_space = spaces.Discrete(1), spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return 0, {}

    def step(self, action):
        self.steps += 1
        return 0, float(action and self.wins()), False, self.is_cut(), {}

    def wins(self):
        return self.np_random.random() < 0.5

    def is_cut(self):
        return False


def coin(wins=Coin.wins, is_cut=Coin.is_cut, **more):
    return type("Coin", (Coin,), {"wins": wins, "is_cut": is_cut, **more})


def stating(chance):
    rows = {0: [(1.0, 0, 0.0, False)], 1: [(chance, 0, 1.0, False), (1 - chance, 0, 0.0, False)]}
    return {"P": {0: rows}, "initial_state_distrib": [1.0]}


SHARED = Counter()
HIDDEN = np.random.default_rng(0)


def rarely_more(env):
    SHARED["wins"] += 1
    return 1 + (SHARED["wins"] > 10**7)


def warms_up(env):
    env.played = getattr(env, "played", 0) + 1
    return env.played > 5


def by_a_bell_curve(env):
    return env.np_random.normal() < 0


class Dealer:
    def __init__(self):
        self.rng = random.Random(0)

    def deals(self):
        return self.rng.random() < 0.999999


def with_a_dealer(env):
    env.dealer = Dealer()


def redraws(env):
    while (roll := env.np_random.integers(4)) == 3:
        pass
    return roll == 0


@pytest.mark.parametrize(
    ("make", "best"),
    [
        (coin(**stating(0.9)), 6),
        (coin(by_a_bell_curve, **stating(0.5)), 6),
        (coin(lambda _: HIDDEN.random() < 0.25), 3),
        (coin(redraws), 4),
        (coin(lambda env: env.np_random.poisson(2.5)), 30),
        (coin(lambda env: int(random.random() * 3)), 12),
        (coin(lambda env: env.action_space.sample()), 6),
        (coin(lambda env: env.np_random.permutation(3)[0] == 0), 4),
        (lambda: gymnasium.wrappers.TransformReward(Coin(), lambda r: 3 * r - 1), 6),
        (lambda: gymnasium.wrappers.TransformReward(coin(**stating(0.5))(), lambda r: 4 * r), 24),
        (coin(is_cut=lambda env: env.steps >= 5), 2.5),
        (coin(is_cut=lambda env: env.steps == 300), 6),
        (lambda: gymnasium.wrappers.TimeLimit(Coin(), 7), 3.5),
        (coin(lambda env: 10 * (env.steps == 4), lambda env: env.steps >= 4), 10),
        (coin(lambda env: env.steps % 2, lambda env: env.steps > 8), 5),
    ],
)
def test_what_is_read_is_what_the_environment_does(make, best):
    run = Run(settings_for(make))
    run.q[:, 1] = 1e9
    assert run.score()[:3] == (approx(best), True, 0) and run.best() == approx(best)


@pytest.mark.parametrize(
    ("make", "why"),
    [
        (coin(by_a_bell_curve), r"from normal.* \(test_reading.py:\d+\)"),
        (coin(lambda env: env.np_random.random() ** 2), r"continuous .* \(test_reading.py:\d+\)"),
        (coin(lambda env: np.sin(env.np_random.random())), "continuous"),
        (coin(by_a_bell_curve, **stating(0.6)), "other odds"),
        (coin(lambda _: np.random.RandomState().rand() < 0.5), "rules out|other odds"),
        (coin(lambda _: np.random.default_rng(3).random() < 0.5), "seeds a generator"),
        (coin(lambda env: env.dealer.deals(), __init__=with_a_dealer), "cannot stand in"),
        (coin(rarely_more), "the variable SHARED"),
        (coin(warms_up), "far more states than it shows, in self.played"),
        (coin(lambda env: next(env.__dict__.setdefault("it", iter(int, 1)))), "cannot be copied"),
        (coin(lambda env: env.np_random.integers(9, size=9).sum()), "more than 2,000 ways"),
    ],
)
def test_what_cannot_be_read_is_not_called_exact_and_says_why(make, why, monkeypatch):
    monkeypatch.setattr(code, "MOST_PATHS", 2000)
    run = Run(settings_for(make)).train(3)
    assert not run.score().exact and run.best() is None and run.world.through_gymnasium
    [notice] = run.settings.notices
    assert re.search(why, notice)


def test_objects_that_all_link_to_each_other_are_read_and_still_watched():
    web = [SimpleNamespace(counts=[0] * 200) for _ in range(30)]
    for each in web:
        each.others = web

    def counts(_):
        web[-1].counts[-1] += 1

    assert Run(settings_for(coin(lambda _: len(web)))).best() == approx(12 * 30)
    [notice] = Run(settings_for(coin(lambda env: counts(env) or 1))).settings.notices
    assert "keeps state outside itself" in notice


def test_a_data_frame_is_read_and_still_watched():
    import pandas as pd  # here, as importing it is slow

    pay = pd.DataFrame({"amount": [0, 4], "chance": [0.75, 0.25]}, index=["lost", "won"])

    def draws(env):
        return pay.loc[env.np_random.choice(["lost", "won"], p=pay["chance"]), "amount"]

    def counts(_):
        pay.loc["lost", "amount"] += 1

    assert Run(settings_for(coin(draws))).best() == approx(12)
    [notice] = Run(settings_for(coin(lambda env: counts(env) or 1))).settings.notices
    assert "keeps state outside itself" in notice


def test_so_is_a_graph():
    import networkx as nx

    roads = nx.path_graph(3)
    assert Run(settings_for(coin(lambda _: roads.degree[1] + len(roads.edges)))).best() == 12 * 4
    [notice] = Run(settings_for(coin(lambda _: roads.add_node(len(roads)) or 1))).settings.notices
    assert "keeps state outside itself" in notice


def test_a_date_may_be_state():
    def reset(env, **_):
        env.steps, env.day = 0, date(2024, 1, 1)
        return 0, {}

    def is_monday(env):
        env.day = env.day.replace(day=env.day.day % 3 + 1)
        return env.day.weekday() == 0

    run = Run(settings_for(coin(is_monday, reset=reset)))
    run.q[:, 1] = 1e9
    assert run.score()[:2] == (4, True)


def test_a_global_too_large_to_watch_is_named_and_its_table_is_not_trusted(monkeypatch):
    monkeypatch.setattr(attributes, "MOST_WATCHED", 1000)
    monkeypatch.setitem(globals(), "SHARED", Counter(range(1000)))
    run = Run(settings_for(coin(lambda _: SHARED[0], **stating(1.0))))
    assert run.best() is None and "the variable SHARED is too large" in run.settings.notices[0]


def test_a_reset_that_remembers_the_last_episode_is_noticed():
    class Remembers(Coin):
        best: ClassVar = 0

        def wins(self):
            self.best = 1
            return 1

        def reset(self, *, seed=None, options=None):
            return super().reset(seed=seed)[0] * self.best, {}

    assert "carries state over" in settings_for(Remembers).world.why_inexact


def test_a_private_step_limit_cuts_compiled_episodes_too():
    run = Run(settings_for(coin(is_cut=lambda env: env.steps >= 5))).train(9)
    assert run.steps == 45 and not run.world.through_gymnasium


def test_reading_goes_in_slices_leaves_the_generators_alone_and_can_be_skipped():
    process, progress = random_process(3), Progress()
    chosen = settings_for(lambda: Written(process, "random"))
    random.seed(4)
    draws = [random.random() for _ in chosen.reading(progress)]
    reference = random.Random(4)
    assert draws and draws == [reference.random() for _ in draws] and progress.calls > 5000
    assert Run(chosen).best() == approx(plain_return(process, 12))
    assert not chosen.replace(engine="gymnasium").world.exact


def test_an_ansi_picture_is_kept_for_each_state():
    world = settings_for(type("Pond", (toy_text.FrozenLakeEnv,), {})).world
    assert "F\x1b[41mF\x1b[0mFH\nHFFG" in world.text_of(9)


def test_an_old_environment_is_told_to_render_as_ansi():
    class Old:
        metadata = {"render.modes": ["human", "ansi"]}  # noqa: RUF012
        observation_space, action_space = spaces.Discrete(3), spaces.Discrete(2)

        def reset(self):
            self.place = 0
            return 0

        def step(self, action):
            self.place += action
            return self.place, 1.0, self.place == 2, {}

        def render(self, mode="human"):
            return f"at {self.place}" if mode == "ansi" else None

    world = Settings(env=Old).world
    assert [world.text_of(state) for state in range(3)] == ["at 0", "at 1", "at 2"]


def test_an_ending_that_cannot_be_drawn_costs_only_its_own_picture():
    class Pond(toy_text.FrozenLakeEnv):
        def render(self):
            return f"at {range(15)[self.s]}"

    world = settings_for(Pond).world
    assert [world.text_of(state) for state in (14, 5, 15)] == ["at 14", "at 5", ""]


def test_taxi_obeys_its_mask_only_when_asked():
    assert Settings(env="Taxi-v4").world.allowed is None
    run = Run(Settings(env="Taxi-v4", mask=True, episodes=3000)).train()
    assert not run.visits[~run.allowed].any() and run.allowed.mean() < 0.6
    assert run.best() == approx(7.93) and run.score().value > 7
