"""A value for each setting."""

from collections.abc import Mapping
from typing import Any, TypeVar

from qtui.settings.setting import Setting

T = TypeVar("T")


class Values:
    """Read-only. `values[ALPHA]` is typed, and `values.alpha` is handy."""

    def __init__(self, by_name: Mapping[str, Any]) -> None:
        self._by_name = by_name

    def __getitem__(self, setting: Setting[T]) -> T:
        value: T = self._by_name.get(setting.name, setting.default)
        return value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Values) and self._by_name == other._by_name

    def __hash__(self) -> int:
        return hash(tuple(v for v in self._by_name.values() if not isinstance(v, Mapping)))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._by_name:
            raise AttributeError(f"There is no setting called {name}.")
        return self._by_name[name]
