"""Cuts continuous observations into buckets."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.errors import QtuiError
from qtui.jit import compiled
from qtui.settings import Setting, Values
from qtui.settings.shared import Group
from qtui.worlds.spaces import Axis, Encoder, Reader, flatten, outside_its_space


def _read_counts(raw: Any) -> str:
    text = "x".join(map(str, raw)) if isinstance(raw, list | tuple) else str(raw)
    counts = re.split(r"\s*[x×,]\s*|\s+", text.strip(" ()[]").lower())
    if not all(re.fullmatch(r"0*[1-9]\d{0,8}", count) for count in counts):
        raise QtuiError(f"buckets must be a count for each axis, such as 1x1x6x12, not {text!r}.")
    return "x".join(str(int(count)) for count in counts)


def _read_ranges(raw: Any) -> str:
    if isinstance(raw, list | tuple):
        raw = ",".join(":".join(map(str, flatten(part))) for part in raw)
    text = ",".join(re.split(r"\s*,\s*|\s+", str(raw).strip()))
    _parse_ranges(text)
    return text


def _parse_ranges(text: str) -> list[tuple[float, float] | None]:
    return [_parse_range(part) if part else None for part in text.split(",")] if text else []


def _parse_range(text: str) -> tuple[float, float]:
    try:
        low, high = map(float, text.split(":") if ":" in text else (f"-{text}", text))
    except ValueError:
        low = high = math.nan
    if not (math.isfinite(high - low) and high - low > 1e-12):
        raise QtuiError(
            f"Each of the ranges must be LOW:HIGH, or X for -X:X, as in 2.4,-1:3; not {text!r}."
        )
    return low, high


BUCKETS = Setting(
    "buckets",
    "10",
    "Buckets on each axis of the observation, such as 1x1x6x12. One bucket ignores the axis.",
    read=_read_counts,
    metavar="NxN...",
)
RANGES = Setting(
    "ranges",
    "",
    "What each axis's buckets span: LOW:HIGH, or X for -X:X. Beyond it lie the end buckets.",
    read=_read_ranges,
    metavar="LOW:HIGH,...",
)
ROUNDING = Setting(
    "rounding",
    "even",
    "toward-zero doubles the middle bucket; digitize puts the end buckets outside the range.",
    choices=("even", "toward-zero", "digitize"),
)
BUCKETING: Group = (BUCKETS, RANGES, ROUNDING)


@compiled
class Buckets(NamedTuple):
    """Along an axis, a value falls in bucket trunc((value - origin) / width) + shift."""

    counts: NDArray[np.int64]
    origins: NDArray[np.float64]
    widths: NDArray[np.float64]
    shifts: NDArray[np.int64]

    def state_of(self, observation: Any) -> int:
        state = 0
        for axis in range(len(observation)):
            count, shift = self.counts[axis], self.shifts[axis]
            if count > 1:
                place = (observation[axis] - self.origins[axis]) / self.widths[axis]
                state = state * count + int(min(max(place, -shift), count - 1 - shift)) + shift
        return state


def cut_into_buckets(
    values: Values,
    names: Sequence[str],
    bounds: Sequence[tuple[float, float]],
    whole: Sequence[int | None] = (),
) -> tuple[Buckets, tuple[Axis, ...]]:
    """The buckets that the settings ask for, over axes with these names and natural bounds.

    An axis that takes only `whole[axis]` values gets a bucket for each.
    """
    counts = _per_axis("buckets", [int(count) for count in values[BUCKETS].split("x")], names)
    chosen = _per_axis("ranges", _parse_ranges(values[RANGES]) or [None], names)
    for axis, size in enumerate(whole):
        if size:
            counts[axis], chosen[axis] = size, None
    if math.prod(counts) > 1 << 40 or max(counts) > 100_000:
        raise QtuiError(f"buckets {values[BUCKETS]} are far too many for a table. Use fewer.")
    columns, axes = [], []
    sizes = whole or [None] * len(names)
    for name, count, given, natural, size in zip(names, counts, chosen, bounds, sizes, strict=True):
        low, high = given or (natural if count > 1 else (0.0, 1.0))
        if not 0 < high - low < 1e30:
            raise QtuiError(
                f"The axis '{name}' has no bounds, so its buckets have no size. Give each of the "
                f"{len(names)} axes a range (--ranges LOW:HIGH,...), or give this one 1 bucket."
            )
        if values[ROUNDING] == "digitize" and count > 2 and not size:
            # As np.digitize(x, np.linspace(low, high, count - 1)).
            beyond = (high - low) / (count - 2)
            low, high = low - beyond, high + beyond
        width = (high - low) / count
        origin, shift = low, 0
        edges = low + width * np.arange(count + 1)
        if values[ROUNDING] == "toward-zero":
            origin, shift = (low + high) / 2, count // 2
            places = np.arange(count + 1) - shift
            edges = origin + width * (places - (places <= 0))
        columns.append((count, origin, width, shift))
        axes.append(Axis(name, count, edges=tuple(edges.round(12).tolist())))
    return Buckets(*map(np.array, zip(*columns, strict=True))), tuple(axes)


def bucket_encoder(buckets: Buckets, read: Reader = flatten) -> Encoder:
    """`Buckets.state_of` for plain Python, to which lists are quicker than arrays and `min`."""
    columns = enumerate(zip(*(column.tolist() for column in buckets), strict=True))
    cuts = [(axis, *cut, cut[0] - 1 - cut[3]) for axis, cut in columns if cut[0] > 1]
    size, isnan = len(buckets.counts), math.isnan

    def encode(observation: Any) -> int:
        state, numbers = 0, read(observation)
        if len(numbers) != size or (isnan(sum(numbers)) and any(map(isnan, numbers))):
            raise outside_its_space(observation)
        for axis, count, origin, width, shift, top in cuts:
            place = (numbers[axis] - origin) / width
            bucket = top if place > top else -shift if place < -shift else int(place)
            state = state * count + bucket + shift
        return state

    return encode


def _per_axis(key: str, given: list[Any], names: Sequence[str]) -> list[Any]:
    if len(given) not in (1, len(names)):
        raise QtuiError(
            f"{key} names {len(given)} axes, and this world has {len(names)}: {', '.join(names)}."
        )
    return given * (len(names) // len(given))
