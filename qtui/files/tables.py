"""Other people's Q-tables, recognised by their content."""

import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.arrays import Table
from qtui.config.presets import parse_toml
from qtui.config.registry import SETTINGS, WORLD_SETTINGS
from qtui.config.settings import Settings
from qtui.errors import QtuiError, about_file
from qtui.files.pickles import array_from, read_pickle
from qtui.files.run_file import check_trusted
from qtui.files.table_labels import axis_names
from qtui.files.table_text import parse_table
from qtui.text import decode, read_bytes
from qtui.worlds import World, installed_id, kind_of

MAX_MEGABYTES = 128
STOCK_MAPS = [name for name in SETTINGS["map"].suggestions if ":" not in name]


class Imported(NamedTuple):
    settings: Settings
    """Of the world that the table is for: with its buckets, and its mask, where it shows them."""
    q: Table
    notices: list[str]
    map_is_assumed: bool = False
    """The course's files name a stock lake even when they were trained on another."""
    is_policy: bool = False
    """Only actions were given, so `q` is 1 for each of them and 0 elsewhere."""

    def notices_on(self, score: float) -> list[str]:
        """What to add once the table has been scored."""
        if score != 0 or not self.map_is_assumed:
            return []
        return [
            "This table never reaches the goal. The course's files do not record a custom lake: "
            "if it was trained on one, give that to qtui eval with --map."
        ]


def read_table(path: Path, choices: Mapping[str, Any], file_wins: bool = False) -> Imported:
    """A table, and the settings of its world: the one that it names, if any, under `choices`."""
    notices: list[str] = []
    with about_file(path):
        data = read_bytes(path, MAX_MEGABYTES)
        content, model = _content(data)
        named = _course_world(model, choices.get("env"))
        if named and file_wins:
            choices = {name: value for name, value in choices.items() if name not in WORLD_SETTINGS}
        settings = world_settings(named, choices)
        world, is_ours = settings.world, "qtui_world" in model
        is_labelled = is_ours
        if isinstance(content, str):
            content, is_labelled = parse_table(content, world, notices.append)
        q = checked(content, world)
    if not is_labelled:
        notices += _axes_taken(content.shape, world)
    if type(limit := model.get("max_steps")) is int and 0 < limit < 1 << 63:
        notices += _step_limit_taken(limit, world)
    has_map = SETTINGS["map"] in settings.in_effect
    is_assumed = bool(named) and has_map and not is_ours and "map" not in choices
    return Imported(settings, q, settings.notices + notices, is_assumed)


def table_from(value: Any, choices: Mapping[str, Any], named: Mapping[str, Any] = {}) -> Imported:
    """As `read_table`, for an array, a list or a dict, of a world that may be `named`."""
    settings = world_settings(named, choices)
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise QtuiError("The table's rows are not all of one length.") from error
    if not array.ndim:
        raise QtuiError(f"A table is an array, a run or a path, not {type(value).__name__}.")
    return Imported(settings, checked(array, settings.world), [])


def _axes_taken(shape: tuple[int, ...], world: World) -> list[str]:
    """Axes of one length could be swapped, and the shape would not show it."""
    sizes = [size for size in shape if size > 1]
    if len(set(sizes)) == len(sizes):
        return []
    axes = [axis for axis, size in enumerate(world.shape) if size > 1]
    names = "state" if shape == world.table_shape else axis_names(world, axes)
    return [f"The axes of this {'x'.join(map(str, sizes))} table are taken as ({names}, action)."]


def _step_limit_taken(limit: int, world: World) -> list[str]:
    if limit == world.max_steps:
        return []
    return [
        f"The file's step limit is {limit:,}, and {world.max_steps:,} is used. "
        f"For the file's, set --max-steps {limit}."
    ]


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
    if world.allowed is not None:
        table[~world.allowed] = 0
    if len(wrong := np.argwhere(~np.isfinite(table))):
        state, action = wrong[0]
        raise QtuiError(f"The cell of state {state}, action {action} is {table[state, action]}.")
    return table


def _content(data: bytes) -> tuple[NDArray[Any] | str, dict[Any, Any]]:
    """The table, and the dict that held it, if one did."""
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
    return array_from(value["qtable"]), value


def _course_world(model: dict[Any, Any], env_from_user: str | None) -> dict[str, Any]:
    """The Hugging Face course's layout. qtui adds what that has no place for, as TOML text."""
    if not isinstance(model.get("env_id"), str):
        return {}
    named: dict[str, Any] = {"env": model["env_id"]}
    if model.get("map_name") in STOCK_MAPS:
        named["map"] = model["map_name"]
    if model.get("slippery") is False:
        named["slippery"] = False
    if isinstance(own := model.get("qtui_world"), str):
        extra = parse_toml(own)
        named |= {name: value for name, value in extra.items() if name in WORLD_SETTINGS}
    named["env"] = check_trusted(named["env"], env_from_user)
    if "map" in named and named["map"] not in STOCK_MAPS:
        named["map"] = [str(named["map"]), ""]  # as two lines, it is never the name of a file
    return named
