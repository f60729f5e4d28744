"""Imports the user's module or file, and notes which environments it holds."""

import importlib
import sys
import threading
import warnings
import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import gymnasium
from gymnasium.envs.registration import EnvSpec

from qtui.errors import QtuiError, about_file
from qtui.text import user_path
from qtui.worlds.creation import describe_exception
from qtui.worlds.old_gym import importable_gym

IMPORT_SECONDS = 15


class Script(NamedTuple):
    """A Python file, as it was when it was read."""

    path: Path
    text: bytes

    @classmethod
    def read(cls, name: str) -> "Script":
        with about_file(path := user_path(name)):
            return cls(path.resolve(), path.read_bytes())


class Loaded(NamedTuple):
    module: ModuleType
    registered: dict[str, EnvSpec]
    """Two modules may use one id, and Gymnasium keeps only the later."""
    with_old_gym: dict[str, EnvSpec]

    def classes(self) -> list[type]:
        """The environments that it defines, leaving out any that is the base class of another."""
        found = {
            each: None
            for each in vars(self.module).values()
            if isinstance(each, type)
            and f"{each.__module__}.".startswith(f"{self.module.__name__}.")
            and all(hasattr(each, name) for name in ("reset", "step"))
            and not any(base.__name__ == "Wrapper" for base in each.__mro__)
        }
        envs = [each for each in found if any(base.__name__ == "Env" for base in each.__mro__)]
        return [a for a in envs or found if not any(a in b.__mro__[1:] for b in found)]


_modules: dict[str, Loaded] = {}
_files: dict[Path, tuple[bytes, Loaded]] = {}
_importing = threading.RLock()


def is_claimed(spec: EnvSpec) -> bool:
    """Whether an import of qtui's registered it, rather than one of the user's."""
    everything = *_modules.values(), *(loaded for _, loaded in [*_files.values()])
    return any(loaded.registered.get(spec.id) is spec for loaded in everything)


def forget_files() -> None:
    _files.clear()


def load_module(name: str) -> Loaded:
    if (known := _modules.get(name)) and known.module is sys.modules.get(name):
        return known  # without waiting, since another import may be hanging
    with _importing:
        if name not in _modules or _modules[name].module is not sys.modules.get(name):
            # `python` looks for modules in the current folder, and users expect the same of `qtui`.
            _add_to_import_path(Path.cwd())
            _modules[name] = _load(name, lambda: importlib.import_module(name))
        return _modules[name]


def load_file(script: Script) -> Loaded:
    """It runs again only when its text has changed."""
    if (known := _files.get(script.path)) and known[0] == script.text:
        return known[1]  # without waiting, since a later version may be hanging
    with _importing:
        if script.path not in _files or _files[script.path][0] != script.text:
            own = _files[script.path][1].registered if script.path in _files else {}
            before = {
                id: spec for id, spec in gymnasium.registry.items() if own.get(id) is not spec
            }
            try:
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", ".*Overriding environment")
                    loaded = _load(script.path.name, lambda: _run(script))
            finally:
                gymnasium.registry.update(before)  # an id that was taken keeps its meaning
            for spec in (*loaded.registered.values(), *loaded.with_old_gym.values()):
                home, _, name = str(spec.entry_point).partition(":")
                if home.rpartition(".")[2] in (script.path.stem, "__main__"):
                    spec.entry_point = getattr(loaded.module, name, spec.entry_point)
            _files[script.path] = script.text, loaded
        return _files[script.path][1]


def package_of(path: Path) -> tuple[Path, str]:
    """The folder from which a file's package is imported, and that package's name, if any."""
    root = next((each for each in path.parents if not (each / "__init__.py").exists()), path.parent)
    return root, ".".join(path.parent.relative_to(root).parts)


def _run(script: Script) -> ModuleType:
    """Under a name of its own, since the file may be called queue.py."""
    module: Any = ModuleType(f"_env_{zlib.crc32(bytes(script.path)):x}")
    root, module.__package__ = package_of(script.path)
    module.__file__ = str(script.path)
    _add_to_import_path(script.path.parent)
    _add_to_import_path(root)
    sys.modules[module.__name__] = module
    exec(compile(script.text, script.path, "exec", dont_inherit=True), vars(module))
    return sys.modules[module.__name__]


def _add_to_import_path(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _load(name: str, load: Callable[[], ModuleType]) -> Loaded:
    before = dict(gymnasium.registry)
    try:
        with importable_gym() as with_old_gym:
            module = load()
    except SyntaxError as error:
        place = f"{Path(error.filename or name).name}:{error.lineno}"
        raise QtuiError(f"Importing {name} raised SyntaxError: {error.msg} ({place})") from error
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and error.name == name.split(".")[0]:
            raise QtuiError(
                f"There is no module {name!r}. Run qtui in its folder, or name its .py file."
            ) from error
        raise QtuiError(f"Importing {name} {describe_exception(error)}") from error
    added = {key: spec for key, spec in gymnasium.registry.items() if before.get(key) is not spec}
    return Loaded(module, added, with_old_gym)
