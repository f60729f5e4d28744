"""Stand-ins for random generators, which take every way that a draw could fall, one per call."""

import math
import operator
from collections.abc import Callable, Iterable, MutableSequence, Sequence
from itertools import pairwise
from typing import Any, NoReturn

import numpy as np

from qtui.worlds.reading.failure import GaveUp

_LEAST_CHANCE = 1e-14
"""Retry loops and long tails end where a path's chance falls below this."""
_MOST_OPTIONS = 100_000


class TooUnlikely(BaseException):
    """Ends a path. Like `GaveUp`, it is no `Exception`, so that the environment lets it by."""


class Paths:
    """Walks the tree of draws depth first. Each call of the environment follows one path."""

    def __init__(self) -> None:
        self._left: list[list[tuple[int, float]]] = []
        """For each draw on this path, its options still to take; the last is the present one."""
        self.depth, self.chance = 0, 1.0

    def branch(self, chances: Callable[[], Iterable[float]]) -> int:
        if self.depth == len(self._left):
            options = [(k, p) for k, p in enumerate(chances()) if self.chance * p > _LEAST_CHANCE]
            if not options:
                raise TooUnlikely
            self._left.append(options[::-1])
        option, chance = self._left[self.depth][-1]
        self.depth, self.chance = self.depth + 1, self.chance * chance
        return option

    def evenly(self, count: int) -> int:
        if count > _MOST_OPTIONS:
            raise GaveUp(f"it draws one of {count:,} numbers")
        if count < 1:
            raise ValueError("there is nothing to draw from")
        return self.branch(lambda: [1 / count] * count)

    def weighted(self, weights: Iterable[float]) -> int:
        return self.branch(lambda: (each := np.array([*weights], float)) / each.sum())

    def taken(self) -> list[tuple[int, float]]:
        """The present path, for `follow`."""
        return [options[-1] for options in self._left]

    def follow(self, path: list[tuple[int, float]]) -> None:
        self._left, self.depth, self.chance = [[option] for option in path], 0, 1.0

    def next_path(self) -> bool:
        """False once all have been taken, and then it is ready for another tree."""
        self.depth, self.chance = 0, 1.0
        while self._left:
            self._left[-1].pop()
            if self._left[-1]:
                return True
            self._left.pop()
        return False


def _continuous(*_: Any) -> NoReturn:
    raise GaveUp("it uses a continuous random number")


class Uniform:
    """A uniform draw that is known only as an interval. Each comparison splits that.

    It is no float, so any other use of it fails and can never give a wrong table.
    """

    __array_ufunc__ = None
    __float__ = __array_function__ = __pow__ = __abs__ = __hash__ = __bool__ = _continuous

    def __init__(self, paths: Paths, span: list[float], scale: float, shift: float) -> None:
        """Its value is shift + scale × a number in `span`, a list that its multiples share."""
        self._paths, self._span, self._scale, self._shift = paths, span, scale, shift

    def _among(self, thresholds: Iterable[float]) -> float:
        """A value that lies between the same two thresholds as the draw does."""
        low, high = self._span
        cuts = {(threshold - self._shift) / self._scale for threshold in thresholds}
        edges = [low, *sorted(cut for cut in cuts if low < cut < high), high]
        if len(edges) > 2:
            k = self._paths.branch(lambda: ((b - a) / (high - low) for a, b in pairwise(edges)))
            low, high = self._span[:] = edges[k : k + 2]
        return self._shift + self._scale * (low + high) / 2

    def _compared(self, compare: Callable[[Any, Any], Any], other: Any) -> Any:
        thresholds = other.ravel().tolist() if type(other) is np.ndarray else [float(other)]
        return compare(self._among(thresholds), other)

    def __lt__(self, other: Any) -> Any:
        return self._compared(operator.lt, other)

    def __gt__(self, other: Any) -> Any:
        return self._compared(operator.gt, other)

    __le__, __ge__ = __lt__, __gt__  # it is never exactly equal to anything

    def __mul__(self, factor: Any) -> Any:
        scale, shift = self._scale * float(factor), self._shift * float(factor)
        return Uniform(self._paths, self._span, scale, shift) if scale else 0.0

    def __add__(self, term: Any) -> "Uniform":
        return Uniform(self._paths, self._span, self._scale, self._shift + float(term))

    def __sub__(self, term: Any) -> "Uniform":
        return self + -float(term)

    __rmul__, __radd__ = __mul__, __add__

    def __int__(self) -> int:
        low, high = sorted((self._shift, self._shift + self._scale))
        if high - low > _MOST_OPTIONS:
            _continuous()
        return int(self._among(range(math.floor(low), math.ceil(high))))


