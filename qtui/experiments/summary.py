"""A comparison's results so far."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from qtui.arrays import Indices, Table
from qtui.config.settings import Settings
from qtui.experiments.measures import USUAL_MEASURES, Measure
from qtui.experiments.panels import name_of_worlds
from qtui.experiments.statistics import TIE, Verdict, apart, mean_and_margin, show_score
from qtui.experiments.trial import Trial, late_episodes, median_episodes_to
from qtui.experiments.variants import Experiment
from qtui.experiments.verdict import (
    VariantTrials,
    comparable_in,
    decide,
    no_error,
    problem_differences,
)
from qtui.settings import shared
from qtui.text import abbreviate, brief, share_in_words
from qtui.training.history import CurveName
from qtui.training.scoring import near_best, target_score

CURVES: dict[str, str] = {
    CurveName.SCORE: "Score",
    CurveName.REWARD: "Reward in training",
    CurveName.STEPS: "Steps in an episode",
    CurveName.ERROR: "Error in the values",
    CurveName.CHANGE: "Largest change in an episode",
    CurveName.OPTIMAL: "Share of states with an optimal action",
    CurveName.MISTAKES: "Actions in an episode that are not optimal",
    CurveName.ELAPSED: "Episodes by time steps",
}
_FIRST_TO_GO = ("time", "95%", "worst")


class Band(NamedTuple):
    episodes: Indices
    mean: Table
    low: Table
    high: Table


@dataclass(frozen=True)
class VariantResult:
    """One variant."""

    label: str
    settings: Settings | None
    trials: tuple[Trial, ...]
    best: float | None
    error: str | None

    @cached_property
    def mean(self) -> float:
        return float(np.mean([trial.score for trial in self.trials])) if self.trials else math.nan

    def measure(self, measure: Measure) -> float:
        """The mean over the seeds; NaN if it is not known."""
        values = [trial.measure(measure) for trial in self.trials]
        return float(np.mean(values)) if values else math.nan

    def has(self, name: CurveName) -> bool:
        return bool(self.trials) and all(name in trial.curves for trial in self.trials)

    @property
    def worst(self) -> float | None:
        return min((trial.score for trial in self.trials), default=None)

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        """None if the seeds all agree, which says nothing of how far another might fall."""
        if not self.trials:
            return None
        band = self.band(CurveName.SCORE)
        low, high = float(band.low[-1]), float(band.high[-1])
        return (low, high) if high - low > TIE else None

    @property
    def share_of_best(self) -> float | None:
        """Where scores are costs, the best one's share of this one."""
        if not self.best or not self.trials:
            return None
        return max(self.mean / self.best, 0) if self.best > 0 else self.best / self.mean

    @property
    def target_score(self) -> float | None:
        """The user's, or else within a tenth of the best, or else the world's if it has one."""
        assert self.settings
        if self.best is None or "mark" in self.settings.chosen:
            return target_score(self.settings, self.best)
        return near_best(self.best)

    @property
    def episodes_to_target(self) -> float | None:
        """The median seed's, or None if that never gets there."""
        needed = median_episodes_to(self.trials, self.target_score) if self.trials else math.inf
        return needed if needed < math.inf else None

    @property
    def late_reward(self) -> float:
        return float(np.mean([trial.late_reward for trial in self.trials]))

    @property
    def seconds(self) -> float:
        return sum(trial.seconds for trial in self.trials)

    def band(self, name: CurveName) -> Band:
        """Cut to what is known to be possible: what some seed reached, and the best score."""
        values = np.array([trial.curves[name][1] for trial in self.trials])
        mean, margin = mean_and_margin(values)
        margin = np.nan_to_num(margin)
        most = (
            self.best
            if name == CurveName.SCORE and self.best is not None
            else values.max(initial=-np.inf)
        )
        lines = np.clip([mean, mean - margin, mean + margin], values.min(initial=np.inf), most)
        return Band(self.trials[0].curves[name][0], *lines)

    def cells(self, by: Measure = Measure.SCORE) -> list[str]:
        """Its row under `Summary.headings`, less the label."""
        if self.worst is None:
            return []
        share, episodes = self.share_of_best, self.episodes_to_target
        needed = "never" if episodes is None else abbreviate(episodes)
        measured = "–" if math.isnan(value := self.measure(by)) else show_score(value)
        return [
            *[measured] * (by is not Measure.SCORE),
            show_score(self.mean),
            " to ".join(apart(*self.interval)) if self.interval else "–",
            show_score(self.worst),
            "–" if share is None else share_in_words(share),
            "–" if self.target_score is None else needed,
            brief(self.late_reward),
            f"{self.seconds:.2f}s",
        ]

    def to_dict(self, by: Measure = Measure.SCORE) -> dict[str, Any]:
        done = bool(self.trials)
        known = filter(self.has, map(CurveName, CURVES))
        bands = {str(name): self.band(name)._asdict() for name in known}
        measures = {str(measure): self.measure(measure) for measure in (*USUAL_MEASURES, by)}
        return {
            "label": self.label,
            "settings": self.settings.as_dict() if self.settings else None,
            "seeds": [trial.seed for trial in self.trials],
            "scores": [trial.score for trial in self.trials],
            "mean": self.mean if done else None,
            "measures": {name: None if math.isnan(x) else x for name, x in measures.items()},
            "interval": list(self.interval) if self.interval else None,
            "worst": self.worst,
            "exact": self.settings.world.exact if self.settings else None,
            "best": self.best,
            "share_of_best": self.share_of_best,
            "mark": self.target_score if done else None,
            "episodes_to_mark": self.episodes_to_target,
            "late_reward": self.late_reward if done else None,
            "seconds": self.seconds,
            "error": self.error,
            "curves": {n: {k: v.tolist() for k, v in band.items()} for n, band in bands.items()},
        }


