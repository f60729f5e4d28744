"""What every agent and every world must do. Both lists come from the registry."""

import numpy as np
import pytest

from qtui import Run, Settings
from qtui.agents import METHODS
from qtui.jit import Mode
from qtui.slices import finish
from qtui.training.scoring import rolling_out
from qtui.worlds import KINDS

# Uncompiled, one sweep of car rental's two million outcomes takes seconds. It has tests of its own.
IDS = [env for kind in KINDS.values() for env in kind.ids if env != "CarRental"]
WORLDS = {env: {"env": env} for env in IDS} | {
    "through Gymnasium": {"engine": "gymnasium"},
    "a user's": {"env": "tests.envs:Corridor-v0"},
}
every_world = pytest.mark.parametrize("world", WORLDS)
every_agent = pytest.mark.parametrize("agent", METHODS)


def parts(value):
    """The value, and all that is nested in it."""
    yield value
    if isinstance(value, tuple):
        for part in value:
            yield from parts(part)


def assert_same(run, other):
    assert run.player.at == other.player.at
    assert np.array_equal(run.recent(), other.recent())
    for mine, theirs in zip(parts(run.player.agent), parts(other.player.agent), strict=True):
        assert isinstance(mine, tuple) or np.array_equal(mine, theirs)


def play(run, episodes):
    while run.episodes < episodes:
        run.advance(until_episode=episodes)
    return run


def step_through(run, episodes):
    while run.episodes < episodes:
        run.step()
    return run


@every_agent
@every_world
@pytest.mark.usefixtures("uncompiled_loop")
def test_every_agent_plays_every_world(agent, world):
    settings = Settings(agent=agent, max_steps=20, **WORLDS[world])
    run = play(Run(settings), 4)

    assert run.q.shape == run.world.table_shape
    assert np.isfinite(run.q).all()
    assert run.steps == run.visits.sum() == run.recent()[:, 1].sum() <= 4 * 20
    assert not run.visits[~run.world.playable].any()
    if settings.method.holds == "probabilities":
        assert run.q.min() >= 0 and run.q.sum(axis=1) == pytest.approx(1)
    for part in parts(run.player.agent):
        assert not hasattr(part, "is_sound") or part.is_sound(run.q.shape)
    assert_same(run, step_through(Run(settings), 4))


@every_agent
def test_one_seed_gives_one_table_however_it_is_run(agent):
    settings = Settings(agent=agent, map="SFF/FHF/FFG", max_steps=20, seed=5)
    flat_out = Run(settings, mode=Mode.COMPILED).train(40)
    assert not np.array_equal(flat_out.q, Run(settings).q)

    assert_same(flat_out, step_through(Run(settings, mode=Mode.COMPILED), 40))
    assert_same(flat_out, play(Run(settings, mode=Mode.INTERPRETED), 40))

    paused = Run(settings)
    for episodes in (1, 7, 8, 30):
        paused.train(episodes).step()
        paused.score()
    assert_same(flat_out, paused.train(40))
    assert paused.curve.values == flat_out.curve.values

    assert not np.array_equal(flat_out.q, Run(settings.replace(seed=6)).train(40).q)


@every_world
def test_compiling_changes_no_world(world):
    settings = Settings(max_steps=100, **WORLDS[world])
    compiled, interpreted = (Run(settings, mode=mode) for mode in (Mode.COMPILED, Mode.INTERPRETED))
    assert_same(play(compiled, 15), play(interpreted, 15))
    assert compiled.player.is_compiled and not interpreted.player.is_compiled


@every_agent
@every_world
def test_no_default_depends_on_the_episodes(agent, world):
    short, long = (Settings(agent=agent, episodes=n, **WORLDS[world]) for n in (10, 10**6))
    assert [setting.name for setting in short.differences(long)] == ["episodes"]


@every_agent
def test_a_setting_changed_before_the_first_step_is_as_good_as_chosen(agent):
    settings = Settings(agent=agent, map="SFF/FHF/FFG")
    changes = {
        setting.name: settings[setting] // 2 if setting.kind is int else settings[setting] / 2
        for setting in settings.method.settings
        if setting.live and setting.kind in (int, float)
    }
    changed = Run(settings)
    changed.change(**changes)
    assert_same(changed.train(30), Run(settings.replace(**changes)).train(30))


@every_world
def test_a_world_describes_itself(world):
    world = Settings(**WORLDS[world]).world
    states, actions = world.table_shape
    assert world.title and world.playable.any() and actions == len({a.name for a in world.actions})
    assert len({world.describe(state) for state in range(states)}) == states
    with world.make_env() as env:
        assert env.action_space.n == actions and world.playable[world.encoder(env.reset(seed=0)[0])]
    if world.exact:
        sums = np.add.reduceat(world.model.chance, world.model.first[:-1])
        assert sums == pytest.approx(1) and world.model.start_chances.sum() == pytest.approx(1)


@every_world
@pytest.mark.usefixtures("uncompiled_loop")
def test_an_exact_score_is_what_the_environment_pays(world):
    run = Run(Settings(max_steps=15, **WORLDS[world])).train(200)
    earned = finish(rolling_out(run.world, run.policy, 300, 1, run.mode, in_gymnasium=True))
    score = run.score()
    assert earned.mean() == pytest.approx(
        score.value, abs=4 * earned.std() / 300**0.5 + 2 * score.margin + 0.02
    )
