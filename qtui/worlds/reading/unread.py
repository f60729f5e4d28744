"""A stand-in for an attribute's value, which proves whether the environment ever depends on it.

Totals, logs and what is kept for drawing would multiply the states without end. So each number and
list starts out as one of these, and becomes part of the state only once it is really read.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np

AttributeKey = tuple[int, str]
"""Which of the wrappers and the environment, from the outside in, and which attribute."""
Comparison = Callable[[Any, Any], bool]


class ReadAgain(BaseException):
    """Reading has to begin again, with more of the attributes as state."""


@dataclass
class Usage:
    """What has been done with one attribute."""

    is_needed: bool = False
    starts: set[int | None] = field(default_factory=set)
    """Its values after a reset. None for one that is not a whole number."""
    changes: set[int | None] = field(default_factory=set)
    """What steps add to it. None for any other change."""
    comparisons: set[tuple[Comparison, int, float]] = field(default_factory=set)
    """How it was compared, with how much added, to what."""

    def at_step(self, step: int) -> int:
        """Its value before that step, if it counts steps."""
        if len(self.starts) != 1 or len(self.changes) > 1 or None in self.starts | self.changes:
            self.is_needed = True
            raise ReadAgain
        return sum(self.starts) + step * sum(self.changes)  # type: ignore[arg-type]

    def first_difference(self) -> float:
        """The first step in which a comparison comes out otherwise than in step 0."""
        first, change = self.at_step(0), self.at_step(1) - self.at_step(0)
        steps = [math.inf]
        for compare, added, other in self.comparisons if change else ():
            if math.isfinite(near := (other - first - added) / change):
                steps += [
                    step
                    for step in range(max(int(near) - 1, 1), int(near) + 3)
                    if compare(self.at_step(step) + added, other) != compare(first + added, other)
                ]
        return min(steps)


def _absorbing(self: "Unread", *others: Any) -> "Unread":
    usages = [usage for other in others if type(other) is Unread for usage in other.usages]
    return Unread((*self.usages, *usages), None)


def _comparing(compare: Comparison) -> Any:
    def method(self: "Unread", other: Any) -> bool:
        """A count of steps may be compared with its limit. The answer is that of the first step."""
        if self.added is None or not issubclass(type(other), int | float | np.number):
            self.needed()
        self.usages[0].comparisons.add((compare, self.added, other))
        return compare(self.usages[0].at_step(0) + self.added, other)

    return method


class Unread:
    """It can be added to and written down. Whatever would decide something raises `ReadAgain`."""

    __array_ufunc__ = None
    __slots__ = ("added", "usages")

    def __init__(self, usages: tuple[Usage, ...], added: int | None) -> None:
        self.usages, self.added = usages, added

    def needed(self, *_: Any, **__: Any) -> NoReturn:
        for usage in self.usages:
            usage.is_needed = True  # in case the exception is swallowed
        raise ReadAgain

    def __add__(self, other: Any) -> "Unread":
        if self.added is None or type(other) is not int:
            return _absorbing(self, other)
        return Unread(self.usages, self.added + other)

    def __sub__(self, other: Any) -> "Unread":
        return self + -other if type(other) is int else _absorbing(self, other)

    def append(self, _: Any) -> None:
        """A log that nothing reads."""

    extend, __radd__ = append, __add__
    __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __round__ = _absorbing
    __lt__, __le__, __gt__, __ge__, __eq__, __ne__ = map(
        _comparing, (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne)
    )
    __class__ = property(needed)  # which isinstance asks for
    __getattr__ = __getitem__ = __setitem__ = __delitem__ = __iter__ = __len__ = needed
    __bool__ = __hash__ = __index__ = __int__ = __float__ = __repr__ = __format__ = needed
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __divmod__ = __rdivmod__ = needed
    __neg__ = __abs__ = __pow__ = __rpow__ = __and__ = __or__ = __xor__ = __rand__ = needed
    __ror__ = __rxor__ = __lshift__ = __rshift__ = __rlshift__ = __rrshift__ = needed
    __copy__ = __deepcopy__ = __contains__ = __array__ = needed
