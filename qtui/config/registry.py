"""The agents, the worlds, and every setting that they declare."""

import dataclasses
import shlex
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from qtui.agents import METHODS
from qtui.agents.base import Method
from qtui.config.presets import Recipe, preset_names, preset_path, read_recipe
from qtui.errors import QtuiError, about_file, nearest
from qtui.planning.planner import PLANNERS, TOLERANCE
from qtui.settings import Setting, shared
from qtui.settings.given import FROM_PYTHON, Given
from qtui.settings.shared import Group
from qtui.worlds import KINDS
from qtui.worlds.registration import pinned


def _read_agent(raw: Any) -> str:
    if isinstance(raw, Given):
        return raw
    if not isinstance(raw, str | PathLike | int | float | None):
        return Given.of(raw)
    return str(raw).strip() if is_own(str(raw).strip()) else _BUILT_IN_AGENT.parse(raw)


_BUILT_IN_AGENT = Setting(
    "agent",
    "q-learning",
    "The method that learns, or FILE.py for your own.",
    choices=METHODS.keys(),
    elsewhere={
        name: f" Use `qtui solve --method {name}`, or p in the dashboard." for name in PLANNERS
    },
    metavar="NAME",
)
AGENT = dataclasses.replace(_BUILT_IN_AGENT, read=_read_agent, write=str)
OF_EVERY_WORLD: Group = (shared.MAX_STEPS, shared.ENV_ARG, shared.ENGINE)


def _merged(groups: Iterable[Group]) -> Group:
    return tuple(dict.fromkeys(setting for group in groups for setting in group))


_OF_SOME_WORLDS = _merged(kind.settings for kind in KINDS.values())
GROUPS: dict[str, Group] = {
    "World": (shared.ENV, *_OF_SOME_WORLDS, shared.MASK, *OF_EVERY_WORLD),
    "Agent": (AGENT, *_merged(method.settings for method in METHODS.values())),
    "Run": (*shared.RUN, *shared.REPORT, TOLERANCE),
}
WORLD_SETTINGS = [setting.name for setting in GROUPS["World"]]
BUILT_IN = {setting.name: setting for setting in _merged(GROUPS.values())}
SETTINGS = dict(BUILT_IN)
"""Also those that users' agents have declared so far."""
AGENT.suggestions.update((name, method.summary) for name, method in METHODS.items())
shared.ENV.suggestions.update(pair for kind in KINDS.values() for pair in kind.ids.items())


def is_own(agent: object) -> bool:
    """Whether it is the user's code, and not the name of a built-in agent."""
    return isinstance(agent, str) and (
        agent.lower().endswith(".py") or agent.startswith(FROM_PYTHON)
    )


def method_called(agent: str) -> Method:
    """Runs the user's file if it is one, and declares its settings."""
    if not is_own(agent):
        return METHODS[agent]
    from qtui.agents.own.load import method_of

    if not isinstance(given := pinned(agent), Given):
        raise QtuiError(f"{agent} was given in Python. Give it again, as Settings(agent=...).")
    method = method_of(given, _built_in_agent_setting)
    SETTINGS.update((each.name, each) for each in method.own if each.name not in BUILT_IN)
    return method


def _built_in_agent_setting(name: str) -> Setting[Any] | None:
    """The one that a user's agent means by this name. None if the name is free to declare."""
    setting = BUILT_IN.get(name)
    if name in _RESERVED_NAMES or (setting and setting not in GROUPS["Agent"][1:]):
        raise QtuiError(f"qtui has a {name} already. Give your agent's setting another name.")
    return setting


_RESERVED_NAMES = (
    "preset", "config", "save", "source", "csv", "json", "ascii", "help", "speed", "theme", "plot",
    "over", "trials", "jobs", "cluster", "curves_csv", "world", "method", "chosen", "notices",
    "flags", *Recipe._fields[1:],
)  # fmt: skip
"""A command's option, an attribute of `Settings`, or a key of a settings file."""
_ALSO_KNOWN_AS = {
    "learning_rate": "alpha",
    "lr": "alpha",
    "discount": "gamma",
    "discount_factor": "gamma",
    "min_epsilon": "epsilon_min",
    "max_epsilon": "epsilon",
    "decay_rate": "epsilon_decay",
    "lambda": "trace_decay",
    "n": "n_steps",
    "world": "env",
    "env_id": "env",
    "method": "agent",
}


def setting_called(key: str) -> Setting[Any]:
    name = _name_in(key)
    if name not in SETTINGS:
        hint = nearest(_ALSO_KNOWN_AS.get(name, name), SETTINGS)
        raise QtuiError(f"There is no setting called {key!r}.{hint}")
    return SETTINGS[name]


def _name_in(key: str) -> str:
    """The setting's name in a flag or a key. Capitals count only where a user's agent has them."""
    name = key.strip().lstrip("-").replace("-", "_")
    return name if name in SETTINGS or name.lower() not in SETTINGS else name.lower()


def parse_all(raw: Mapping[str, Any], agent_is_unread: bool = False) -> dict[str, Any]:
    """Checked values by name. A `preset` among them supplies what the others leave out.

    Names that an unread agent may yet declare are passed on as they are.
    """
    rest = dict(raw)
    parsed = read_settings(preset_path(str(rest.pop("preset")))) if "preset" in rest else {}
    for key, value in rest.items():
        if agent_is_unread and _name_in(key) not in BUILT_IN:
            parsed[_name_in(key)] = value
        else:
            setting = setting_called(key)
            parsed[setting.name] = setting.parse(value)
    return parsed


def names_own_agent(raw: Mapping[str, Any]) -> bool:
    agent = raw.get("agent", "")
    return is_own(str(agent).strip()) or not isinstance(agent, str | int | float | None)


def read_settings(path: Path, agent_is_unread: bool = False) -> dict[str, Any]:
    recipe = read_recipe(path)
    if not recipe.is_a_run:
        is_a_preset = path.stem in preset_names() and path == preset_path(path.stem)
        source = f"--preset {path.stem}" if is_a_preset else f"--config {shlex.quote(str(path))}"
        raise QtuiError(f"{path.stem} lists variants to compare. Run: qtui compare {source}")
    with about_file(path):
        return parse_all(recipe.settings, agent_is_unread or names_own_agent(recipe.settings))


def merge_choices(
    preset: str | None = None, config: str | Path | None = None, **choices: Any
) -> dict[str, Any]:
    """Later sources override earlier ones."""
    chosen = parse_all({"preset": preset}) if preset else {}
    chosen |= read_settings(Path(config), names_own_agent(choices)) if config else {}
    return chosen | parse_all(choices, names_own_agent(chosen) or names_own_agent(choices))
