"""The worlds against Gymnasium, buckets, and users' own environments."""

from collections import Counter

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from qtui import QtuiError, Run, Settings
from qtui.errors import WorldError
from qtui.jit import Mode


def world_of(env="FrozenLake-v1", **chosen):
    return Settings(env=env, **chosen).world


def own(name, **chosen):
    return Run(Settings(env=f"tests.envs:{name}", **chosen))


def bucket_of(world, *observation):
    return np.unravel_index(world.encoder(np.array(observation)), world.shape)


class TestTables:
    @pytest.mark.parametrize(
        ("env", "args"),
        [
            ("FrozenLake-v1", {}),
            ("FrozenLake-v1", {"is_slippery": False, "map_name": "8x8"}),
            ("FrozenLake-v1", {"success_rate": 0.8, "reward_schedule": (5, -2, -1)}),
            ("FrozenLake8x8-v1", {}),
            ("CliffWalking-v1", {}),
            ("CliffWalkingSlippery-v1", {}),
            ("Taxi-v4", {}),
            ("Taxi-v4", {"is_rainy": True}),
        ],
    )
    def test_the_model_is_gymnasiums(self, env, args):
        model, real = world_of(env, env_arg=args).model, gymnasium.make(env, **args).unwrapped
        assert model.starts.tolist() == np.flatnonzero(real.initial_state_distrib).tolist()
        for state, by_action in real.P.items():
            for action, row in by_action.items():
                expected = Counter()
                for chance, *result in row:
                    expected[*result] += chance
                found = {outcome[1:4]: outcome.chance for outcome in model.outcomes(state, action)}
                assert found == approx(expected)

    def test_starts_and_slips_come_as_often_as_they_should(self):
        model = world_of(map="FSF/FSF/FFG", env_arg="success_rate=0.6").dynamics()
        rng = np.random.default_rng(0)
        starts = np.bincount([model.reset(0, rng) for _ in range(4000)]) / 4000
        slips = np.bincount([model.step(4, 2, rng)[0] for _ in range(4000)]) / 4000
        assert starts == approx([0, 0.5, 0, 0, 0.5], abs=0.03)
        assert slips == approx([0, 0.2, 0, 0, 0, 0.6, 0, 0.2], abs=0.03)

    @pytest.mark.parametrize(
        ("env", "first"),
        [("FrozenLake-v1", "left"), ("CliffWalking-v1", "up"), ("Taxi-v4", "down")],
    )
    def test_each_arrow_points_where_its_action_goes(self, env, first):
        world = world_of(env, slippery=False)
        assert world.actions[0].name == first
        for state in np.flatnonzero(world.playable):
            for action in range(4):
                [outcome] = world.model.outcomes(state, action)
                assert world.move_made(state, action, *outcome[1:3]) == action

    def test_a_slip_is_told_from_the_move_chosen(self):
        assert world_of().move_made(8, 3, 9, 0) == 2

    def test_taxi_states_are_named_as_gymnasium_numbers_them(self):
        state = gymnasium.make("Taxi-v4").unwrapped.encode(3, 1, 2, 0)
        assert world_of("Taxi-v4").describe(state) == "row 3, column 1, passenger Y, destination R"

    def test_a_lake_of_one_column(self):
        assert Run(Settings(map="S/F/G", slippery=False)).best() == 1

    @pytest.mark.parametrize(
        ("chosen", "limit"),
        [
            ({}, 100),
            ({"map": "8x8"}, 200),
            ({"map": "SFFFFFFFFG/"}, 250),
            ({"env": "CliffWalking-v1"}, 1000),
            ({"env": "CartPole-v0"}, 200),
            ({"env": "tests.envs:Corridor-v0"}, 50),
            ({"env": "tests.envs:Endless-v0"}, 1000),
        ],
    )
    def test_every_world_has_a_step_limit(self, chosen, limit):
        world = world_of(**chosen)
        assert world.max_steps == world.make_env().spec.max_episode_steps == limit


def rock(observation):
    return 2 if observation[1] >= 0 else 0


def balance(observation):
    return int(observation[2] + observation[3] > 0)


@pytest.mark.parametrize(("env", "skill"), [("CartPole-v1", balance), ("MountainCar-v0", rock)])
def test_a_compiled_copy_matches_gymnasium_to_the_last_bit(env, skill):
    world, real = world_of(env, buckets="15"), gymnasium.make(env)
    compiled, encode, dice = world.dynamics(), world.encoder, np.random.default_rng(0)
    endings = 0
    for seed in range(12):
        observation, _ = real.reset(seed=seed)
        state, ended, cut = compiled.reset(0, np.random.default_rng(seed)), False, False
        assert state == encode(observation)
        while not (ended or cut):
            blunders = dice.random() < seed / 12
            action = int(dice.integers(real.action_space.n)) if blunders else skill(observation)
            observation, reward, ended, cut, _ = real.step(action)
            state, *result = compiled.step(state, action, dice)
            assert compiled.body.tolist() == list(real.unwrapped.state)
            assert (state, *result) == (encode(observation), reward, ended, False)
        endings += ended
    assert 0 < endings < 12


