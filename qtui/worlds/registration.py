"""Finds the Gymnasium registration that `env` means, and makes one where there is none."""

import copy
import inspect
import re
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import PurePath
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, TimeLimit

from qtui.errors import QtuiError, WorldError, nearest
from qtui.settings.given import FROM_PYTHON, Given, is_instance
from qtui.worlds.data_file import DataFile, is_data_file
from qtui.worlds.user_modules import Loaded, Script, is_claimed, load_file, load_module

_AT_START = dict(gymnasium.registry)


def is_built_in(spec: EnvSpec) -> bool:
    """Whether Gymnasium itself made this registration."""
    return _AT_START.get(spec.id) is spec and f'"{spec.id}"' in _gymnasiums_source()


def names_code(env: str) -> bool:
    """Whether using it would run the user's code."""
    return (":" in env and not is_data_file(env)) or is_file(env)


def is_file(env: str) -> bool:
    return split(env)[0].lower().endswith(".py")


def pinned(name: str) -> str:
    """A file's name, carrying its present content, so that every run of the settings has that."""
    if isinstance(name, Given):
        return name
    if is_file(name):
        return Given.of(Script.read(split(name)[0]), name)
    return Given.of(DataFile.read(name), name) if is_data_file(name) else name


def split(env: str) -> tuple[str, str]:
    """The file or module, and the name within it. Either may be empty."""
    if env.lower().endswith(".py"):
        return str(env), ""
    home, _, name = env.rpartition(":")
    return home, name


def find_spec(env: str) -> EnvSpec:
    """Imports what `env` names. It gives the same object for as long as that is unchanged."""
    return _find(env)[0]


def notices_on(env: str) -> list[str]:
    """What the user should know about how `env` was taken."""
    return _find(env)[1] if names_code(env) else []


def installed_id(env: str) -> str:
    """A version that is gone gives the newest."""
    (home, name), (spec, notices) = split(env), _find(env)
    if isinstance(env, Given) or notices or not name or spec.id == name:
        return env
    return f"{home}:{spec.id}" if home else spec.id


def is_same_env(saved: str, given: str) -> bool:
    """Whether the user has named the code that a file names. Only theirs is ever imported."""
    if str(saved) == str(given):
        return True
    (saved_home, saved_name), (home, name) = split(saved), split(given)
    if _stem(saved_home) != _stem(home) or given.startswith(FROM_PYTHON):
        return False
    return saved_name == name or (saved_name or name) == find_spec(given).id


def class_of(spec: EnvSpec) -> str:
    """As `module:Class`; or nothing, if wrappers or a function may make something else of it."""
    made_by = spec.entry_point
    if isinstance(made_by, type):
        made_by = f"{made_by.__module__}:{made_by.__name__}"
    return made_by if isinstance(made_by, str) and not spec.additional_wrappers else ""


def _stem(home: str) -> str:
    return PurePath(home).stem if home.lower().endswith(".py") else home


def _find(env: str) -> tuple[EnvSpec, list[str]]:
    home, name = split(env)
    if isinstance(env, Given):
        if isinstance(env.source, Script):
            return _find_in(load_file(env.source), home, name)
        is_copied = is_instance(env.source) and env.packed  # and so is known by its content
        return _spec_of(_Source(env.source, None if is_copied else id(env.source), env), name), []
    if is_file(env):
        return _find_in(load_file(Script.read(home)), home, name)
    if env.startswith(FROM_PYTHON):
        raise QtuiError(f"{name} was an object in Python. Give it again, as Settings(env=...).")
    if home:
        return _find_in(load_module(home), home, name)
    if spec := _newest(name, gymnasium.registry):
        return spec, []
    raise QtuiError(
        f"There is no environment called {name!r}.{nearest(name, gymnasium.registry)} "
        "For your own, name its file: FILE.py."
    )


