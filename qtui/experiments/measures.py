"""What variants can be judged by."""

from enum import StrEnum

import numpy as np

from qtui.arrays import Indices, Table
from qtui.settings import Setting
from qtui.training.history import CurveName


class Measure(StrEnum):
    SCORE = "score"
    SPEED = "speed"
    REWARD = "reward"
    ERROR = "error"
    MEAN_ERROR = "mean-error"

    @property
    def is_an_error(self) -> bool:
        return self in (Measure.ERROR, Measure.MEAN_ERROR)

    @property
    def lower_wins(self) -> bool:
        return self.is_an_error

    @property
    def is_over_the_run(self) -> bool:
        """Whether it is the mean of a curve that has to be sampled."""
        return self in (Measure.SPEED, Measure.MEAN_ERROR)

    @property
    def label(self) -> str:
        return _LABELS[self]

    @property
    def curve(self) -> CurveName:
        """The one that shows it."""
        return CurveName.SCORE if self is Measure.SPEED else CurveName(self.removeprefix("mean-"))

    def of_curve(self, episodes: Indices, values: Table) -> Table:
        """From the samples of its curve; in one run, or in each of several."""
        total, spans = episodes[-1], episodes[1:] - episodes[:-1]
        if self is Measure.MEAN_ERROR:  # each sample stands for the episodes since the one before
            return values[..., 1:] @ spans / total if total else values[..., -1] * np.nan
        if self is Measure.SPEED and total:  # straight lines between samples, level to the first
            between = (values[..., 1:] + values[..., :-1]) @ spans / 2
            mean: Table = (episodes[0] * values[..., 0] + between) / total
            return mean
        return values[..., -1]

    @property
    def title_of_means(self) -> str:
        return f"Mean {self.label.removeprefix('mean ')}"


_LABELS = {
    Measure.SCORE: "final score",
    Measure.SPEED: "mean score over the run",
    Measure.REWARD: "reward while training",
    Measure.ERROR: "error in the values",
    Measure.MEAN_ERROR: "mean error over the run",
}
USUAL_MEASURES = Measure.SCORE, Measure.SPEED, Measure.REWARD, Measure.ERROR
"""Those that are reported without being asked for."""
BY = Setting(
    "by",
    Measure.SCORE.value,
    "Judge by the final score, its mean over the run (speed), the reward while training, "
    "the error against the optimal values, or its mean over the run (mean-error).",
    choices=tuple(measure.value for measure in Measure),
)


def read_measure(given: object) -> Measure | None:
    return None if given is None else Measure(BY.parse(given))
