"""How fast a run goes when it is left to itself."""

import math
from time import monotonic

from qtui.errors import QtuiError
from qtui.training.loop import NEVER

SPEEDS = (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 100_000, math.inf)
DEFAULT_SPEED = 3000
_SHORTEST_WAIT = 0.015
_LONGEST_CATCH_UP = 0.25


def read_speed(text: str) -> float:
    if text.lower() == "max":
        return math.inf
    if not text.isdecimal() or len(text) > 9 or int(text) < 1:
        raise QtuiError(f"speed must be max, or a whole number of steps a second; not {text!r}.")
    return int(text)


def next_speed(speed: float, direction: int) -> float:
    beyond = [s for s in SPEEDS[::direction] if (s > speed if direction > 0 else s < speed)]
    return beyond[0] if beyond else speed


def watching_speed(speed: float, natural: float, most: float) -> float:
    """For what is meant to be seen move by move: at the default speed it goes at its own pace."""
    return min(speed, natural * max(speed / DEFAULT_SPEED, 1), most)


class Throttle:
    """Hands out steps at a steady rate, and measures the rate that is reached."""

    def __init__(self) -> None:
        self.measured = 0.0
        self.restart()

    def restart(self) -> None:
        self._credit, self._updated = 1.0, monotonic()
        self._count, self._counted_from = 0, self._updated

    def allowance(self, rate: float) -> int:
        if rate == math.inf:
            return NEVER
        now = monotonic()
        self._credit += (now - self._updated) * rate
        self._credit, self._updated = min(self._credit, 1 + rate * _LONGEST_CATCH_UP), now
        return int(self._credit)

    def spend(self, steps: int) -> None:
        self._credit = max(self._credit - steps, 0.0)
        self._count += steps
        if (elapsed := monotonic() - self._counted_from) > 0.5:
            self.measured = self._count / elapsed
            self._count, self._counted_from = 0, monotonic()

    def wait(self, rate: float) -> float:
        """Seconds until it is worth going on."""
        if rate == math.inf or self._credit >= 1:
            return 0.0
        due = self._updated + max((1 - self._credit) / rate, _SHORTEST_WAIT)
        return max(due - monotonic(), 0.0)
