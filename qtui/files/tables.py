"""Other people's Q-tables, recognised by their content."""

import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.arrays import Table
from qtui.errors import QtuiError, about_file
from qtui.files.pickles import array_from, read_pickle
from qtui.files.run_file import check_trusted
from qtui.files.table_text import parse_table
from qtui.presets import parse_toml
from qtui.settings import shared
from qtui.text import decode, read_bytes
from qtui.training.catalogue import WORLD_SETTINGS
from qtui.training.resolve import Settings
from qtui.worlds import World, installed_id, kind_of
from qtui.worlds.lake_map import NAMED_MAPS, parse_rows, spell

MAX_MEGABYTES = 128


class Imported(NamedTuple):
    settings: Settings
    q: Table
    notices: list[str]


def read_table(path: Path, choices: Mapping[str, Any], file_wins: bool = False) -> Imported:
    """A table, and the settings of its world: the one that it names, if any, under `choices`."""
    notices: list[str] = []
    with about_file(path):
        data = read_bytes(path, MAX_MEGABYTES)
        content, named = _content(data, choices.get("env"))
        if named and file_wins:
            choices = {name: value for name, value in choices.items() if name not in WORLD_SETTINGS}
        settings = world_settings(named, choices)
        if isinstance(content, str):
            content = parse_table(content, settings.world, notices.append)
        return Imported(settings, checked(content, settings.world), settings.notices + notices)


def world_settings(named: Mapping[str, Any], choices: Mapping[str, Any]) -> Settings:
    """What a file says of its world counts, unless the user has chosen another kind of world."""
    if named and "env" in choices:
        kinds = {kind_of(installed_id(source["env"])) for source in (named, choices)}
        named = named if len(kinds) == 1 else {}
    return Settings(**{**named, **choices})


def checked(array: NDArray[Any], world: World) -> Table:
    if array.dtype.kind not in "fiu":
        raise QtuiError(f"The table holds {array.dtype}, and not numbers.")
    by_axis = tuple(size for size in (*world.shape, len(world.actions)) if size > 1)
    if array.shape != world.table_shape and array.squeeze().shape != by_axis:
        cure = "If it is for another world, name that with --env or --map."
        if array.shape == world.table_shape[::-1]:
            cure = "It seems to be transposed: save it with a row for each state."
        raise QtuiError(
            f"The table has shape {array.shape}, and {world.title} needs {world.table_shape}. "
            + cure
        )
    table = np.array(array, np.float64, order="C").reshape(world.table_shape)
    if len(wrong := np.argwhere(~np.isfinite(table))):
        state, action = wrong[0]
        raise QtuiError(f"The cell of state {state}, action {action} is {table[state, action]}.")
    return table


def _content(data: bytes, trusted_env: str | None) -> tuple[NDArray[Any] | str, dict[str, Any]]:
    if data.startswith(np.lib.format.MAGIC_PREFIX):
        try:
            return np.load(io.BytesIO(data), allow_pickle=False), {}
        except Exception as error:
            raise QtuiError("This .npy is cut short, or holds objects and not numbers.") from error
    if data.startswith(b"PK\x03\x04"):
        raise QtuiError("This is a workbook or an archive. Save the table as CSV or .npy.")
    if not data.startswith((b"\x80", b"cnumpy", b"(dp", b"}q")) and not re.match(
        rb"c[\w.]+\n\w+\n", data
    ):
        return decode(data), {}
    value = read_pickle(data)
    if not isinstance(value, dict):
        return array_from(value), {}
    if "qtable" not in value:
        raise QtuiError("This pickle is a dict with no 'qtable' in it.")
    return array_from(value["qtable"]), _course_world(value, trusted_env)


def _course_world(model: dict[Any, Any], trusted_env: str | None) -> dict[str, Any]:
    """The Hugging Face course's layout. qtui adds what that has no place for, as TOML text."""
    if not isinstance(model.get("env_id"), str):
        return {}
    named: dict[str, Any] = {"env": model["env_id"]}
    if model.get("map_name") in NAMED_MAPS:
        named["map"] = model["map_name"]
    if model.get("slippery") is False:
        named["slippery"] = False
    if isinstance(own := model.get("qtui_world"), str):
        extra = parse_toml(own)
        named |= {name: value for name, value in extra.items() if name in WORLD_SETTINGS}
    named["env"] = shared.ENV.parse(named["env"])
    check_trusted(named["env"], trusted_env)
    if "map" in named and named["map"] not in NAMED_MAPS:
        named["map"] = spell(parse_rows(str(named["map"])))  # never the name of a file
    return named
