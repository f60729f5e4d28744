"""Which settings a search may change, and within what bounds."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from qtui.config.registry import setting_called
from qtui.config.scaled import Outline
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.experiments.measures import Measure
from qtui.settings import Setting, Spacing, Span, shared
from qtui.settings.span import SearchContext
from qtui.text import brief
from qtui.worlds.buckets import BUCKETS

USUAL = "usual"
"""Among names, it stands for those that are searched if none is named."""
Bounds = Sequence[Any] | None
Point = Mapping[str, Any]
"""By each dimension's name, a share of its span or one of its choices."""

_HORIZON = 100
"""The steps that a gamma of 0.99 looks ahead."""


class Dimension(NamedTuple):
    """A number, or a choice. Buckets have one for each axis."""

    setting: Setting[Any]
    start: Any
    span: Span | None = None
    is_whole: bool = False
    axis: int = 0

    @property
    def name(self) -> str:
        return f"{self.setting.name} {self.axis}"

    @property
    def choices(self) -> tuple[Any, ...]:
        return tuple(self.setting.choices) or (False, True)

    def value_at(self, point: Point) -> Any:
        if not self.span:
            return point[self.name]
        value = self.span.value_at(point[self.name])
        return round(value) if self.is_whole else value


class Space:
    def __init__(self, settings: Settings, over: Mapping[str, Bounds], measure: Measure) -> None:
        if not settings[shared.EPISODES]:
            raise QtuiError("With 0 episodes there is nothing to tune. Give some.")
        self._settings, self._context = settings, _context_of(settings)
        wanted: dict[Setting[Any], Bounds] = {}
        if not over or USUAL in over:
            wanted = dict.fromkeys(each for each in settings.of_the_agent if self._is_usual(each))
        named = {self._named(key): bounds for key, bounds in over.items() if key != USUAL}
        if measure.is_an_error:
            if shared.GAMMA in named:
                raise QtuiError("gamma decides the optimal values, so error cannot judge it.")
            wanted.pop(shared.GAMMA, None)
        self.dimensions = [d for pair in (wanted | named).items() for d in self._dimensions(*pair)]
        if not self.dimensions:
            raise QtuiError(f"{settings.method.name} has nothing to tune. Name a setting: --over.")
        self.settings = [*dict.fromkeys(each.setting for each in self.dimensions)]

    @property
    def start(self) -> Point:
        """As near as the bounds allow to where the settings began."""
        return {d.name: d.span.share_of(d.start) if d.span else d.start for d in self.dimensions}

    def changes_at(self, point: Point) -> dict[str, Any]:
        changes = {}
        for setting in self.settings:
            values = [d.value_at(point) for d in self.dimensions if d.setting is setting]
            changes[setting.name] = setting.parse(values if setting is BUCKETS else values[0])
        return changes

    def bounds_of(self, setting: Setting[Any]) -> str:
        own = [each for each in self.dimensions if each.setting is setting]
        if not (spans := [each.span for each in own if each.span]):
            return setting.accepts
        ends = zip(*(span[:2] for span in spans), strict=True)
        return " to ".join("x".join(brief(end, 4) for end in side) for side in ends)

    def _named(self, key: str) -> Setting[Any]:
        settings, setting = self._settings, setting_called(key)
        if setting not in settings.in_effect:
            raise QtuiError(settings.why_ignored(setting))
        if setting is not BUCKETS and setting not in settings.of_the_agent:
            raise QtuiError(
                f"Only the agent's settings and buckets can be tuned. To try values of "
                f"{setting.key}, use `qtui compare`."
            )
        if setting is shared.EPSILON_SCHEDULE:
            raise QtuiError("Each schedule reads the decay in its own way, so tune each in turn.")
        return setting

    def _is_usual(self, setting: Setting[Any]) -> bool:
        is_own = setting in self._settings.method.own and setting.kind is not str
        return is_own or self._declared(setting) is not None

    def _declared(self, setting: Setting[Any]) -> Span | None:
        return setting.search(self._context) if callable(setting.search) else setting.search

    def _dimensions(self, setting: Setting[Any], bounds: Bounds) -> list[Dimension]:
        start = self._settings[setting]
        if setting is BUCKETS:
            return self._of_buckets(bounds)
        if setting.kind not in (int, float):
            if bounds or not (setting.choices or setting.kind is bool):
                raise QtuiError(f"{setting.key} is not a number, so it has no range.")
            return [Dimension(setting, start)]
        # A user's function has only its default to say so. `doubt=1` may still be given 0.5:1.5.
        looks_whole = setting in self._settings.method.counts
        span = self._declared(setting)
        if bounds:
            span = _between(setting, setting.parse(bounds[0]), setting.parse(bounds[1]), span)
            looks_whole &= span.low == int(span.low) and span.high == int(span.high)
        is_whole = setting.kind is int or looks_whole
        return [Dimension(setting, start, span or _around(setting, start, is_whole), is_whole)]

    def _of_buckets(self, bounds: Bounds) -> list[Dimension]:
        counts = self._settings.world.shape
        ends = [[max(n // 2, 1) for n in counts], [2 * n for n in counts]]
        if bounds:
            ends = [[*map(int, BUCKETS.parse(end).split("x"))] for end in bounds]
            if any(len(end) not in (1, len(counts)) for end in ends):
                raise QtuiError(f"Give buckets one count, or one for each of {len(counts)} axes.")
            ends = [end * (len(counts) // len(end)) for end in ends]
        return [
            Dimension(BUCKETS, count, _between(BUCKETS, low, high), True, axis)
            for axis, (count, low, high) in enumerate(zip(counts, *ends, strict=True))
        ]


def read_over(given: Iterable[str] | Mapping[str, Any] | None) -> dict[str, Bounds]:
    """From texts such as NAME and NAME=LOW:HIGH, or a dict of (low, high) or None by name."""
    if not isinstance(given, Iterable | None):
        raise QtuiError('over is a list of names, or a dict such as {"alpha": (0.1, 1)}.')
    if not isinstance(given, Mapping):
        texts = [given] if isinstance(given, str) else given or ()
        terms = [str(term).partition("=") for term in texts]
        given = {
            key: bounds.split(":") if equals else None
            for keys, equals, bounds in terms
            for key in keys.split(",")
        }
    for key, ends in given.items():
        if ends is not None and not (isinstance(ends, list | tuple) and len(ends) == 2):
            raise QtuiError(f"Give the range of {key} as LOW:HIGH, such as alpha=0.1:0.5.")
    return {str(key).strip(): ends for key, ends in given.items()}


def _between(setting: Setting[Any], low: float, high: float, usual: Span | None = None) -> Span:
    if low > high:
        raise QtuiError(f"The range of {setting.key} goes from low to high: {high:g}:{low:g}.")
    if usual and usual.spacing is not Spacing.LOG:
        return Span(low, high, usual.spacing if high < 1 else Spacing.EVEN)
    return Span(low, high, Spacing.LOG if 0 < 4 * low <= high else Spacing.EVEN)


def _around(setting: Setting[Any], start: float, is_whole: bool) -> Span:
    """For a setting that declares no span. A fraction stays a fraction."""
    if (setting.low, setting.high) == (0, 1):
        return Span(0, 1, Spacing.EVEN)
    low, high = sorted((start / 10, start * 10)) if start else (0, 10 if is_whole else 1)
    if is_whole:
        low, high = math.ceil(low), math.floor(high)
    elif 0 < start < 1:
        high = min(high, 1)
    return _between(setting, max(low, setting.low), min(high, setting.high))


def _context_of(settings: Settings) -> SearchContext:
    return SearchContext(
        settings[shared.EPISODES], settings[shared.EPSILON_SCHEDULE], _values(settings)
    )


def _values(settings: Settings) -> Span | None:
    """From nothing to the greatest reward: once if it is a prize, and else at every step."""
    world = settings.world
    if not (reward := world.best_reward) or not settings.method.is_on_reward_scale:
        return None
    is_a_prize = reward > 0 and (Outline.of(world).ends if world.exact else world.has_goal)
    far = reward * (1 if is_a_prize else min(world.episode_limit, _HORIZON))
    far /= 2 if reward < 0 else 1  # an agent that expects the worst stops looking
    low, high = shared.INITIAL_Q.low, shared.INITIAL_Q.high
    return Span(max(min(far, 0), low), min(max(far, 0), high), Spacing.EVEN)
