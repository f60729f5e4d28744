"""The worlds, and how an environment's id finds one."""

import importlib
import sys
from pathlib import Path

import gymnasium

from qtui.errors import QtuiError, nearest
from qtui.worlds.adapter import describe_exception
from qtui.worlds.base import World
from qtui.worlds.blackjack import Blackjack
from qtui.worlds.cartpole import CartPole
from qtui.worlds.cliff import Cliff
from qtui.worlds.foreign import Foreign
from qtui.worlds.lake import Lake
from qtui.worlds.mountain_car import MountainCar
from qtui.worlds.taxi import Taxi

__all__ = ["KINDS", "World", "installed_id", "kind_of"]

KINDS: tuple[type[World], ...] = (Lake, Cliff, Taxi, Blackjack, CartPole, MountainCar, Foreign)
_BY_NAME = {kind.family: kind for kind in KINDS} | {
    "FrozenLake8x8": Lake,
    "CliffWalkingSlippery": Cliff,
}


def installed_id(env_id: str) -> str:
    """The id of the installed environment that `env_id` means. Imports the `module:` it names."""
    module, colon, name = env_id.rpartition(":")
    if module:
        _import_users_module(module)
    if name not in gymnasium.registry:
        wanted = _unversioned(name).lower()
        versions = [known for known in gymnasium.registry if _unversioned(known).lower() == wanted]
        if not versions:
            raise QtuiError(
                f"There is no environment called {name!r}.{nearest(name, gymnasium.registry)} "
                "For your own, use module:Id."
            )
        name = max(versions, key=lambda known: gymnasium.registry[known].version or 0)
    return f"{module}{colon}{name}" if module else name


def kind_of(env_id: str) -> type[World]:
    """The kind of world for an installed id. Only Gymnasium's own have twins."""
    spec = gymnasium.registry[env_id.rpartition(":")[2]]
    if str(spec.entry_point).startswith("gymnasium.envs.") and not spec.namespace:
        return _BY_NAME.get(spec.name, Foreign)
    return Foreign


def _unversioned(env_id: str) -> str:
    name, _, version = env_id.rpartition("-v")
    return name if name and version.isdigit() else env_id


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
