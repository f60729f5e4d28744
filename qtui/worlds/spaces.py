"""From observations to state numbers."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from qtui.errors import WorldError
from qtui.text import brief

Encoder = Callable[[Any], int]
Reader = Callable[[Any], list[Any]]
"""From an observation to its numbers."""


class Axis(NamedTuple):
    """One dimension of the states: whole numbers, named places, or buckets over a range."""

    name: str
    size: int
    first: int = 0
    names: tuple[str, ...] = ()
    edges: tuple[float, ...] = ()

    def label(self, place: int) -> str:
        if self.edges:
            if place == 0:
                return f"< {brief(self.edges[1], 2)}"
            if place == self.size - 1:
                return f"> {brief(self.edges[-2], 2)}"
            return f"{brief(self.edges[place], 2)} to {brief(self.edges[place + 1], 2)}"
        return self.names[place] if self.names else str(self.first + place)


def flatten(observation: Any) -> list[Any]:
    """The numbers in an observation, however they are nested."""
    if hasattr(observation, "ravel"):
        return observation.ravel().tolist()  # type: ignore[no-any-return]
    if isinstance(observation, tuple | list):
        return [number for part in observation for number in flatten(part)]
    return [observation]


def outside_its_space(observation: Any) -> WorldError:
    return WorldError(f"the observation {observation} is outside its own space")


def whole_number_encoder(
    firsts: Sequence[int], sizes: Sequence[int], read: Reader = flatten
) -> Encoder:
    def encode(observation: Any) -> int:
        state, numbers = 0, read(observation)
        if len(numbers) != len(sizes):
            raise outside_its_space(observation)
        for number, first, size in zip(numbers, firsts, sizes, strict=True):
            if not first <= number < first + size:
                raise outside_its_space(observation)
            state = state * size + int(number) - first
        return state

    return encode
