"""The numbers that a space observes, and a quick way from an observation to its state."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from qtui.errors import QtuiError, WorldError
from qtui.worlds.spaces import Encoder, Reader, flatten, outside_its_space

MAX_AXES = 24
MAX_BOX_VALUES = 100
_MOST_REMEMBERED = 200_000
_FEW_FLAGS = 4
"""Up to so many 0/1 values are never taken for one-hot: each combination gets a state."""
KeyPath = tuple[Any, ...]
"""The keys and indices that lead to a part of an observation."""


class Number(NamedTuple):
    """One of the numbers in an observation. It becomes an axis."""

    name: str
    low: float
    high: float
    whole: bool


class Part(NamedTuple):
    """A Discrete or an array, somewhere within an observation."""

    path: KeyPath
    numbers: list[Number]
    read: Reader


def leaves(space: spaces.Space[Any], path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        inner = space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces)
        for key, each in inner:
            yield from leaves(each, (*path, key))
    else:
        yield path, space


def part_at(observation: Any, path: KeyPath) -> Any:
    for key in path:
        observation = observation[key]
    return observation


def may_be_one_hot(space: Any) -> bool:
    if isinstance(space, spaces.Box):
        is_whole = space.dtype is not None and space.dtype.kind != "f"
        if (space.low != 0).any() or (space.high != 1).any():
            return False
    elif not (is_whole := isinstance(space, spaces.MultiBinary)):
        return False
    return len(space.shape) <= 2 and bool(np.prod(space.shape) > (_FEW_FLAGS if is_whole else 1))


def one_hot_part(path: KeyPath, shape: tuple[int, ...], seen: Sequence[Any]) -> Part | None:
    """None unless all the arrays seen are one-hot. If one was all zeros, that gets a state too."""
    arrays = [np.asarray(each).ravel() for each in seen]
    size, has_none = int(np.prod(shape)), not all(array.any() for array in arrays)
    if any(np.count_nonzero(array) > 1 or array.sum() not in (0, 1) for array in arrays):
        return None
    if len({int(array.argmax()) for array in arrays if array.any()}) < min(size, 2):
        return None
    sizes = (size + 1,) if has_none else shape

    def read(observation: Any) -> list[Any]:
        array = np.asarray(observation).ravel()
        hot = array.nonzero()[0].tolist()
        is_one_hot = len(hot) == 1 and array[hot[0]] == 1
        if array.size != size or not (is_one_hot or (has_none and not hot)):
            raise WorldError(f"its observations were one-hot at first, and {observation} is not")
        return [*divmod(hot[0], sizes[1])] if sizes[1:] else hot or [size]

    words = ("row", "column") if sizes[1:] else ("",)
    named = zip(words, sizes, strict=True)
    return Part(path, [Number(_name(path, word), 0, n - 1, True) for word, n in named], read)


def plain_part(env_id: str, path: KeyPath, space: Any) -> Part:
    if isinstance(space, spaces.Discrete):
        first = int(space.start)
        return Part(path, [Number(_name(path), first, first + int(space.n) - 1, True)], flatten)
    if not isinstance(space, spaces.Box | spaces.MultiDiscrete | spaces.MultiBinary):
        raise QtuiError(
            f"{env_id} observes a {type(space).__name__} space. Wrap it so that it "
            "observes a Discrete, MultiDiscrete or Box space, or a Dict or Tuple of those."
        )
    if (size := np.prod(space.shape)) > MAX_AXES:
        kind = "images" if len(space.shape) > 1 else "long vectors"
        raise QtuiError(
            f"{env_id} observes {kind}, of shape {space.shape}, and no table can hold "
            "those. Wrap it to observe a few numbers, or use a neural network."
        )
    if isinstance(space, spaces.MultiDiscrete):
        low, high = space.start, space.start + space.nvec - 1
    elif isinstance(space, spaces.MultiBinary):
        low, high = np.zeros(space.shape), np.ones(space.shape)
    else:
        low = np.where(space.bounded_below, space.low, -np.inf)
        high = np.where(space.bounded_above, space.high, np.inf)
    # A Box of integers is counted value by value if that is few enough, and else bucketed.
    counted = np.issubdtype(space.dtype, np.integer)
    most = MAX_BOX_VALUES if isinstance(space, spaces.Box) else np.inf
    key, pairs = _name(path), zip(low.ravel().tolist(), high.ravel().tolist(), strict=True)
    numbers = [
        Number(f"{key} {index}" if key and size > 1 else key, a, b, counted and b - a < most)
        for index, (a, b) in enumerate(pairs)
    ]
    return Part(path, numbers, flatten)


def _name(path: KeyPath, last: str = "") -> str:
    """From the first Dict key on; nothing if there is none."""
    keys = next((path[n:] for n, key in enumerate(path) if isinstance(key, str)), ())
    return " ".join(map(str, (*keys, last))).strip()


def reader(space: spaces.Space[Any], parts: Sequence[Part]) -> Reader:
    """From an observation to its numbers, in the order of the parts."""
    if all(part.read is flatten for part in parts) and not has_dict(space):
        return flatten  # which also takes an array where a Tuple was declared
    if not parts[0].path:
        return parts[0].read

    def read(observation: Any) -> list[Any]:
        try:
            return [n for path, _, numbers in parts for n in numbers(part_at(observation, path))]
        except (LookupError, TypeError):
            raise outside_its_space(observation) from None

    return read


def has_dict(space: spaces.Space[Any]) -> bool:
    is_tuple = isinstance(space, spaces.Tuple)
    return any(map(has_dict, space)) if is_tuple else isinstance(space, spaces.Dict)  # type: ignore[call-overload]


def cached_encoder(space: spaces.Space[Any], encode: Encoder) -> Encoder:
    """For whole numbers, where looking an observation up is far quicker than working it out."""
    if any(np.prod(leaf.shape) > MAX_AXES for _, leaf in leaves(space)):
        return encode
    key_of, known = _key_maker(space), dict[Hashable, int]()

    def quick(observation: Any) -> int:
        try:
            key = key_of(observation) if key_of else observation
            state = known.get(key)
        except (TypeError, AttributeError, LookupError):  # such as a list, for an array
            return encode(observation)
        if state is None:
            state = encode(observation)
            if len(known) < _MOST_REMEMBERED:
                known[key] = state
        return state

    return quick


def _key_maker(space: spaces.Space[Any]) -> Callable[[Any], Hashable] | None:
    """None where the observation can be a key itself."""
    found = [(path, isinstance(leaf, spaces.Discrete)) for path, leaf in leaves(space)]
    if all(is_number for _, is_number in found) and not has_dict(space):
        return None
    if not found[0][0]:
        return np.ndarray.tobytes
    if any(len(path) > 1 for path, _ in found):
        return lambda seen: tuple([tuple(flatten(part_at(seen, path))) for path, _ in found])
    keys = [(path[0], is_number) for path, is_number in found]
    return lambda seen: tuple(
        [seen[k] if is_number else seen[k].tobytes() for k, is_number in keys]
    )
