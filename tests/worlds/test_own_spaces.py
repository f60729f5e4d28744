"""Users' observations, names, grids and masks."""

from enum import Enum

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

import qtui
from qtui import QtuiError, Run, Settings
from qtui.analysis.plane import plane_through, usual_axes
from qtui.jit import Mode
from qtui.training.fixed_policy import follow
from tests.envs import Corridor, Disguised


class Actions(Enum):
    RIGHT, UP, LEFT, DOWN = range(4)


class Field(gymnasium.Env):
    """A walk to a target. Places are (x, y), with y upward, 4 wide and 3 high."""

    action_space = spaces.Discrete(4)

    def __init__(self, is_dict=True):
        place = spaces.Box(0, np.array([3, 2]), dtype=int)
        self.is_dict = is_dict
        self.observation_space = spaces.Dict(agent=place, target=place) if is_dict else place

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.agent, self.target = np.array([0, 0]), np.array([3, self.np_random.integers(3)])
        return self.observe(), {}

    def step(self, action):
        self.agent = np.clip(self.agent + [(1, 0), (0, 1), (-1, 0), (0, -1)][action], 0, (3, 2))
        arrived = np.array_equal(self.agent, self.target)
        return self.observe(), float(arrived), arrived, False, {}

    def observe(self):
        return {"target": self.target, "agent": self.agent} if self.is_dict else self.agent


def world_of(env, **chosen):
    return Settings(env=env, **chosen).world


def with_names(length=6, **entry):
    return type("Named", (Corridor,), {"metadata": {"qtui": entry}})(length)


@pytest.mark.parametrize("is_dict", [True, False])
def test_right_is_drawn_to_the_right_and_up_above(is_dict):
    world = world_of(Field(is_dict))

    def tile(x, y):
        agent = np.array([x, y])
        state = world.encoder({"agent": agent, "target": np.array([3, 1])} if is_dict else agent)
        return plane_through(world, state, usual_axes(world)).find(state)

    assert [tile(0, 0), tile(1, 0), tile(0, 2)] == [(2, 0), (2, 1), (0, 0)]
    assert [action.glyph for action in world.actions] == list("→↑←↓")


def test_a_dict_names_its_axes_and_is_learned():
    run = Run(Settings(env=Field, max_steps=30)).train(1000)
    state = run.world.encoder({"agent": np.array([1, 0]), "target": np.array([3, 2])})
    assert run.world.state_name(state) == "agent y 0, agent x 1, target y 2, target x 3"
    assert run.score().value == pytest.approx(1)


LEAVES = st.sampled_from(
    [spaces.Discrete(3, start=-1), spaces.MultiDiscrete([2, 3]), spaces.Box(1, 2, (1,), int)]
)


def nested(inner):
    parts = st.lists(inner, min_size=1, max_size=2)
    return parts.map(spaces.Tuple) | parts.map(lambda p: spaces.Dict(dict(zip("ab", p))))  # noqa: B905


@given(st.recursive(LEAVES, nested, max_leaves=4))
def test_observations_share_a_state_only_if_they_are_equal(space):
    space.seed(0)
    world = world_of(lambda: Disguised(space, lambda _: space.sample()), engine="gymnasium")
    seen = [space.sample() for _ in range(30)] * 2
    pairs = {(spaces.flatten(space, each).tobytes(), world.encoder(each)) for each in seen}
    assert len(pairs) == len(dict(pairs)) == len({state for _, state in pairs})
    assert all(0 <= state < world.table_shape[0] for _, state in pairs)


@pytest.mark.parametrize(
    ("space", "show", "shape"),
    [
        (spaces.Box(0, 1, (40,)), lambda n: np.eye(40)[n], (40,)),
        (spaces.MultiBinary(6), lambda n: np.eye(6, dtype=np.int8)[n], (6,)),
        (spaces.Box(0, 1, (2, 3)), lambda n: np.eye(6)[n].reshape(2, 3), (2, 3)),
        (spaces.Box(0, 1, (5,)), lambda n: np.eye(6)[n, :5], (6,)),
        (spaces.Box(0, 1, (2,)), lambda n: np.array([n / 5, 1 - n / 5]), (10, 10)),
    ],
)
def test_one_hot_is_told_from_other_arrays(space, show, shape):
    run = Run(Settings(env=lambda: Disguised(space, show))).train(200)
    assert (run.world.shape, run.score().value) == (shape, 1)


def test_metadata_names_states_and_actions_and_shapes_a_grid():
    world = world_of(with_names(3, states=["low", "mid", "top"], actions=["wait", "climb"]))
    assert (world.state_name(1), world.actions[1].name) == ("mid", "climb")
    grid = world_of(with_names(grid=(2, 3)))
    assert grid.layout.is_grid and grid.describe(grid.encoder(5)) == "row 1, column 2"


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"states": ["a"]}, "1 states, and it has 6"),
        ({"actions": list("abc")}, "3 actions"),
        ({"grid": (2, 2)}, "not 6 states"),
        ({"shape": (2, 3)}, "unknown field `shape`"),
    ],
)
def test_wrong_metadata_is_refused(entry, cause):
    with pytest.raises(QtuiError, match=cause):
        world_of(with_names(**entry))


class Strict(Corridor):
    """Only right is allowed from odd places, and all else there raises."""

    def action_masks(self):
        return [self.place % 2 == 0, True]

    def step(self, action):
        assert self.action_masks()[action]
        return super().step(action)


@pytest.mark.parametrize("agent", ["q-learning", "sarsa", "dyna-q", "sweeping"])
def test_a_stepped_environments_masks_are_obeyed_and_saved(agent, tmp_path):
    settings = Settings(env=Strict, engine="gymnasium", agent=agent, max_steps=20)
    run = Run(settings, mode=Mode.COMPILED if agent == "q-learning" else Mode.INTERPRETED).train(30)
    assert run.allowed[:5, 0].tolist() == [True, False, True, False, True]
    run.save(tmp_path / "a.qtui")
    assert np.array_equal(qtui.load(tmp_path / "a.qtui", settings).allowed, run.allowed)


def test_a_forbidden_action_is_never_followed_or_steered():
    run = Run(Settings(env=Strict, engine="gymnasium"))
    player = follow(run.world, np.array([1, 0, 1, 0, 1, 0]), [0], run.mode)
    while not player.at.episode:
        player.advance(until_episode=1)
    assert player.at.steps == 5
    taken = run.step(1)
    with pytest.raises(QtuiError, match=r"At state 1, action 0 is forbidden\. Allowed: 1"):
        run.step(0)
    assert (run.last_step, run.step(1).step.next_state) == (taken, 2)


def test_a_failing_render_loses_only_the_text():
    class Drawn(Corridor):
        metadata = {"render_modes": ["ansi"]}  # noqa: RUF012

        def render(self):
            return f"{self.render_mode} {2 // (2 - self.place)}"

    run = Run(Settings(env=Drawn, engine="gymnasium"))
    assert [(run.step(1), run.agent_path.text)[1] for _ in range(3)] == ["ansi 2", "", "ansi -2"]
