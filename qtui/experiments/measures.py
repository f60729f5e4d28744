"""What variants can be judged by."""

from enum import StrEnum

from qtui.settings import Setting
from qtui.training.history import CurveName


class Measure(StrEnum):
    SCORE = "score"
    SPEED = "speed"
    REWARD = "reward"
    ERROR = "error"

    @property
    def lower_wins(self) -> bool:
        return self is Measure.ERROR

    @property
    def label(self) -> str:
        return _LABELS[self]

    @property
    def curve(self) -> CurveName:
        """The one that shows it."""
        return CurveName.SCORE if self is Measure.SPEED else CurveName(self.value)

    @property
    def title_of_means(self) -> str:
        return f"Mean {self.label.removeprefix('mean ')}"


_LABELS = {
    Measure.SCORE: "final score",
    Measure.SPEED: "mean score over the run",
    Measure.REWARD: "reward while training",
    Measure.ERROR: "error in the values",
}
BY = Setting(
    "by",
    Measure.SCORE.value,
    "Judge by the final score, its mean over the run (speed), the reward while training, "
    "or the error against the optimal values.",
    choices=tuple(measure.value for measure in Measure),
)


def read_measure(given: object) -> Measure | None:
    return None if given is None else Measure(BY.parse(given))
