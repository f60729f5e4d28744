"""An environment or an agent that is given as an object, where a setting holds text."""

import copy
import pickle
import re
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any, Self

import cloudpickle  # type: ignore[import-untyped]

from qtui.errors import QtuiError

FROM_PYTHON = "object:"
unpacked = lru_cache(maxsize=16)(pickle.loads)
"""So that all the trials in one process share an object, and its table."""


class Given(str):
    """A name that carries the object it stands for, even to other processes. Files get the name."""

    packed: bytes | None
    """The object, pickled. None if it cannot be, and so cannot leave this process."""

    def __new__(cls, name: str, packed: bytes | None) -> Self:
        given = super().__new__(cls, name)
        given.packed = packed
        return given

    @classmethod
    def of(cls, source: Any, name: str = "") -> Self:
        """From a class, a function or an instance. An instance is copied as it is now."""
        named = source[0] if isinstance(source, tuple | list) and source else source
        named = named if hasattr(named, "__name__") else getattr(named, "unwrapped", named)
        named = getattr(named, "func", named)  # of a functools.partial
        title = re.sub(r"\W", "", getattr(named, "__name__", type(named).__name__))
        given = cls(name or FROM_PYTHON + title, None)
        if is_instance(source):
            try:
                source = copy.deepcopy(source)
            except Exception as error:
                raise QtuiError(
                    f"This {title} cannot be copied ({error}). "
                    "Give its class, or a function that makes one."
                ) from error
        with suppress(Exception):
            given.packed = cloudpickle.dumps(source)
        vars(given)["source"] = source
        return given

    @property
    def is_from_python(self) -> bool:
        return self.startswith(FROM_PYTHON)

    @cached_property
    def source(self) -> Any:
        """Unpacked only on use, by when a cluster's worker has the modules that it needs."""
        return unpacked(self.packed or b"")

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Given) and self.packed != other.packed:
            return False
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if self.packed is None:
            raise QtuiError(f"{self} cannot be pickled, so it cannot go to another process.")
        return Given, (str(self), self.packed)


def is_instance(source: Any) -> bool:
    return not isinstance(source, type) and hasattr(source, "step") and hasattr(source, "reset")
