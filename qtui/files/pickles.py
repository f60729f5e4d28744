"""Reads a pickle without calling or importing anything that it names."""

import io
import pickle
import pickletools
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from qtui.errors import QtuiError

_MOST_OPERATIONS = 4_000_000
_MOST_VALUES = 2_000_000
_MOST_BYTES = 128 << 20
_MOST_BITS = 4096
_MOST_LEVELS = 40
_MOST_OF_ONE_HASH = 256
"""Real keys can share a hash too, since -1 and -2 do."""
_TOO_MUCH = "This pickle holds far more than a table. Pickle a NumPy array."
_ARRAY = re.compile(r"numpy(\._?core\.(multiarray|numeric))?\.(_reconstruct|_frombuffer|ndarray)")
_SCALAR = re.compile(r"numpy\._?core\.multiarray\.scalar")
_SETS = re.compile(r"(builtins|__builtin__)\.(frozen)?set")
_DICTS = ("collections.defaultdict", "collections.OrderedDict", "collections.Counter", "dict")
_DTYPE = re.compile(r"[<>|=]([fiu][1248]|b1|U[1-9]\d?)")


class StandIn:
    """Takes the place of whatever a pickle names, and only notes what that would be given."""

    __slots__ = ("arguments", "items", "state")
    name: ClassVar[str]
    arguments: tuple[Any, ...]
    items: list[tuple[Any, Any]]
    state: Any

    def __new__(cls, *arguments: Any) -> Self:
        self = super().__new__(cls)
        self.arguments, self.items, self.state = arguments, [], None
        return self

    def __call__(self, *arguments: Any) -> Self:  # a pickled lambda calls what a call gave
        return self

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        self.items.append((key, value))

    def add(self, member: Any) -> None:
        self.arguments[0].append(member)


@lru_cache(maxsize=256)
def _stand_in_for(name: str) -> type[StandIn]:
    return type("StandIn", (StandIn,), {"name": name, "__slots__": ()})


class _Reader(pickle._Unpickler):
    """Dicts and sets get stand-ins too: hashing an unchecked key can crash Python, or never end.

    Only the unpickler that is written in Python lets its operations be replaced.
    """

    stack: list[Any]
    pop_mark: Any

    def _empty_dict(self) -> None:
        self.stack.append(_stand_in_for("dict")())

    def _dict(self) -> None:
        items, made = self.pop_mark(), _stand_in_for("dict")()
        made.items += zip(items[::2], items[1::2], strict=True)
        self.stack.append(made)

    def _empty_set(self) -> None:
        self.stack.append(_stand_in_for("builtins.set")([]))

    def _frozenset(self) -> None:
        members = self.pop_mark()
        self.stack.append(_stand_in_for("builtins.frozenset")(members))

    dispatch: ClassVar[dict[int, Any]] = pickle._Unpickler.dispatch | {
        pickle.EMPTY_DICT[0]: _empty_dict,
        pickle.DICT[0]: _dict,
        pickle.EMPTY_SET[0]: _empty_set,
        pickle.FROZENSET[0]: _frozenset,
    }

    def find_class(self, module: str, name: str) -> type[StandIn]:
        return _stand_in_for(f"{module}.{name}"[:200])


def read_pickle(data: bytes) -> Any:
    """Plain Python values and NumPy arrays. Any other object is refused."""
    try:
        # A dry run, so that a few bytes cannot make the reader ask for gigabytes.
        for count, (operation, argument, _) in enumerate(pickletools.genops(data)):
            is_huge = operation.name.endswith("PUT") and int(argument or 0) > _MOST_OPERATIONS
            if is_huge or count > _MOST_OPERATIONS:
                raise QtuiError(_TOO_MUCH)
        return _Builder().plain(_Reader(io.BytesIO(data), encoding="latin-1").load())
    except QtuiError:
        raise
    except Exception as error:
        raise QtuiError("This pickle is cut short or damaged.") from error


class _Builder:
    """Turns stand-ins into values. It counts them, as a pickle can repeat one at no cost."""

    def __init__(self) -> None:
        self.values = self.size = self.level = 0

    def plain(self, value: Any) -> Any:
        self.values += 1
        self.size += len(value) if isinstance(value, str | bytes | bytearray) else 0
        if isinstance(value, int) and value.bit_length() > _MOST_BITS:
            raise QtuiError("This pickle has too long a number.")
        if self.values > _MOST_VALUES or self.size > _MOST_BYTES:
            raise QtuiError(_TOO_MUCH)
        if isinstance(value, type):
            return getattr(value, "name", "")  # only named, as a dtype is among settings
        if not isinstance(value, list | tuple | StandIn):
            return value
        self.level += 1
        if self.level > _MOST_LEVELS:
            raise QtuiError("This pickle is nested too deeply for a table. Pickle a NumPy array.")
        if isinstance(value, StandIn):
            built = self._built(value)
        else:
            built = type(value)(map(self.plain, value))
        self.level -= 1
        return built

    def _keys(self, given: Iterable[Any]) -> list[Any]:
        """Keys of one hash would take a dict or a set hours to tell apart."""
        keys = list(map(self.plain, given))
        if max(Counter(map(hash, keys)).values(), default=0) > _MOST_OF_ONE_HASH:
            raise QtuiError("Too many keys in this pickle have one hash. Pickle a NumPy array.")
        return keys

    def _built(self, value: StandIn) -> Any:
        name, arguments = value.name, value.arguments
        if name in _DICTS:
            # A defaultdict's argument is its factory, which is left unread.
            first = arguments[0] if arguments and name != _DICTS[0] else []
            pairs = [*(first.items if isinstance(first, StandIn) else first), *value.items]
            keys = self._keys(key for key, _ in pairs)
            return dict(zip(keys, [self.plain(item) for _, item in pairs], strict=True))
        if _SCALAR.fullmatch(name):
            return self._array(arguments[1], arguments[0], (), "C").item()
        if _ARRAY.fullmatch(name):
            if name.endswith("_frombuffer"):
                if arguments[3] == "K":  # its axes have been swapped
                    data, dtype, shape, _, axes = arguments
                    return self._array(data, dtype, shape, "C").transpose(axes)
                return self._array(*arguments)
            _, shape, dtype, is_fortran, data = value.state
            return self._array(data, dtype, shape, "F" if is_fortran else "C")
        if _SETS.fullmatch(name):
            return frozenset(self._keys(arguments[0]))
        if name == "_codecs.encode":  # how protocol 2 spells bytes
            return str.encode(self.plain(arguments[0]), "latin-1")
        if name in ("__builtin__.bytes", "builtins.bytes") and not arguments:
            return b""
        if name == "numpy.dtype":
            return name
        raise QtuiError(
            f"This pickle would run {name}, so it was not opened. "
            "Pickle the table alone, as a NumPy array or a dict."
        )

    def _array(self, data: Any, dtype: StandIn, shape: Any, order: Any) -> NDArray[Any]:
        code, data = dtype.state[1] + dtype.arguments[0], self.plain(data)
        if code[1] == "O":
            return np.fromiter(data, object).reshape(shape)
        if not _DTYPE.fullmatch(code):
            raise QtuiError("The table in this pickle is not a NumPy array of numbers.")
        data = data.encode("latin-1") if isinstance(data, str) else data
        array: NDArray[Any] = np.frombuffer(data, code).reshape(shape, order=order)
        return array