@dataclass(frozen=True)
class Summary:
    experiment: Experiment
    variants: tuple[VariantResult, ...]
    seconds: float

    @property
    def trials(self) -> int:
        return sum(len(result.trials) for result in self.variants)

    @property
    def steps(self) -> int:
        return sum(trial.steps for result in self.variants for trial in result.trials)

    @property
    def by(self) -> Measure:
        return self.experiment.by or Measure.SCORE

    @property
    def notices(self) -> list[str]:
        """Each once, however many trials gave it."""
        trials = (trial for result in self.variants for trial in result.trials[:1])
        return list(dict.fromkeys(notice for trial in trials for notice in trial.notices))

    @property
    def title(self) -> str:
        settings = [result.settings for result in self.variants if result.settings]
        episodes = {each[shared.EPISODES] for each in settings}
        span = " to ".join(f"{count:,}" for count in sorted({min(episodes), max(episodes)}))
        return f"{name_of_worlds(settings)} · {self.experiment.seeds:,} seeds · {span} episodes"

    @property
    def best(self) -> float | None:
        """If all the variants have the same."""
        bests = {result.best for result in self.variants if result.settings}
        return bests.pop() if len(bests) == 1 else None

    @property
    def headings(self) -> list[str]:
        started = [result for result in self.variants if result.settings]
        targets = {brief(s.target_score) for s in started if s.target_score is not None}
        lates = {late_episodes(s.settings[shared.EPISODES]) for s in started if s.settings}
        reward = f"last {abbreviate(lates.pop())}" if len(lates) == 1 else "late"
        return [
            *[str(self.by)] * (self.by is not Measure.SCORE),
            "score",
            "95%",
            "worst",
            "of best",
            f"to {targets.pop() if len(targets) == 1 else 'target'}",
            reward,
            "time",
        ]

    def columns(self, width: float, gap: int) -> dict[int, int]:
        """The width of each column that there is room for. The labels matter more than some."""
        headings = self.headings
        rows = [headings, *filter(None, (result.cells(self.by) for result in self.variants))]
        widths = {c: gap + max(len(row[c]) for row in rows) for c in range(len(headings))}
        if all(result.target_score is None for result in self.variants if result.settings):
            del widths[headings.index("to target")]
        if all(result.best is None for result in self.variants):
            del widths[headings.index("of best")]
        curves = self.experiment.curves
        if curves and CurveName.SCORE not in (*curves, self.by.curve):  # neither drawn nor judged
            widths = {c: widths[c] for c in (0, len(headings) - 2, len(headings) - 1)}
        label = max(len(result.label) for result in self.variants)
        for heading in _FIRST_TO_GO:
            if label + sum(widths.values()) > width:
                widths.pop(headings.index(heading), None)
        return widths

    @cached_property
    def verdict(self) -> Verdict:
        entered = [s.settings for s in self.variants if s.settings and s.trials and not s.error]
        if keys := problem_differences(entered):
            return Verdict(
                None,
                f"No verdict: {keys[0]} differs, so the variants solve different problems.",
            )
        every = [result.settings for result in self.variants]
        # Variants that differ only in what their agent ignores are one, and must not tie.
        are_all_one = all(settings == entered[0] for settings in entered)
        judged = []
        for index, result in enumerate(self.variants):
            label = f"({result.label})" if "," in result.label else result.label
            is_new = are_all_one or every.index(result.settings) == index
            if result.trials and not result.error and is_new:
                judged.append(VariantTrials(label, result.trials, result.target_score))
            else:
                judged.append(VariantTrials(label, ()))
        winner, text = decide(judged, self.experiment.by, comparable_in(entered))
        if self.by.is_an_error:
            lacking = [v for v in self.variants if v.trials and not v.has(CurveName.ERROR)]
            why = no_error([v.settings for v in lacking if v.settings])
            text = why if lacking and len(lacking) >= len(entered) else f"{text} {why}".strip()
        return Verdict(winner, text)

    def heat(self) -> Table:
        """Means of the measure: the first varied number down, and the second across."""
        means = np.array([result.measure(self.by) for result in self.variants])
        return means.reshape([len(varied.values) for varied in self.experiment.varied])

    def to_dict(self) -> dict[str, Any]:
        winner = self.verdict.winner
        return {
            "steps": self.steps,
            "seconds": self.seconds,
            "complete": self.trials == self.experiment.seeds * len(self.variants),
            "verdict": self.verdict.text,
            "by": self.experiment.by and str(self.by),
            "winner": None if winner is None else self.variants[winner].label,
            "variants": [result.to_dict(self.by) for result in self.variants],
        }