class _StandIn:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)

        def refuse(*_: Any, **__: Any) -> NoReturn:
            raise GaveUp(f"it draws from {name}, whose outcomes cannot be listed")

        return refuse

    def __deepcopy__(self, _: Any) -> "_StandIn":
        return self

    def _uniform(self, low: float, high: float) -> Any:
        return Uniform(self._paths, [0.0, 1.0], 1.0, 0.0) * (high - low) + low

    def seed(self, seed: Any = None, *_: Any) -> "_StandIn":
        if seed is not None:
            raise GaveUp("it seeds a generator itself, so its draws are not random")
        return self

    def shuffle(self, items: MutableSequence[Any]) -> None:
        order = self._distinct(len(items), len(items))
        items[:] = items[order] if isinstance(items, np.ndarray) else [items[k] for k in order]

    def _distinct(self, among: int, count: int, weights: Any = None) -> list[int]:
        """So many indices, drawn without replacement."""
        left, drawn = list(range(among)), []
        for _ in range(count):
            if weights is None:
                drawn.append(left.pop(self._paths.evenly(len(left))))
            else:
                drawn.append(left.pop(self._paths.weighted(weights[k] for k in left)))
        return drawn


class NumpyStandIn(_StandIn):
    """For a `Generator`, a `RandomState` and the functions of `np.random`."""

    def _many(self, draw: Callable[..., Any], size: Any, dtype: Any, *parameters: Any) -> Any:
        if size is None and not any(isinstance(p, np.ndarray | list | tuple) for p in parameters):
            return draw(*parameters)
        shape = np.broadcast_shapes(*map(np.shape, parameters)) if size is None else size
        drawn = np.empty(shape, dtype)
        columns = [np.broadcast_to(parameter, drawn.shape) for parameter in parameters]
        for at in np.ndindex(drawn.shape):
            drawn[at] = draw(*(column[at].item() for column in columns))
        return drawn

    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = int, endpoint: bool = False
    ) -> Any:
        def draw(low: int, high: int) -> Any:
            return np.dtype(dtype).type(low + self._paths.evenly(int(high - low) + endpoint))

        return self._many(draw, size, dtype, *((0, low) if high is None else (low, high)))

    def randint(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
        drawn = self.integers(low, high, size, dtype)
        return drawn if np.ndim(drawn) else int(drawn)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return self._many(self._uniform, size, object, low, high)

    def random(self, size: Any = None) -> Any:
        return self.uniform(size=size)

    random_sample = random

    def rand(self, *shape: int) -> Any:
        return self.uniform(size=shape or None)

    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        items = np.asarray(a) if np.ndim(a) else np.arange(a)
        if not replace and size is not None:
            return items[np.reshape(self._distinct(len(items), int(np.prod(size)), p), size)]
        if p is None:
            return items[self._many(lambda: self._paths.evenly(len(items)), size, int)]
        if len(p) != len(items) or not math.isclose(sum(p), 1, abs_tol=1e-6):
            raise ValueError("the probabilities do not fit")
        return items[self._many(lambda: self._paths.weighted(p), size, int)]

    def permutation(self, x: Any) -> Any:
        self.shuffle(items := np.array(x) if np.ndim(x) else np.arange(x))  # type: ignore[arg-type]
        return items

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        def draw(n: int, p: float) -> int:
            return self._paths.branch(
                lambda: (math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(int(n) + 1))
            )

        return self._many(draw, size, int, n, p)

    def poisson(self, lam: Any = 1.0, size: Any = None) -> Any:
        def chances(mean: float) -> Iterable[float]:
            for k in range(min(int(mean + 12 * mean**0.5 + 30), _MOST_OPTIONS)):
                yield math.exp(k * math.log(mean) - mean - math.lgamma(k + 1)) if mean else k == 0

        return self._many(lambda mean: self._paths.branch(lambda: chances(mean)), size, int, lam)

    def geometric(self, p: Any, size: Any = None) -> Any:
        def draw(p: float) -> int:
            tries = range(min(int(35 / p) + 1, _MOST_OPTIONS))
            return 1 + self._paths.branch(lambda: (p * (1 - p) ** k for k in tries))

        return self._many(draw, size, int, p)


class PythonStandIn(_StandIn):
    """For a `random.Random` and the functions of `random`."""

    def random(self) -> Any:
        return self._uniform(0.0, 1.0)

    def uniform(self, a: float, b: float) -> Any:
        return self._uniform(a, b)

    def choice(self, seq: Sequence[Any]) -> Any:
        return seq[self._paths.evenly(len(seq))]

    def randrange(self, *bounds: int) -> Any:
        return self.choice(range(*bounds))

    def randint(self, a: int, b: int) -> Any:
        return self.choice(range(a, b + 1))

    def sample(self, population: Sequence[Any], k: int) -> list[Any]:
        return [population[index] for index in self._distinct(len(population), k)]

    def choices(
        self, population: Sequence[Any], weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        if cum_weights is not None:
            weights = np.diff(cum_weights, prepend=0)
        chances = [1] * len(population) if weights is None else list(weights)
        return [population[self._paths.weighted(chances)] for _ in range(k)]
