"""Reads a pickle without calling anything that it names."""

import io
import pickle
import pickletools
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qtui.errors import QtuiError

_MOST_OPERATIONS = 100_000
_NUMPY = re.compile(r"numpy(\._?core\.(multiarray|numeric))?")


class StandIn:
    """Only notes what a NumPy constructor would have been given."""

    __slots__ = ("arguments", "kind", "state")

    def __init__(self, kind: str, arguments: tuple[Any, ...]) -> None:
        self.kind, self.arguments = kind, arguments
        self.state: Any = None

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Reader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Callable[..., Any]:
        if _NUMPY.fullmatch(module) and name in (
            "_reconstruct",
            "_frombuffer",
            "ndarray",
            "dtype",
            "scalar",
        ):
            return lambda *arguments: StandIn(name, arguments)
        if (module, name) == ("_codecs", "encode"):  # how protocol 2 spells bytes
            return lambda text, _: str.encode(text, "latin-1")
        raise QtuiError(
            f"This pickle would run {module}.{name}, so it was not opened. "
            "Pickle a plain NumPy array, or save it with numpy.save."
        )


def read_pickle(data: bytes) -> Any:
    """Plain Python values, with a `StandIn` for each array."""
    try:
        # A dry run, so that a few bytes cannot make the reader ask for gigabytes.
        for count, (operation, argument, _) in enumerate(pickletools.genops(data)):
            is_huge = operation.name.endswith("PUT") and int(argument or 0) > _MOST_OPERATIONS
            if is_huge or count > _MOST_OPERATIONS:
                raise QtuiError("This pickle holds far more than a table. Pickle a NumPy array.")
        return _Reader(io.BytesIO(data), encoding="latin-1").load()
    except QtuiError:
        raise
    except Exception as error:
        raise QtuiError("This pickle is cut short or damaged.") from error


def array_from(value: Any) -> NDArray[Any]:
    try:
        if value.kind == "_frombuffer":
            data, dtype, shape, order = value.arguments
        else:
            _, shape, dtype, is_fortran, data = value.state
            order = "F" if is_fortran else "C"
        code, byte_order = dtype.arguments[0], dtype.state[1]
        if re.fullmatch(r"[<>|=][fiu][1248]", byte_order + code):
            data = data.encode("latin-1") if isinstance(data, str) else data
            return np.frombuffer(data, byte_order + code).reshape(shape, order=order)
    except (AttributeError, TypeError, ValueError, LookupError, OverflowError):
        pass
    raise QtuiError("The table in this pickle is not a NumPy array of numbers.")
