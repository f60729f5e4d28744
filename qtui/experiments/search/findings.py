"""What a search has found so far, in numbers and in words."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from qtui.config.settings import Settings
from qtui.experiments.measures import Measure
from qtui.experiments.search.space import Space
from qtui.experiments.statistics import TIE, apart, show_score
from qtui.experiments.summary import Summary, VariantResult
from qtui.experiments.trial import Trial
from qtui.experiments.variants import Experiment, Variant
from qtui.settings import Setting, shared
from qtui.text import counted


class Stage(StrEnum):
    SEARCHING = "searching"
    NARROWING = "giving the best more seeds"
    CHECKING = "checking on fresh seeds"
    WEIGHING = "finding what mattered"
    DONE = "done"


class Gain(NamedTuple):
    """By how much one is better than another on the same seeds, and half the 95% interval."""

    mean: float
    margin: float

    @property
    def is_clear(self) -> bool:
        return self.mean - self.margin > TIE

    def __str__(self) -> str:
        places = 3 if max(abs(self.mean), self.margin) < 1 else 1
        return f"{self.mean:z.{places}f} ± {self.margin:.{places}f}"


class Effect(NamedTuple):
    setting: Setting[Any]
    gain: Gain | None
    """Of the winner over itself with this setting put back. None if that fails to train."""

    @property
    def size(self) -> float:
        return self.gain.mean if self.gain else math.inf

    @property
    def mattered(self) -> bool:
        return not self.gain or self.gain.is_clear


@dataclass(frozen=True)
class Findings:
    start: Settings
    settings: Settings
    """The best so far. Once checked, they are those of the start unless `improved`."""
    space: Space
    measure: Measure
    planned: int
    stage: Stage = Stage.SEARCHING
    tried: int = 0
    failed: int = 0
    first_error: str = ""
    start_error: str = ""
    score: float | None = None
    baseline: float | None = None
    fresh_seeds: int = 0
    """Those behind `score` and `baseline`. While it is 0, both are from the search's own seeds."""
    improved: bool = False
    gain: Gain | None = None
    effects: tuple[Effect, ...] = ()
    best: float | None = None
    start_runs: tuple[Trial, ...] = ()
    best_runs: tuple[Trial, ...] = ()
    runs: int = 0
    steps: int = 0
    seconds: float = 0.0

    @property
    def title(self) -> str:
        start = self.start
        episodes = counted(start[shared.EPISODES], "episode")
        return f"{start.world.title} · {start.method.name} · {episodes} · by {self.measure}"

    @property
    def status(self) -> str:
        return self.stage + f" {self.tried}/{self.planned}" * (self.stage is Stage.SEARCHING)

    @property
    def command(self) -> str:
        return f"qtui train {self.settings.flags()}".strip()

    def summary(self) -> Summary:
        """The start and the best as a comparison, for their curves."""
        both = ("start", self.start, self.start_runs), ("tuned", self.settings, self.best_runs)
        variants = tuple(Variant(label, settings.chosen) for label, settings, _ in both)
        experiment = Experiment(variants, len(self.start_runs or self.best_runs), ())
        results = tuple(VariantResult(*each, self.best, None) for each in both)
        return Summary(experiment, results, self.seconds)

    @property
    def ranked(self) -> list[Effect]:
        return sorted(self.effects, key=lambda effect: -effect.size)

    @property
    def verdict(self) -> str:
        if self.score is None:
            return "No trial has finished."
        now = f"{self.measure.label} {show_score(self.score)}"
        against = "; the start fails to train"
        if self.baseline is not None:
            level = abs(self.score - self.baseline) < TIE
            pair = self.score, self.baseline
            score, baseline = map(show_score, pair) if level else apart(*pair)
            now, against = f"{self.measure.label} {score}", f", against {baseline} at the start"
        if not self.fresh_seeds:
            return f"Best so far: {now}{against}. Not checked on fresh seeds, so it may flatter."
        where = f"on {self.fresh_seeds} fresh seeds"
        if self.improved:
            return f"Better {where}: {now}{against}.{self._what_mattered}"
        found = f"gains {self.gain}" if self.gain else "fails to train"
        return (
            f"Nothing clearly better was found, so the settings stay: {now} {where}. "
            f"The best of {counted(self.tried, 'trial')} {found}."
        )

    @property
    def _what_mattered(self) -> str:
        keys = [effect.setting.key for effect in self.ranked if effect.mattered][:3]
        if self.stage is not Stage.DONE:
            return ""
        return f" What mattered most: {', '.join(keys)}." if keys else " No one setting did it."

    @property
    def problems(self) -> list[str]:
        failed = f"{self.failed} of {counted(self.tried, 'trial')} failed. The first: "
        errors = {failed: self.first_error, "The start failed: ": self.start_error}
        return [words + error for words, error in errors.items() if error]

    def table(self) -> list[list[str]]:
        """Headings, and a row for each setting. Those that mattered most come first."""
        gains = {effect.setting: str(effect.gain or "needed") for effect in self.ranked}
        rows = [["setting", "searched", "start", "tuned", "gain"]]
        for each in dict.fromkeys([*gains, *self.space.settings]):
            values = (each.show(settings[each]) for settings in (self.start, self.settings))
            rows.append([each.key, self.space.bounds_of(each), *values, gains.get(each, "")])
        return rows if gains else [row[:-1] for row in rows]

    def to_dict(self) -> dict[str, Any]:
        return {
            "settings": self.settings.as_dict(),
            "score": self.score,
            "baseline": self.baseline,
            "trials": self.tried,
            "by": str(self.measure),
            "improved": self.improved,
            "fresh_seeds": self.fresh_seeds,
            "gain": self.gain and self.gain._asdict(),
            "effects": {e.setting.name: e.gain and e.gain._asdict() for e in self.ranked},
            "searched": {each.name: self.space.bounds_of(each) for each in self.space.settings},
            "failed": self.failed,
            "verdict": self.verdict,
            "command": self.command,
            "runs": self.runs,
            "steps": self.steps,
            "seconds": self.seconds,
        }
