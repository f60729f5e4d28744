"""From what the user chose to a world, an agent and a value for every setting."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from qtui.agents.base import Method
from qtui.config.registry import (
    AGENT,
    BUILT_IN,
    OF_EVERY_WORLD,
    SETTINGS,
    is_own,
    method_called,
    parse_all,
)
from qtui.config.scaled import scaled_defaults
from qtui.planning.planner import TOLERANCE
from qtui.settings import Values, shared
from qtui.worlds import KINDS, World, installed_id, kind_of, registration
from qtui.worlds.registered import RegisteredWorld


class Resolved(NamedTuple):
    chosen: Mapping[str, Any]
    notices: list[str]
    world: World
    method: Method
    in_effect: shared.Group
    unscaled: Mapping[str, Any]

    def values(self) -> Mapping[str, Any]:
        """A user's world may have to be read for these."""
        if not (self.world.scales_defaults and self.world.exact):
            return self.unscaled
        scaled = _paced(scaled_defaults(self.world, self.method), self.chosen)
        names = {setting.name for setting in self.in_effect} - {*self.chosen}
        return {
            **self.unscaled,
            **{k: SETTINGS[k].parse(v) for k, v in scaled.items() if k in names},
        }


def names_code(chosen: Mapping[str, Any]) -> bool:
    """Whether resolving these choices would import a module of the user's."""
    return registration.names_code(chosen.get("env", "")) or is_own(chosen.get("agent"))


def resolve(choices: Mapping[str, Any]) -> Resolved:
    chosen, notices = dict(choices), []
    if "agent" in chosen:
        chosen["agent"] = registration.pinned(chosen["agent"])
    method = method_called(chosen.get("agent", AGENT.default))
    chosen |= parse_all({name: value for name, value in chosen.items() if name not in BUILT_IN})
    asked_for = chosen.get("env", shared.ENV.default)
    if (env := installed_id(asked_for)) != asked_for:
        chosen["env"] = env
        notices.append(f"Running {env}, the installed version of {asked_for}.")
    if "env" in chosen:
        chosen["env"] = env = registration.pinned(env)
    notices += registration.notices_on(env)
    kind = kind_of(env)
    if (translated := kind.translate(chosen)) != chosen:
        chosen = parse_all(translated)
    plain = {name: setting.default for name, setting in BUILT_IN.items()}
    wanted = _defaults(plain, kind, method, chosen) | chosen
    world = _world(kind, wanted)
    notices += world.notices
    in_effect = _in_effect(world, method, wanted)
    values = plain | {setting.name: wanted[setting.name] for setting in in_effect}
    return Resolved(chosen, notices, world, method, in_effect, values)


def _defaults(
    plain: dict[str, Any], kind: type[World], method: Method, chosen: dict[str, Any]
) -> dict[str, Any]:
    """From the most general to the most particular."""
    registered = parse_all(kind.registered(chosen.get("env", shared.ENV.default)))
    defaults = {
        **plain,
        **{each.name: each.default for each in method.own},
        **kind.defaults(Values(registered | chosen)),
        **registered,
        **method.defaults,
        **method.defaults_by_world.get(kind.family, {}),
    }
    if by_size := method.defaults_by_size.get(kind.family):
        defaults |= by_size(_world(kind, defaults | chosen).table_shape[0])
    return _paced(defaults, chosen)


def _paced(defaults: dict[str, Any], chosen: Mapping[str, Any]) -> dict[str, Any]:
    """Defaults are given for the exp schedule. Keep their pace under the other two."""
    rate = defaults.get("epsilon_decay", shared.EPSILON_DECAY.default)
    paces = {"exp": rate, "multiply": round(math.exp(-rate), 8), "linear": rate / 2}
    return defaults | {"epsilon_decay": paces[chosen.get("epsilon_schedule", "exp")]}


def _in_effect(world: World, method: Method, wanted: Mapping[str, Any]) -> shared.Group:
    of_other_worlds = {each for kind in KINDS.values() for each in kind.shaping} - {*world.shaping}
    known = [shared.ENV, *world.settings, *[shared.MASK] * world.may_mask, *OF_EVERY_WORLD, AGENT]
    known = [s for s in known if s is not shared.ENV_ARG or isinstance(world, RegisteredWorld)]
    known += [setting for setting in method.settings if setting not in of_other_worlds]
    known += [*shared.RUN, *shared.REPORT, TOLERANCE]
    values = Values({setting.name: wanted[setting.name] for setting in known})
    return tuple(each for each in known if each in method.own or not each.when or each.when(values))


_worlds_in_use: WeakValueDictionary[tuple[Values, int], World] = WeakValueDictionary()


def _world(kind: type[World], wanted: Mapping[str, Any]) -> World:
    """Runs share a world, so that its table is read and solved once."""
    own = (shared.ENV, *kind.settings, shared.MASK, *OF_EVERY_WORLD)
    values = Values({setting.name: wanted[setting.name] for setting in own})
    # The user may edit an environment and register it again. A world keeps its registration alive.
    key = (
        values,
        id(registration.find_spec(values[shared.ENV])) if issubclass(kind, RegisteredWorld) else 0,
    )
    if not (world := _worlds_in_use.get(key)):
        world = kind(values)
        if values[shared.ENV_ARG] and isinstance(world, RegisteredWorld):
            world.make_env().close()  # so that a wrong argument is refused now
    return _kept_a_while(_worlds_in_use.setdefault(key, world))


@lru_cache(maxsize=4)
def _kept_a_while(world: World) -> World:
    """For a process that is given one run at a time."""
    return world
