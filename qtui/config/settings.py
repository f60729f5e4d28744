"""From what the user chose to a value for every setting."""

import math
import shlex
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from qtui.agents import METHODS
from qtui.config.registry import (
    AGENT,
    GROUPS,
    OF_EVERY_WORLD,
    SETTINGS,
    merge_choices,
    parse_all,
)
from qtui.planning.planner import TOLERANCE
from qtui.settings import Setting, Values, shared
from qtui.worlds import World, installed_id, kind_of
from qtui.worlds.gym_world import GymWorld
from qtui.worlds.registration import find_spec, is_built_in


class Settings(Values):
    """Everything that decides a run. Immutable, and checked when made.

    Later sources override earlier ones: the defaults of the world and the agent, `preset`,
    the TOML file `config`, and keywords. Bad input raises `QtuiError`.
    """

    def __init__(
        self, *, preset: str | None = None, config: str | Path | None = None, **choices: Any
    ) -> None:
        chosen = merge_choices(preset, config, **choices)
        self.notices = list(getattr(chosen.get("map"), "notes", ()))
        """What the user should know about how their choices were taken."""

        if "map" in chosen:
            chosen["map"] = str(chosen["map"])  # without its notes, so that they are given once
        asked_for = chosen.get("env", shared.ENV.default)
        env = installed_id(asked_for)
        if env != asked_for:
            chosen["env"] = env
            self.notices.append(f"Running {env}, the installed version of {asked_for}.")
        kind = kind_of(env)
        translated = kind.translate(chosen)
        self.chosen: Mapping[str, Any] = chosen if translated == chosen else parse_all(translated)
        """What the user chose, as opposed to what follows from it."""
        self.method = METHODS[self.chosen.get("agent", AGENT.default)]

        plain = {name: setting.default for name, setting in SETTINGS.items()}
        wanted = {**plain, **self._defaults(kind), **self.chosen}
        self.world = _world(kind, wanted)
        self.in_effect = self._in_effect(wanted)
        """The settings that matter to this world and this agent."""
        super().__init__(plain | {setting.name: wanted[setting.name] for setting in self.in_effect})
        self.ignored = [
            SETTINGS[name] for name in self.chosen if SETTINGS[name] not in self.in_effect
        ]

    def replace(self, **changes: Any) -> "Settings":
        """The same choices but for these. None goes back to the default."""
        kept = {**self.chosen, **changes}
        return Settings(**{name: value for name, value in kept.items() if value is not None})

    def as_dict(self) -> dict[str, Any]:
        """In a form that JSON and TOML can hold, and that reads back the same."""
        return {setting.name: setting.write(self[setting]) for setting in self.in_effect}

    def differences(self, other: "Settings") -> list[Setting[Any]]:
        return [setting for setting in SETTINGS.values() if self[setting] != other[setting]]

    def is_live(self, setting: Setting[Any]) -> bool:
        return setting.live and setting not in self.method.fixed

    def fixed_differences(self, other: "Settings") -> list[Setting[Any]]:
        """Those that it takes a new run to change."""
        return [setting for setting in self.differences(other) if not self.is_live(setting)]

    def flags(self, without: tuple[str, ...] = ()) -> str:
        """The choices as they would be typed in a shell."""
        words: list[str] = []
        for setting in self.in_effect:
            if setting.name in self.chosen and setting.name not in without:
                words += _flag(setting, self[setting])
        return shlex.join(words)

    def why_ignored(self, setting: Setting[Any]) -> str:
        if setting in (*self.method.settings, *self.world.settings):
            return f"{setting.key} has no effect with these settings."
        of_the_agent = setting in GROUPS["Agent"]
        return f"{self.method.name if of_the_agent else self.world.title} ignores {setting.key}."

    def __repr__(self) -> str:
        return f"Settings({', '.join(f'{name}={value!r}' for name, value in self.chosen.items())})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (dict(self.chosen),)

    def _defaults(self, kind: type[World]) -> dict[str, Any]:
        registered = parse_all(kind.registered(self.chosen.get("env", shared.ENV.default)))
        if "map" in registered:
            registered["map"] = str(registered["map"])
        defaults = {
            **kind.defaults(Values(registered | dict(self.chosen))),
            **registered,
            **self.method.defaults,
            **self.method.defaults_by_world.get(kind.family, {}),
        }
        # Defaults are given for the exp schedule. Keep their pace under the other two.
        rate = defaults.get("epsilon_decay", shared.EPSILON_DECAY.default)
        paces = {"exp": rate, "multiply": round(math.exp(-rate), 8), "linear": rate / 2}
        return defaults | {"epsilon_decay": paces[self.chosen.get("epsilon_schedule", "exp")]}

    def _in_effect(self, wanted: Mapping[str, Any]) -> shared.Group:
        known = [shared.ENV, *self.world.settings, *OF_EVERY_WORLD, AGENT, *self.method.settings]
        known += [*shared.RUN, *shared.REPORT, *([TOLERANCE] if self.world.exact else [])]
        if not self.world.has_holes:
            known = [setting for setting in known if setting is not shared.HOLE_PENALTY]
        values = Values({setting.name: wanted[setting.name] for setting in known})
        return tuple(setting for setting in known if not setting.when or setting.when(values))


def _rebuild(chosen: dict[str, Any]) -> Settings:
    return Settings(**chosen)


def _world(kind: type[World], wanted: Mapping[str, Any]) -> World:
    """Runs share a world, so that its table is read and solved once."""
    own = (shared.ENV, *kind.settings, *OF_EVERY_WORLD)
    values = Values({setting.name: wanted[setting.name] for setting in own})
    # A user's environment may have been edited and registered again.
    is_fixed = kind is not GymWorld and is_built_in(find_spec(values[shared.ENV]))
    return _shared_world(values) if is_fixed else _new_world(kind, values)


def _new_world(kind: type[World], values: Values) -> World:
    world = kind(values)
    if values[shared.ENV_ARG]:
        world.make_env().close()  # so that a wrong argument is refused now
    return world


_worlds_in_use: WeakValueDictionary[Values, World] = WeakValueDictionary()


@lru_cache(maxsize=4)  # and the last few that were, for a process that is given one run at a time
def _shared_world(values: Values) -> World:
    world = _worlds_in_use.get(values) or _new_world(kind_of(values[shared.ENV]), values)
    return _worlds_in_use.setdefault(values, world)


def _flag(setting: Setting[Any], value: Any) -> list[str]:
    if isinstance(value, bool):
        return [f"--{setting.key}" if value else f"--no-{setting.key}"]
    if isinstance(value, Mapping):
        return [
            word for key, item in value.items() for word in (f"--{setting.key}", f"{key}={item!r}")
        ]
    return [f"--{setting.key}", setting.show(value)]
