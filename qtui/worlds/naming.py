"""What an environment calls its states and actions. docs/worlds.md has the `metadata` entry."""

import sys
from collections.abc import Mapping
from enum import EnumType
from typing import Any

import msgspec

from qtui.errors import QtuiError


class Names(msgspec.Struct, forbid_unknown_fields=True):
    states: list[str] = []
    actions: list[str] = []
    axes: list[str] = []
    grid: tuple[int, int] | None = None


def names_in(env_id: str, env: Any) -> Names:
    metadata = getattr(env.unwrapped, "metadata", None)
    entry = metadata.get("qtui", {}) if isinstance(metadata, Mapping) else {}
    try:
        names = msgspec.convert(msgspec.to_builtins(entry, enc_hook=_plain), Names)
    except (msgspec.ValidationError, TypeError, AttributeError) as error:
        raise QtuiError(
            f'The metadata["qtui"] of {env_id} is wrong: {error}. '
            "It may hold lists of names (states, actions, axes), and grid: (rows, columns)."
        ) from error
    names.actions = names.actions or _customary_actions(env)
    for listed in (names.states, names.actions, names.axes):
        listed[:] = (" ".join("".join(filter(str.isprintable, n)).split()) for n in listed)
    return names


def check_count(env_id: str, what: str, given: int, wanted: int) -> None:
    if given and given != wanted:
        raise QtuiError(f"The metadata of {env_id} gives {given:,} {what}, and it has {wanted:,}.")


def _plain(array: Any) -> Any:
    return array.tolist()


def _customary_actions(env: Any) -> list[str]:
    """From an enum called Action or Actions beside its class, as in Gymnasium's template."""
    space, module = env.action_space, sys.modules.get(type(env.unwrapped).__module__)
    numbers = list(range(space.start, space.start + space.n))
    for name in ("Actions", "Action"):
        enum: Any = getattr(env.unwrapped, name, getattr(module, name, None))
        if isinstance(enum, EnumType):
            members: list[Any] = [*enum]
            by_number = {m.value: m.name.lower() for m in members if isinstance(m.value, int)}
            if sorted(by_number) == numbers and space == env.unwrapped.action_space:
                return [by_number[number].replace("_", " ") for number in numbers]
    return []
