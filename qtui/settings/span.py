"""Where `qtui tune` looks for a setting's best value."""

import math
from enum import Enum, auto
from typing import NamedTuple


class Spacing(Enum):
    EVEN = auto()
    LOG = auto()
    """As much room for 0.01 to 0.1 as for 0.1 to 1."""
    NEAR_ONE = auto()
    """As much room for 0.99 to 0.999 as for 0.9 to 0.99."""


class Span(NamedTuple):
    low: float
    high: float
    spacing: Spacing = Spacing.LOG

    def value_at(self, share: float) -> float:
        """The value at this share of the way from low to high, rounded to what one would type."""
        low, high = self._scaled(self.low), self._scaled(self.high)
        place = low + share * (high - low)
        if self.spacing is Spacing.EVEN:
            value = round(place, 2 - math.floor(math.log10(high - low))) if high > low else low
        else:
            value = float(f"{math.exp(place):.{2 if abs(high - low) > 1 else 4}g}")
            value = value if self.spacing is Spacing.LOG else round(1 - value, 12)
        return min(max(value, self.low), self.high) + 0.0  # which turns -0.0 into 0.0

    def share_of(self, value: float) -> float:
        """How far along it a value is. One that is outside it is at the nearer end."""
        inside = min(max(value, self.low), self.high)
        low, place, high = map(self._scaled, (self.low, inside, self.high))
        return abs((place - low) / (high - low)) if high != low else 0.0

    def _scaled(self, value: float) -> float:
        """On the scale along which its values are evenly spaced."""
        if self.spacing is Spacing.EVEN:
            return value
        return math.log(value if self.spacing is Spacing.LOG else 1 - value)


class SearchContext(NamedTuple):
    """All that a span may depend on."""

    episodes: int
    epsilon_schedule: str
    values: Span | None
    """What an action might be worth, going by the world's rewards, if those are known."""
