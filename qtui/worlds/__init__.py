"""The worlds, and how an environment's id finds one."""

from qtui.worlds.base import World
from qtui.worlds.blackjack import Blackjack
from qtui.worlds.cartpole import CartPole
from qtui.worlds.cliff import Cliff
from qtui.worlds.gym_world import GymWorld
from qtui.worlds.lake import Lake
from qtui.worlds.mountain_car import MountainCar
from qtui.worlds.registration import class_of, find_spec, installed_id
from qtui.worlds.taxi import Taxi

__all__ = ["KINDS", "World", "installed_id", "kind_of"]

KINDS: tuple[type[World], ...] = (Lake, Cliff, Taxi, Blackjack, CartPole, MountainCar, GymWorld)


def kind_of(env_id: str) -> type[World]:
    """By the class that it is registered on, whatever its name."""
    module, _, name = class_of(find_spec(env_id)).partition(":")
    known = {f"{kind.family}Env": kind for kind in KINDS}
    is_gymnasiums = module.startswith(("gymnasium.envs.toy_text", "gymnasium.envs.classic_control"))
    return known.get(name, GymWorld) if is_gymnasiums else GymWorld