class TestBuckets:
    def test_the_ends_hold_all_that_lies_beyond(self):
        world = world_of("MountainCar-v0", buckets="20x20")
        assert bucket_of(world, 0.6, 0.07) == (19, 19)
        assert bucket_of(world, -1.2, -0.5) == (0, 0)
        assert bucket_of(world, np.inf, -np.inf) == (19, 0)

    def test_one_bucket_ignores_its_axis(self):
        world = world_of("CartPole-v1", buckets="1x1x2x2")
        assert bucket_of(world, -2, 9, 0.1, -1) == bucket_of(world, 2, -9, 0.1, -1) == (0, 0, 1, 0)

    @pytest.mark.parametrize(
        ("rounding", "places"), [("even", [3, 4, 5, 6]), ("toward-zero", [4, 5, 5, 6])]
    )
    def test_rounding_toward_zero_doubles_the_middle(self, rounding, places):
        world = world_of("MountainCar-v0", buckets="10x1", ranges="5", rounding=rounding)
        assert [bucket_of(world, x, 0)[0] for x in (-1.5, -0.5, 0.5, 1.5)] == places

    @given(st.integers(2, 30), st.floats(-10, 10), st.sampled_from(["even", "toward-zero"]))
    def test_a_value_lies_between_the_edges_of_its_bucket(self, count, value, rounding):
        world = world_of("MountainCar-v0", buckets=f"{count}x1", ranges="-2:5", rounding=rounding)
        place, edges = bucket_of(world, value, 0)[0], world.axes[0].edges
        assert place == 0 or edges[place] <= value + 1e-9
        assert place == count - 1 or value - 1e-9 <= edges[place + 1]


class TestThroughGymnasium:
    @pytest.mark.parametrize(
        ("name", "chosen", "shape"),
        [
            ("Corridor-v0", {}, (6,)),
            ("Corridor-v0", {"env_arg": "length=4"}, (4,)),
            ("Offset-v0", {}, (6,)),
            ("Tuple-v0", {}, (2, 3)),
            ("MultiDiscrete-v0", {}, (2, 3)),
            ("Dict-v0", {}, (6,)),
            ("Box-v0", {}, (10,)),
            ("Unbounded-v0", {"ranges": "0:6", "buckets": "6"}, (6,)),
        ],
    )
    def test_each_kind_of_observation_is_learned(self, name, chosen, shape):
        run = own(name, engine="gymnasium", **chosen).train(100)
        assert run.world.shape == shape
        assert run.score()[:3] == (1, False, 0)

    @pytest.mark.parametrize(
        ("env", "chosen", "cause_and_cure"),
        [
            ("Pendulum-v1", {}, "continuous actions.*Discrete"),
            ("tests.envs:Image-v0", {}, "images.*Wrap"),
            ("tests.envs:Text-v0", {}, "Text.*Wrap"),
            ("tests.envs:Vast-v0", {}, "4,000,000 cells.*fewer"),
            ("tests.envs:Unbounded-v0", {}, "no bounds.*--ranges"),
            ("CartPole-v1", {"buckets": "100"}, "4,000,000 cells.*fewer buckets"),
            ("CartPole-v1", {"buckets": "3x3"}, "2 axes.*has 4"),
            ("FrozenLake-v1", {"env_arg": "success_rate=1.5"}, "from 0 to 1"),
            ("Taxi-v4", {"env_arg": "is_snowy=true"}, "is_snowy"),
            ("FrozenLak-v1", {}, "Did you mean FrozenLake-v1"),
            ("no_such_module:Maze-v0", {}, "no module.*folder"),
        ],
    )
    def test_what_cannot_be_tabular_is_refused(self, env, chosen, cause_and_cure):
        with pytest.raises(QtuiError, match=cause_and_cure):
            world_of(env, **chosen)

    def test_an_exception_is_reported_and_leaves_the_table_alive(self):
        run = own("Faulty-v0", env_arg="fail_after=300", engine="gymnasium")
        healthy = own("Corridor-v0", engine="gymnasium")
        with pytest.raises(WorldError, match=r"RuntimeError: the wheels came off \(envs.py:\d+\)"):
            while True:
                run.play()
        for _ in range(300):
            healthy.step()
        assert run.steps == 300
        assert run.q.any() and np.array_equal(run.q, healthy.q)

    def test_an_observation_outside_its_space_is_reported(self):
        with pytest.raises(WorldError, match="observation 2 is outside"):
            own("Liar-v0").train(50)

    @pytest.mark.parametrize(
        ("retired", "installed"),
        [
            ("FrozenLake-v0", "FrozenLake-v1"),
            ("Taxi-v3", "Taxi-v4"),
            ("CliffWalking-v0", "CliffWalking-v1"),
        ],
    )
    def test_a_retired_id_runs_the_installed_one(self, retired, installed):
        settings = Settings(env=retired)
        [notice] = settings.notices
        assert settings.env == installed and retired in notice and installed in notice

    def test_the_real_lake_teaches_the_same_table_and_is_scored_exactly(self):
        dry = Settings(slippery=False)
        compiled, real = (Run(s).train(300) for s in (dry, dry.replace(engine="gymnasium")))
        assert real.player.adapter and not compiled.player.adapter
        assert np.array_equal(compiled.q, real.q)
        assert real.score().exact

    def test_an_episode_can_be_replayed_from_its_actions(self):
        settings = Settings(env="CartPole-v1", engine="gymnasium")
        straight, replayed = (Run(settings, mode=Mode.INTERPRETED) for _ in range(2))
        for _ in range(60):
            replayed.player.adapter.replay(999, [], [0])
            replayed.player.needs_replay = True
            assert straight.step() == replayed.step()
