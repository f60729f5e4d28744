"""Settings files: the presets in this folder, and users' own."""

import os
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from qtui.errors import QtuiError, about_file, nearest
from qtui.planning.planner import PLANNERS, PlanningMethod
from qtui.text import decode, read_bytes
from qtui.worlds.data_file import is_data_file

_FOLDER = Path(__file__).parent
_MAX_MEGABYTES = 1
_PLANNING, _LEARNING = "Textbook: planning", "Textbook: learning"
_PUBLISHED, _COMPARISONS = "Published recipes", "Comparisons only"
_GROUPS = (_PLANNING, _LEARNING, _PUBLISHED, _COMPARISONS)


class Recipe(NamedTuple):
    """A settings file, not yet checked against the settings."""

    settings: dict[str, Any]
    description: str = ""
    seeds: int | None = None
    variants: tuple[dict[str, Any], ...] = ()
    """For a comparison: what each variant changes, and perhaps its `label`."""
    by: Any = None
    """For a comparison: the measure that it is judged by."""
    curves: tuple[str, ...] = ()
    against: str | None = None
    vary: tuple[tuple[str, Any], ...] = ()
    """For a comparison: settings, each with the values that are tried in every combination."""
    watch: str = ""
    """What the dashboard says to watch for."""
    planner: PlanningMethod | None = None
    """The one that the dashboard opens on."""

    @property
    def has_variants(self) -> bool:
        return bool(self.variants or self.vary)

    @property
    def is_a_run(self) -> bool:
        """Whether it can be trained alone. With variants, it can only if it has `watch`."""
        return bool(self.watch) or not self.has_variants

    @property
    def group(self) -> str:
        if self.planner:
            return _PLANNING
        if self.watch:
            return _LEARNING
        return _COMPARISONS if self.has_variants else _PUBLISHED


def preset_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def preset_path(name: str) -> Path:
    if name not in preset_names():
        raise QtuiError(
            f"There is no preset called {name!r}.{nearest(name, preset_names())} "
            "`qtui presets` lists them."
        )
    return _FOLDER / f"{name}.toml"


def read_presets() -> dict[str, Recipe]:
    """Group by group."""
    recipes = {name: read_recipe(preset_path(name)) for name in preset_names()}
    return dict(sorted(recipes.items(), key=lambda pair: _GROUPS.index(pair[1].group)))


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise QtuiError(
            f'This is not valid TOML: {error}. Write lines like alpha = 0.1 or map = "8x8".'
        ) from None


def read_recipe(path: Path) -> Recipe:
    with about_file(path):
        table = parse_toml(decode(read_bytes(path, _MAX_MEGABYTES)))
        seeds, variants = table.get("seeds"), table.get("variants", [])
        if not isinstance(variants, list) or not all(isinstance(v, dict) for v in variants):
            raise QtuiError("Each variant must be a [[variants]] table of settings.")
        if seeds is not None and type(seeds) is not int:
            raise QtuiError(f"seeds must be a whole number, not {seeds!r}.")
        curves = table.get("curves", [])
        curves = tuple(map(str, curves if isinstance(curves, list) else [curves]))
        if not isinstance(vary := table.get("vary", {}), dict):
            raise QtuiError("vary must be a [vary] table, with lines like alpha = [0.1, 0.5].")
        if (planner := table.get("planner")) not in (None, *PLANNERS):
            raise QtuiError(f"planner must be {' or '.join(PLANNERS)}, not {planner!r}.")
    settings = {key: value for key, value in table.items() if key not in Recipe._fields[1:]}
    for changes in (settings, *variants):
        _find_files_beside(path, changes)
    for key, values in vary.items():
        if isinstance(values, list):
            vary[key] = [_find_files_beside(path, {key: value})[key] for value in values]
    return Recipe(
        settings,
        description=str(table.get("description", "")),
        seeds=seeds,
        variants=tuple(variants),
        by=table.get("by"),
        curves=curves,
        against=table.get("against"),
        vary=tuple(vary.items()),
        watch=str(table.get("watch", "")),
        planner=planner and PlanningMethod(planner),
    )


def _find_files_beside(path: Path, settings: dict[str, Any]) -> dict[str, Any]:
    """A map or a process is looked for first in the folder of the settings file."""
    is_file = os.path.isfile  # pathlib's raises on a long name, and a map's rows may be one
    name = settings.get("map")
    if isinstance(name, str) and "." in name and is_file(path.parent / name):
        settings["map"] = path.parent / name
    name = settings.get("env")
    if isinstance(name, str) and is_data_file(name) and is_file(path.parent / name):
        settings["env"] = str(path.parent / name)
    return settings
