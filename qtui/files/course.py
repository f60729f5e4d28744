"""A run in the layout of the Hugging Face course, whose code makes the world from `env_id`."""

import pickle
from typing import Any

import gymnasium
import numpy as np
import tomli_w
from gymnasium.envs.toy_text.frozen_lake import MAPS

from qtui.arrays import Table
from qtui.config.registry import WORLD_SETTINGS
from qtui.settings import shared
from qtui.settings.given import FROM_PYTHON
from qtui.training.run import Run
from qtui.worlds import World
from qtui.worlds.registered import RegisteredWorld
from qtui.worlds.registration import find_spec, is_file

CUSTOM_LAKE_ID = "CustomFrozenLake-v1"
"""Not registered, so that the course's code stops rather than play on the wrong lake."""
_LAKE_IDS = {"4x4": "FrozenLake-v1", "8x8": "FrozenLake8x8-v1"}
_HOW_TO_MAKE = 'gymnasium.make(**model["make_args"])'


class _PortableArray:
    """NumPy 2 pickles an array by way of a private module, which NumPy 1.25 does not have."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def __reduce__(self) -> tuple[Any, ...]:
        return np.ndarray, (0,), self.table.__reduce__()[2]


def course_pickle(run: Run) -> bytes:
    settings, world = run.settings, run.world
    own = {name: value for name, value in settings.as_dict().items() if name in WORLD_SETTINGS}
    env_id, args = _nearest_id(world)
    model = {
        "env_id": env_id,
        "max_steps": world.max_steps,
        "n_training_episodes": int(run.episodes),
        "n_eval_episodes": 100,
        "eval_seed": [],
        "learning_rate": settings[shared.ALPHA],
        "gamma": settings[shared.GAMMA],
        "max_epsilon": settings[shared.EPSILON],
        "min_epsilon": settings[shared.EPSILON_MIN],
        "decay_rate": settings[shared.EPSILON_DECAY],
        "qtable": _PortableArray(run.q),
        "make_args": {"id": env_id, **args, "max_episode_steps": world.max_steps},
    }
    if rows := _desc(world):
        name = _map_name(world)
        model |= {"map_name": name} if name else {"env_id": CUSTOM_LAKE_ID}
        model |= {} if settings[shared.SLIPPERY] else {"slippery": False}
        own["map"] = name or "/".join(rows) + "/"
    return pickle.dumps(model | {"qtui_world": tomli_w.dumps(own)}, protocol=4)


def course_notices(world: World) -> list[str]:
    """Where `gymnasium.make(model["env_id"])` and `qtable[observation]` are not enough."""
    if not isinstance(world, RegisteredWorld):
        return [f"Gymnasium has no id for {world.title}, so grade this file with qtui eval."]
    env_id, args = _nearest_id(world)
    with world.make_env() as env:
        space = env.observation_space
    limit = find_spec(world.env_id if env_id == world.env_id else env_id).max_episode_steps
    lacks = [f"{key}={value!r}" for key, value in args.items()]
    if limit and limit < world.max_steps:
        lacks.append(f"max_episode_steps={world.max_steps}")
    notices = []
    if _desc(world) and not _map_name(world):
        notices.append(
            f"No Gymnasium id names this lake, so the file's env_id, {CUSTOM_LAKE_ID}, is one "
            f"that gymnasium.make refuses. Use {_HOW_TO_MAKE}."
        )
    elif is_file(env_id) or env_id.startswith(FROM_PYTHON):
        notices.append(f"gymnasium.make does not know {env_id}: make the environment yourself.")
    elif lacks:
        notices.append(
            f"{env_id} alone is not this world: it also needs {', '.join(lacks)}. "
            f"Use {_HOW_TO_MAKE}."
        )
    if not (isinstance(space, gymnasium.spaces.Discrete) and space.start == 0):
        notices.append(
            f"The course's code takes an observation as a row number, and those of {env_id} "
            "are not. Grade this file with qtui eval."
        )
    return notices


def _nearest_id(world: World) -> tuple[str, dict[str, Any]]:
    """The id that says most about this world, and the arguments that it still needs."""
    given = world.make_args if isinstance(world, RegisteredWorld) else {}
    if world.family not in ("FrozenLake", "CliffWalking"):
        return str(world.env_id), dict(given)
    # A user's own id may hold arguments, and means nothing where it is not registered.
    args = {k: v for k, v in given.items() if k not in ("desc", "is_slippery")}
    if not _desc(world):
        return "CliffWalkingSlippery-v1" if given["is_slippery"] else "CliffWalking-v1", args
    args |= {} if given["is_slippery"] else {"is_slippery": False}
    if name := _map_name(world):
        return _LAKE_IDS[name], args
    return _LAKE_IDS["4x4"], args | {"desc": given["desc"]}


def _desc(world: World) -> list[str]:
    """A lake's rows, and nothing for any other world."""
    return list(getattr(world, "rows", ())) if world.family == "FrozenLake" else []


def _map_name(lake: World) -> str | None:
    return next((name for name, rows in MAPS.items() if rows == _desc(lake)), None)
