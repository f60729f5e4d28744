"""The agents, the worlds, and every setting that they declare. More can be added at any time."""

import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from qtui.agents import METHODS
from qtui.agents.base import Method
from qtui.config.presets import preset_names, preset_path, read_recipe
from qtui.errors import QtuiError, about_file, nearest
from qtui.planning.planner import PLANNERS, TOLERANCE
from qtui.settings import Setting, shared
from qtui.settings.shared import Group
from qtui.worlds import KINDS, World

AGENT = Setting(
    "agent",
    "q-learning",
    "The method that learns.",
    choices=METHODS.keys(),
    elsewhere=dict.fromkeys(PLANNERS, " For planning, use `qtui solve`, or p in the dashboard."),
    metavar="NAME",
)
OF_EVERY_WORLD: Group = (shared.MAX_STEPS, shared.ENV_ARG, shared.ENGINE)


def _merged(groups: Iterable[Group]) -> Group:
    return tuple(dict.fromkeys(setting for group in groups for setting in group))


GROUPS: dict[str, Group] = {}
SETTINGS: dict[str, Setting[Any]] = {}
WORLD_SETTINGS: list[str] = []


def register_agent(method: Method) -> None:
    METHODS[method.name] = method
    _gather()


def register_world(kind: type[World]) -> None:
    KINDS[kind.family] = kind
    _gather()


def _gather() -> None:
    """In place, so that whoever has imported these sees what is added."""
    of_worlds = _merged(kind.settings for kind in KINDS.values())
    GROUPS["World"] = shared.ENV, *of_worlds, shared.MASK, *OF_EVERY_WORLD
    GROUPS["Agent"] = AGENT, *_merged(method.settings for method in METHODS.values())
    GROUPS["Run"] = *shared.RUN, *shared.REPORT, TOLERANCE
    SETTINGS.update((setting.name, setting) for setting in _merged(GROUPS.values()))
    WORLD_SETTINGS[:] = (setting.name for setting in GROUPS["World"])
    AGENT.suggestions.update((name, method.summary) for name, method in METHODS.items())
    shared.ENV.suggestions.update(pair for kind in KINDS.values() for pair in kind.ids.items())


_gather()

_ALSO_KNOWN_AS = {
    "learning_rate": "alpha",
    "lr": "alpha",
    "discount": "gamma",
    "discount_factor": "gamma",
    "min_epsilon": "epsilon_min",
    "max_epsilon": "epsilon",
    "decay_rate": "epsilon_decay",
    "lambda": "trace_decay",
    "world": "env",
    "env_id": "env",
    "method": "agent",
}


def setting_called(key: str) -> Setting[Any]:
    name = key.strip().lstrip("-").lower().replace("-", "_")
    if name not in SETTINGS:
        hint = nearest(_ALSO_KNOWN_AS.get(name, name), SETTINGS)
        raise QtuiError(f"There is no setting called {key!r}.{hint}")
    return SETTINGS[name]


def parse_all(raw: Mapping[str, Any]) -> dict[str, Any]:
    """Checked values by name. A `preset` among them supplies what the others leave out."""
    rest = dict(raw)
    parsed = read_settings(preset_path(str(rest.pop("preset")))) if "preset" in rest else {}
    for key, value in rest.items():
        setting = setting_called(key)
        parsed[setting.name] = setting.parse(value)
    return parsed


def read_settings(path: Path) -> dict[str, Any]:
    recipe = read_recipe(path)
    if recipe.variants:
        is_a_preset = path.stem in preset_names() and path == preset_path(path.stem)
        source = f"--preset {path.stem}" if is_a_preset else f"--config {shlex.quote(str(path))}"
        raise QtuiError(f"{path.stem} lists variants to compare. Run: qtui compare {source}")
    with about_file(path):
        return parse_all(recipe.settings)


def merge_choices(
    preset: str | None = None, config: str | Path | None = None, **choices: Any
) -> dict[str, Any]:
    """Later sources override earlier ones."""
    chosen = parse_all({"preset": preset}) if preset else {}
    chosen |= read_settings(Path(config)) if config else {}
    return chosen | parse_all(choices)
