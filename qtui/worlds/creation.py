"""Makes a Gymnasium environment, and describes whatever its code raises."""

import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec, load_env_creator

from qtui.errors import QtuiError, WorldError
from qtui.worlds.old_gym import AnyApi
from qtui.worlds.seeding import GlobalStreams, seed_globals, share_global_stream


def make_env(spec: EnvSpec, max_steps: int, args: Mapping[str, Any]) -> gymnasium.Env[Any, Any]:
    with blamed_on(spec.id), warnings.catch_warnings(action="ignore"), GlobalStreams().in_place():
        seed_globals(0)  # so that a layout drawn at random is the same in training and in scoring
        spec = replace(spec, entry_point=_for_any_api(spec.entry_point))
        env = gymnasium.make(spec, max_episode_steps=max_steps, disable_env_checker=True, **args)
        share_global_stream(env)
        return env


def _for_any_api(entry_point: Any) -> Any:
    create = load_env_creator(entry_point) if isinstance(entry_point, str) else entry_point
    if create is None or getattr(create, "__module__", "").startswith("gymnasium.envs."):
        return entry_point
    is_a_class = isinstance(create, type) and not issubclass(create, gymnasium.Wrapper)
    return lambda **args: AnyApi(create(**args), is_a_class and _is_plain(args))


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, int | float | str)


@contextmanager
def blamed_on(env_id: str) -> Iterator[None]:
    """Whatever is raised inside becomes a `WorldError` that names the environment."""
    try:
        yield
    except QtuiError as error:
        raise WorldError(f"{env_id} failed: {error}.") from error
    except (Exception, SystemExit) as error:
        raise WorldError(f"{env_id} {describe_exception(error)}") from error


def describe_exception(error: BaseException) -> str:
    """What someone else's code raised, and where."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    cause = str(error).split(" was raised from the environment creator")[0]
    return f"raised {type(error).__name__}: {cause} ({Path(frame.filename).name}:{frame.lineno})"