def _find_in(loaded: Loaded, home: str, name: str) -> tuple[EnvSpec, list[str]]:
    """What `name` means in the user's file or module, and notices. Never one of Gymnasium's own."""
    if not name:
        return _the_only_one(loaded, home), []
    own, others = loaded.registered, {}
    if not is_file(home):
        # What no import of ours registered may be this module's, imported or reloaded by the user.
        others = {key: spec for key, spec in gymnasium.registry.items() if not is_built_in(spec)}
        own = own | {key: spec for key, spec in others.items() if not is_claimed(spec)}
    spec, member = _newest(name, own), getattr(loaded.module, name, None)
    is_anothers = spec and spec.id not in loaded.registered and not _makes(spec, member)
    if (callable(member) or is_instance(member)) and (not spec or is_anothers):
        return _spec_of(_Source(member, id(member)), name), []
    if spec:
        return spec, []
    if spec := _newest(name, loaded.with_old_gym):
        made = class_of(spec).rpartition(":")[2] or "environment"
        return spec, [f"{home} registers {spec.id} only with old Gym. Running its {made}."]
    classes = loaded.classes()
    if len(classes) == 1 and not loaded.registered and name not in _AT_START:
        spec = _spec_of(_Source(classes[0], id(classes[0])), classes[0].__name__)
        return spec, [f"{home} does not register {name}. Running its one environment, {spec.id}."]
    if spec := _newest(name, others):
        return spec, []
    known = [*own, *loaded.with_old_gym, *(each.__name__ for each in classes)]
    raise QtuiError(
        f"{home} does not register {name!r} with Gymnasium, and has no class of that name."
        + nearest(name, known)
    )


def _the_only_one(loaded: Loaded, home: str) -> EnvSpec:
    classes = loaded.classes()
    specs = [*(loaded.registered or loaded.with_old_gym).values()]
    # Packages that it imports may register their own.
    specs = [spec for spec in specs if any(_makes(spec, each) for each in classes)] or specs
    specs = specs or [_spec_of(_Source(each, id(each)), each.__name__) for each in classes]
    if len(specs) == 1:
        return specs[0]
    if specs:
        names = ", ".join(spec.id for spec in specs)
        raise QtuiError(f"{home} has several environments: {names}. Name one, as {home}:NAME.")
    raise QtuiError(
        f"{home} defines no class with reset and step. "
        f"If a function makes the environment, name it: {home}:NAME."
    )


def _makes(spec: EnvSpec, member: Any) -> bool:
    name = getattr(member, "__name__", None)
    return spec.entry_point is member or str(spec.entry_point).endswith(f":{name}")


def _newest(name: str, specs: Mapping[str, EnvSpec]) -> EnvSpec | None:
    if name in specs:
        return specs[name]
    wanted = _unversioned(name).lower()
    versions = [spec for key, spec in specs.items() if _unversioned(key).lower() == wanted]
    return max(versions, key=lambda spec: (is_built_in(spec), spec.version or 0), default=None)


class _Source:
    """A class, function or instance, as a key. The object is kept, so that its id stays its own."""

    def __init__(self, made_by: Any, *key: object) -> None:
        self.made_by, self._key = made_by, key

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Source) and self._key == other._key


@lru_cache(maxsize=512)
def _spec_of(source: _Source, name: str) -> EnvSpec:
    made_by, limit = source.made_by, None
    name = re.sub(r"[^\w.-]", "", name) or "Env"
    if not is_instance(made_by):
        return EnvSpec(name, made_by)
    # What gymnasium.make put round it is put there again, with a limit that can be changed.
    while type(made_by) in (TimeLimit, OrderEnforcing, PassiveEnvChecker):
        limit, made_by = limit or vars(made_by).get("_max_episode_steps"), made_by.env

    def copy_of(**args: Any) -> Any:
        if args:
            raise WorldError(f"it is made already, so it cannot take {', '.join(args)}")
        return copy.deepcopy(made_by)

    return EnvSpec(name, copy_of, max_episode_steps=limit)


@cache
def _gymnasiums_source() -> str:
    return inspect.getsource(gymnasium.envs)


def _unversioned(env_id: str) -> str:
    name, _, version = env_id.rpartition("-v")
    return name if name and version.isdigit() else env_id
