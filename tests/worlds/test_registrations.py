"""An id and its arguments mean what they mean to Gymnasium."""

import random
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv

from qtui import QtuiError, Run, Settings
from qtui.files.run_file import load_run, save_run

ROWS = ["SFFF", "HHHF", "GFFF"]


@pytest.fixture
def register():
    before = dict(gymnasium.registry)

    def register(name, like, **details):
        made_by = gymnasium.spec(like).entry_point if isinstance(like, str) else like
        gymnasium.register(name, made_by, **details)
        return name

    yield register
    for name in gymnasium.registry.keys() - before.keys():
        del gymnasium.registry[name]


@pytest.mark.parametrize(
    ("name", "like"), [("FrozenLake-v2", "FrozenLake-v1"), ("my/Pond-v0", FrozenLakeEnv)]
)
@pytest.mark.parametrize(("limit", "best"), [(8, 1), (7, 0)])
def test_a_registered_lake_is_its_own(register, name, like, limit, best):
    register(name, like, max_episode_steps=limit, kwargs={"desc": ROWS, "is_slippery": False})
    run = Run(Settings(env=name))
    assert (list(run.world.rows), run.world.max_steps, run.best()) == (ROWS, limit, best)
    assert Settings(env=name, env_arg="map_name=8x8").world.shape == (3, 4)
    assert Settings(env=name, env_arg="desc=None map_name=8x8").world.shape == (8, 8)
    assert Settings(env="FrozenLake-v0").env == "FrozenLake-v1"


def test_so_are_other_registered_worlds(register):
    rainy = register("Taxi-v5", "Taxi-v4", kwargs={"is_rainy": True})
    assert Run(Settings(env=rainy)).best() == pytest.approx(3.9546, abs=5e-5)
    fickle = register("Taxi-v6", "Taxi-v4", kwargs={"fickle_passenger": True})
    assert Run(Settings(env=fickle)).best() != pytest.approx(7.93)
    patient = register("MountainCar-v1", "MountainCar-v0", max_episode_steps=1000)
    assert Run(Settings(env=patient)).score().value == -1000


def test_a_module_never_falls_back_on_a_built_in_or_on_another_module(qtui):
    Path("silent.py").write_text("")
    for name in ("cliffwalking-v0", "CliffWalking-v1"):
        assert "silent does not register" in qtui(f"train --env silent:{name}").err
    for module, length in (("short", 3), ("long", 9)):
        Path(f"{module}_hall.py").write_text(
            "import gymnasium, tests.envs\n"
            f"gymnasium.register('Hall-v0', tests.envs.Corridor, kwargs={{'length': {length}}})"
        )
    with pytest.warns(UserWarning, match="Overriding"):
        names = [f"{module}_hall:Hall-v0" for module in ("short", "long", "short")]
        assert [Settings(env=name).world.shape for name in names] == [(3,), (9,), (3,)]
    del sys.modules["short_hall"], sys.modules["long_hall"]


def test_arguments_mean_what_they_do_to_make():
    for order in (1, -1):
        args = [f"desc={ROWS}", "map_name=8x8"][::order]
        assert list(Settings(env_arg=args).world.rows) == ROWS
    assert Settings(env_arg="desc=None").map == "4x4"
    assert Settings(env_arg=f"map_name=None desc={ROWS} render_mode=None").world.shape == (3, 4)
    assert Settings(env="CartPole-v1", env_arg="max_episode_steps=40").world.max_steps == 40
    assert Settings(env="CartPole-v1", env_arg="sutton_barto_reward=true").mark == -0.05
    with pytest.raises(QtuiError, match="finite number"):
        Settings(env_arg={"success_rate": float("nan")})


def test_tuples_and_none_survive_a_run_file_and_a_settings_file(qtui):
    args = {"reward_schedule": (2, -1, 0), "render_mode": None}
    save_run(Run(Settings(env_arg=args)), Path("run.qtui"))
    qtui("export run.qtui run.toml")
    assert (
        load_run(Path("run.qtui")).settings.env_arg == args == Settings(config="run.toml").env_arg
    )


def untidy(source):
    return Run(Settings(env="tests.envs:Untidy-v0", env_arg={"source": source}, engine="gymnasium"))


@pytest.mark.parametrize("source", ["numpy", "random", "np_random", "sample"])
def test_one_seed_gives_one_table_wherever_an_environment_draws(tmp_path, source):
    np.random.seed(5), random.seed(5)
    paused = untidy(source).train(3)
    for _ in range(30):
        paused.step(), paused.score()
    assert (np.random.rand(), random.random()) == (
        np.random.RandomState(5).rand(),
        random.Random(5).random(),
    )
    save_run(paused, tmp_path / "run.qtui")
    resumed = load_run(tmp_path / "run.qtui", paused.settings.env)
    for run in (paused, resumed):
        assert np.array_equal(run.train(6).q, untidy(source).train(6).q)
        assert not run.take_notices()


def test_an_episode_that_replays_otherwise_starts_again(tmp_path):
    run = untidy("own")
    for _ in range(45):
        run.step()
    save_run(run, tmp_path / "run.qtui")
    resumed = load_run(tmp_path / "run.qtui", run.settings.env)
    assert resumed.step().step.time == 0
    assert "Episode 1 starts again" in resumed.take_notices()[0]
