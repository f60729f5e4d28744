"""The ways to name an environment: a file, a class, an object; and those written for old Gym."""

import pickle
import shutil
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import qtui as library
from qtui import QtuiError, Run, Settings
from qtui.worlds.creation import make_env
from qtui.worlds.registration import find_spec, names_code, notices_on
from tests.envs import Corridor

SAMPLES = Path(__file__).parents[1] / "data" / "worlds"
BARE = (SAMPLES / "bare_class.py").read_text()
OLD = """
import gym
from gym import spaces
from gym.envs.registration import register
from gym.utils import seeding

class Dice(gym.Env):
    metadata = {"render.modes": ["ansi"]}
    action_space, observation_space = spaces.Discrete(2), spaces.Tuple([spaces.Discrete(3)] * 2)

    def seed(self, seed=None):
        self.np_random, seed = seeding.np_random(seed)

    def reset(self):
        return 0, 0

    def step(self, action):
        self.face = self.np_random.randint(3)
        return (self.face, action), float(self.face == action), self.face == 2, {}

    def render(self, mode="human"):
        return f"{mode} {self.face}"

register(id="Dice-v0", entry_point="dice:Dice", max_episode_steps=9)
"""


@pytest.fixture(autouse=True)
def tidy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    before = dict(gymnasium.registry)
    yield
    gymnasium.registry.clear()
    gymnasium.registry.update(before)


@pytest.mark.parametrize("engine", ["auto", "gymnasium"])
@pytest.mark.parametrize(
    "name", ["bare_class", "old_api", "dict_view", "one_hot", "with_table", "own_cliff"]
)
def test_each_sample_trains_to_its_best(name, engine):
    run = Run(Settings(env=SAMPLES / f"{name}.py", engine=engine)).train(200)
    assert run.score().value == pytest.approx(7)
    assert run.visits.any(axis=1).sum() == 4


def test_an_id_of_old_gym_is_the_modules_own():
    shutil.copy(SAMPLES / "own_cliff.py", ".")
    assert Settings(env="own_cliff:cliffwalking-v0").world.shape == (5,)
    assert "old Gym" in notices_on("own_cliff:cliffwalking-v0")[0]
    assert "one environment" in notices_on("own_cliff:Hall-v0")[0]
    assert Settings(env="own_cliff:Corridor").world.shape == (5,)
    assert Settings(env="cliffwalking-v0").world.shape == (4, 12)
    assert "gym" not in sys.modules


def test_old_gyms_seed_limit_and_render_are_used():
    Path("dice.py").write_text(OLD)
    one, other = (Run(Settings(env="dice.py", engine="gymnasium")).train(30) for _ in range(2))
    assert np.array_equal(one.q, other.q) and one.q.any() and one.world.max_steps == 9
    assert one.agent_path.text == "ansi 2"


@pytest.mark.parametrize(
    ("header", "draw"),
    [
        ("", "self.np_random.random()"),
        ("", "self.action_space.sample()"),
        ("import numpy as np", "np.random.random()"),
        ("from numpy import random as dice", "dice.random()"),
        ("from random import random", "random()"),
    ],
)
def test_an_episode_is_seeded_wherever_its_file_draws(header, draw):
    text = BARE.replace("self.at = 0", "self.at = 0; super().reset(seed=seed)")
    Path("a.py").write_text(f"{header}\n" + text.replace("7.0 *", f"{draw} +"))
    settings = Settings(env="a.py", engine="gymnasium")
    Run(settings).train(5).save("a.qtui")
    assert np.array_equal(library.load("a.qtui", settings).train(9).q, Run(settings).train(9).q)


def test_a_class_of_no_library():
    class Count:
        n = 2

    class Plain:
        action_space = observation_space = Count()

        def reset(self):
            return 0

        def step(self, action):
            return 1, 3 * action, True, None

    assert Run(Settings(env=Plain)).train(50).score().value == 3
    assert make_env(find_spec(Settings(env=Plain).env), -1, {}).reset() == (0, {})


def test_a_spec_lasts_until_its_source_changes():
    Path("queue.py").write_text(BARE)
    first = find_spec("queue.py")
    assert first is find_spec("./queue.py:Corridor")
    Path("queue.py").write_text(BARE.replace("7.0", "8.0"))
    assert Run(Settings(env="queue.py")).best() == 8

    class Hall(Corridor):
        width = 1

    def spec():
        return find_spec(Settings(env=Hall).env)

    before = spec()
    assert spec() is before
    Hall.width = 2
    assert spec() is not before


@pytest.mark.parametrize(
    ("text", "env", "cause"),
    [
        (BARE, "missing.py", "Cannot read missing.py"),
        (BARE + BARE.replace("Corridor", "Hall"), "a.py", "several.*Corridor, Hall"),
        ("", "a.py", "no class"),
        ("", "a.py:Hall", "no class of that name"),
        ("def (", "a.py", r"SyntaxError.*\(a.py:1\)"),
        ("\n1 / 0", "a.py", r"ZeroDivisionError.*\(a.py:2\)"),
        (BARE.replace("action_space", "moves"), "a.py", "no action_space"),
    ],
)
def test_a_file_that_will_not_do_is_refused(text, env, cause):
    Path("a.py").write_text(text)
    with pytest.raises(QtuiError, match=cause):
        Settings(env=env).check()


def test_a_file_runs_only_when_the_user_names_it(qtui):
    Path("hall.py").write_text(BARE)
    assert qtui("train --env hall.py --episodes 20 --save a.qtui").status == 0
    Path("hall.py").write_text(BARE + "open('ran', 'w').close()")
    assert "--env" in qtui("eval a.qtui").err and not Path("ran").exists()
    assert qtui("eval a.qtui --env ./hall.py").status == 0


def test_making_settings_runs_no_file():
    Path("hall.py").write_text("open('ran', 'w').close()")
    Settings(env="hall.py")
    assert names_code("hall.py") and not names_code("Taxi-v4") and not Path("ran").exists()


def test_an_instance_is_copied_and_opens_its_run_again():
    env = Corridor(4)
    settings = Settings(env=env)
    env.length = 99
    run = Run(settings).train(100)
    assert (run.score().value, env.place, env._np_random) == (1, 0, None)
    assert pickle.loads(pickle.dumps(settings)).world.shape == (4,)
    run.save("a.qtui")
    with pytest.raises(QtuiError, match="object in Python"):
        library.load("a.qtui")
    assert np.array_equal(library.load("a.qtui", Settings(env=Corridor(4))).q, run.q)


def test_what_gymnasium_made_keeps_its_arguments_and_limit():
    env = gymnasium.make("FrozenLake-v1", is_slippery=False, max_episode_steps=6)
    assert Run(Settings(env=env)).best() == 1
    assert Run(Settings(env=env, max_steps=5)).best() == 0


def test_objects_and_files_are_compared_in_processes():
    class Rich(Corridor):
        def step(self, action):
            place, reward, *rest = super().step(action)
            return place, 2 * reward, *rest

    Path("hall.py").write_text(BARE)
    envs = [Rich(3), Rich(4), lambda: Corridor(3), "hall.py"]
    settings = Settings(engine="gymnasium", episodes=100)
    result = library.compare(settings, vary={"env": envs}, seeds=1, jobs=2)
    assert [variant.trials[0].score for variant in result.variants] == [2, 2, 1, 7]
    assert len({variant.label for variant in result.variants}) == 4


def test_a_file_in_the_home_of_an_unknown_user_is_only_missing():
    with pytest.raises(QtuiError, match="Cannot read ~no-such-user"):
        Settings(env="~no-such-user/world.py").check()
