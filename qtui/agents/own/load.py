"""From a user's file or function to a `Method`, with its keyword defaults as settings."""

import copy
import dataclasses
import pickle
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import PurePath
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from qtui.agents.base import Method
from qtui.agents.own.absent import Absent, AbsentSupervisor
from qtui.agents.own.faults import blamed
from qtui.agents.own.functions import instructions, named_by, remade
from qtui.agents.own.rule import MOST_SETTINGS, Rule, RuleSupervisor
from qtui.agents.own.signature import OF_CHOOSE, OF_UPDATE, numbers_in, place_of, takes
from qtui.agents.own.whole import WholeSupervisor
from qtui.errors import QtuiError, nearest
from qtui.settings import Setting, shared
from qtui.settings.given import FROM_PYTHON, Given
from qtui.watchdog import EndlessError, watching
from qtui.worlds.user_modules import IMPORT_SECONDS, Script, load_file

BuiltIn = Callable[[str], Setting[Any] | None]
"""Finds the agents' setting of a name, and refuses a name that is taken by anything else."""
_made: dict[object, Method] = {}
_MOST_KEPT = 64


def method_of(agent: Given, built_in: BuiltIn) -> Method:
    """The same one for as long as the code, and the globals that it reads, are the same."""
    source = agent.source
    name = agent.removeprefix(FROM_PYTHON) if agent.is_from_python else PurePath(agent).name
    if isinstance(source, Absent):
        return _absent(str(agent), name, source, built_in)
    key = name, source if isinstance(source, Script) else _state_of(source)
    if not (method := _made.get(key)):
        method = _made.setdefault(key, _method_in(_loaded(source), name, built_in))
        for old in [*_made][:-_MOST_KEPT]:
            _made.pop(old, None)
    return method


def _loaded(source: Any) -> Any:
    if not isinstance(source, Script):
        return source
    try:
        with watching(lambda: source.path, IMPORT_SECONDS):
            return load_file(source).module
    except EndlessError as error:
        cure = 'Put what should not run on import under if __name__ == "__main__":'
        raise QtuiError(f"{blamed(error)} {cure}") from error


def _state_of(source: Any) -> tuple[Any, ...]:
    """In a notebook, a constant or a helper may change while `update` stays the same object."""
    parts: list[Any] = []
    for function in filter(None, _functions_in(source)):
        for value in named_by(function):
            if isinstance(value, FunctionType):
                parts += value.__code__, repr((value.__defaults__, value.__kwdefaults__))
            else:
                parts.append(id(value))
                with suppress(Exception):
                    parts[-1] = pickle.dumps(value)
    return tuple(parts) or (id(source),)


def _functions_in(source: Any) -> list[FunctionType | None]:
    """`update` and `choose`: of a module, as a pair, or the first alone."""
    found = [*source, None][:2] if isinstance(source, tuple | list) else [source, None]
    if isinstance(source, ModuleType):
        found = [getattr(source, name, None) for name in ("update", "choose")]
    found = [getattr(each, "py_func", each) for each in found]  # of one that numba has wrapped
    return [each if isinstance(each, FunctionType) else None for each in found]


def _method_in(source: Any, name: str, built_in: BuiltIn) -> Method:
    if isinstance(whole := getattr(source, "METHOD", source), Method):
        own = tuple(each for each in whole.settings if built_in(each.name) is not each)
        supervise = partial(WholeSupervisor, whole, name)
        return dataclasses.replace(whole, name=name, supervise=supervise, own=own)
    update, choose = _functions_in(source)
    if update:
        # As they are now, since the compiled form would not see a later change.
        copies: dict[int, Any] = {}
        update, choose = (each and remade(each, _copied, copies) for each in (update, choose))
        return _of_functions(update, choose, name, built_in)
    if not isinstance(source, ModuleType):
        raise QtuiError(f"An agent is a function, or the pair (update, choose), and not {name}.")
    functions = [key for key, value in vars(source).items() if isinstance(value, FunctionType)]
    found = nearest("update", functions).replace("Did you mean", "Is it")
    raise QtuiError(
        f"{name} has no function called update.{found} `qtui new agent FILE` writes a start."
    )


def _copied(value: Any) -> Any:
    return copy.deepcopy(value) if isinstance(value, np.ndarray | list | dict | set) else value


def _of_functions(update: Any, choose: Any, name: str, built_in: BuiltIn) -> Method:
    _check_changes_table(update)
    numbers = {**(numbers_in(choose, OF_CHOOSE) if choose else {}), **numbers_in(update, OF_UPDATE)}
    if len(numbers) > MOST_SETTINGS:
        raise QtuiError(f"{name} has {len(numbers)} settings, and the limit is {MOST_SETTINGS}.")
    own = _settings_for(numbers, name, built_in)
    unused: list[Setting[Any]] = [] if takes(update, "alpha") else [*shared.STEP_SIZE]
    if choose:
        unused += shared.EXPLORATION, shared.TEMPERATURE, shared.TIES
        uses_epsilon = takes(choose, "epsilon") or takes(update, "epsilon")
        unused += () if uses_epsilon else shared.EPSILON_GREEDY
    usual = [each for each in shared.TEMPORAL_DIFFERENCE if each not in unused]
    supervise = partial(RuleSupervisor, Rule(update, choose, numbers), name)
    future = "next value" if takes(update, "next_action") else "best next value"
    return Method(
        name,
        "your own rule",
        lambda start: supervise(start).agent,
        settings=tuple(dict.fromkeys((*usual, *own))),
        defaults={each.name: each.parse(numbers[each.name]) for each in own},
        own=own,
        counts=tuple(s for s in own if type(numbers[s.name]) is int and not built_in(s.name)),
        supervise=supervise,
        explains=f"{{cell}} went from {{old}} to {{new}}: reward {{reward}}, {future} {{future}}",
        waits="That step was not learned from.",
    )


def _check_changes_table(update: FunctionType) -> None:
    """One that only returns the new value would train for ever, and learn nothing."""
    used = {word for each in instructions(update) for word in (each.opname, each.argrepr)}
    writes = {"STORE_SUBSCR", "STORE_SLICE", "+=", "-=", "*=", "at", "put", "copyto"}
    if not (takes(update, "q") and used & writes):
        raise QtuiError(
            f"{place_of(update)}: {update.__name__} must take q and change it, as in "
            "q[state, action] += ... What it returns is not used."
        )


def _settings_for(defaults: Mapping[str, Any], name: str, built_in: BuiltIn) -> shared.Group:
    settings = []
    for key, default in defaults.items():
        kind: Any = type(default) if isinstance(default, bool | str) else float
        setting = built_in(key) or _own_setting(key, kind)
        try:
            setting.parse(default)
        except QtuiError as error:
            raise QtuiError(f"{name}: {error} Change its default, or its name.") from error
        settings.append(setting)
    return tuple(settings)


@cache
def _own_setting(name: str, kind: type) -> Setting[Any]:
    """Agents that use one name share its setting, each with a default of its own."""
    return Setting(name, kind(), "A setting of your own agent.", live=True)


@lru_cache(maxsize=_MOST_KEPT)
def _absent(path: str, name: str, absent: Absent, built_in: BuiltIn) -> Method:
    own = _settings_for(dict(absent.settings), name, built_in)
    supervise = partial(AbsentSupervisor, path)
    return Method(
        name,
        "not loaded",
        lambda start: supervise(start).agent,
        settings=own,
        own=own,
        supervise=supervise,
        holds=absent.holds,
        adopt=None,
        explains="{cell} went from {old} to {new}",
    )
