"""Settings files: the presets in this folder, and users' own."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from qtui.errors import QtuiError, about_file, nearest
from qtui.text import decode, read_bytes

_FOLDER = Path(__file__).parent
_MAX_MEGABYTES = 1
_ABOUT_THE_FILE = ("description", "seeds", "by", "curves", "against", "variants")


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
    return {name: read_recipe(preset_path(name)) for name in preset_names()}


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
        curves, against = table.get("curves", []), table.get("against")
        curves = tuple(map(str, curves if isinstance(curves, list) else [curves]))
    settings = {key: value for key, value in table.items() if key not in _ABOUT_THE_FILE}
    for changes in (settings, *variants):
        _find_map_beside(path, changes)
    description = str(table.get("description", ""))
    return Recipe(settings, description, seeds, tuple(variants), table.get("by"), curves, against)


def _find_map_beside(path: Path, settings: dict[str, Any]) -> None:
    name = settings.get("map")
    if isinstance(name, str) and len(name) < 255 and "." in name and (path.parent / name).is_file():
        settings["map"] = path.parent / name
