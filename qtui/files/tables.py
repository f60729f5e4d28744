"""Other people's Q-tables and policies, recognised by their content."""

import re
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.arrays import Table
from qtui.config.presets import parse_toml
from qtui.config.registry import SETTINGS, WORLD_SETTINGS
from qtui.config.settings import Settings
from qtui.errors import QtuiError, about_file
from qtui.files.run_header import check_trusted
from qtui.files.table_checks import check_row_order, notice_on_edges, obeyed_mask
from qtui.files.table_containers import MAX_MEGABYTES, content_of, unwrapped
from qtui.files.table_keys import table_in_dict
from qtui.files.table_policy import policy_in_text
from qtui.files.table_shapes import as_array, buckets_shown, table_in_array
from qtui.files.table_text import parse_table
from qtui.text import counted, read_bytes
from qtui.worlds import World, installed_id, kind_of

STOCK_MAPS = [name for name in SETTINGS["map"].suggestions if ":" not in name]
_RANDOM = re.compile(r"random(:\d+)+")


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
    with about_file(path):
        return table_from(content_of(read_bytes(path, MAX_MEGABYTES)), choices, {}, file_wins)


def table_from(
    value: Any, choices: Mapping[str, Any], named: Mapping[str, Any] = {}, file_wins: bool = False
) -> Imported:
    """As `read_table`, for an array, a list or a dict, of a world that may be `named`."""
    content, holder, is_called_policy = unwrapped(value)
    is_ours = bool(named) or "qtui_world" in holder or _has_our_settings(holder)
    named = named or _world_named(holder, choices.get("env"))
    if named and file_wins:
        choices = {name: value for name, value in choices.items() if name not in WORLD_SETTINGS}
    gamma = (holder["settings"] if _has_our_settings(holder) else holder).get("gamma")
    if isinstance(gamma, Real) and not isinstance(gamma, bool) and 0 <= float(gamma) <= 1:
        choices = {"gamma": float(gamma), **choices}
    notices: list[str] = []
    settings, q, is_policy = _arranged(
        content, world_settings(named, choices), is_ours, file_wins, notices
    )
    if is_called_policy and not is_policy:
        is_policy, q = True, _most_likely(q, notices)
    if is_policy:
        notices += _notices_on_policy(q, settings.world)
    elif not is_ours:
        notices += check_row_order(q, settings.world)
        settings = _with_mask_shown(q, settings, notices)
    elif _has_our_settings(holder):
        q[np.isnan(q).all(axis=1)] = 0  # states that a plan knows nothing of
    if type(limit := holder.get("max_steps")) is int and 0 < limit < 1 << 63:
        notices += _notices_on_step_limit(limit, settings.world)
    has_map = SETTINGS["map"] in settings.in_effect
    is_assumed = bool(named) and has_map and not is_ours and "map" not in choices
    q = _finite(q, settings.world)
    return Imported(settings, q, settings.notices + notices, is_assumed, is_policy)


def _arranged(
    content: Any, settings: Settings, is_ours: bool, file_wins: bool, notices: list[str]
) -> tuple[Settings, Table, bool]:
    """The settings with any buckets that the table shows; the table; whether it is a policy."""
    world, chosen, is_labelled = settings.world, settings.chosen, is_ours
    if isinstance(content, str):
        if (policy := policy_in_text(content, world)) is None:
            content, is_labelled = parse_table(content, world, notices.append)
        else:
            content = policy
    if isinstance(content, list) and content and all(isinstance(r, Mapping) for r in content):
        content = dict(enumerate(content))
    if isinstance(content, Mapping):
        q, is_policy = table_in_dict(content, world, "buckets" in chosen, notices.append)
        has_own_edges = world.is_bucketed
    else:
        array = as_array(content)
        buckets = buckets_shown(array.shape, world)
        if buckets and buckets != world.shape and (file_wins or "buckets" not in chosen):
            settings = settings.replace(buckets=buckets)
        has_own_edges = world.is_bucketed and array.shape != world.table_shape
        # The notice on edges names the axes in order.
        is_labelled |= has_own_edges
        q, is_policy = table_in_array(array, settings.world, is_labelled, notices.append)
    if has_own_edges and not is_ours and not {"ranges", "rounding"} & {*chosen}:
        notices.append(notice_on_edges(settings))
    return settings, q, is_policy


def _most_likely(chances: Table, notices: list[str]) -> Table:
    if ((chances > 0).sum(axis=1) > 1).any():
        notices.append("This policy gives chances. Its likeliest action is taken in each state.")
    q: Table = np.eye(chances.shape[1])[chances.argmax(axis=1)]
    return np.where(np.isfinite(chances), q, chances)


def _notices_on_policy(q: Table, world: World) -> list[str]:
    notices = ["This is a policy with no values: its actions count as 1, and the others as 0."]
    if world.allowed is not None and (
        count := int(q[~world.allowed & world.playable[:, None]].sum())
    ):
        notices.append(
            f"The mask forbids its action in {counted(count, 'state')}, where the first allowed "
            "one is taken."
        )
    return notices


def _with_mask_shown(q: Table, settings: Settings, notices: list[str]) -> Settings:
    """The settings with the mask on, if the table shows that it was trained so."""
    world = settings.world
    if not world.may_mask or world.obeys_masks or "mask" in settings.chosen:
        return settings
    with_mask = settings.replace(mask=True)
    if not obeyed_mask(q, with_mask.world.allowed):
        return settings
    notices.append(
        "Every action that the mask forbids kept its first value, so only allowed ones are "
        "taken. To take any, set --no-mask."
    )
    return with_mask


def _notices_on_step_limit(limit: int, world: World) -> list[str]:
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


def checked_table(array: NDArray[Any], world: World) -> Table:
    """A copy with a row for each state, and only finite numbers."""
    return _finite(table_in_array(array, world, True, lambda notice: None)[0], world)


def _finite(table: Table, world: World) -> Table:
    """Cells that are never used may hold anything."""
    if world.allowed is not None:
        table[~world.allowed] = 0
    if not (is_finite := np.isfinite(table)).all():
        table[~is_finite & ~world.playable[:, None]] = 0
        if len(wrong := np.argwhere(~np.isfinite(table))):
            state, action = wrong[0]
            raise QtuiError(
                f"The cell of state {state}, action {action} is {table[state, action]}."
            )
    return table


def _has_our_settings(holder: Mapping[Any, Any]) -> bool:
    """As `--json` prints them."""
    own = holder.get("settings")
    return isinstance(own, dict) and isinstance(own.get("env"), str) and "states" in holder


def _world_named(holder: Mapping[Any, Any], env_from_user: str | None) -> dict[str, Any]:
    """By qtui's JSON, or the Hugging Face course's layout, to which qtui adds TOML text."""
    named: dict[str, Any] = {}
    own = holder["settings"] if _has_our_settings(holder) else {}
    if isinstance(holder.get("env_id"), str):
        named["env"] = holder["env_id"]
        if isinstance(name := holder.get("map_name"), str) and name in STOCK_MAPS:
            named["map"] = name
        if holder.get("slippery") is False:
            named["slippery"] = False
        if isinstance(text := holder.get("qtui_world"), str):
            own = parse_toml(text)
    named |= {name: value for name, value in own.items() if name in WORLD_SETTINGS}
    if named:
        named["env"] = check_trusted(named["env"], env_from_user)
    if (
        "map" in named
        and named["map"] not in STOCK_MAPS
        and not _RANDOM.fullmatch(str(named["map"]))
    ):
        named["map"] = [str(named["map"]), ""]  # as two lines, it is never the name of a file
    return named
