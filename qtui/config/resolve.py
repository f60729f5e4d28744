"""From what the user chose to a world, an agent and a value for every setting."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from qtui.agents import METHODS
from qtui.agents.base import Method
from qtui.config.registry import AGENT, OF_EVERY_WORLD, SETTINGS, parse_all
from qtui.planning.planner import TOLERANCE
from qtui.settings import Values, shared
from qtui.worlds import KINDS, World, installed_id, kind_of
from qtui.worlds.registration import is_built_in


class Resolved(NamedTuple):
    chosen: Mapping[str, Any]
    notices: list[str]
    world: World
    method: Method
    in_effect: shared.Group
    values: Mapping[str, Any]


def names_code(chosen: Mapping[str, Any]) -> bool:
    """Whether resolving these choices would import a module of the user's."""
    return ":" in chosen.get("env", "")


def resolve(choices: Mapping[str, Any]) -> Resolved:
    chosen, notices = dict(choices), []
    asked_for = chosen.get("env", shared.ENV.default)
    if (env := installed_id(asked_for)) != asked_for:
        chosen["env"] = env
        notices.append(f"Running {env}, the installed version of {asked_for}.")
    kind = kind_of(env)
    if (translated := kind.translate(chosen)) != chosen:
        chosen = parse_all(translated)
    method = METHODS[chosen.get("agent", AGENT.default)]
    plain = {name: setting.default for name, setting in SETTINGS.items()}
    wanted = plain | _defaults(kind, method, chosen) | chosen
    world = _world(kind, wanted)
    in_effect = _in_effect(world, method, wanted)
    values = plain | {setting.name: wanted[setting.name] for setting in in_effect}
    return Resolved(chosen, notices, world, method, in_effect, values)


def _defaults(kind: type[World], method: Method, chosen: dict[str, Any]) -> dict[str, Any]:
    registered = parse_all(kind.registered(chosen.get("env", shared.ENV.default)))
    defaults = {
        **kind.defaults(Values(registered | chosen)),
        **registered,
        **method.defaults,
        **method.defaults_by_world.get(kind.family, {}),
    }
    # Defaults are given for the exp schedule. Keep their pace under the other two.
    rate = defaults.get("epsilon_decay", shared.EPSILON_DECAY.default)
    paces = {"exp": rate, "multiply": round(math.exp(-rate), 8), "linear": rate / 2}
    return defaults | {"epsilon_decay": paces[chosen.get("epsilon_schedule", "exp")]}


def _in_effect(world: World, method: Method, wanted: Mapping[str, Any]) -> shared.Group:
    of_other_worlds = {each for kind in KINDS.values() for each in kind.shaping} - {*world.shaping}
    known = [shared.ENV, *world.settings, *OF_EVERY_WORLD, AGENT]
    known += [setting for setting in method.settings if setting not in of_other_worlds]
    known += [*shared.RUN, *shared.REPORT, *([TOLERANCE] if world.exact else [])]
    values = Values({setting.name: wanted[setting.name] for setting in known})
    return tuple(setting for setting in known if not setting.when or setting.when(values))


_worlds_in_use: WeakValueDictionary[Values, World] = WeakValueDictionary()


def _world(kind: type[World], wanted: Mapping[str, Any]) -> World:
    """Runs share a world, so that its table is read and solved once."""
    own = (shared.ENV, *kind.settings, *OF_EVERY_WORLD)
    values = Values({setting.name: wanted[setting.name] for setting in own})
    if world := _worlds_in_use.get(values):
        return _kept_a_while(world)
    world = kind(values)
    if values[shared.ENV_ARG]:
        world.make_env().close()  # so that a wrong argument is refused now
    if hasattr(world, "spec") and not is_built_in(world.spec):
        return world  # the user may edit it, and register it again
    return _kept_a_while(_worlds_in_use.setdefault(values, world))


@lru_cache(maxsize=4)
def _kept_a_while(world: World) -> World:
    """For a process that is given one run at a time."""
    return world
