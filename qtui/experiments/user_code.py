"""The user's own modules, packed so that a process without a copy can run them."""

import ast
import pickletools
import sys
import sysconfig
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name, spec_from_file_location
from pathlib import Path

import gymnasium
from gymnasium.envs.registration import EnvSpec

from qtui.settings.given import Given, unpacked
from qtui.worlds.registration import split
from qtui.worlds.user_modules import Script, forget_files, package_of


@dataclass(frozen=True)
class Source(SourceLoader):
    """One module. A package's path ends in `__init__.py`."""

    path: str
    text: bytes

    def get_filename(self, fullname: str) -> str:
        return self.path

    def get_data(self, path: str) -> bytes:
        return self.text if path == self.path else Path(path).read_bytes()


@dataclass(frozen=True)
class UserCode(MetaPathFinder):
    sources: Mapping[str, Source]

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if not (source := self.sources.get(fullname)):
            return None
        # Data files do not travel, so `__file__` points to where they may be on this machine.
        copy = None if Path(source.path).exists() else PathFinder.find_spec(fullname, path)
        source = Source((copy and copy.origin) or source.path, source.text)
        return spec_from_file_location(fullname, source.path, loader=source)


def pack(modules: Iterable[str]) -> UserCode:
    """These modules and all that they import, less what is installed. Nothing is run."""
    specs: dict[str, ModuleSpec | None] = {}
    sources: dict[str, Source] = {}
    wanted = list(modules)

    def visit(name: str) -> ModuleSpec | None:
        if name not in specs:
            parent = name.rpartition(".")[0]
            package = visit(parent) if parent else None
            specs[name] = spec = _find(name, package) if package or not parent else None
            if spec:
                sources[name] = source = _source(spec)
                is_package = spec.submodule_search_locations is not None
                wanted.extend(_named_in(source, name if is_package else parent))
        return specs[name]

    while wanted:
        visit(wanted.pop())
    return UserCode(sources)


def modules_of(name: str) -> Iterator[str]:
    """Those that a setting's `env` or `agent` may import by name."""
    if not isinstance(name, Given):
        yield split(name)[0]
    elif isinstance(script := name.source, Script):
        yield from _named_in(Source(str(script.path), script.text), package_of(script.path)[1])
    elif name.packed and name.is_from_python:
        words = (word for _, word, _ in pickletools.genops(name.packed) if isinstance(word, str))
        yield from (word for word in words if word in sys.modules)


def home_of(spec: EnvSpec) -> str:
    """The module that holds an environment's class."""
    entry = spec.entry_point
    return entry.partition(":")[0] if isinstance(entry, str) else getattr(entry, "__module__", "")


def _find(name: str, package: ModuleSpec | None) -> ModuleSpec | None:
    """None unless it is the user's own, and written in Python."""
    if name in ("", "__main__", "qtui"):
        return None
    spec = getattr(sys.modules.get(name), "__spec__", None)
    with suppress(ImportError, ValueError):
        if not spec and package:
            # By its last name, since the full one needs the package to have been imported.
            folders = list(package.submodule_search_locations or ())
            spec = PathFinder.find_spec(name.rpartition(".")[2], folders)
        elif not spec:
            spec = find_spec(name)
    if not spec or not (spec.origin or spec.submodule_search_locations):
        return None
    path = _path(spec)
    installed = {"site-packages", "dist-packages"} & set(path.parts)
    standard = path.is_relative_to(sysconfig.get_path("stdlib"))
    return spec if path.suffix == ".py" and not (installed or standard) else None


def _path(spec: ModuleSpec) -> Path:
    return Path(
        spec.origin or Path(next(iter(spec.submodule_search_locations or ())), "__init__.py")
    )


def _source(spec: ModuleSpec) -> Source:
    path = _path(spec)
    return Source(str(path), path.read_bytes() if path.is_file() else b"")


def _named_in(source: Source, package: str) -> Iterator[str]:
    """Whatever may be a module: imports at any depth, and text such as "module:Class"."""
    try:
        tree = ast.parse(source.text)
    except (SyntaxError, ValueError):  # whoever imports it will be told
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            with suppress(ImportError):
                base = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            name, colon, attribute = node.value.partition(":")
            if (colon and attribute.isidentifier()) or name in sys.modules:
                yield name


class _Host:
    """A process has one `sys.modules`, so other code waits until this code's jobs have ended."""

    def __init__(self) -> None:
        self._code = UserCode({})
        self._jobs = 0
        self._idle = threading.Condition()
        self._registry_before: dict[str, EnvSpec] | None = None

    @contextmanager
    def using(self, code: UserCode) -> Iterator[None]:
        """Inside, an import gives this code, loaded afresh if it differs from the last."""
        with self._idle:
            self._idle.wait_for(lambda: code == self._code or not self._jobs)
            if code != self._code:
                self._change_to(code)
            self._jobs += 1
        try:
            yield
        finally:
            with self._idle:
                self._jobs -= 1
                self._idle.notify_all()

    def _change_to(self, code: UserCode) -> None:
        stale, registry = {*self._code.sources, *code.sources}, gymnasium.registry
        before = self._registry_before or dict(registry)
        for name, spec in list(registry.items()):
            # An installed package is imported once only, and would not register its ids again.
            home = home_of(spec)
            is_plain = home.partition(".")[0] in {"gymnasium", *sys.stdlib_module_names}
            if home in stale or (is_plain and spec is not before.get(name)):
                del registry[name]
                if name in before and home_of(before[name]) not in stale:
                    registry[name] = before[name]
        for name in stale:
            sys.modules.pop(name, None)
        unpacked.cache_clear()
        forget_files()
        sys.meta_path[:] = [code, *(each for each in sys.meta_path if each is not self._code)]
        self._code, self._registry_before = code, dict(registry)


using = _Host().using
