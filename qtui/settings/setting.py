"""The declaration of one setting, and the checking of its values."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeVar

import msgspec
import numpy as np

from qtui.errors import QtuiError, nearest
from qtui.settings.span import SearchContext, Span

if TYPE_CHECKING:
    from qtui.settings.values import Values

T = TypeVar("T")

LARGEST = 1e9
_TRUTHS = {"yes": True, "no": False, "on": True, "off": False}


@dataclass(frozen=True, eq=False)
class Setting(Generic[T]):
    """A name, a default whose type is the setting's type, a range and one line of help."""

    name: str
    default: T
    help: str
    _: KW_ONLY
    low: float = -LARGEST
    high: float = LARGEST
    choices: Collection[str] = ()
    suggestions: dict[str, str] = field(default_factory=dict)
    """Values worth offering, each with a few words. Unlike `choices`, others are allowed."""
    elsewhere: Mapping[str, str] = field(default_factory=dict)
    """Words that are not among the choices, each with where to find it instead."""
    read: Callable[[Any], T] | None = None
    """Checks a value that is more than a number or a choice, and gives its usual spelling."""
    write: Callable[[T], Any] = lambda value: value
    """Puts a value in a form that JSON and TOML can hold."""
    live: bool = False
    """Whether a change applies to the run under way, rather than starting a new one."""
    when: "Callable[[Values], bool] | None" = None
    """Whether it has any effect, given the other settings."""
    search: Span | Callable[[SearchContext], Span | None] | None = None
    """Where `qtui tune` looks. Without one, it is tuned only if the user names it."""
    rare: bool = False
    """Whether it is seldom needed, and so goes at the end of the form."""
    label: str = ""
    """A shorter name, for the form."""
    metavar: str = ""

    @property
    def key(self) -> str:
        return self.name.replace("_", "-")

    @property
    def kind(self) -> type:
        return type(self.default)

    @property
    def accepts(self) -> str:
        """The allowed values, in words."""
        if self.choices:
            *others, last = self.choices
            return f"{', '.join(others)} or {last}"
        if self.kind is bool:
            return "yes or no"
        if self.kind in (int, float):
            number = "a whole number" if self.kind is int else "a number"
            return f"{number} from {_bound(self.low)} to {_bound(self.high)}"
        return self.metavar

    def parse(self, raw: Any) -> T:
        """The value meant by `raw`, which was typed, read from a file or passed from Python."""
        if isinstance(raw, np.generic):
            raw = raw.item()
        if self.read:
            return self.read(raw)
        if isinstance(raw, str):
            raw = raw.strip()
        if self.choices:
            word: Any = str(raw).lower().replace("_", "-")
            if word not in self.choices:
                raise self._refusal(raw, self.elsewhere.get(word) or nearest(word, self.choices))
            return word  # type: ignore[no-any-return]
        try:
            value: T = msgspec.convert(self._from_text(raw), self._annotation, strict=False)
        except (ValueError, OverflowError, msgspec.ValidationError):
            comma = isinstance(raw, str) and "," in raw
            raise self._refusal(raw, " Write it without a comma." if comma else "") from None
        return value

    def show(self, value: Any) -> str:
        """The value as one would type it."""
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, float):
            is_tiny = 0 < abs(value) < 1e-6
            return repr(value) if is_tiny else np.format_float_positional(value, trim="-")
        if isinstance(value, Mapping):
            return " ".join(f"{key}={item!r}" for key, item in value.items())
        return str(value)

    def _from_text(self, raw: Any) -> Any:
        """People write .5, 1e4, 10_000 and yes, which JSON does not."""
        if not isinstance(raw, str) or self.kind is str:
            return raw
        if self.kind is bool:
            return _TRUTHS.get(raw.lower(), raw)
        return int(raw) if raw.isdecimal() else float(raw)

    @cached_property
    def _annotation(self) -> Any:
        if self.kind in (bool, str):
            return self.kind
        return Annotated[self.kind, msgspec.Meta(ge=self.kind(self.low), le=self.kind(self.high))]

    def _refusal(self, raw: Any, hint: str = "") -> QtuiError:
        return QtuiError(f"{self.key} must be {self.accepts}, not {str(raw)[:40]!r}.{hint}")


def _bound(value: float) -> str:
    return f"{int(value):,}" if value == int(value) else f"{value:g}"
