"""The worlds, one file each. A new one is a file with a `WORLD`, and its name in this list."""

from importlib import import_module

from qtui.worlds import registration
from qtui.worlds.base import World
from qtui.worlds.data_file import is_data_file
from qtui.worlds.registered import RegisteredWorld

__all__ = ["KINDS", "World", "installed_id", "kind_of"]

_FILES = (
    "lake",
    "cliff",
    "taxi",
    "blackjack",
    "cartpole",
    "mountain_car",
    "grid",
    "process",
    "textbook",
    "jumps",
    "car_rental",
    "gym_world",
)

KINDS: dict[str, type[World]] = {
    kind.family: kind for kind in (import_module(f"{__name__}.{file}").WORLD for file in _FILES)
}


def installed_id(env_id: str) -> str:
    """The id that `env_id` means here: a version that is gone gives the newest."""
    return env_id if _own_kind(env_id) else registration.installed_id(env_id)


def kind_of(env_id: str) -> type[World]:
    """Gymnasium's go by the class that they are registered on, whatever their name."""
    if kind := _own_kind(env_id):
        return kind
    module, _, name = registration.class_of(registration.find_spec(env_id)).partition(":")
    is_known = module.startswith(("gymnasium.envs.toy_text", "gymnasium.envs.classic_control"))
    return KINDS.get(name.removesuffix("Env") if is_known else "", KINDS["Gymnasium"])


def _own_kind(env_id: str) -> type[World] | None:
    """One that Gymnasium knows nothing of."""
    if is_data_file(env_id):
        return KINDS["Process"]
    own = (kind for kind in KINDS.values() if not issubclass(kind, RegisteredWorld))
    return next((kind for kind in own if env_id in kind.ids), None)
