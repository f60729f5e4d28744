"""Finds the Gymnasium registration that an id means."""

import importlib
import inspect
import sys
from functools import cache
from pathlib import Path

import gymnasium
from gymnasium.envs.registration import EnvSpec

from qtui.errors import QtuiError, nearest
from qtui.worlds.adapter import describe_exception

_AT_START = dict(gymnasium.registry)
_registered_by: dict[str, dict[str, EnvSpec]] = {}
"""Two modules may use one id, and Gymnasium keeps only the later."""


def is_built_in(spec: EnvSpec) -> bool:
    """Whether Gymnasium itself made this registration."""
    return _AT_START.get(spec.id) is spec and f'"{spec.id}"' in _gymnasiums_list()


def find_spec(env_id: str) -> EnvSpec:
    """Imports the `module:` that the id names. A version that is gone gives the newest."""
    module, _, name = env_id.rpartition(":")
    specs = _specs_of(module) if module else gymnasium.registry
    if name in specs:
        return specs[name]
    wanted = _unversioned(name).lower()
    if versions := [spec for key, spec in specs.items() if _unversioned(key).lower() == wanted]:
        return max(versions, key=lambda spec: (is_built_in(spec), spec.version or 0))
    if module:
        raise QtuiError(
            f"{module} does not register {name!r} with Gymnasium.{nearest(name, specs)} "
            "It must call gymnasium.register; old Gym's register does not count."
        )
    raise QtuiError(
        f"There is no environment called {name!r}.{nearest(name, specs)} "
        "For your own, use module:Id."
    )


def installed_id(env_id: str) -> str:
    module, colon, _ = env_id.rpartition(":")
    return f"{module}{colon}{find_spec(env_id).id}"


def class_of(spec: EnvSpec) -> str:
    """As `module:Class`; or nothing, if wrappers or a function may make something else of it."""
    made_by = spec.entry_point
    if isinstance(made_by, type):
        made_by = f"{made_by.__module__}:{made_by.__name__}"
    return made_by if isinstance(made_by, str) and not spec.additional_wrappers else ""


@cache
def _gymnasiums_list() -> str:
    return inspect.getsource(gymnasium.envs)


def _unversioned(env_id: str) -> str:
    name, _, version = env_id.rpartition("-v")
    return name if name and version.isdigit() else env_id


def _specs_of(module: str) -> dict[str, EnvSpec]:
    """Never Gymnasium's own."""
    before = dict(gymnasium.registry)
    _import_users_module(module)
    now = {key: spec for key, spec in gymnasium.registry.items() if not is_built_in(spec)}
    if added := {key: spec for key, spec in now.items() if before.get(key) is not spec}:
        _registered_by[module] = added
    # What no import of ours has registered may be this module's, imported or reloaded by the user.
    claimed = {id(spec) for specs in _registered_by.values() for spec in specs.values()}
    own = _registered_by.get(module, {})
    unclaimed = {key: spec for key, spec in now.items() if id(spec) not in claimed}
    return now | own | unclaimed


def _import_users_module(module: str) -> None:
    # `python` looks for modules in the current folder, and users expect the same of `qtui`.
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    try:
        importlib.import_module(module)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and error.name == module.split(".")[0]:
            raise QtuiError(
                f"There is no module {module!r}. Run qtui in its folder, and leave out the .py."
            ) from error
        raise QtuiError(f"Importing {module} {describe_exception(error)}") from error
